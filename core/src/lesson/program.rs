//! A text in the engine's hands: read, verified, optimized, and compared with another.

use std::rc::Rc;

use super::{Feedback, Scene};
use crate::diagnostic::Diagnostic;
use crate::interpreter::{Bounds, Event, EventKind, Machine, Script, Verdict, check};
use crate::ir::{Func, FuncId, Module, Row};
use crate::passes::{self, Optimizer};
use crate::settings::Settings;
use crate::syntax;
use crate::trace::Step;
use crate::verify::verify_function;

/// Events shown for one run of a counterexample.
const SHOWN_EVENTS: usize = 40;

#[derive(Clone)]
pub struct Program {
    pub module: Rc<Module>,
}

impl Program {
    pub fn read(text: &str) -> Result<Program, Feedback> {
        let parsed = syntax::parse(text);
        match parsed.diagnostics.iter().find(|found| found.is_error()) {
            Some(error) => {
                let start = error
                    .labels
                    .first()
                    .and_then(|label| label.span)
                    .unwrap_or_default()
                    .start;
                let line = 1 + text
                    .bytes()
                    .take(start as usize)
                    .filter(|&byte| byte == b'\n')
                    .count();
                Err(Feedback::wrong(format!(
                    "Line {line} of the SIL cannot be read: {}.",
                    error.message.trim_end_matches('.')
                )))
            }
            None => Ok(Program {
                module: Rc::new(parsed.module),
            }),
        }
    }

    /// Warnings count too: each is a provable fault.
    pub fn verified(self) -> Result<Program, Feedback> {
        let problem = self.module.definitions().find_map(|id| {
            let problem = verify_function(&self.module, id).into_iter().next()?;
            Some(explain(self.module.func(id), &problem))
        });
        problem.map_or(Ok(self), Err)
    }

    /// For the lesson's own texts, whose faults are not the learner's.
    pub fn valid(text: &str) -> Result<Program, String> {
        Program::read(text)
            .and_then(Program::verified)
            .map_err(|found| found.message)
    }

    /// The function that the scene names, or else the first.
    pub fn subject(&self, scene: &Scene) -> Result<FuncId, String> {
        let is_wanted = |&id: &FuncId| {
            scene
                .function
                .iter()
                .all(|name| name == self.module.func(id).name())
        };
        (self.module.definitions().find(is_wanted))
            .ok_or("The SIL lacks the function to show.".into())
    }

    /// The result, and the last pass's steps on `traced`.
    pub fn optimized(&self, settings: &Settings, traced: Option<FuncId>) -> (Program, Vec<Step>) {
        let (mut optimizer, mut steps) = (Optimizer::new((*self.module).clone()), Vec::new());
        for pass in settings.passes.iter().filter_map(|flag| passes::find(flag)) {
            let traces = optimizer.run(pass, settings, |id| Some(id) == traced);
            steps = traces.into_iter().flat_map(|(_, steps)| steps).collect();
        }
        (
            Program {
                module: Rc::new(optimizer.module),
            },
            steps,
        )
    }

    /// Runs each function of `model` in both. What cannot be compared does not pass.
    pub fn behaves_like(&self, model: &Program) -> Result<(), Feedback> {
        for id in model.module.definitions() {
            let name = model.module.func(id).name();
            let report = check(&model.module, &self.module, name, Bounds::default());
            let (message, script) = match report.verdict {
                Verdict::Different(found) => (found.message, found.witness.script),
                Verdict::DeinitsMoved(moves) if moves.iter().any(|each| each.is_noticed) => {
                    let noticed = moves
                        .into_iter()
                        .find(|each| each.is_noticed)
                        .expect("one is noticed");
                    (noticed.to_string(), noticed.witness.script)
                }
                Verdict::NotChecked(why) => return Err(uncompared(name, &why)),
                _ => match report.skip_reason {
                    Some(why) => return Err(uncompared(name, &why)),
                    None => continue,
                },
            };
            return Err(Feedback {
                details: vec![format!("{}.", message.trim_end_matches('.'))],
                runs: Some([model, self].map(|program| program.events(name, &script))),
                ..Feedback::wrong(format!(
                    "`@{name}` does not do what it should. Here is a run that shows it."
                ))
            });
        }
        Ok(())
    }

    fn events(&self, name: &str, script: &Script) -> Vec<String> {
        let function = self.module.function_named(name).expect("it was run");
        let mut machine = Machine::finished(
            &self.module,
            function,
            script.clone(),
            Bounds::default().fuel,
        );
        let outcome = machine.run().clone();
        let shown = machine
            .events()
            .iter()
            .filter(|event| event.kind != EventKind::Free);
        let mut lines: Vec<_> = shown.take(SHOWN_EVENTS).map(in_plain_words).collect();
        lines.extend(
            (outcome.ending != crate::interpreter::Ending::Finished).then_some(outcome.message),
        );
        lines
    }
}

/// A choice, `choice 2: %keep: true`, is something that the run supposes.
fn in_plain_words(event: &Event) -> String {
    let choice = (event.text.split_once(": "))
        .filter(|_| event.kind == EventKind::Choice)
        .and_then(|(_, choice)| choice.rsplit_once(": "));
    choice.map_or(event.text.clone(), |(subject, option)| {
        format!("suppose {subject} is {option}")
    })
}

fn uncompared(name: &str, why: &str) -> Feedback {
    Feedback::wrong(format!(
        "`@{name}` cannot be shown to do what it should: {why}."
    ))
}

fn explain(func: Func, problem: &Diagnostic) -> Feedback {
    let labels = problem.labels.iter().filter(|label| !label.text.is_empty());
    let mut details: Vec<_> = labels
        .filter_map(|label| Some(format!("`{}`: {}", row_text(func, label.row?), label.text)))
        .collect();
    if problem.path.len() > 1 {
        let blocks: Vec<_> = problem
            .path
            .iter()
            .map(|&block| func.block_name(block))
            .collect();
        details.push(format!("It happens on the path `{}`.", blocks.join(" → ")));
    }
    Feedback {
        details,
        ..Feedback::wrong(format!(
            "The verifier objects: {}.",
            problem.message.trim_end_matches('.')
        ))
    }
}

pub fn row_text(func: Func, row: Row) -> String {
    func.row_text(row, syntax::Detail::Short).trim().to_owned()
}

/// The rows that the text shows, in its order.
pub fn rows(func: Func) -> Vec<Row> {
    let mut rows = Vec::new();
    for block in func.blocks() {
        rows.push(Row::Label(block));
        rows.extend(
            func.insts(block)
                .filter(|&inst| !func[inst].is_implicit)
                .map(Row::Inst),
        );
    }
    rows
}
