//! Blocks from which the function never returns: they end in `unreachable` or loop for ever.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use crate::ir::{Block, Body, Opcode};

pub struct DeadEnds {
    reaches_exit: EntitySet<Block>,
}

impl DeadEnds {
    pub fn of(body: &Body) -> DeadEnds {
        // An unknown instruction that ends a block and names no other may leave the function.
        let exits = |&block: &Block| {
            body.last(block).is_some_and(|last| {
                let opcode = body.opcode(last);
                opcode.leaves_function()
                    || (opcode == Opcode::Unknown && !body[last].is_terminator())
            })
        };
        let mut reaches_exit = EntitySet::with_capacity(body.block_capacity());
        let mut pending: SmallVec<[Block; 16]> = body.blocks().filter(exits).collect();
        while let Some(block) = pending.pop() {
            if reaches_exit.insert(block) {
                body.predecessors(block)
                    .for_each(|above| pending.push(above));
            }
        }
        DeadEnds { reaches_exit }
    }

    pub fn contains(&self, block: Block) -> bool {
        !self.reaches_exit.contains(block)
    }
}
