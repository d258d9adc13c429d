//! `--run` and `--check`.

use std::rc::Rc;

use ossa::diagnostic::{Diagnostic, Label, Severity};
use ossa::interpreter::{
    Bounds, Ending, FUEL, Location, Machine, Outcome, Script, Verdict, check, functions_to_check,
};
use ossa::ir::{FuncId, Module};
use similar::TextDiff;

use crate::arguments::Arguments;
use crate::report::Reporter;
use crate::{Failure, unreadable, write};

/// By its name, or by the demangled name in the comment above it.
fn find_function(module: &Module, name: &str) -> Result<FuncId, Failure> {
    let name = name.trim_start_matches('@');
    let named = module
        .definitions()
        .find(|&id| module.func(id).name() == name);
    named
        .or_else(|| {
            module
                .definitions()
                .find(|&id| module.func(id).title() == name)
        })
        .ok_or_else(|| unreadable(format_args!("there is no function @{name} with a body")))
}

fn event_lines(machine: &Machine) -> String {
    let events = machine.events().iter();
    events.map(|event| format!("{}\n", event.text)).collect()
}

pub fn write_run(
    arguments: &Arguments,
    narration: &str,
    module: &Module,
    name: &str,
    reporter: &Reporter,
) -> Result<(), Failure> {
    let (function, module) = (find_function(module, name)?, Rc::new(module.clone()));
    let run = |script| Machine::finished(&module, function, script, arguments.fuel.unwrap_or(FUEL));
    let mut machine = run(Script::default());
    let mut picks: Vec<_> = arguments.choose.iter().collect();
    picks.sort_by_key(|(number, _)| number);
    for (number, option) in picks {
        let index = number.get() - 1;
        let choice = machine.choices().get(index);
        let choice =
            choice.ok_or_else(|| unreadable(format_args!("the run has no choice {number}")))?;
        let Some(taken) = choice.options.iter().position(|each| each == option) else {
            let options = choice.options.join(", ");
            return Err(unreadable(format_args!(
                "the options of choice {number} are: {options}"
            )));
        };
        machine = run(Script::flipping(machine.choices(), index, taken));
    }
    write(arguments, &[narration, &event_lines(&machine)])?;
    let outcome = machine.run();
    let failure = match outcome.ending {
        Ending::Finished => return Ok(()),
        Ending::Trapped | Ending::Fault(_) => Failure::Invalid,
        Ending::Unsupported | Ending::OverLimit => Failure::Unreadable,
    };
    reporter.print(&diagnostic(&module, outcome), None);
    Err(failure)
}

fn diagnostic(module: &Module, outcome: &Outcome) -> Diagnostic {
    let label = |text: &str, at: Location| Label {
        text: text.into(),
        span: module.func(at.function)[at.inst].span.written(),
        row: None,
    };
    let related = outcome.related.iter().map(|(text, at)| label(text, *at));
    let place = outcome.at.map(|at| label("the run ends here", at));
    Diagnostic {
        labels: place.into_iter().chain(related).collect(),
        ..Diagnostic::new(Severity::Error, &outcome.message)
    }
}

pub fn write_check(
    arguments: &Arguments,
    narration: &str,
    before: Module,
    after: &Module,
) -> Result<(), Failure> {
    let (before, after) = (Rc::new(before), Rc::new(after.clone()));
    let mut bounds = Bounds::default();
    if arguments.runs.is_some() || arguments.fuel.is_some() {
        bounds = Bounds {
            runs: arguments.runs.map_or(bounds.runs, Into::into),
            fuel: arguments.fuel.unwrap_or(bounds.fuel),
            total_fuel: u64::MAX,
        };
    }
    let functions = match &arguments.function {
        Some(name) => vec![find_function(&before, name)?],
        None => functions_to_check(&before, &after),
    };
    let (mut text, mut differs) = (String::new(), false);
    for &id in &functions {
        let name = before.func(id).name();
        let report = check(&before, &after, name, bounds);
        text += &format!("@{name}: {report}\n");
        if let Verdict::Different(found) = report.verdict {
            differs = true;
            let [old, new] = [&before, &after].map(|module| {
                let function = module.function_named(name).expect("it was run");
                let mut machine =
                    Machine::finished(module, function, found.witness.script.clone(), bounds.fuel);
                format!("{}{}\n", event_lines(&machine), machine.run().message)
            });
            let diff = TextDiff::configure()
                .timeout(std::time::Duration::from_secs(1))
                .diff_lines(&old, &new);
            text.extend(
                diff.iter_all_changes()
                    .map(|change| format!("  {} {change}", change.tag())),
            );
        }
    }
    if functions.is_empty() {
        text += "not checked: no function changed\n";
    }
    write(arguments, &[narration, &text])?;
    if differs {
        Err(Failure::Invalid)
    } else {
        Ok(())
    }
}
