//! The reversible changes to a body, which keep its use and predecessor lists right.

use super::body::InstNode;
use super::{Argument, Block, Body, Inst, InstData, Position, Use, Value, ValueData};

/// The distance between ranks in a freshly numbered block.
const RANK_STRIDE: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub enum Edit {
    /// `twin` is the instruction that this one splits off from, or in `Remove` merges into.
    Insert {
        inst: Inst,
        at: Position,
        twin: Option<Inst>,
    },
    Remove {
        inst: Inst,
        at: Position,
        twin: Option<Inst>,
    },
    Move {
        inst: Inst,
        from: Position,
        to: Position,
    },
    Replace {
        inst: Inst,
        old: Box<InstData>,
        new: Box<InstData>,
    },
    /// `after` is `None` for the entry block.
    InsertBlock {
        block: Block,
        after: Option<Block>,
    },
    RemoveBlock {
        block: Block,
        after: Option<Block>,
    },
    SetArguments {
        block: Block,
        old: Vec<Argument>,
        new: Vec<Argument>,
    },
    SetValue {
        value: Value,
        old: ValueData,
        new: ValueData,
    },
}

impl Edit {
    pub fn inverse(&self) -> Edit {
        match self.clone() {
            Edit::Insert { inst, at, twin } => Edit::Remove { inst, at, twin },
            Edit::Remove { inst, at, twin } => Edit::Insert { inst, at, twin },
            Edit::Move { inst, from, to } => Edit::Move {
                inst,
                from: to,
                to: from,
            },
            Edit::Replace { inst, old, new } => Edit::Replace {
                inst,
                old: new,
                new: old,
            },
            Edit::InsertBlock { block, after } => Edit::RemoveBlock { block, after },
            Edit::RemoveBlock { block, after } => Edit::InsertBlock { block, after },
            Edit::SetArguments { block, old, new } => Edit::SetArguments {
                block,
                old: new,
                new: old,
            },
            Edit::SetValue { value, old, new } => Edit::SetValue {
                value,
                old: new,
                new: old,
            },
        }
    }
}

impl Body {
    pub fn apply(&mut self, edit: &Edit) {
        match *edit {
            Edit::Insert { inst, at, .. } => {
                self.link(inst, at);
                self.add_references(inst);
            }
            Edit::Remove { inst, .. } => {
                self.drop_references(inst);
                self.unlink(inst);
            }
            Edit::Move { inst, to, .. } => {
                self.unlink(inst);
                self.link(inst, to);
            }
            Edit::Replace { inst, ref new, .. } => self.replace(inst, new),
            Edit::InsertBlock { block, after } => self.link_block(block, after),
            Edit::RemoveBlock { block, after } => {
                let next = self.next_block(block);
                self.join_blocks(after, next);
                self.block_nodes[block].is_placed = false;
            }
            Edit::SetArguments { block, ref new, .. } => {
                self.blocks[block].arguments.clone_from(new)
            }
            Edit::SetValue { value, new, .. } => self.values[value] = new,
        }
    }

    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.block_nodes[block].previous.expand()
    }

    /// Operands that stay as they were keep their place in their value's use list.
    fn replace(&mut self, inst: Inst, new: &InstData) {
        let old = std::mem::replace(&mut self.insts[inst], new.clone());
        // A removed instruction is in no list.
        if !self.is_placed(inst) {
            return;
        }
        self.inst_nodes[inst].opcode = Some(new.opcode);
        (self.uses).widen(inst, new.operands.len(), &mut old.operand_values());
        for index in 0..old.operands.len().max(new.operands.len()) {
            let [was, is] =
                [&old, new].map(|data| data.operands.get(index).map(|operand| operand.value));
            let operand = Use {
                user: inst,
                index: index as u32,
            };
            if was != is {
                was.into_iter()
                    .for_each(|value| self.uses.remove(value, operand));
                is.into_iter()
                    .for_each(|value| self.uses.add(value, operand));
            }
        }
        if !old.successors().eq(new.successors()) {
            old.successors()
                .for_each(|block| remove_last(&mut self.block_nodes[block].incoming, inst));
            self.add_edges(inst);
            self.note_successors(self.block_of(inst));
        }
    }

    fn add_references(&mut self, user: Inst) {
        (self.uses).widen(
            user,
            self.insts[user].operands.len(),
            &mut std::iter::empty(),
        );
        for (index, value) in (0..).zip(self.insts[user].operand_values()) {
            self.uses.add(value, Use { user, index });
        }
        self.add_edges(user);
    }

    fn add_edges(&mut self, user: Inst) {
        for block in self.insts[user].successors() {
            self.block_nodes[block].incoming.push(user);
        }
    }

    fn note_successors(&mut self, block: Block) {
        let node = &mut self.block_nodes[block];
        node.outgoing.clear();
        if let Some(last) = node.last.expand() {
            self.insts[last]
                .successors()
                .for_each(|next| node.outgoing.push(next));
        }
    }

    fn drop_references(&mut self, user: Inst) {
        for (index, value) in (0..).zip(self.insts[user].operand_values()) {
            self.uses.remove(value, Use { user, index });
        }
        self.insts[user]
            .successors()
            .for_each(|block| remove_last(&mut self.block_nodes[block].incoming, user));
    }

    fn link(&mut self, inst: Inst, at: Position) {
        let previous = at
            .before
            .map_or(self.last(at.block), |next| self.previous(next));
        self.inst_nodes[inst].block = at.block.into();
        self.inst_nodes[inst].opcode = Some(self[inst].opcode);
        self.join(at.block, previous, Some(inst));
        self.join(at.block, Some(inst), at.before);
        let below = previous.map_or(0, |previous| self.rank(previous));
        let above = at
            .before
            .map_or(below + 2 * RANK_STRIDE, |next| self.rank(next));
        self.inst_nodes[inst].rank = below + (above - below) / 2;
        if above - below < 2 {
            self.spread_ranks(inst, below);
        }
    }

    /// Renumbers from `inst` down, until there is room again.
    fn spread_ranks(&mut self, inst: Inst, mut rank: u64) {
        let mut cursor = Some(inst);
        while let Some(next) = cursor.filter(|&next| self.rank(next) <= rank + 1) {
            rank += RANK_STRIDE >> 12;
            self.inst_nodes[next].rank = rank;
            cursor = self.next(next);
        }
    }

    fn unlink(&mut self, inst: Inst) {
        self.join(self.block_of(inst), self.previous(inst), self.next(inst));
        self.inst_nodes[inst] = InstNode::default();
    }

    fn join(&mut self, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        match previous {
            Some(previous) => self.inst_nodes[previous].next = next.into(),
            None => self.block_nodes[block].first = next.into(),
        }
        match next {
            Some(next) => self.inst_nodes[next].previous = previous.into(),
            None => {
                self.block_nodes[block].last = previous.into();
                self.note_successors(block);
            }
        }
    }

    fn link_block(&mut self, block: Block, after: Option<Block>) {
        let next = after.map_or(self.first_block, |after| self.next_block(after));
        self.block_nodes[block].is_placed = true;
        self.join_blocks(after, Some(block));
        self.join_blocks(Some(block), next);
    }

    fn join_blocks(&mut self, previous: Option<Block>, next: Option<Block>) {
        match previous {
            Some(previous) => self.block_nodes[previous].next = next.into(),
            None => self.first_block = next,
        }
        match next {
            Some(next) => self.block_nodes[next].previous = previous.into(),
            None => self.last_block = previous,
        }
    }
}

fn remove_last(list: &mut smallvec::SmallVec<[Inst; 2]>, item: Inst) {
    if let Some(index) = list.iter().rposition(|other| *other == item) {
        list.remove(index);
    }
}
