//! Every fixture is checked in both dialects, and every repair that it offers is applied.

mod lifetimes;
mod memory;
mod random;
mod shape;

use expect_test::Expect;

use super::verify_function;
use crate::diagnostic::{Diagnostic, Repair};
use crate::ir::{Module, Row, Value};
use crate::passes::testing;
use crate::syntax::{Detail, Sink, TokenKind, parse};

const DECLARATIONS: &str = "
struct Mixed { var object: C; var number: Int }
struct Token : ~Copyable { var id: Int; deinit }
sil @peek : $@convention(thin) (@in_guaranteed C) -> ()
";

/// `header` is `@f`'s type, after any stage and with `plain` for no ownership. A line `done` returns `()`.
fn source(header: &str, body: &str) -> String {
    let (stage, header) = header
        .strip_prefix("canonical ")
        .map_or(("raw", header), |rest| ("canonical", rest));
    let (ossa, ty) = header
        .strip_prefix("plain ")
        .map_or(("[ossa]", header), |rest| ("", rest));
    let body = body.replace(" done", " %unit = tuple ()\n  return %unit");
    let text = format!(
        "sil_stage {stage}\nsil {ossa} @f : $@convention(thin) {ty} {{\n{body}\n}}\n{DECLARATIONS}"
    );
    testing::read(&text).source.to_string()
}

fn problems(text: &str) -> (Module, Vec<Diagnostic>) {
    let parsed = parse(text);
    assert!(parsed.is_readable(), "{:#?}\n{text}", parsed.diagnostics);
    let found = verify_function(
        &parsed.module,
        parsed.module.function_named("f").expect("a function `f`"),
    );
    (parsed.module, found)
}

fn apply(text: &str, repair: &Repair) -> String {
    let (mut text, mut changes) = (text.to_string(), repair.changes.clone());
    changes.sort_by_key(|(span, _)| (span.start, span.end));
    for (span, replacement) in changes.iter().rev() {
        text.replace_range(span.range(), replacement);
    }
    text
}

/// The same text as Swift 6.0 prints it.
fn with_operand_types(text: &str) -> String {
    struct Typed(String);
    impl Sink for Typed {
        fn put(&mut self, text: &str, _: TokenKind) {
            self.0.push_str(text);
        }

        fn is_forward_reference(&self, _: Value) -> bool {
            true
        }
    }
    let module = parse(text).module;
    let func = module.func(module.function_named("f").expect("a function `f`"));
    let changes = func
        .all_insts()
        .filter(|&inst| !func[inst].is_implicit)
        .map(|inst| {
            let mut typed = Typed(String::new());
            func.write_row(Row::Inst(inst), Detail::Whole, &mut typed);
            (func[inst].span, typed.0)
        });
    apply(
        text,
        &Repair {
            title: String::new(),
            changes: changes.collect(),
        },
    )
}

fn describe(text: &str) -> String {
    let (module, found) = problems(text);
    let mut out = String::new();
    for problem in &found {
        let func = module.func(problem.function.expect("a function"));
        out += &format!("{:?}: {}\n", problem.severity, problem.message);
        for label in &problem.labels {
            assert!(label.span.is_some(), "{problem:#?}");
            let row = func.row_text(label.row.expect("a row"), Detail::Short);
            out += format!("  {row} | {}", label.text).trim_end_matches([' ', '|']);
            out += "\n";
        }
        let is_edge = |pair: &[_]| func.successors(pair[0]).any(|next| next == pair[1]);
        assert!(problem.path.windows(2).all(is_edge), "{problem:#?}");
        if problem.path.len() > 1 {
            let names: Vec<_> = problem
                .path
                .iter()
                .map(|&block| func.block_name(block))
                .collect();
            out += &format!("  path: {}\n", names.join(" "));
        }
        if let Some(repair) = &problem.repair {
            let repaired = apply(text, repair);
            let (_, left) = problems(&repaired);
            let is_gone = left.iter().all(|other| other.message != problem.message);
            assert!(is_gone && left.len() < found.len(), "{left:#?}\n{repaired}");
            out += &format!("  repair: {}\n", repair.title);
        }
    }
    out
}

fn check(header: &str, body: &str, expected: Expect) {
    let text = source(header, body);
    let described = describe(&text);
    assert_ne!(described, "", "nothing was found");
    assert_eq!(
        describe(&with_operand_types(&text)),
        described,
        "the dialects disagree"
    );
    expected.assert_eq(&described);
}

/// For rules whose message says it all.
fn rejects(header: &str, body: &str, message: &str) {
    let described = describe(&source(header, body));
    let mut errors = described.lines().filter(|line| line.starts_with("Error"));
    assert!(
        errors.any(|line| line.contains(message)),
        "no error says {message:?}:\n{described}"
    );
}

fn accepts(header: &str, body: &str) {
    let text = source(header, body);
    assert_eq!(describe(&text) + &describe(&with_operand_types(&text)), "");
}
