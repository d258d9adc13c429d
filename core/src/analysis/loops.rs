//! Natural loops and their nesting.

use cranelift_entity::SecondaryMap;

use super::{Dominators, postorder};
use crate::ir::{Block, Body};

/// A loop is a header and the blocks that reach an edge back to it, where the header dominates
/// them all. So a cycle with two ways in is no loop, and an unreachable block is in none.
pub struct Loops {
    depth: SecondaryMap<Block, u32>,
}

impl Loops {
    pub fn of(body: &Body, dominators: &Dominators) -> Loops {
        let order = postorder(body);
        // The header of the innermost loop around each block, not counting a loop that it heads.
        let mut around: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        // Shortcuts along `around`, so that an inner loop is crossed in one step.
        let mut shortcut = around.clone();
        let mut depth = SecondaryMap::new();
        for &header in &order {
            let entering = |block| {
                body.predecessors(block)
                    .filter(|&from| dominators.is_reachable(from))
            };
            let mut pending: Vec<_> = entering(header)
                .filter(|&from| dominators.dominates(header, from))
                .collect();
            depth[header] = u32::from(!pending.is_empty());
            while let Some(block) = pending.pop() {
                let top = outermost(&mut shortcut, block);
                if top != header {
                    (around[top], shortcut[top]) = (Some(header), Some(header));
                    pending.extend(entering(top));
                }
            }
        }
        for &block in order.iter().rev() {
            depth[block] += around[block].map_or(0, |header| depth[header]);
        }
        Loops { depth }
    }

    /// How many loops a block is in.
    pub fn depth(&self, block: Block) -> u32 {
        self.depth[block]
    }
}

/// The header of the outermost loop found so far around a block, or else the block.
fn outermost(shortcut: &mut SecondaryMap<Block, Option<Block>>, mut block: Block) -> Block {
    while let Some(above) = shortcut[block] {
        shortcut[block] = shortcut[above].or(Some(above));
        block = shortcut[above].unwrap_or(above);
    }
    block
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::testing::read;

    /// Block `n` jumps to the blocks in `edges[n]`.
    fn depths(edges: &[&[usize]]) -> Vec<u32> {
        let blocks = edges.iter().enumerate().map(|(block, to)| match to {
            [] => format!("bb{block}:\n unreachable\n"),
            [only] => format!("bb{block}:\n br bb{only}\n"),
            _ => format!("bb{block}:\n cond_br undef, bb{}, bb{}\n", to[0], to[1]),
        });
        let blocks: String = blocks.collect();
        let module = read(&format!(
            "sil @f : $@convention(thin) () -> () {{\n{blocks}}}"
        ));
        let body = module.func(module.function_named("f").unwrap()).body();
        let loops = Loops::of(body, &Dominators::of(body));
        body.blocks().map(|block| loops.depth(block)).collect()
    }

    #[test]
    fn nested_loops_add_up() {
        let edges: &[&[usize]] = &[&[1], &[2], &[3], &[3, 4], &[2, 5], &[1, 6], &[]];
        assert_eq!(depths(edges), [0, 1, 2, 3, 2, 1, 0]);
    }

    #[test]
    fn two_back_edges_to_one_header_are_one_loop() {
        assert_eq!(
            depths(&[&[1], &[2, 3], &[1], &[1, 4], &[]]),
            [0, 1, 1, 1, 0]
        );
    }

    #[test]
    fn a_cycle_with_two_ways_in_is_no_loop() {
        assert_eq!(depths(&[&[1, 2], &[2], &[1]]), [0, 0, 0]);
    }

    #[test]
    fn an_unreachable_block_is_in_no_loop() {
        assert_eq!(depths(&[&[1], &[2], &[1], &[3, 2]]), [0, 1, 1, 0]);
    }
}
