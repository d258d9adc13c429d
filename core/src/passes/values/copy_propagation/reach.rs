//! How far past its uses an owned value must still live: into dead ends, to barriers, and at `-Onone`.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::defs::Family;
use super::scopes::scope_ends;
use crate::analysis::{Landmarks, LiveRange};
use crate::ir::{Block, Func, Inst, OperandOwnership, Row};
use crate::passes::values::lifetime::{Hold, Lifetime};

impl Family {
    /// Where the value or a copy was left alive on a path that never returns, a borrow of it may be
    /// open too, so it stays alive. Gives the terminators at which it is abandoned.
    pub fn reach_dead_ends(&mut self, func: Func, respects_barriers: bool) -> FxHashSet<Inst> {
        let mut abandoned = FxHashSet::default();
        if respects_barriers {
            let mut own = LiveRange::new(&func, self.lifetime.needed.definition());
            let mut consumers = FxHashSet::default();
            for operand in func.uses(self.root) {
                own.extend_to(&func, operand.user);
                consumers.extend(func.ends_lifetime(operand).then_some(operand.user));
                let ends = (func.operand_ownership(operand) == OperandOwnership::Borrow)
                    .then(|| scope_ends(func, operand));
                ends.flatten()
                    .into_iter()
                    .flatten()
                    .for_each(|end| own.extend_to(&func, end.user));
            }
            self.abandon(
                func,
                still_alive_at(func, &own, |user| consumers.contains(&user)),
                &mut abandoned,
            );
        }
        let mut whole = self.lifetime.needed.clone();
        self.destroys
            .iter()
            .for_each(|&destroy| whole.extend_to(&func, destroy));
        let destroys: FxHashSet<_> = self.destroys.iter().collect();
        let ends = |user| {
            destroys.contains(&user) || self.lifetime.hold_at(user) == Some(Hold::Consume(user))
        };
        let lasts = still_alive_at(func, &whole, ends);
        self.abandon(func, lasts, &mut abandoned);
        abandoned
    }

    fn abandon(&mut self, func: Func, terminators: Vec<Inst>, abandoned: &mut FxHashSet<Inst>) {
        for last in terminators {
            self.lifetime.hold_above(func, last, Hold::DeadEnd(last));
            abandoned.insert(last);
        }
    }

    pub fn reach_barriers(&mut self, func: Func, barriers: &Landmarks) -> Vec<Inst> {
        let mut starts = self.destroys.clone();
        starts.extend(self.latches_searched_by_swift(func));
        self.lifetime
            .hold_at_first(func, &starts, Some(barriers), |inst| {
                func.deinit_barrier(inst)
                    .map(|cause| Hold::Barrier(inst, cause))
            })
    }

    /// Where Swift's search for barriers gets through a loop header that defines the root as a phi,
    /// it also starts from the bottom of each latch that destroys it. The value then lives longer
    /// than it did, which is harmless.
    fn latches_searched_by_swift(&self, func: Func) -> Vec<Inst> {
        let definition = self.lifetime.needed.definition();
        let Row::Label(header) = definition else {
            return Vec::new();
        };
        let destroying: FxHashSet<_> = self
            .destroys
            .iter()
            .map(|&destroy| func.block_of(destroy))
            .collect();
        let latches = func
            .predecessors(header)
            .filter(|latch| destroying.contains(latch));
        let branches: Vec<_> = latches.filter_map(|latch| func.last(latch)).collect();
        let mut gets_through = func
            .first(header)
            .is_some_and(|first| self.destroys.contains(&first));
        if !branches.is_empty() {
            Lifetime::new(func, definition).walk_tail(func, &self.destroys, None, &mut |inst| {
                let passes = func.deinit_barrier(inst).is_none();
                gets_through |= passes && func.first(header) == Some(inst);
                passes
            });
        }
        if gets_through { branches } else { Vec::new() }
    }

    /// Keeps every destroy that does not lie behind a final consume, and on paths that join such a
    /// consume's, keeps the value up to the join.
    pub fn reach_old_destroys(&mut self, func: Func, whole: &LiveRange) {
        let is_final_consume = |&block: &Block| match self.lifetime.needed.end_in(block) {
            Some(Row::Inst(last)) => self.lifetime.hold_at(last) == Some(Hold::Consume(last)),
            _ => false,
        };
        let mut consumed: IndexSet<Block, FxBuildHasher> = self
            .lifetime
            .needed
            .blocks()
            .filter(is_final_consume)
            .collect();
        let (mut entered_consumed, mut next) = (Vec::new(), 0);
        while let Some(&block) = consumed.get_index(next) {
            let onward = func
                .successors(block)
                .filter(|&successor| whole.touches(successor));
            entered_consumed.extend(onward.clone());
            consumed.extend(onward);
            next += 1;
        }
        let joining = entered_consumed
            .into_iter()
            .flat_map(|block| func.body().predecessors(block));
        for last in joining
            .filter(|block| !consumed.contains(block))
            .filter_map(|block| func.last(block))
        {
            // Above the definition there is nothing to keep.
            if whole.is_live_after(&func, func.row_above(func.before(last))) {
                self.lifetime.hold_above(func, last, Hold::Debugging);
            }
        }
        for &destroy in self
            .destroys
            .iter()
            .filter(|&&destroy| !consumed.contains(&func.block_of(destroy)))
        {
            self.lifetime.hold(func, destroy, Hold::Debugging);
        }
    }
}

/// Follows each end of `range` that `ends` does not call a consume, to the last terminators that
/// the value reaches on every path.
fn still_alive_at(func: Func, range: &LiveRange, ends: impl Fn(Inst) -> bool) -> Vec<Inst> {
    let is_open = |&block: &Block| {
        range.end_in(block).is_some_and(
            |row| !matches!(row, Row::Inst(last) if row != range.definition() && ends(last)),
        )
    };
    let open = range
        .blocks()
        .filter(is_open)
        .chain(range.exits(&func).map(|(_, to)| to));
    let mut is_alive: IndexMap<Block, bool, FxBuildHasher> =
        open.map(|block| (block, true)).collect();
    let (starts, mut next) = (is_alive.len(), 0);
    while let Some((&block, _)) = is_alive.get_index(next) {
        is_alive.extend(func.successors(block).map(|successor| (successor, true)));
        next += 1;
    }
    let mut doubted: Vec<_> = is_alive.keys().skip(starts).copied().collect();
    while let Some(block) = doubted.pop() {
        let is_start = is_alive
            .get_index_of(&block)
            .is_some_and(|index| index < starts);
        if !is_start
            && is_alive[&block]
            && func
                .predecessors(block)
                .any(|above| is_alive.get(&above) != Some(&true))
        {
            is_alive[&block] = false;
            doubted.extend(func.successors(block));
        }
    }
    let is_last = |block| {
        func.successors(block).next().is_none()
            || func
                .successors(block)
                .any(|successor| !is_alive[&successor])
    };
    is_alive
        .iter()
        .filter(|&(&block, &alive)| alive && is_last(block))
        .filter_map(|(&block, _)| func.last(block))
        .collect()
}
