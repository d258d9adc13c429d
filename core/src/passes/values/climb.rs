//! Moves the instructions that end a lifetime to where a pass has decided that it ends.
//!
//! Each climbs its block, splits where paths join, and merges with its twins where they branched.
//! The stops alone decide the result; the climb decides which instruction lands where, and makes
//! each step a small one that leaves the function valid.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lifetime::{Hold, Lifetime};
use crate::analysis::LiveRange;
use crate::ir::{Block, Flag, Func, Inst, InstData, Opcode, Position, Row, Value};
use crate::trace::{Editor, Narrator, Reason, Role};

/// A stop, and what becomes of an instruction that reaches it.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// Not one of the instructions that climb.
    pub below: Row,
    pub hold: Hold,
    pub kind: LandingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LandingKind {
    /// It stays, marked `[dead_end]` or not if it has moved.
    Stays { is_dead_end: bool },
    /// The lifetime already ends there, so it is removed.
    Absorbs,
}

impl Landing {
    /// One wherever `lifetime` stops short of `whole`, the range that it had so far.
    pub fn all(func: Func, lifetime: &Lifetime, whole: &LiveRange) -> Vec<Landing> {
        let stops = lifetime
            .stops(func, whole)
            .into_iter()
            .filter(|stop| whole.is_live_after(&func, stop.below));
        stops
            .map(|stop| Landing {
                below: stop.below,
                hold: stop.hold,
                kind: LandingKind::Stays { is_dead_end: false },
            })
            .collect()
    }
}

/// `ending` is what climbs, such as `destroy_value %1`: it is also inserted wherever none arrives.
/// Gives whether anything changed.
pub fn climb(
    editor: &mut Editor,
    ending: InstData,
    climbers: &[Inst],
    landings: &[Landing],
) -> bool {
    let revision = editor.func().function.revision;
    let mut by_block: FxHashMap<Block, SmallVec<[usize; 1]>> = FxHashMap::default();
    for (index, landing) in landings.iter().enumerate() {
        by_block
            .entry(editor.func().block_of_row(landing.below))
            .or_default()
            .push(index);
    }
    for here in by_block.values_mut() {
        here.sort_by_key(|&index| editor.func().rank(landings[index].below));
    }
    let mut climb = Climb {
        what: What {
            opcode: ending.opcode,
            value: ending.operand(0),
        },
        editor,
        landings,
        by_block,
        is_filled: vec![false; landings.len()],
        entered: FxHashSet::default(),
        waiting: IndexMap::default(),
        pending: climbers.iter().rev().map(|&inst| (inst, false)).collect(),
    };
    while let Some((inst, has_moved)) = climb.pending.pop() {
        climb.advance(inst, has_moved);
    }
    climb.leap(ending);
    editor.func().function.revision != revision
}

struct Climb<'c, 'e> {
    editor: &'c mut Editor<'e>,
    what: What,
    landings: &'c [Landing],
    by_block: FxHashMap<Block, SmallVec<[usize; 1]>>,
    is_filled: Vec<bool>,
    /// Blocks out of whose top something has climbed.
    entered: FxHashSet<Block>,
    /// Those at the top of a block, until one has reached each of its siblings.
    waiting: IndexMap<Block, Inst, FxBuildHasher>,
    /// With whether each has left its first place.
    pending: Vec<(Inst, bool)>,
}

impl Climb<'_, '_> {
    fn step(&self, inst: Inst, event: Event) {
        if self.editor.func().is_placed(inst) {
            self.editor.trace.mark(inst, Role::Subject);
        }
        self.editor.step(Told {
            what: self.what,
            event,
        });
    }

    fn landing_above(&self, func: Func, inst: Inst) -> Option<usize> {
        let here = self.by_block.get(&func.block_of(inst))?;
        let above = here.partition_point(|&index| func.precedes(self.landings[index].below, inst));
        here[..above].last().copied()
    }

    fn advance(&mut self, inst: Inst, has_moved: bool) {
        let func = self.editor.func();
        let block = func.block_of(inst);
        if let Some(index) = self.landing_above(func, inst) {
            return self.land(inst, index, has_moved);
        }
        if !self.entered.insert(block) {
            self.editor.remove(inst);
            return self.step(inst, Event::Surplus);
        }
        let above: SmallVec<[Block; 2]> = func.predecessors(block).rev().collect();
        if func.previous(inst).is_some() {
            self.editor.move_to(inst, func.start_of(block));
            self.step(inst, Event::ReachesTop(block));
        }
        let func = self.editor.func();
        match above[..] {
            [first, ref others @ ..]
                if above
                    .iter()
                    .all(|&each| func.successors(each).nth(1).is_none()) =>
            {
                let twins: SmallVec<[Inst; 2]> = others
                    .iter()
                    .map(|&other| {
                        self.editor
                            .split(inst, self.editor.func().before_terminator(other))
                    })
                    .collect();
                self.editor
                    .move_to(inst, self.editor.func().before_terminator(first));
                twins
                    .iter()
                    .for_each(|&twin| self.editor.trace.mark(twin, Role::Subject));
                self.step(
                    inst,
                    Event::Crosses {
                        from: block,
                        into: &above,
                    },
                );
                self.pending.extend(
                    twins
                        .into_iter()
                        .rev()
                        .chain([inst])
                        .map(|each| (each, true)),
                );
            }
            _ => {
                self.waiting.insert(block, inst);
                if let [branch] = above[..] {
                    self.merge_into(branch, inst);
                }
            }
        }
    }

    /// Once every successor has one at its top, they go on as one.
    fn merge_into(&mut self, branch: Block, inst: Inst) {
        let func = self.editor.func();
        if !func
            .successors(branch)
            .rev()
            .all(|sibling| self.waiting.contains_key(&sibling))
        {
            return;
        }
        let siblings: SmallVec<[Block; 2]> = func.successors(branch).collect();
        self.editor.move_to(inst, func.before_terminator(branch));
        for sibling in &siblings {
            if let Some(twin) = self
                .waiting
                .swap_remove(sibling)
                .filter(|&twin| twin != inst)
            {
                self.editor.merge(twin, inst);
            }
        }
        self.step(
            inst,
            Event::Merges {
                from: &siblings,
                into: branch,
            },
        );
        self.pending.push((inst, true));
    }

    fn land(&mut self, inst: Inst, index: usize, has_moved: bool) {
        let Landing { below, hold, kind } = self.landings[index];
        let is_taken = std::mem::replace(&mut self.is_filled[index], true);
        hold.inst()
            .into_iter()
            .for_each(|holder| self.editor.trace.mark(holder, Role::Obstacle));
        if hold == Hold::Definition {
            self.editor.trace.mark(below, Role::Obstacle);
        }
        let event = match (kind, below) {
            (LandingKind::Stays { is_dead_end }, _) if !is_taken => {
                let moves = self.editor.func().after(below).before != Some(inst);
                if moves || has_moved {
                    self.settle(inst, self.editor.func().after(below), is_dead_end);
                }
                Event::Stops {
                    hold,
                    moves,
                    has_moved,
                }
            }
            (LandingKind::Absorbs, Row::Inst(absorber)) => {
                self.editor.merge(inst, absorber);
                if matches!(hold, Hold::Consume(_)) {
                    Event::Absorbed(absorber)
                } else {
                    Event::Surplus
                }
            }
            _ => {
                self.editor.remove(inst);
                Event::Surplus
            }
        };
        self.step(inst, event);
    }

    fn settle(&mut self, inst: Inst, at: Position, is_dead_end: bool) {
        self.editor.move_to(inst, at);
        if self.editor.func()[inst].flags[..] != [Flag::DeadEnd][..usize::from(is_dead_end)] {
            self.editor.update(inst, |data| {
                InstData {
                    flags: SmallVec::new(),
                    ..data
                }
                .with_flag(Flag::DeadEnd, is_dead_end)
            });
        }
    }

    /// No single edge leads past a loop, or past a branch into a dead end: what waits there jumps.
    fn leap(&mut self, ending: InstData) {
        let mut waiting: Vec<Inst> = self.waiting.values().rev().copied().collect();
        let (had_waiting, mut landed) = (!waiting.is_empty(), Vec::new());
        for (index, landing) in self.landings.iter().enumerate() {
            let (LandingKind::Stays { is_dead_end }, false) = (landing.kind, self.is_filled[index])
            else {
                continue;
            };
            let at = self.editor.func().after(landing.below);
            let inst = waiting
                .pop()
                .unwrap_or_else(|| self.editor.insert(at, ending.clone()));
            self.settle(inst, at, is_dead_end);
            self.editor.trace.mark(inst, Role::Subject);
            landing
                .hold
                .inst()
                .into_iter()
                .for_each(|holder| self.editor.trace.mark(holder, Role::Obstacle));
            landed.push(landing.hold);
        }
        waiting
            .into_iter()
            .for_each(|inst| self.editor.remove(inst));
        let event = match (landed.first(), had_waiting) {
            (Some(&hold), true) => Event::Leaps(hold),
            (Some(&hold), false) => Event::Appears(hold),
            (None, true) => Event::Surplus,
            (None, false) => return,
        };
        self.editor.step(Told {
            what: self.what,
            event,
        });
    }
}

#[derive(Clone, Copy)]
struct What {
    opcode: Opcode,
    value: Value,
}

enum Event<'a> {
    ReachesTop(Block),
    Crosses {
        from: Block,
        into: &'a [Block],
    },
    Merges {
        from: &'a [Block],
        into: Block,
    },
    Stops {
        hold: Hold,
        moves: bool,
        has_moved: bool,
    },
    Absorbed(Inst),
    Surplus,
    Leaps(Hold),
    Appears(Hold),
}

struct Told<'a> {
    what: What,
    event: Event<'a>,
}

impl Reason for Told<'_> {
    fn sentence(&self, say: Narrator) -> String {
        let value = say.value(self.what.value);
        let noun = if self.what.opcode == Opcode::EndBorrow {
            "`end_borrow`"
        } else {
            "destroy"
        };
        let it = format!("the {noun} of {value}");
        let place = |hold| place(say, hold, &value);
        match self.event {
            Event::ReachesTop(block) => format!(
                "Nothing above it in {} needs {value}, so its {noun} climbs to the top.",
                say.block(block)
            ),
            Event::Crosses { into: &[only], .. } => {
                format!("{it} follows the edge up into {}.", say.block(only))
            }
            Event::Crosses { from, into } => format!(
                "Paths join at {}, so {it} splits: one goes up into each of {}.",
                say.block(from),
                say.blocks(into)
            ),
            Event::Merges { from, into } => format!(
                "No branch needs {value} now, so the {noun}s in {} merge into one in {}.",
                say.blocks(from),
                say.block(into)
            ),
            Event::Stops {
                hold, moves: true, ..
            } => format!("{it} climbs, and stops {}.", place(hold)),
            Event::Stops {
                hold,
                has_moved: true,
                ..
            } => format!("{it} stops {}.", place(hold)),
            Event::Stops { hold, .. } => format!("{it} stays {}.", place(hold)),
            Event::Absorbed(consume) => format!(
                "{it} goes: {} now consumes {value} itself.",
                say.inst_in_block(consume)
            ),
            Event::Surplus => format!(
                "One {noun} of {value} goes: on its path the lifetime already ends elsewhere."
            ),
            Event::Leaps(hold) => format!(
                "Nothing on the way needs {value}, so its {noun} jumps to where it must stop: {}.",
                place(hold)
            ),
            Event::Appears(hold) => format!("{value} gets a {noun} {}.", place(hold)),
        }
    }

    fn declines(&self) -> bool {
        matches!(
            self.event,
            Event::Stops {
                has_moved: false,
                ..
            }
        )
    }
}

/// Completes "The destroy stops …".
pub fn place(say: Narrator, hold: Hold, value: &str) -> String {
    match hold {
        Hold::Definition => {
            format!("right below the definition of {value}, with no use in between")
        }
        Hold::Use(user) | Hold::Consume(user) => format!(
            "below {}, the last to need {value}",
            say.inst_in_block(user)
        ),
        Hold::Barrier(barrier, cause) => format!(
            "below {}, a deinit barrier: it {}",
            say.inst_in_block(barrier),
            cause.words()
        ),
        Hold::Access(end) => format!(
            "below {}, because a deinit inside the access could conflict with it",
            say.inst_in_block(end)
        ),
        Hold::OtherBranch(branch) => {
            format!(
                "at the top of its block, because another branch of {} still needs {value}",
                say.block(say.func.block_of(branch))
            )
        }
        Hold::DeadEnd(last) => format!(
            "where it can, because {value} stays alive into the dead end at {}",
            say.block(say.func.block_of(last))
        ),
        Hold::Debugging => format!(
            "as late as it can without a copy, so that at `-Onone` a debugger can still show {value}"
        ),
    }
}
