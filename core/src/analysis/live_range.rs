//! Pruned liveness: the points on some path from one definition to a chosen set of uses.
//!
//! ```text
//! bb0:  %v = …            ┐ live out
//!       cond_br …         │
//! bb1:  use %v            ┘ last user          bb2:  ← exit block: `%v` is dead on entry
//!       …
//! ```
//!
//! Only the uses that the caller adds count: whether those include borrows, copies or destroys is
//! the caller's choice. Dead-end blocks are ordinary blocks. The cost follows the size of the range.

use cranelift_entity::packed_option::PackedOption;

use super::BlockMap;
use crate::ir::{Block, Body, Inst, Row};
use crate::trace::Stretch;

#[derive(Clone, Copy, Default)]
struct Reach {
    /// How many of the block's edges lead further into the range.
    live_edges: u32,
    last_user: PackedOption<Inst>,
}

impl Reach {
    fn is_live_out(&self) -> bool {
        self.live_edges > 0
    }

    fn last_user(&self) -> Option<Inst> {
        self.last_user.expand()
    }
}

/// It stays right while instructions other than its definition and users come and go.
#[derive(Clone)]
pub struct LiveRange {
    definition: Row,
    /// In the order of discovery; the first holds the definition.
    blocks: BlockMap<Reach>,
}

impl LiveRange {
    /// The definition must dominate every use that is added.
    pub fn new(body: &Body, definition: Row) -> LiveRange {
        let mut blocks = BlockMap::default();
        blocks.insert(body.block_of_row(definition));
        LiveRange { definition, blocks }
    }

    pub fn of(body: &Body, definition: Row, users: impl IntoIterator<Item = Inst>) -> LiveRange {
        let mut range = LiveRange::new(body, definition);
        users
            .into_iter()
            .for_each(|user| range.extend_to(body, user));
        range
    }

    pub fn definition(&self) -> Row {
        self.definition
    }

    pub fn extend_to(&mut self, body: &Body, user: Inst) {
        self.extend_noting(body, user, |_| {});
    }

    /// Also tells `grew` of each block in which the range may have grown.
    pub fn extend_noting(&mut self, body: &Body, user: Inst, mut grew: impl FnMut(Block)) {
        let (block, mut next) = (body.block_of(user), self.blocks.entries().len());
        let reach = self.blocks.entry(block);
        if reach
            .last_user()
            .is_none_or(|last| body.precedes(last, user))
        {
            reach.last_user = user.into();
            grew(block);
        }
        while let Some(&(entered, _)) = self.blocks.entries().get(next) {
            for predecessor in body.predecessors(entered) {
                let reach = self.blocks.entry(predecessor);
                reach.live_edges += 1;
                if reach.live_edges == 1 {
                    grew(predecessor);
                }
            }
            next += 1;
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks.entries().iter().map(|&(block, _)| block)
    }

    /// Whether any part of the block is in the range.
    pub fn touches(&self, block: Block) -> bool {
        self.blocks.index_of(block).is_some()
    }

    pub fn is_live_in(&self, block: Block) -> bool {
        self.blocks.index_of(block).is_some_and(|index| index > 0)
    }

    pub fn is_live_out(&self, block: Block) -> bool {
        self.blocks
            .get(block)
            .is_some_and(|reach| reach.is_live_out())
    }

    /// Whether a use is still to come below this row.
    pub fn is_live_after(&self, body: &Body, row: impl Into<Row>) -> bool {
        let row = row.into();
        let Some(index) = self.blocks.index_of(body.block_of_row(row)) else {
            return false;
        };
        let (_, reach) = self.blocks.entries()[index];
        (index > 0 || !body.precedes(row, self.definition))
            && (reach.is_live_out()
                || reach
                    .last_user()
                    .is_some_and(|last| body.precedes(row, last)))
    }

    /// Last users are inside the range, and so is the definition where there is any use.
    pub fn contains(&self, body: &Body, inst: Inst) -> bool {
        self.is_live_after(body, inst)
            || self
                .blocks
                .get(body.block_of(inst))
                .is_some_and(|reach| reach.last_user() == Some(inst))
    }

    /// The row below which the range ends in a block: a last user, or a definition with no use.
    pub fn end_in(&self, block: Block) -> Option<Row> {
        self.end_of(self.blocks.get(block)?)
    }

    fn end_of(&self, reach: &Reach) -> Option<Row> {
        (!reach.is_live_out()).then(|| reach.last_user().map_or(self.definition, Row::Inst))
    }

    /// Every row below which the range ends.
    pub fn ends(&self) -> impl Iterator<Item = Row> {
        self.blocks
            .entries()
            .iter()
            .filter_map(|(_, reach)| self.end_of(reach))
    }

    /// The edges along which the range ends, because only another successor needs it.
    pub fn exits(&self, body: &Body) -> impl Iterator<Item = (Block, Block)> + use<> {
        let mut exits = Vec::new();
        for &(from, reach) in self.blocks.entries() {
            if reach.is_live_out() && reach.live_edges < body.successor_count(from) {
                for to in body.successors(from) {
                    if !self.is_live_in(to) {
                        exits.push((from, to));
                    }
                }
            }
        }
        exits.into_iter()
    }

    pub fn stretch(&self, block: Block) -> Stretch {
        let first = if self.is_live_in(block) {
            Row::Label(block)
        } else {
            self.definition
        };
        Stretch {
            block,
            first,
            last: self.end_in(block),
        }
    }

    pub fn stretches(&self) -> Vec<Stretch> {
        self.blocks().map(|block| self.stretch(block)).collect()
    }
}
