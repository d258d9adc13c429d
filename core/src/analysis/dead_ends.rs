//! Blocks from which the function never returns: they end in `unreachable` or loop for ever.

use cranelift_entity::EntitySet;

use crate::ir::{Block, Body, Opcode};

pub struct DeadEnds {
    reaches_exit: EntitySet<Block>,
}

impl DeadEnds {
    pub fn of(body: &Body) -> DeadEnds {
        // An unknown instruction that ends a block and names no other may leave the function.
        let exits = |&block: &Block| {
            body.last(block).is_some_and(|last| {
                let data = &body[last];
                data.opcode.leaves_function()
                    || (data.opcode == Opcode::Unknown && !data.is_terminator())
            })
        };
        let mut reaches_exit = EntitySet::new();
        reaches_exit.extend(super::postorder_from(
            body.blocks().filter(exits),
            |block| body.predecessors(block),
        ));
        DeadEnds { reaches_exit }
    }

    pub fn contains(&self, block: Block) -> bool {
        !self.reaches_exit.contains(block)
    }
}
