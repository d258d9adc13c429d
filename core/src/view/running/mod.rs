//! Runs of the function in view, step by step, and the behaviour check of two versions of it.

mod data;
mod moment;
mod narrate;
mod rows;
mod steer;
#[cfg(test)]
mod tests;
mod timeline;

use std::rc::Rc;

pub use data::*;

use super::offsets::Offsets;
use super::run::Replay;
use super::{Workspace, source};
use crate::interpreter::{self, Bounds, Machine, Verdict, Witness};
use crate::ir::{FuncId, Module};
use steer::Pair;

const SHOWN_CHOICES: usize = 40;
/// How many copies of a machine are kept along its run, so that stepping back is quick.
const WAYPOINTS: u64 = 16;
const SHORTEST_STRIDE: u64 = 2000;

/// Remembers the last run, which the page then steps through. Errors are sentences for the user.
#[derive(Default)]
pub struct Runner {
    last: Option<Recorded>,
}

struct Recorded {
    query: RunQuery,
    /// Tells whether the workspace has read another text since.
    input: Rc<crate::types::Types>,
    versions: Versions,
    pair: Pair,
    /// For Before and After: machines at growing steps, the first at the start.
    waypoints: [Vec<Machine>; 2],
}

struct Versions {
    /// `None` where there is no pass and no other text.
    before: Option<Program>,
    after: Program,
}

struct Program {
    module: Rc<Module>,
    function: FuncId,
}

impl Versions {
    fn of(workspace: &mut Workspace, pairing: &Pairing) -> Result<Versions, String> {
        let no_function = "There is no function to run.";
        let runs = &mut workspace.document.as_mut().ok_or(no_function)?.runs;
        let id = runs.choose_function(&pairing.query).ok_or(no_function)?;
        let (settings, input) = (&pairing.query.settings, runs.input().clone());
        let name = input.func(id).name().to_owned();
        let (before, after) = match (pairing.against, &pairing.original) {
            (Against::Text, Some(original)) => (Some(read_original(original)?), input),
            _ if settings.passes.is_empty() => (None, input),
            (Against::Pipeline, _) => (Some(input), runs.around(settings, usize::MAX).1),
            _ => {
                let (before, after) = runs.around(settings, pairing.query.stage);
                (Some(before), after)
            }
        };
        let program = |module: Module, place: &str| {
            let found = module.function_named(&name);
            let with_body = found.filter(|&id| module.func(id).entry().is_some());
            Ok::<_, String>(Program {
                function: with_body.ok_or_else(|| format!("{place} has no body for `@{name}`."))?,
                module: Rc::new(module),
            })
        };
        let first = match pairing.against {
            Against::Text => "The other text",
            _ => "The earlier version",
        };
        Ok(Versions {
            before: before.map(|module| program(module, first)).transpose()?,
            after: program(after, "The optimized version")?,
        })
    }
}

fn read_original(text: &str) -> Result<Module, String> {
    let (view, optimizer) = source::read(text, &Offsets::of(text));
    optimizer.map(|read| read.module).ok_or_else(|| {
        let problem = view.problems.first();
        let place = problem.and_then(|problem| problem.labels.first()?.range);
        let before = text
            .encode_utf16()
            .take(place.map_or(0, |range| range.from as usize));
        let line = 1 + before.filter(|&unit| unit == u16::from(b'\n')).count();
        let why = problem.map_or("", |problem| &problem.message);
        format!("The other text cannot be read. Line {line}: {why}")
    })
}

impl Runner {
    fn record(
        &mut self,
        workspace: &mut Workspace,
        query: &RunQuery,
    ) -> Result<&mut Recorded, String> {
        let document = workspace.document.as_ref();
        let input = document.map(|document| document.runs.input().types.clone());
        let input = input.ok_or("The text cannot be read.")?;
        let last = self
            .last
            .take()
            .filter(|last| Rc::ptr_eq(&last.input, &input) && last.query.pairing == query.pairing);
        let versions = match last {
            Some(last) if last.query == *query => return Ok(self.last.insert(last)),
            Some(last) => last.versions,
            None => Versions::of(workspace, &query.pairing)?,
        };
        Ok(self.last.insert(Recorded {
            query: query.clone(),
            input,
            pair: Pair::following(&versions, &query.picks),
            versions,
            waypoints: Default::default(),
        }))
    }

    pub fn run(&mut self, workspace: &mut Workspace, query: &RunQuery) -> Result<RunView, String> {
        let recorded = self.record(workspace, query)?;
        let mut choices = recorded.pair.choices();
        let hidden_choices = choices.len().saturating_sub(SHOWN_CHOICES);
        choices.truncate(SHOWN_CHOICES);
        let entry = recorded
            .machine_at(Version::After, 0)
            .snapshot()
            .frames
            .pop();
        let is_chosen = |name: &str| {
            let mut subjects = choices.iter().map(|(_, choice)| &choice.taken.subject);
            subjects.any(|subject| subject.trim_matches('`') == name)
        };
        let arguments = (entry.into_iter().flat_map(|frame| frame.values))
            .filter(|(_, value)| !is_chosen(&value.name))
            .map(|(_, value)| (value.name, value.text));
        let timelines = timeline::align(recorded.pair.before.as_ref(), &recorded.pair.after);
        Ok(RunView {
            arguments: arguments.collect(),
            choices: choices.into_iter().map(|(_, choice)| choice).collect(),
            hidden_choices,
            before: timelines.before,
            after: timelines.after,
            columns: timelines.columns,
            shares_rows: timelines.shares_rows,
            is_abridged: timelines.is_abridged,
        })
    }

    pub fn moment(
        &mut self,
        workspace: &mut Workspace,
        query: &MomentQuery,
    ) -> Result<MomentView, String> {
        let recorded = self.record(workspace, &query.run)?;
        let step = query.step.min(recorded.side(query.version).1.steps());
        let machine = recorded.machine_at(query.version, step.saturating_sub(1));
        let program = recorded.side(query.version).0;
        let moment = moment::at(program, machine, step);
        let module = &program.module;
        let asked = query
            .function
            .filter(|&id| module.definitions().any(|each| each == id));
        let function = asked.unwrap_or(moment.at.function);
        let graph = workspace
            .document
            .as_ref()
            .filter(|_| query.drawn != Some(function))
            .map(|document| {
                let mut still = Replay::at_end(Module::clone(module), function, Vec::new());
                let whole_instructions = query.run.pairing.query.whole_instructions;
                super::draw(&mut still, whole_instructions, &document.offsets)
            });
        Ok(MomentView {
            title: module.func(function).title().into(),
            moment,
            function,
            graph,
        })
    }
}

impl Recorded {
    /// A version, and its machine at the end of the run.
    fn side(&self, version: Version) -> (&Program, &Machine) {
        let before = self.versions.before.as_ref().zip(self.pair.before.as_ref());
        let asked = before.filter(|_| version == Version::Before);
        asked.unwrap_or((&self.versions.after, &self.pair.after))
    }

    fn machine_at(&mut self, version: Version, step: u64) -> Machine {
        let mut waypoints = std::mem::take(&mut self.waypoints[version as usize]);
        let (program, finished) = self.side(version);
        let stride = (finished.steps() / WAYPOINTS).max(SHORTEST_STRIDE);
        let nearest = (step / stride) as usize;
        while waypoints.len() <= nearest {
            let earlier = waypoints.last().cloned();
            let mut next = earlier.unwrap_or_else(|| program.start(&self.pair.script));
            next.seek(waypoints.len() as u64 * stride);
            waypoints.push(next);
        }
        let mut machine = waypoints[nearest].clone();
        machine.seek(step);
        self.waypoints[version as usize] = waypoints;
        machine
    }
}

/// `None` where there is only one version.
pub fn check(workspace: &mut Workspace, pairing: &Pairing) -> Option<CheckView> {
    let not_checked = |coverage| CheckView {
        answer: Answer::NotChecked,
        coverage,
        findings: Vec::new(),
    };
    let versions = match Versions::of(workspace, pairing) {
        Ok(versions) => versions,
        Err(why) => return Some(not_checked(why)),
    };
    let (before, after) = (versions.before.as_ref()?, &versions.after);
    let name = after.module.func(after.function).name();
    let report = interpreter::check(&before.module, &after.module, name, Bounds::default());
    let finding = |sentence: &str, witness: &Witness| {
        let (pair, picks) = Pair::repeating(&versions, &witness.script);
        let event = witness
            .after_event
            .and_then(|index| pair.after.events().get(index));
        Finding {
            sentence: narrate::sentence([sentence.to_owned()]),
            picks,
            step: event.map_or(pair.after.steps(), |event| event.step),
        }
    };
    let (answer, findings) = match &report.verdict {
        Verdict::Same => (Answer::Same, Vec::new()),
        Verdict::DeinitsMoved(moves) => {
            let each = moves
                .iter()
                .map(|each| finding(&each.to_string(), &each.witness));
            (Answer::DeinitsMoved, each.collect())
        }
        Verdict::Different(found) => (
            Answer::Different,
            vec![finding(&found.message, &found.witness)],
        ),
        Verdict::NotChecked(why) => return Some(not_checked(why.clone())),
    };
    Some(CheckView {
        answer,
        coverage: report.coverage(),
        findings,
    })
}
