//! An analysis of the whole function, as words and lines for the page to lay over the graph.

use cranelift_entity::SecondaryMap;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::analysis::loops::Loops;
use crate::analysis::{Dominators, InteriorUses, LiveRange};
use crate::ir::{Block, Func, Ownership};

/// Values named on one block; the rest are counted.
const NAMED_VALUES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Analysis {
    Dominators,
    Loops,
    Liveness,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    pub notes: Vec<(Block, String)>,
    /// From a block's immediate dominator to the block.
    pub links: Vec<(Block, Block)>,
    /// How deeply to shade a block.
    pub shades: Vec<(Block, u32)>,
}

impl Workspace {
    /// For the stage last asked for, after some of its steps.
    pub fn overlay(&mut self, analysis: Analysis, steps_done: usize) -> Option<Overlay> {
        let replay = self.document.as_mut()?.replay.as_mut()?;
        replay.seek(steps_done);
        Some(match analysis {
            Analysis::Dominators => dominators(replay.func()),
            Analysis::Loops => loops(replay.func()),
            Analysis::Liveness => liveness(replay.func()),
        })
    }
}

fn dominators(func: Func) -> Overlay {
    let dominators = Dominators::of(&func);
    let note = |block| match dominators.parent(block) {
        Some(parent) => format!("idom {}", func.block_name(parent)),
        None if dominators.is_reachable(block) => "entry".into(),
        None => "unreachable".into(),
    };
    Overlay {
        notes: func.blocks().map(|block| (block, note(block))).collect(),
        links: func
            .blocks()
            .filter_map(|block| Some((dominators.parent(block)?, block)))
            .collect(),
        shades: Vec::new(),
    }
}

fn loops(func: Func) -> Overlay {
    let dominators = Dominators::of(&func);
    let loops = Loops::of(&func, &dominators);
    let shades: Vec<_> = func
        .blocks()
        .map(|block| (block, loops.depth(block)))
        .filter(|&(_, depth)| depth > 0)
        .collect();
    let note = |&(block, depth): &(Block, u32)| {
        let is_header = func
            .predecessors(block)
            .any(|from| dominators.dominates(block, from));
        (
            block,
            format!(
                "{} depth {depth}",
                if is_header { "loop header," } else { "loop" }
            ),
        )
    };
    Overlay {
        notes: shades.iter().map(note).collect(),
        links: Vec::new(),
        shades,
    }
}

/// Of the values that have a lifetime, those that a later instruction still needs on entry to each block.
fn liveness(func: Func) -> Overlay {
    let mut live_in: SecondaryMap<Block, (Vec<String>, usize)> = SecondaryMap::new();
    let has_lifetime = |&value: &_| {
        matches!(
            func.ownership(value),
            Ownership::Owned | Ownership::Guaranteed
        )
    };
    for value in func.all_values().filter(has_lifetime) {
        let Some(definition) = func.defining_row(value) else {
            continue;
        };
        let users = InteriorUses::of(func, value).uses;
        let range = LiveRange::of(&func, definition, users.iter().map(|each| each.user));
        for block in range.blocks().filter(|&block| range.is_live_in(block)) {
            let (names, others) = &mut live_in[block];
            if names.len() < NAMED_VALUES {
                names.push(func.value_name(func.shown_value(value)));
                names.dedup();
            } else {
                *others += 1;
            }
        }
    }
    let note = |block: Block| match &live_in[block] {
        (names, _) if names.is_empty() => None,
        (names, 0) => Some((block, format!("live in: {}", names.join(" ")))),
        (names, others) => Some((block, format!("live in: {} +{others}", names.join(" ")))),
    };
    Overlay {
        notes: func.blocks().filter_map(note).collect(),
        ..Overlay::default()
    }
}
