//! Turns a finished dataflow into the places where destroys end up.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::flow::Flow;
use super::fold;
use super::storage::Storage;
use crate::ir::{Block, Func, Inst, Opcode, Row};
use crate::passes::memory::rows_after;
use crate::passes::values::lifetime::Hold;

#[derive(Default)]
pub struct Plan {
    /// The destroys and assignments that keep their place, each with what holds it there.
    /// With `None` it stands at a join, for one destroy at the bottom of each predecessor.
    pub kept: Vec<(Inst, Option<Hold>)>,
    pub climbers: Vec<Inst>,
    /// The rows below which a climber lands.
    pub landings: IndexMap<Row, Hold, FxBuildHasher>,
    /// The copies that become takes, by the instruction below which the destroy then goes.
    pub folds: Vec<(Inst, Vec<Inst>)>,
    /// The blocks that a landing is about to branch to.
    pub joins: IndexSet<Block, FxBuildHasher>,
    pub dead_debug_values: IndexSet<Inst, FxBuildHasher>,
}

impl Plan {
    pub fn of(func: Func, storage: &Storage, flow: &Flow) -> Plan {
        let mut plan = Plan::default();
        plan.find_landings(func, storage, flow);
        let folded: rustc_hash::FxHashSet<Row> =
            plan.folds.iter().map(|&(stop, _)| stop.into()).collect();
        let below_landings = plan.landings.keys().filter(|row| !folded.contains(row));
        let branches = below_landings
            .filter_map(|&row| func.after(row).before)
            .filter(|&it| func.opcode(it) == Opcode::Br);
        plan.joins = branches
            .flat_map(|branch| func.body()[branch].successors())
            .collect();

        for &destroy in &storage.destroys {
            let above = func.row_above(func.before(destroy));
            let last_rows = || {
                func.predecessors(func.block_of(destroy))
                    .map(|it| func.row_above(func.before_terminator(it)))
            };
            let is_landing = |row| plan.landings.contains_key(&row) && !folded.contains(&row);
            if is_landing(above) {
                plan.kept.push((destroy, plan.landings.swap_remove(&above)));
            } else if matches!(above, Row::Label(_))
                && storage.is_destroy_of_root(func, destroy)
                && last_rows().nth(1).is_some()
                && last_rows().all(is_landing)
            {
                last_rows().for_each(|row| {
                    plan.landings.swap_remove(&row);
                });
                plan.kept.push((destroy, None));
            } else {
                plan.climbers.push(destroy);
            }
        }
        plan
    }

    fn find_landings(&mut self, func: Func, storage: &Storage, flow: &Flow) {
        // Swift takes the blocks that were entered from below first, which decides the order of merges.
        let (starts, entered) = flow.legs.split_at(storage.destroys.len());
        let taken = || entered.iter().chain(starts).filter(|leg| leg.is_taken);
        for leg in taken() {
            let debug_values = leg
                .passed
                .iter()
                .filter(|it| storage.debug_values.contains(it));
            self.dead_debug_values.extend(debug_values);
            match leg.stop {
                Some((stop, hold)) if func[stop].is_terminator() => {
                    self.landings
                        .extend(rows_after(func, stop).into_iter().map(|row| (row, hold)));
                }
                Some((stop, hold)) if self.landings.insert(stop.into(), hold).is_none() => {
                    self.folds.extend(
                        fold::copies_ending_at(func, storage, flow, stop)
                            .map(|copies| (stop, copies)),
                    );
                }
                None if func.predecessors(leg.block).next().is_none() => {
                    self.landings
                        .insert(Row::Label(leg.block), Hold::Definition);
                }
                _ => {}
            }
        }
        for branch in entered
            .iter()
            .filter(|leg| !leg.is_taken)
            .filter_map(|leg| func.last(leg.block))
        {
            let reached = func[branch]
                .successors()
                .filter(|&block| flow.reaches_top_of(block));
            self.landings
                .extend(reached.map(|block| (Row::Label(block), Hold::OtherBranch(branch))));
        }
    }
}
