//! The shortest lifetime that a value may have, and what holds each end of it in place.
//!
//! ```text
//! %v = …             ┐
//! use %v             ┘ needed
//! …                  ┐
//! destroy_value %v   ┘ tail: a pass may give this up, as far as nothing in it holds the value
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::memory::BarrierCause;
use crate::analysis::{BlockMap, Landmarks, LiveRange, Places};
use crate::ir::{Block, Func, Inst, Opcode, Row};
use crate::trace::Cue;

/// Why a lifetime cannot end any earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Definition,
    Use(Inst),
    /// A use that ends the lifetime itself.
    Consume(Inst),
    Barrier(Inst, BarrierCause),
    /// The end of an access that is open where the lifetime would otherwise end.
    Access(Inst),
    /// Another successor of this terminator still needs the value.
    OtherBranch(Inst),
    /// The value was never destroyed on the way to this terminator, past which nothing returns.
    DeadEnd(Inst),
    /// At `-Onone` a lifetime is cut short only to save a copy.
    Debugging,
}

impl Hold {
    pub fn inst(self) -> Option<Inst> {
        match self {
            Hold::Use(inst)
            | Hold::Consume(inst)
            | Hold::Barrier(inst, _)
            | Hold::Access(inst)
            | Hold::OtherBranch(inst)
            | Hold::DeadEnd(inst) => Some(inst),
            Hold::Definition | Hold::Debugging => None,
        }
    }
}

/// A place where a lifetime ends.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub below: Row,
    pub hold: Hold,
}

#[derive(Clone)]
pub struct Lifetime {
    pub needed: LiveRange,
    holds: FxHashMap<Inst, Hold>,
}

impl Lifetime {
    pub fn new(func: Func, definition: Row) -> Lifetime {
        Lifetime {
            needed: LiveRange::new(&func, definition),
            holds: FxHashMap::default(),
        }
    }

    /// Makes the lifetime reach `inst`. The first reason given for an instruction is kept.
    pub fn hold(&mut self, func: Func, inst: Inst, hold: Hold) {
        self.needed.extend_to(&func, inst);
        self.holds.entry(inst).or_insert(hold);
    }

    /// Makes the lifetime reach the gap just above `inst`.
    pub fn hold_above(&mut self, func: Func, inst: Inst, hold: Hold) {
        match func.previous(inst) {
            Some(previous) => self.hold(func, previous, hold),
            None if self.needed.definition() == Row::Label(func.block_of(inst)) => {}
            None => {
                let terminators = func
                    .body()
                    .predecessors(func.block_of(inst))
                    .filter_map(|block| func.last(block));
                terminators.for_each(|terminator| self.hold(func, terminator, hold));
            }
        }
    }

    pub fn set_hold(&mut self, inst: Inst, hold: Hold) {
        self.holds.insert(inst, hold);
    }

    pub fn holders(&self) -> impl Iterator<Item = Inst> {
        self.holds.keys().copied()
    }

    pub fn hold_at(&self, inst: Inst) -> Option<Hold> {
        self.holds.get(&inst).copied()
    }

    /// Visits the tail backwards from each of `ends`, and goes no further up a path than `goes_on` lets it.
    /// With `only`, it visits nothing but those landmarks.
    pub fn walk_tail(
        &self,
        func: Func,
        ends: &[Inst],
        only: Option<&Landmarks>,
        goes_on: &mut dyn FnMut(Inst) -> bool,
    ) {
        let mut pending: SmallVec<[(Block, Option<Inst>); 4]> = ends
            .iter()
            .map(|&end| (func.block_of(end), func.previous(end)))
            .collect();
        let (mut entered, ends) = (
            BlockMap::<()>::default(),
            Places::of(func, ends.iter().copied()),
        );
        while let Some((block, from)) = pending.pop() {
            if self.needed.is_live_out(block) {
                continue;
            }
            // What lies above another end is that end's to visit.
            let other_end = from.and_then(|from| ends.upwards(func, from).next());
            let floor = (self.needed.end_in(block).map(|row| func.rank(row)))
                .max(other_end.map(|end| func.rank(end)));
            let is_in_tail = |&inst: &Inst| Some(func.rank(inst)) > floor;
            let gets_through = match (from, only) {
                (Some(from), Some(only)) => {
                    (only.upwards(func, from).take_while(is_in_tail)).all(&mut *goes_on)
                }
                _ => std::iter::successors(from, |&inst| func.previous(inst))
                    .take_while(is_in_tail)
                    .all(&mut *goes_on),
            };
            if gets_through && floor.is_none() {
                for above in func.predecessors(block) {
                    if entered.insert(above) {
                        pending.push((above, func.last(above)));
                    }
                }
            }
        }
    }

    /// On each path up from `ends`, holds the lifetime at the first instruction that `holds` picks. Gives those.
    pub fn hold_at_first(
        &mut self,
        func: Func,
        ends: &[Inst],
        only: Option<&Landmarks>,
        mut holds: impl FnMut(Inst) -> Option<Hold>,
    ) -> Vec<Inst> {
        let mut found = Vec::new();
        self.walk_tail(func, ends, only, &mut |inst| {
            holds(inst).map(|hold| found.push((inst, hold))).is_none()
        });
        found
            .iter()
            .for_each(|&(inst, hold)| self.hold(func, inst, hold));
        found.into_iter().map(|(inst, _)| inst).collect()
    }

    /// A deinit that ran inside an access could conflict with it, so no end may move into one.
    /// Covering one scope can reach into another, since they need not nest.
    pub fn cover_open_accesses(
        &mut self,
        func: Func,
        ends: &[Inst],
        accesses: &Landmarks,
    ) -> Vec<Inst> {
        let (mut closing, mut opened_in_tail) = (Vec::new(), FxHashSet::default());
        self.walk_tail(func, ends, Some(accesses), &mut |inst| {
            match func.opcode(inst) {
                Opcode::BeginAccess => drop(opened_in_tail.insert(inst)),
                _ => closing.push(inst),
            }
            true
        });
        let mut covered = Vec::new();
        loop {
            let known = covered.len();
            for &end in closing.iter().rev() {
                let begin = func
                    .defining_inst(func[end].operand(0))
                    .filter(|begin| opened_in_tail.contains(begin));
                if !self.needed.contains(&func, end)
                    && begin.is_none_or(|begin| self.needed.contains(&func, begin))
                {
                    self.hold(func, end, Hold::Access(end));
                    covered.push(end);
                }
            }
            if covered.len() == known {
                return covered;
            }
        }
    }

    /// Where the lifetime ends, in the blocks that `whole`, its range so far, reaches.
    pub fn stops(&self, func: Func, whole: &LiveRange) -> Vec<Stop> {
        let (mut stops, mut entered) = (Vec::new(), BlockMap::<()>::default());
        let mut enter = |stops: &mut Vec<Stop>, block, hold| {
            if whole.is_live_in(block) && entered.insert(block) {
                stops.push(Stop {
                    below: Row::Label(block),
                    hold,
                });
            }
        };
        for below in self.needed.ends() {
            let hold = match below {
                Row::Inst(inst) if below != self.needed.definition() => {
                    self.hold_at(inst).unwrap_or(Hold::Use(inst))
                }
                _ => Hold::Definition,
            };
            match below {
                Row::Inst(last)
                    if func[last].is_terminator() && !matches!(hold, Hold::Consume(_)) =>
                {
                    func[last]
                        .successors()
                        .for_each(|block| enter(&mut stops, block, hold));
                }

                _ => stops.push(Stop { below, hold }),
            }
        }
        for (from, to) in self.needed.exits(&func) {
            enter(
                &mut stops,
                to,
                func.last(from).map_or(Hold::Definition, Hold::OtherBranch),
            );
        }
        stops
    }

    pub fn cue(&self) -> Cue {
        Cue::Range {
            name: RANGE.into(),
            stretches: self.needed.stretches(),
        }
    }
}

/// The ribbon that shows where a value is needed.
pub const RANGE: &str = "needed";
