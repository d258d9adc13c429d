//! The one check that every pass's tests use.

use expect_test::Expect;

use crate::ir::Module;
pub use crate::properties::pipeline::run;
use crate::settings::{OptMode, Rules, Settings};
use crate::syntax::parse;

/// Declarations that fixtures may use without writing them.
const COMMON: &str = "
class C { var next: C }
struct Pair { var a: C; var b: C }
sil @make : $@convention(thin) () -> @owned C
sil @use : $@convention(thin) (@guaranteed C) -> ()
sil @take : $@convention(thin) (@owned C) -> ()
sil @barrier : $@convention(thin) () -> ()
";

/// Fixtures may write `call @use(%0)` for a `function_ref` and its `apply`, for functions in `COMMON`.
fn expand_calls(sil: &str) -> String {
    let expand = |(number, line): (usize, &str)| {
        let Some((result, call)) = line.split_once("call @") else {
            return format!("{line}\n");
        };
        let (name, arguments) = call.split_once('(').expect("a call has arguments");
        let declaration = COMMON
            .lines()
            .find_map(|line| line.strip_prefix(&format!("sil @{name} : ")));
        let ty = declaration.expect("the callee is a common function");
        format!(
            "  %{name}{number} = function_ref @{name} : {ty}\n{result}apply %{name}{number}({arguments} : {ty}\n"
        )
    };
    sil.lines().enumerate().map(expand).collect()
}

pub fn read(sil: &str) -> Module {
    let parsed = parse(&format!("{}{COMMON}", expand_calls(sil)));
    assert!(parsed.is_readable(), "{:#?}", parsed.diagnostics);
    parsed.module
}

/// `flags` is as on the command line, such as `"-opt-mode=speed -copy-propagation"`.
pub fn settings(flags: &str) -> Settings {
    let mut settings = Settings::default();
    for flag in flags
        .split_whitespace()
        .map(|flag| flag.trim_start_matches('-'))
    {
        match flag.split_once('=') {
            Some(("opt-mode", mode)) => {
                settings.opt_mode = mode.parse::<OptMode>().expect("a mode")
            }
            Some(("rules", rules)) => {
                settings.rules = rules.parse::<Rules>().expect("a set of rules")
            }
            _ => settings.passes.push(flag.into()),
        }
    }
    settings
}

/// Expects the short rows of each changed function, `function_ref`s aside, with `+` and `-` on those that differ.
pub fn check(flags: &str, sil: &str, expected: Expect) {
    let before = read(sil);
    let (after, _) = run(before.clone(), &settings(flags));
    let text = |module: &Module, id| {
        let Some(func) = module.functions.is_valid(id).then(|| module.func(id)) else {
            return String::new();
        };
        let rows = func.blocks().flat_map(|block| func.body().rows(block));
        let rows = rows.map(|row| func.row_text(row, crate::syntax::Detail::Short) + "\n");
        rows.filter(|row| {
            !row.contains("= function_ref")
                || !COMMON.contains(&format!(
                    "@{} ",
                    row.trim_end().rsplit('@').next().unwrap_or_default()
                ))
        })
        .collect()
    };
    let mut diff = String::new();
    for id in after.definitions() {
        let (old, new): (String, String) = (text(&before, id), text(&after, id));
        if old != new {
            diff += &format!("@{}\n", after.func(id).name());
            similar::TextDiff::from_lines(&old, &new)
                .iter_all_changes()
                .for_each(|change| diff += &format!("{} {change}", change.tag()));
        }
    }
    expected.assert_eq(&diff);
}

/// Asserts that nothing changes, and that some step gives this reason.
pub fn check_declines(flags: &str, sil: &str, reason: &str) {
    let (_, steps) = run(read(sil), &settings(flags));
    let sentences: Vec<_> = steps.iter().map(|step| &step.sentence).collect();
    assert!(
        steps.iter().all(|step| step.edits.is_empty()),
        "the pass made a change: {sentences:#?}"
    );
    assert!(
        sentences.iter().any(|sentence| sentence.contains(reason)),
        "no step says {reason:?}: {sentences:#?}"
    );
}

/// Expects each step's sentence, a line each.
pub fn check_narration(flags: &str, sil: &str, expected: Expect) {
    let (_, steps) = run(read(sil), &settings(flags));
    expected.assert_eq(
        &steps
            .iter()
            .map(|step| format!("{}\n", step.sentence))
            .collect::<String>(),
    );
}
