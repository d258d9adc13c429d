//! Random pipelines, through the verifier and the behaviour check.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fastrand::Rng;

use super::generator;
use crate::interpreter::{Bounds, Verdict, check, functions_to_check};
use crate::ir::Module;
use crate::passes::testing;
use crate::properties::pipeline::random_pipeline;
use crate::settings::Settings;
use crate::syntax::parse;
use crate::verify::verify_function;

const BOUNDS: Bounds = Bounds {
    runs: 12,
    fuel: 100_000,
    total_fuel: 400_000,
};

#[derive(Debug, Default)]
struct Tally {
    programs: usize,
    changed_programs: usize,
    compared_runs: usize,
    skipped_runs: usize,
    same: usize,
    deinits_moved: usize,
    not_checked: usize,
}

fn valid_module(text: &str) -> Result<Module, String> {
    let parsed = parse(text);
    let (module, mut problems) = (parsed.module, parsed.diagnostics);
    if problems.is_empty() {
        problems.extend(
            module
                .definitions()
                .flat_map(|id| verify_function(&module, id)),
        );
    }
    match problems.iter().find(|problem| problem.is_error()) {
        Some(error) => {
            let span = error
                .labels
                .first()
                .and_then(|label| label.span)
                .unwrap_or_default();
            Err(format!(
                "invalid input: {} at `{}`",
                error.message,
                module.text(span)
            ))
        }
        None => Ok(module),
    }
}

/// Checks each pass, and then the pipeline as a whole. `entry` is run even if only its callees changed.
fn try_pipeline(
    module: Module,
    settings: &Settings,
    entry: &str,
    tally: &mut Tally,
) -> Result<(), String> {
    let mut stages = vec![Rc::new(module)];
    let mut compare = |before: &Rc<Module>, after: &Rc<Module>, blame: &str| {
        let changed = functions_to_check(before, after);
        let mut names: Vec<_> = changed.iter().map(|&id| before.func(id).name()).collect();
        if !names.is_empty() && !names.contains(&entry) && before.function_named(entry).is_some() {
            names.push(entry);
        }
        for &name in &names {
            let report = check(before, after, name, BOUNDS);
            tally.compared_runs += report.compared;
            tally.skipped_runs += report.skipped;
            match report.verdict {
                Verdict::Same => tally.same += 1,
                Verdict::DeinitsMoved(_) => tally.deinits_moved += 1,
                Verdict::NotChecked(_) => tally.not_checked += 1,
                Verdict::Different(_) => {
                    return Err(format!("{blame}: behaviour: @{name}: {report}"));
                }
            }
        }
        Ok(!names.is_empty())
    };
    for flag in &settings.passes {
        let before = stages[stages.len() - 1].clone();
        let one = Settings {
            passes: vec![flag.clone()],
            ..settings.clone()
        };
        let ran = catch_unwind(AssertUnwindSafe(|| {
            testing::run(Module::clone(&before), &one).0
        }));
        let after = Rc::new(ran.map_err(|panic| {
            let message = panic.downcast_ref::<String>().map_or("", String::as_str);
            let lines = message.lines().map(str::trim).enumerate();
            let gist = lines.filter(|(index, line)| *index == 0 || line.starts_with("message:"));
            let gist: Vec<_> = gist.map(|(_, line)| line).take(2).collect();
            format!("-{flag}: panic: {}", gist.join(" "))
        })?);
        if compare(&before, &after, &format!("-{flag}"))? {
            stages.push(after);
        }
    }
    if stages.len() > 2 {
        compare(&stages[0], &stages[stages.len() - 1], "all passes")?;
    }
    tally.programs += 1;
    tally.changed_programs += usize::from(stages.len() > 1);
    Ok(())
}

/// The text without one line, and without the lines that need what that one defines.
fn without_line(text: &str, index: usize) -> String {
    let mut gone: Vec<&str> = Vec::new();
    let kept = text.lines().enumerate().filter(|&(at, line)| {
        let names = || {
            line.split([' ', ',', '(', ')'])
                .filter(|word| word.starts_with('%'))
        };
        let is_gone = at == index || names().any(|name| gone.contains(&name));
        if line == "}" {
            gone.clear();
        } else if is_gone {
            let results = line
                .split_once(" = ")
                .map_or(0, |(left, _)| left.matches('%').count());
            gone.extend(names().take(results));
        }
        !is_gone
    });
    kept.flat_map(|(_, line)| [line, "\n"]).collect()
}

/// Drops passes and lines for as long as the same pass fails in the same way.
fn shrink(mut text: String, mut settings: Settings, failure: &str) -> (String, Settings) {
    let sort = |failure: &str| failure.split(':').take(2).collect::<String>();
    let fails = |text: &str, settings: &Settings| {
        let tried = valid_module(text)
            .map(|module| try_pipeline(module, settings, "main", &mut Tally::default()));
        matches!(tried, Ok(Err(other)) if sort(&other) == sort(failure))
    };
    for index in (0..settings.passes.len()).rev() {
        let mut fewer = settings.clone();
        fewer.passes.remove(index);
        if fails(&text, &fewer) {
            settings = fewer;
        }
    }
    for _ in 0..2 {
        for index in (0..text.lines().count()).rev() {
            let shorter = without_line(&text, index);
            if fails(&shorter, &settings) {
                text = shorter;
            }
        }
    }
    (text, settings)
}

/// Shrinks the first failure, and lists the others.
fn try_seeds(seeds: std::ops::Range<u64>) -> Tally {
    let (mut tally, mut failures) = (Tally::default(), Vec::new());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let (text, settings) = (generator::program(&mut rng), random_pipeline(&mut rng));
        let tried = valid_module(&text)
            .and_then(|module| try_pipeline(module, &settings, "main", &mut tally));
        if let Err(failure) = tried {
            if failures.is_empty() {
                let (text, settings) = shrink(text, settings, &failure);
                println!("// seed {seed}, shrunk: {settings:?}\n{text}// end of seed {seed}");
            }
            failures.push(format!("seed {seed}: {failure}"));
        }
    }
    assert!(failures.is_empty(), "{tally:?}\n{}", failures.join("\n"));
    tally
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("set {name}"))
}

#[test]
fn generated_programs_keep_their_behaviour() {
    let tally = try_seeds(0..200);
    assert!(
        tally.deinits_moved > 20 && tally.not_checked * 20 < tally.same,
        "{tally:?}"
    );
}

#[test]
fn generated_programs_run_without_fault() {
    for seed in 0..100 {
        let text = generator::program(&mut Rng::with_seed(seed));
        let module = Rc::new(
            valid_module(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}")),
        );
        let report = check(&module, &module, "main", BOUNDS);
        assert_eq!(
            (&report.verdict, &report.skip_reason),
            (&Verdict::Same, &None),
            "seed {seed}\n{text}"
        );
    }
}

#[test]
#[ignore = "slow; set OSSA_SEEDS, as in 0..100000"]
fn many_generated_programs() {
    let range = variable("OSSA_SEEDS");
    let bounds = range
        .split_once("..")
        .and_then(|(from, to)| Some(from.parse().ok()?..to.parse().ok()?));
    println!("{:?}", try_seeds(bounds.expect("a range such as 0..1000")));
}

#[test]
#[ignore = "set OSSA_PROGRAMS to a folder of .sil files"]
fn programs_in_a_folder() {
    let entries = std::fs::read_dir(variable("OSSA_PROGRAMS")).expect("a folder");
    let mut paths: Vec<_> = entries
        .map(|entry| entry.expect("an entry").path())
        .collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sil"));
    paths.sort();
    let (mut tally, mut failures, mut rng) = (Tally::default(), Vec::new(), Rng::with_seed(0));
    for path in paths {
        let read = valid_module(&std::fs::read_to_string(&path).expect("a text"));
        for _ in 0..5 {
            let settings = random_pipeline(&mut rng);
            let tried = read
                .clone()
                .and_then(|module| try_pipeline(module, &settings, "entry", &mut tally));
            failures.extend(
                tried
                    .err()
                    .map(|failure| format!("{} {settings:?}: {failure}", path.display())),
            );
        }
    }
    assert!(
        failures.is_empty() && tally.programs > 0,
        "{tally:?}\n{}",
        failures.join("\n")
    );
    println!("{tally:?}");
}

#[test]
fn a_barrier_that_a_pass_removed_holds_nothing() {
    let text = "
        sil_global @shared : $Optional<C>
        sil @harmless : $@convention(thin) () -> () {
        [global: ]
        }
        sil [ossa] @main : $@convention(thin) () -> () {
          %slot = alloc_stack [lexical] $C
          %v = call @make()
          store %v to [init] %slot
          %harmless = function_ref @harmless : $@convention(thin) () -> ()
          apply %harmless() : $@convention(thin) () -> ()
          %shared = global_addr @shared : $*Optional<C>
          %unused = load [copy] %shared
          destroy_value %unused
          destroy_addr %slot
          dealloc_stack %slot
          call @barrier()
          %end = tuple ()
          return %end
        }";
    let before = testing::read(text);
    let settings = testing::settings("-opt-mode=speed -copy-propagation -destroy-addr-hoisting");
    let (after, _) = testing::run(before.clone(), &settings);
    let report = check(&Rc::new(before), &Rc::new(after), "main", BOUNDS);
    assert!(
        matches!(report.verdict, Verdict::DeinitsMoved(_)),
        "{:?}",
        report.verdict
    );
}
