//! The dominator tree, by semi-dominators and nearest common ancestors, in near-linear time.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Body, Row};

const NONE: u32 = u32::MAX;

/// An unreachable block has no parent, dominates only itself, and is dominated by every block.
pub struct Dominators {
    /// Each reachable block's number in depth-first preorder, which indexes the other tables.
    number: SecondaryMap<Block, u32>,
    blocks: Vec<Block>,
    parent: Vec<u32>,
    /// A block dominates those whose `enter` lies in `enter..enter + size`.
    enter: Vec<u32>,
    size: Vec<u32>,
}

impl Dominators {
    pub fn of(body: &Body) -> Dominators {
        let mut number = SecondaryMap::with_default(NONE);
        let count = body.block_capacity();
        number.resize(count);
        let (mut blocks, mut parent) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut stack: Vec<_> = body.entry().map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, from)) = stack.pop() {
            if number[block] == NONE {
                number[block] = blocks.len() as u32;
                stack.extend(
                    body.successors(block)
                        .rev()
                        .map(|next| (next, blocks.len() as u32)),
                );
                blocks.push(block);
                parent.push(from);
            }
        }
        let semi = semi_dominators(&parent, |node| {
            body.predecessors(blocks[node]).map(|block| number[block])
        });
        for node in 1..blocks.len() {
            while parent[node] > semi[node] {
                parent[node] = parent[parent[node] as usize];
            }
        }
        let mut size = vec![1; blocks.len()];
        (1..blocks.len())
            .rev()
            .for_each(|node| size[parent[node] as usize] += size[node]);
        let (mut enter, mut next_child) = (vec![0; blocks.len()], vec![1; blocks.len()]);
        for node in 1..blocks.len() {
            enter[node] = next_child[parent[node] as usize];
            next_child[parent[node] as usize] += size[node];
            next_child[node] = enter[node] + 1;
        }
        Dominators {
            number,
            blocks,
            parent,
            enter,
            size,
        }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.number[block] != NONE
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        let node = Some(self.number[block]).filter(|&node| node != NONE && node != 0)?;
        Some(self.blocks[self.parent[node as usize] as usize])
    }

    /// `block`, then its dominators up to the entry.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| self.parent(block))
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        match (self.number[above], self.number[below]) {
            (_, NONE) => true,
            (NONE, _) => false,
            (above, below) => {
                self.enter[below as usize].wrapping_sub(self.enter[above as usize])
                    < self.size[above as usize]
            }
        }
    }

    /// Whether every path to `below` runs through `above` first. No row does so for itself.
    pub fn row_dominates(&self, body: &Body, above: impl Into<Row>, below: impl Into<Row>) -> bool {
        let (above, below) = (above.into(), below.into());
        match (body.block_of_row(above), body.block_of_row(below)) {
            (first, second) if first == second => body.precedes(above, below),
            (first, second) => self.dominates(first, second),
        }
    }

    /// The lowest block that dominates both.
    pub fn common(&self, first: Block, second: Block) -> Block {
        self.ancestors(first)
            .find(|&above| self.dominates(above, second))
            .unwrap_or(second)
    }
}

/// For each node of a depth-first tree, the earliest node with a path to it through later nodes only.
fn semi_dominators<I: Iterator<Item = u32>>(
    parent: &[u32],
    predecessors: impl Fn(usize) -> I,
) -> Vec<u32> {
    let mut semi: Vec<u32> = (0..parent.len() as u32).collect();
    // The least semi-dominator on the compressed path from each node up to `ancestor`.
    let (mut least, mut ancestor, mut path) = (semi.clone(), parent.to_vec(), Vec::new());
    for node in (1..parent.len()).rev() {
        for from in predecessors(node).filter(|&from| from != NONE) {
            let mut top = from as usize;
            while top > node && ancestor[top] as usize > node {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[node] = semi[node].min(least[from as usize]);
        }
        least[node] = semi[node];
    }
    semi
}
