//! Depth-first orders. Unreachable blocks are in none of them.

use cranelift_entity::{EntityRef, EntitySet};

use crate::ir::{Block, Body};

/// Each block after the blocks that it leads to, back edges aside. Successors are taken in source order.
pub fn postorder(body: &Body) -> Vec<Block> {
    match body.entry() {
        Some(only) if body.block_capacity() == 1 => vec![only],
        entry => postorder_from(entry, |block| body.successors(block)),
    }
}

pub fn reverse_postorder(body: &Body) -> Vec<Block> {
    let mut order = postorder(body);
    order.reverse();
    order
}

/// The post-order of any graph, from each root in turn.
pub fn postorder_from<N: EntityRef, I: Iterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Vec<N> {
    let (mut order, mut seen, mut stack) = (Vec::new(), EntitySet::new(), Vec::new());
    for root in roots {
        if seen.insert(root) {
            stack.push((root, successors(root)));
        }
        while let Some((node, remaining)) = stack.last_mut() {
            match remaining.find(|&next| seen.insert(next)) {
                Some(next) => stack.push((next, successors(next))),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    order
}
