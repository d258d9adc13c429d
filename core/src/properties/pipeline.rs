//! What holds for any passes on any valid module.

use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Module};
use crate::passes::{self, Optimizer};
use crate::settings::{OptMode, Settings};
use crate::syntax::print_function;
use crate::trace::Step;

fn assert_valid(optimizer: &mut Optimizer, when: &str) {
    for id in optimizer.module.definitions().collect::<Vec<_>>() {
        let errors: Vec<_> = optimizer
            .problems(id)
            .iter()
            .filter(|found| Diagnostic::is_error(found))
            .cloned()
            .collect();
        assert!(
            errors.is_empty(),
            "invalid {when}: {errors:#?}\n{}",
            print_function(optimizer.module.func(id))
        );
    }
}

/// The rows of a function, without the comments that a change drops.
fn listing(module: &Module, id: FuncId) -> Vec<String> {
    let func = module.func(id);
    let rows = func.blocks().flat_map(|block| func.body().rows(block));
    rows.map(|row| func.row_text(row, crate::syntax::Detail::Whole))
        .collect()
}

/// Undoing the steps must give `before`, and redoing them `after`.
fn assert_replays(before: &Module, after: &Module, id: FuncId, steps: &[Step]) {
    if !after.func(id).function.is_changed() {
        return;
    }
    let mut module = after.clone();
    let edits = || steps.iter().flat_map(|step| &step.edits);
    edits()
        .rev()
        .for_each(|edit| module.function_mut(id).body.apply(&edit.inverse()));
    if before.functions.is_valid(id) {
        assert_eq!(
            listing(&module, id),
            listing(before, id),
            "undoing the trace"
        );
    }
    edits().for_each(|edit| module.function_mut(id).body.apply(edit));
    assert_eq!(
        listing(&module, id),
        listing(after, id),
        "redoing the trace"
    );
}

fn changed_text(module: &Module) -> String {
    let changed = module
        .definitions()
        .map(|id| module.func(id))
        .filter(|func| func.function.is_changed());
    changed.map(print_function).collect()
}

/// Runs the passes, checking validity around each, that recording changes nothing, and that traces replay.
pub fn run(module: Module, settings: &Settings) -> (Module, Vec<Step>) {
    run_expecting(module, settings, true)
}

pub fn run_expecting(
    module: Module,
    settings: &Settings,
    stays_valid: bool,
) -> (Module, Vec<Step>) {
    let (mut recorded, mut all_steps) = (Optimizer::new(module), Vec::new());
    assert_valid(&mut recorded, "input");
    let mut silent = recorded.clone();
    for flag in &settings.passes {
        let (pass, before) = (passes::find(flag).expect("a pass"), recorded.module.clone());
        for (id, steps) in recorded.run(pass, settings, |_| true) {
            assert_replays(&before, &recorded.module, id, &steps);
            all_steps.extend(steps);
        }
        if stays_valid {
            assert_valid(&mut recorded, &format!("after -{flag}"));
        }
        silent.run(pass, settings, |_| false);
        assert_eq!(
            changed_text(&silent.module),
            changed_text(&recorded.module),
            "recording changed the result"
        );
    }
    (recorded.module, all_steps)
}

pub fn random_pipeline(rng: &mut fastrand::Rng) -> Settings {
    let flags: Vec<_> = passes::all().map(|pass| pass.flag).collect();
    Settings {
        passes: (0..rng.usize(1..6))
            .map(|_| flags[rng.usize(..flags.len())].into())
            .collect(),
        opt_mode: if rng.usize(..4) == 0 {
            OptMode::None
        } else {
            OptMode::Speed
        },
        ..Settings::default()
    }
}
