//! Questions about a whole pipeline: what each pass changes, and why an instruction outlasts it.

use serde::{Deserialize, Serialize};

use super::{Query, Workspace};
use crate::ir::{Edit, Func, FuncId, Inst, Row};
use crate::passes::{self, Optimizer};
use crate::settings::Settings;
use crate::syntax::Detail;
use crate::trace::{Cue, Outcome, Role, Step};

/// What becomes of one instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub text: String,
    /// Whether it is still there after the whole pipeline.
    pub survives: bool,
    /// The last word of each pass that has one.
    pub verdicts: Vec<Verdict>,
    /// The flags of passes that would remove it, if one were added at the end.
    pub removers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub stage: usize,
    pub steps_done: usize,
    pub sentence: String,
}

impl Workspace {
    /// For each function with a body, in source order, whether each pass changes it.
    pub fn changes_by_function(&mut self, settings: &Settings) -> Vec<Vec<bool>> {
        let Some(runs) = self.document.as_mut().map(|document| &mut document.runs) else {
            return Vec::new();
        };
        let ids: Vec<FuncId> = runs.input().definitions().collect();
        let mut changes = vec![Vec::new(); ids.len()];
        for stage in 0..settings.passes.len() {
            let (before, after) = runs.around(settings, stage);
            for (&id, changes) in ids.iter().zip(&mut changes) {
                changes.push(before.func(id).function.revision != after.func(id).function.revision);
            }
        }
        changes
    }

    /// Follows an instruction of the function in view through every pass.
    pub fn fate(&mut self, query: &Query, inst: Inst) -> Option<Fate> {
        let runs = &mut self.document.as_mut()?.runs;
        let id = runs.choose_function(query)?;
        let is_there = |state: &Optimizer| {
            let func = state.module.func(id);
            (inst.as_u32() as usize) < func.inst_capacity() && func.is_placed(inst)
        };
        let (mut text, mut verdicts, mut last) = (None, Vec::new(), None);
        for stage in 0..query.settings.passes.len().max(1) {
            let (before, after, steps) = runs.record(&query.settings, stage, id);
            if let Some(func) = [&before, &after]
                .into_iter()
                .find(|state| is_there(state))
                .map(|state| state.module.func(id))
            {
                text = Some(func.row_text(inst, Detail::Short));
                let verdict = |index: usize| Verdict {
                    stage,
                    steps_done: index + 1,
                    sentence: steps[index].sentence.clone(),
                };
                verdicts.extend(last_word(func, inst, &steps).map(verdict));
            }
            last = Some(after);
        }
        let last = last?;
        let survives = is_there(&last);
        let removers = passes::all().filter(|pass| {
            let mut state = last.clone();
            survives && {
                state.run_on(id, pass, &query.settings, false);
                !is_there(&state)
            }
        });
        Some(Fate {
            text: text?,
            survives,
            verdicts,
            removers: removers.map(|pass| pass.flag.to_owned()).collect(),
        })
    }
}

/// The step that says most about `inst`: the last that edits it or works on it, else the last refusal
/// about the value that it makes or ends, else the last that points at it.
fn last_word(func: Func, inst: Inst, steps: &[Step]) -> Option<usize> {
    let value = func[inst].result().or(func[inst].operand_values().next());
    let marks = |step: &Step, wanted: fn(Role) -> bool| {
        step.cues.iter().any(
            |cue| matches!(*cue, Cue::Mark { row, role } if row == Row::Inst(inst) && wanted(role)),
        )
    };
    let edits = |step: &Step| {
        step.edits.iter().any(|edit| {
            matches!(*edit, Edit::Insert { inst: edited, .. } | Edit::Remove { inst: edited, .. } | Edit::Move { inst: edited, .. } if edited == inst)
        })
    };
    let decides = |step: &Step| {
        edits(step)
            || (step.outcome != Outcome::Explores && marks(step, |role| role == Role::Subject))
    };
    let refuses =
        |step: &Step| step.outcome == Outcome::Declines && value.is_some() && step.subject == value;
    let last = |test: &dyn Fn(&Step) -> bool| steps.iter().rposition(test);
    last(&decides)
        .or_else(|| last(&refuses))
        .or_else(|| last(&|step| marks(step, |_| true)))
}
