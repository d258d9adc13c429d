//! What crosses from the worker to the page: plain data, for the function in view only.
//!
//! Every decision is made here or below. The page replays what it is given.

mod arrange;
mod catalog;
mod data;
mod inspect;
mod listing;
pub mod log;
mod offsets;
pub mod overlays;
mod pasted;
mod run;
pub mod running;
mod source;
pub mod survey;
#[cfg(test)]
mod tests;
mod tokens;

pub use catalog::catalog;
pub use data::*;
pub use pasted::Pasted;

use crate::ir::{FuncId, Module};
use crate::passes::Optimizer;
use offsets::Offsets;
use run::{Replay, Runs};

/// The user's text, and what has been worked out from it so far.
#[derive(Default)]
pub struct Workspace {
    /// The last text that could be read.
    document: Option<Document>,
    /// Whether the editor's text has moved on from the document's.
    is_stale: bool,
}

struct Document {
    offsets: Offsets,
    runs: Runs,
    /// The stage last asked for.
    replay: Option<Replay>,
}

impl Workspace {
    /// While the text is broken, other questions are answered from the last text that was not.
    pub fn set_source(&mut self, text: &str) -> SourceView {
        let offsets = Offsets::of(text);
        let (view, optimizer) = source::read(text, &offsets);
        self.is_stale = optimizer.is_none();
        if let Some(optimizer) = optimizer {
            self.document = Some(Document {
                offsets,
                runs: Runs::new(optimizer),
                replay: None,
            });
        }
        view
    }

    /// `None` if no function has a body.
    pub fn stage(&mut self, query: &Query) -> Option<StageView> {
        let document = self.document.as_mut()?;
        let id = document.runs.choose_function(query)?;
        let (mut before, mut after, steps) = document.runs.record(&query.settings, query.stage, id);
        let changed_by = document.runs.changes(&query.settings, id);
        let [problems_before, problems_after] =
            [&mut before, &mut after].map(|state: &mut Optimizer| {
                state
                    .problems(id)
                    .iter()
                    .map(|found| source::problem(found, Some(&state.module), &document.offsets))
                    .collect()
            });
        let replay = document
            .replay
            .insert(Replay::at_end(after.module, id, steps));
        Some(StageView {
            changed_by,
            problems_before,
            problems_after,
            ..draw(replay, query.whole_instructions, &document.offsets)
        })
    }

    /// A value of the stage last asked for, after some of its steps. `None` if it is not there then.
    pub fn inspect(&mut self, value_name: &str, steps_done: usize) -> Option<ValueView> {
        let document = self.document.as_mut()?;
        let replay = document.replay.as_mut()?;
        replay.seek(steps_done);
        inspect::inspect(replay.func(), value_name, &document.offsets)
    }

    /// Each place in `range` that names a value, in the order of the text.
    pub fn mentions(&self, range: TextRange) -> Vec<Mention> {
        let current = self.document.as_ref().filter(|_| !self.is_stale);
        current
            .map(|document| source::mentions(document.runs.input(), range, &document.offsets))
            .unwrap_or_default()
    }

    /// The function in view, with the whole module before the pass and after it.
    pub fn modules(&mut self, query: &Query) -> Option<(FuncId, Module, Module)> {
        let runs = &mut self.document.as_mut()?.runs;
        let id = runs.choose_function(query)?;
        let (before, after) = runs.around(&query.settings, query.stage);
        Some((id, before, after))
    }
}

/// The graph and its steps, with nothing said of a pipeline or of problems.
fn draw(replay: &mut Replay, whole_instructions: bool, offsets: &Offsets) -> StageView {
    let listed = listing::list(replay, whole_instructions, offsets);
    let func = replay.func();
    let arranged = arrange::arrange(func, &listed.extents, listed.first_rows);
    let values = func.body().values.iter().map(|(value, data)| ValueInfo {
        name: func.value_name(value),
        ownership: data.ownership,
    });
    StageView {
        function: func.name().into(),
        changed_by: Vec::new(),
        width: arranged.width,
        height: arranged.height,
        blocks: arranged.blocks,
        edges: arranged.edges,
        values: values.collect(),
        lines: listed.lines,
        steps: listed.steps,
        problems_before: Vec::new(),
        problems_after: Vec::new(),
    }
}
