//! Finds the same instructions, blocks and values in two printings of one function.
//!
//! The compiler renumbers everything each time it prints, so names say nothing and only content
//! counts. Each round pairs some of what the rounds before it left, on weaker evidence:
//!
//! 1. Instructions that compute the same thing from the same things, in the same order.
//! 2. Instructions whose operands are already paired, wherever they stand. This finds moves.
//! 3. Instructions that look alike and stand between the same neighbours. This finds rewrites.
//!
//! A block is paired with the one that holds most of its instructions.

mod content;
mod order;
#[cfg(test)]
mod tests;
mod unlocated;

use std::collections::VecDeque;
use std::hash::Hash;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::postorder_from;
use crate::ir::{Block, Func, Inst, Row, Value};
use content::Content;

/// A one-to-one relation between some of the old function's entities and some of the new one's.
pub struct Pairs<E: EntityRef> {
    to_new: SecondaryMap<E, Option<E>>,
    to_old: SecondaryMap<E, Option<E>>,
}

impl<E: EntityRef> Default for Pairs<E> {
    fn default() -> Self {
        Pairs {
            to_new: SecondaryMap::new(),
            to_old: SecondaryMap::new(),
        }
    }
}

impl<E: EntityRef> Pairs<E> {
    pub fn new_of(&self, old: E) -> Option<E> {
        self.to_new[old]
    }

    pub fn old_of(&self, new: E) -> Option<E> {
        self.to_old[new]
    }

    /// Does nothing if either is paired already.
    fn pair(&mut self, old: E, new: E) -> bool {
        let is_free = self.to_new[old].is_none() && self.to_old[new].is_none();
        if is_free {
            (self.to_new[old], self.to_old[new]) = (Some(new), Some(old));
        }
        is_free
    }
}

#[derive(Default)]
pub struct Matching {
    pub insts: Pairs<Inst>,
    pub blocks: Pairs<Block>,
    pub values: Pairs<Value>,
    /// By old instruction: it is in another block now, or has passed others in its own.
    moved: SecondaryMap<Inst, bool>,
}

impl Matching {
    pub fn between(old: Func, new: Func) -> Matching {
        let (old, new) = (Content::of(old), Content::of(new));
        let mut matcher = Matcher {
            old: &old,
            new: &new,
            found: Matching::default(),
        };
        matcher.in_order(|side, inst| side.has_results(inst).then(|| side.origin[inst]));
        matcher.blocks();
        matcher.by_operands();
        matcher.in_order(|side, inst| side.has_results(inst).then(|| side.shape[inst]));
        matcher.in_order(|side, inst| side.has_results(inst).then(|| side.func.opcode_name(inst)));
        matcher.unreachable_blocks();
        matcher.blocks();
        matcher.by_operands();
        matcher.rewritten_in_place(|side, inst| side.shape[inst]);
        matcher.rewritten_in_place(Content::family);
        order::mark_moves(&mut matcher.found, &old, &new);
        matcher.found
    }

    pub fn new_row(&self, old: Row) -> Option<Row> {
        match old {
            Row::Label(block) => self.blocks.new_of(block).map(Row::Label),
            Row::Inst(inst) => self.insts.new_of(inst).map(Row::Inst),
        }
    }

    pub fn old_row(&self, new: Row) -> Option<Row> {
        match new {
            Row::Label(block) => self.blocks.old_of(block).map(Row::Label),
            Row::Inst(inst) => self.insts.old_of(inst).map(Row::Inst),
        }
    }

    pub fn has_moved(&self, old: Row) -> bool {
        matches!(old, Row::Inst(inst) if self.moved[inst])
    }
}

struct Matcher<'a> {
    old: &'a Content<'a>,
    new: &'a Content<'a>,
    found: Matching,
}

impl<'a> Matcher<'a> {
    fn pair(&mut self, old: Inst, new: Inst) {
        if self.found.insts.pair(old, new) {
            for (&old, &new) in self.old.func[old]
                .results
                .iter()
                .zip(&self.new.func[new].results)
            {
                self.found.values.pair(old, new);
            }
        }
    }

    /// Aligns the unpaired instructions that have a key, around those that are paired.
    fn in_order<K: Copy + Ord + Hash>(&mut self, key: impl Fn(&'a Content<'a>, Inst) -> Option<K>) {
        let keys = |side: &'a Content<'a>, paired: &dyn Fn(Inst) -> Option<Inst>| -> Vec<_> {
            let keyed = |&inst: &Inst| {
                Some((
                    inst,
                    paired(inst).map(Ok).or_else(|| key(side, inst).map(Err))?,
                ))
            };
            side.insts.iter().filter_map(keyed).collect()
        };
        let insts = &self.found.insts;
        let old = keys(self.old, &|inst| insts.new_of(inst));
        let new = keys(self.new, &|inst| insts.old_of(inst).map(|_| inst));
        order::align(old, new).for_each(|(old, new)| self.pair(old, new));
    }

    /// Those that stayed in their block go first, so that they are not taken for ones that moved.
    fn by_operands(&mut self) {
        for within_block in [true, false] {
            let (old, new) = (self.old, self.new);
            let mut waiting: FxHashMap<_, VecDeque<Inst>> = FxHashMap::default();
            let wait_for =
                |waiting: &mut FxHashMap<_, VecDeque<Inst>>, found: &Matching, inst: Inst| {
                    let block = found.blocks.new_of(old.func.block_of(inst));
                    let operands: Option<Vec<_>> = old
                        .operands(inst)
                        .map(|value| {
                            value.map_or(Some(None), |value| found.values.new_of(value).map(Some))
                        })
                        .collect();
                    // Nothing tells one bare `br` from another, so it cannot be seen to move.
                    let can_travel = old.has_results(inst) || old.operands(inst).next().is_some();
                    if let Some(operands) = operands.filter(|_| {
                        found.insts.new_of(inst).is_none() && (within_block || can_travel)
                    }) {
                        let key = (block.filter(|_| within_block), old.shape[inst], operands);
                        waiting.entry(key).or_default().push_back(inst);
                    }
                };
            old.insts
                .iter()
                .for_each(|&inst| wait_for(&mut waiting, &self.found, inst));
            for &inst in &new.insts {
                if self.found.insts.old_of(inst).is_some() {
                    continue;
                }
                let key = (
                    within_block.then(|| new.func.block_of(inst)),
                    new.shape[inst],
                    new.operands(inst).collect(),
                );
                let is_free = |old: &Inst| self.found.insts.new_of(*old).is_none();
                let same = waiting
                    .get_mut(&key)
                    .and_then(|queue| std::iter::from_fn(|| queue.pop_front()).find(is_free));
                let Some(same) = same else { continue };
                self.pair(same, inst);
                // The users of its results may be recognizable now.
                for &result in &old.func[same].results {
                    let mut users: Vec<_> = old
                        .func
                        .users(result)
                        .filter(|&user| !old.func[user].is_implicit)
                        .collect();
                    users.sort_unstable();
                    users.dedup();
                    users
                        .into_iter()
                        .for_each(|user| wait_for(&mut waiting, &self.found, user));
                }
            }
        }
    }

    /// Instructions without results, whose operands or flags changed. If the operand of a destroy
    /// changes from one surviving value to another, that is a different destroy.
    fn rewritten_in_place<K: Copy + Ord + Hash>(
        &mut self,
        key: impl Fn(&'a Content<'a>, Inst) -> K,
    ) {
        let (old, new) = (self.old, self.new);
        for block in old.func.blocks() {
            let Some(new_block) = self.found.blocks.new_of(block) else {
                continue;
            };
            let insts = &self.found.insts;
            let keys =
                |side: &'a Content<'a>, block, paired: &dyn Fn(Inst) -> Option<Inst>| -> Vec<_> {
                    let written = side
                        .func
                        .insts(block)
                        .filter(|&inst| !side.func[inst].is_implicit);
                    written
                        .map(|inst| (inst, paired(inst).ok_or(key(side, inst))))
                        .collect()
                };
            let old_keys = keys(old, block, &|inst| insts.new_of(inst));
            let new_keys = keys(new, new_block, &|inst| insts.old_of(inst).map(|_| inst));
            for (was, is) in order::align(old_keys, new_keys) {
                let values = &self.found.values;
                let is_another = match (
                    old.operands(was).next().flatten(),
                    new.operands(is).next().flatten(),
                ) {
                    (Some(was), Some(is)) => {
                        values.new_of(was).is_some_and(|now| now != is)
                            && values.old_of(is).is_some()
                    }
                    _ => false,
                };
                if !is_another || old.func[was].operands.len() > 1 || old.func[was].is_terminator()
                {
                    self.pair(was, is);
                }
            }
        }
    }

    /// No edge leads to these from a paired block, so they go by their whole content.
    fn unreachable_blocks(&mut self) {
        let keyed = |side: &Content| -> Vec<(Block, Vec<u64>)> {
            let func = side.func;
            let reached = FxHashSet::from_iter(postorder_from(func.entry(), |block| {
                func.body().successors(block)
            }));
            let others = func.blocks().filter(|block| !reached.contains(block));
            others
                .map(|block| {
                    (
                        block,
                        func.insts(block).map(|inst| side.shape[inst]).collect(),
                    )
                })
                .collect()
        };
        order::align(keyed(self.old), keyed(self.new))
            .for_each(|(was, is)| _ = self.found.blocks.pair(was, is));
    }

    fn blocks(&mut self) {
        let (old, new, found) = (self.old.func, self.new.func, &mut self.found);
        let mut votes: FxHashMap<(Block, Block), i32> = FxHashMap::default();
        for &inst in &self.old.insts {
            if let Some(now) = found.insts.new_of(inst) {
                *votes
                    .entry((old.block_of(inst), new.block_of(now)))
                    .or_default() += 1;
            }
        }
        let mut ranked: Vec<_> = votes
            .into_iter()
            .map(|(blocks, count)| (-count, blocks))
            .collect();
        ranked.sort_unstable();
        let entries = old.entry().zip(new.entry());
        for (was, is) in entries
            .into_iter()
            .chain(ranked.into_iter().map(|(_, blocks)| blocks))
        {
            found.blocks.pair(was, is);
        }
        // A block with nothing of its own is known by the edge that leads to it.
        let mut pending: Vec<_> = old
            .blocks()
            .filter_map(|block| Some((block, found.blocks.new_of(block)?)))
            .collect();
        while let Some((was, is)) = pending.pop() {
            let arguments = |side: &Content<'a>, block: Block| -> Vec<_> {
                let func = side.func;
                let keyed = func[block]
                    .arguments
                    .iter()
                    .map(|each| (each.value, func.types().display(each.written).to_owned()));
                keyed.collect()
            };
            let (had, has) = (arguments(self.old, was), arguments(self.new, is));
            let same: Vec<_> = match had.len() == has.len() {
                true => old.arguments(was).zip(new.arguments(is)).collect(),
                false => order::align(had, has).collect(),
            };
            same.into_iter()
                .for_each(|(was, is)| _ = found.values.pair(was, is));
            if old.successors(was).count() == new.successors(is).count() {
                pending.extend(
                    old.successors(was)
                        .zip(new.successors(is))
                        .filter(|&(was, is)| found.blocks.pair(was, is)),
                );
            }
        }
    }
}
