//! The strongly connected regions of a function: a loop is one region, and so is any other block.

use cranelift_entity::SecondaryMap;

use crate::analysis::reverse_postorder;
use crate::ir::{Block, Body};

/// Regions are numbered so that no edge leads to a lower one. Unreachable blocks are in none.
pub struct Regions {
    number: SecondaryMap<Block, Option<u32>>,
    /// Region by region; inside one, each block but the first comes after one of its predecessors.
    pub order: Vec<Block>,
}

impl Regions {
    pub fn of(body: &Body) -> Regions {
        let mut order = reverse_postorder(body);
        let mut number = SecondaryMap::new();
        for &block in &order {
            number[block] = Some(u32::MAX);
        }
        // What leads to a block, and is in no earlier region, shares a cycle with it.
        let mut pending = Vec::new();
        for (region, &first) in (0..).zip(&order) {
            pending.push(first);
            while let Some(block) = pending.pop() {
                if number[block] == Some(u32::MAX) {
                    number[block] = Some(region);
                    pending.extend(body.predecessors(block));
                }
            }
        }
        order.sort_by_key(|&block| number[block]);
        Regions { number, order }
    }

    pub fn number(&self, block: Block) -> Option<u32> {
        self.number[block]
    }

    /// Whether some path leads from the block back to it.
    pub fn is_in_cycle(&self, body: &Body, block: Block) -> bool {
        self.number[block].is_some()
            && body
                .successors(block)
                .any(|next| self.number[next] == self.number[block])
    }
}
