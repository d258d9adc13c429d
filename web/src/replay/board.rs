use std::collections::HashMap;

use ossa::ir::Block;
use ossa::trace::{Companion, Cue, Entry, Stretch, Title, TreeNode};
use ossa::view::StepView;

/// A ribbon's stretches, by block.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stretches(HashMap<Block, Vec<Stretch>>);

impl Stretches {
    /// A stretch replaces an earlier one with the same first row.
    pub fn add(&mut self, stretches: &[Stretch]) {
        for &stretch in stretches {
            let in_block = self.0.entry(stretch.block).or_default();
            in_block.retain(|other| other.first != stretch.first);
            in_block.push(stretch);
        }
    }

    pub fn in_block(&self, block: Block) -> &[Stretch] {
        self.0.get(&block).map_or(&[], |stretches| stretches)
    }
}

/// The pass's working at one step: the cues that outlast their step.
#[derive(Debug, Default)]
pub struct Board {
    pub lists: HashMap<Title, Vec<Entry>>,
    /// What the last step took off each list.
    pub popped: Vec<(Title, Entry)>,
    pub ranges: HashMap<Title, Stretches>,
    pub notes: HashMap<Block, Title>,
    pub companions: Vec<Companion>,
    pub tree: Vec<TreeNode>,
}

impl Board {
    /// Costs only the steps since the pass turned to its present candidate.
    pub(super) fn after(steps: &[StepView]) -> Board {
        let resets = |step: &StepView| step.cues.iter().any(|cue| matches!(cue, Cue::Reset));
        let mut board = Board::default();
        for step in &steps[steps.iter().rposition(resets).unwrap_or(0)..] {
            board.popped.clear();
            step.cues.iter().for_each(|cue| board.apply(cue));
        }
        board
    }

    /// The functions that a pass made are part of its result; the rest of its working is not.
    pub(super) fn at_result(steps: &[StepView]) -> Board {
        let mut board = Board::default();
        let mut cues = steps.iter().flat_map(|step| &step.cues);
        if let Some(cue) = cues.rfind(|cue| matches!(cue, Cue::Companions(_))) {
            board.apply(cue);
        }
        board
    }

    fn apply(&mut self, cue: &Cue) {
        match cue {
            Cue::Reset => *self = Board::default(),
            Cue::Push { list, entry } => self
                .lists
                .entry(list.clone())
                .or_default()
                .push(entry.clone()),
            Cue::Pop { list, row, value } => {
                let entries = self.lists.entry(list.clone()).or_default();
                if let Some(index) = entries
                    .iter()
                    .rposition(|entry| entry.row == *row && entry.value == *value)
                {
                    self.popped.push((list.clone(), entries.remove(index)));
                }
            }
            Cue::Range { name, stretches } => {
                self.ranges.entry(name.clone()).or_default().add(stretches)
            }
            Cue::Note { block, text } => _ = self.notes.insert(*block, text.clone()),
            Cue::Companions(companions) => self.companions.clone_from(companions),
            Cue::Tree(nodes) => self.tree.clone_from(nodes),
            Cue::Mark { .. } | Cue::Follow { .. } | Cue::Path(_) => {}
        }
    }
}
