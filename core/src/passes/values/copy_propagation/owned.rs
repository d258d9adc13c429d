//! Canonicalizes one owned value: decides where its lifetime, with all its copies, should end.

use rustc_hash::FxHashSet;

use super::Propagation;
use super::defs::{DefKind, Family, Obstacle, discover};
use super::settled::Settled;
use crate::analysis::{Landmarks, Lexical, LiveRange, Places};
use crate::ir::{Flag, Func, Inst, Ownership, Row, Stage, Value};
use crate::passes::values::climb::{Landing, LandingKind, place};
use crate::passes::values::lifetime::{Hold, Stop};
use crate::settings::Rules;
use crate::trace::{Cue, Narrator, Reason, Recorder, Role};

const PHASE: &str = "Owned values: discover defs";

pub struct Plan {
    pub family: Family,
    pub landings: Vec<Landing>,
    /// Consumes that end the lifetime, and destroys that stay where they are.
    pub finals: FxHashSet<Inst>,
}

impl Propagation<'_, '_> {
    /// Gives whether the value could be looked at, changed or not.
    pub fn canonicalize_owned(&mut self, root: Value) -> bool {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        if func.ownership(root) != Ownership::Owned {
            return false;
        }
        if self
            .settled
            .get(&root)
            .is_some_and(|settled| settled.still_holds(func))
        {
            return true;
        }
        self.shape.weighty.catch_up(func);
        // Only with the plan in hand is it known whether the traversal is worth watching.
        let outcome = self.plan(root, &Recorder::default());
        let changes = outcome
            .as_ref()
            .is_ok_and(|plan| plan.changes_anything(func));
        if trace.is_narrating() && (self.narrated.insert(root) || changes) {
            trace.turn_to(Some(root));
            trace.phase(PHASE);
            self.narrate(root, &outcome, changes);
        }
        match outcome {
            Ok(plan) if changes => self.rewrite(plan),
            Ok(plan) => drop(self.settled.insert(root, Settled::of(func, &plan.family))),
            Err(_) => return false,
        }
        true
    }

    fn narrate(&self, root: Value, outcome: &Result<Plan, Why>, changes: bool) {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        let has_more_defs = match outcome {
            Ok(plan) => plan.family.defs.len() > 1,
            Err(why) => matches!(why, Why::Unclaimed { .. }),
        };
        if has_more_defs {
            self.plan(root, trace).ok();
        } else if let Ok(plan) = outcome {
            trace.show(|| [plan.family.lifetime.cue()]);
        }
        match outcome {
            Ok(_) if changes => {}
            Ok(plan) => {
                let hold = plan
                    .landings
                    .iter()
                    .map(|landing| landing.hold)
                    .min_by_key(|hold| matches!(hold, Hold::Consume(_)));
                hold.and_then(Hold::inst)
                    .into_iter()
                    .for_each(|holder| trace.mark(holder, Role::Obstacle));
                trace.show(|| {
                    plan.family.destroys.iter().map(|&destroy| Cue::Mark {
                        row: destroy.into(),
                        role: Role::Subject,
                    })
                });
                trace.step(
                    func,
                    Why::Canonical {
                        root,
                        hold,
                        has_copies: plan.family.defs.iter().any(|def| def.kind == DefKind::Copy),
                    },
                );
            }
            Err(why) => {
                why.obstacles()
                    .for_each(|row| trace.mark(row, Role::Obstacle));
                trace.step(func, *why);
            }
        }
    }

    fn plan(&self, root: Value, trace: &Recorder) -> Result<Plan, Why> {
        let func = self.editor.func();
        let (Some(definition), Some(true)) = (func.defining_row(root), func.is_copyable(root))
        else {
            return Err(if func.is_copyable(root).is_none() {
                Why::UnknownType(root)
            } else {
                Why::Noncopyable(root)
            });
        };
        let mut family = discover(func, root, definition, self.editor.rules(), trace)
            .map_err(|obstacle| Why::Blocked(root, obstacle))?;
        trace.phase("Owned values: extend liveness");
        let grew = |family: &Family, holders: &[Inst]| {
            if let Some(hold) = holders
                .first()
                .and_then(|&first| family.lifetime.hold_at(first))
            {
                trace.show(|| {
                    holders
                        .iter()
                        .map(|&row| Cue::Mark {
                            row: row.into(),
                            role: Role::Obstacle,
                        })
                        .chain([family.lifetime.cue()])
                });
                trace.step(func, Why::Extends { root, hold });
            }
        };

        // Keeping to a barrier is never wrong, so a value that may be lexical is treated as one.
        let respects_barriers = func.lexical(root) != Lexical::No
            || (func.module.stage != Stage::Raw
                && !self.editor.rules().include(Rules::Before85334));
        let abandoned = if self.shape.has_dead_ends {
            family.reach_dead_ends(func, respects_barriers)
        } else {
            FxHashSet::default()
        };
        if respects_barriers {
            let barriers = family.reach_barriers(func, &self.shape.barriers);
            grew(&family, &barriers);
        } else if trace.is_narrating() {
            self.narrate_passed_barrier(&family, trace);
        }
        if let Some(accesses) = &self.shape.accesses {
            let accesses = (family.lifetime).cover_open_accesses(func, &family.destroys, accesses);
            grew(&family, &accesses);
        }
        let mut whole = family.lifetime.needed.clone();
        family
            .destroys
            .iter()
            .chain(&abandoned)
            .for_each(|&end| whole.extend_to(&func, end));
        if !self.editor.optimizes() {
            family.reach_old_destroys(func, &whole);
        }

        let mut plan = Plan {
            landings: Vec::new(),
            finals: FxHashSet::default(),
            family,
        };
        let destroys = Places::of(func, plan.family.destroys.iter().copied());
        let mut lasting = None;
        for stop in plan.family.lifetime.stops(func, &whole) {
            let next = func.after(stop.below).before;
            let end = match stop.hold {
                Hold::Consume(end) => Some(end),
                _ => kept_destroy(func, stop, &destroys, &self.shape.weighty),
            };
            let (below, kind) = match end {
                Some(end) => {
                    plan.finals.insert(end);
                    (Row::Inst(end), LandingKind::Absorbs)
                }
                _ if next.is_some_and(|next| abandoned.contains(&next)) => {
                    (stop.below, LandingKind::Absorbs)
                }
                _ => {
                    let is_dead_end = self.shape.dead_ends.contains(func.block_of_row(stop.below))
                        && {
                            let meant = || {
                                plan.family
                                    .destroys
                                    .iter()
                                    .copied()
                                    .filter(|&destroy| !func[destroy].has(Flag::DeadEnd))
                            };
                            !lasting
                                .get_or_insert_with(|| LiveRange::of(&func, definition, meant()))
                                .is_live_after(&func, stop.below)
                        };
                    (stop.below, LandingKind::Stays { is_dead_end })
                }
            };
            plan.landings.push(Landing {
                below,
                hold: stop.hold,
                kind,
            });
        }
        plan.unclaimed_consume(func).map_or(Ok(plan), Err)
    }

    fn narrate_passed_barrier(&self, family: &Family, trace: &Recorder) {
        let func = self.editor.func();
        let mut passed = None;
        let barriers = Some(&self.shape.barriers);
        family
            .lifetime
            .walk_tail(func, &family.destroys, barriers, &mut |inst| {
                passed = passed.or(func.deinit_barrier(inst).map(|_| inst));
                passed.is_none()
            });
        if let Some(barrier) = passed {
            trace.mark(barrier, Role::Use);
            trace.step(
                func,
                Why::IgnoresBarrier {
                    root: family.root,
                    barrier,
                },
            );
        }
    }
}

/// A destroy that only slight instructions part from a stop stays where it is: two values would
/// otherwise trade places each time that the pass runs.
fn kept_destroy(func: Func, stop: Stop, destroys: &Places, weighty: &Landmarks) -> Option<Inst> {
    let from = match stop.below {
        Row::Inst(inst) => inst,
        Row::Label(block) => func.first(block)?,
    };
    if destroys.upwards(func, from).next() == Some(from) {
        return Some(from);
    }
    let lowest = destroys
        .upwards(func, weighty.next_below(func, from)?)
        .next();
    lowest.filter(|&destroy| func.precedes(from, destroy))
}

impl Plan {
    /// Under the rules before pull request 77968: a final consume that the rewrite will never visit.
    fn unclaimed_consume(&self, func: Func) -> Option<Why> {
        let unvisited = self
            .family
            .defs
            .iter()
            .filter(|def| def.kind == DefKind::CopyOfReborrow);
        let mut uses = unvisited.flat_map(|def| func.body().uses(def.value));
        let consume =
            uses.find(|&each| self.finals.contains(&each.user) && func.ends_lifetime(each))?;
        let copy = func.used_value(consume);
        Some(Why::Unclaimed {
            copy,
            copied_at: func.defining_inst(copy)?,
            consume: consume.user,
        })
    }
}

#[derive(Clone, Copy)]
enum Why {
    Noncopyable(Value),
    UnknownType(Value),
    Blocked(Value, Obstacle),
    Unclaimed {
        copy: Value,
        copied_at: Inst,
        consume: Inst,
    },
    Extends {
        root: Value,
        hold: Hold,
    },
    IgnoresBarrier {
        root: Value,
        barrier: Inst,
    },
    Canonical {
        root: Value,
        hold: Option<Hold>,
        has_copies: bool,
    },
}

impl Why {
    fn obstacles(self) -> impl Iterator<Item = Inst> {
        let insts = match self {
            Why::Blocked(_, Obstacle::Escapes(user)) => vec![user],
            Why::Blocked(_, Obstacle::Reborrowed { borrow, branch }) => vec![borrow, branch],
            Why::Unclaimed {
                copied_at, consume, ..
            } => vec![copied_at, consume],
            _ => Vec::new(),
        };
        insts.into_iter()
    }
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Why::Noncopyable(root) => format!(
                "{} is noncopyable: the language fixes its lifetime, so the pass leaves it.",
                say.value(root)
            ),
            Why::UnknownType(root) => crate::passes::values::unknown_type(say, root),
            Why::Blocked(root, Obstacle::Escapes(user)) => {
                format!(
                    "{} may leave something depending on {} that the pass cannot follow, so its copies and destroys stay.",
                    say.inst_in_block(user),
                    say.value(root)
                )
            }
            Why::Blocked(root, Obstacle::Reborrowed { branch, .. }) => {
                format!(
                    "A borrow of {} goes on past {} as a reborrow, so its copies and destroys stay.",
                    say.value(root),
                    say.inst_in_block(branch)
                )
            }
            Why::Unclaimed { copy, consume, .. } => format!(
                "The two traversals part at {}: liveness entered it and made {} the final consume, but the rewrite does not enter it, so that consume would go unclaimed, which is where Swift asserted.",
                say.value(copy),
                say.inst_in_block(consume)
            ),
            Why::Extends {
                root,
                hold: Hold::Barrier(barrier, cause),
            } => {
                format!(
                    "{} was alive at {}, a deinit barrier that {}, so liveness grows to cover it.",
                    say.value(root),
                    say.inst_in_block(barrier),
                    cause.words()
                )
            }
            Why::Extends { root, .. } => format!(
                "{} would die inside an access, where its deinit could conflict, so liveness grows to the `end_access`.",
                say.value(root)
            ),
            Why::IgnoresBarrier { root, barrier } => {
                let setting = if say.func.module.stage == Stage::Raw {
                    "in raw SIL"
                } else {
                    "under these rules"
                };
                format!(
                    "{} is a deinit barrier, but {} is not lexical, and {setting} barriers hold only lexical values.",
                    say.inst_in_block(barrier),
                    say.value(root)
                )
            }
            Why::Canonical {
                root,
                has_copies: true,
                ..
            } => {
                format!(
                    "Each copy of {} feeds a consume after which the value is still needed, so all stay.",
                    say.value(root)
                )
            }
            Why::Canonical {
                root,
                hold: Some(Hold::Consume(consume)),
                ..
            } => {
                format!(
                    "{} has no copies, and {} already consumes it at its last use.",
                    say.value(root),
                    say.inst_in_block(consume)
                )
            }
            Why::Canonical {
                root,
                hold: Some(hold),
                ..
            } => format!(
                "{} has no copies, and its destroy stays {}.",
                say.value(root),
                place(say, hold, "it")
            ),
            Why::Canonical {
                root, hold: None, ..
            } => format!("{} has no copies, and is never destroyed.", say.value(root)),
        }
    }

    fn declines(&self) -> bool {
        !matches!(self, Why::Extends { .. } | Why::IgnoresBarrier { .. })
    }
}
