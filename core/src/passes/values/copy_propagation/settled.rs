//! Remembers that a value needed no change, so that a second turn costs only a look at its uses.

use super::defs::Family;
use crate::ir::{Block, Func, Inst, Value};

/// Everything that the last plan for a value rested on.
pub struct Settled {
    /// Each def with its number of uses.
    defs: Vec<(Value, usize)>,
    /// What held or ended the lifetime, each with its block and rank.
    anchors: Vec<(Inst, Block, u64)>,
}

impl Settled {
    pub fn of(func: Func, family: &Family) -> Settled {
        let anchors = family
            .lifetime
            .holders()
            .chain(family.destroys.iter().chain(&family.debug_uses).copied());
        Settled {
            defs: family
                .defs
                .iter()
                .map(|def| (def.value, func.uses(def.value).len()))
                .collect(),
            anchors: anchors
                .map(|inst| (inst, func.block_of(inst), func.rank(inst)))
                .collect(),
        }
    }

    pub fn still_holds(&self, func: Func) -> bool {
        self.defs
            .iter()
            .all(|&(def, uses)| func.uses(def).len() == uses)
            && self.anchors.iter().all(|&(inst, block, rank)| {
                func.is_placed(inst) && (func.block_of(inst), func.rank(inst)) == (block, rank)
            })
    }
}
