//! The backward dataflow that finds how far the destroys of one variable can flow.
//!
//! A destroy leaves a block through its bottom only if one arrives from every successor. The first
//! guess is that they all do, so a loop with nothing in it is no obstacle; each block that fails
//! then withdraws the guess for its predecessors.

use cranelift_entity::{EntityRef, entity_impl};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::reasons::Why;
use super::storage::Storage;
use crate::analysis::{Landmarks, Places, postorder_from};
use crate::ir::{Block, Func, Inst, Opcode, Row, Value};
use crate::passes::values::lifetime::Hold;
use crate::trace::{Cue, Recorder, Role, Stretch};

/// The way up through one block.
pub struct Leg {
    pub block: Block,
    /// The destroy that got here first.
    pub origin: Inst,
    /// Whether it enters at the bottom of the block, rather than starting at its destroy.
    pub is_from_below: bool,
    /// The access markers and debug values that it passes, the lowest first.
    pub passed: SmallVec<[Inst; 2]>,
    /// `None` if it reaches the top.
    pub stop: Option<(Inst, Hold)>,
    /// Whether a destroy really takes it.
    pub is_taken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct LegId(u32);
entity_impl!(LegId);

pub struct Flow {
    /// One for each destroy, then one for each block that a destroy may enter from below.
    pub legs: Vec<Leg>,
    from_below: FxHashMap<Block, LegId>,
    /// The legs that end at the top of their block.
    at_top: FxHashMap<Block, LegId>,
    /// The accesses that no destroy may enter.
    closed: FxHashSet<Value>,
}

fn is_marker(func: Func, inst: Inst) -> bool {
    matches!(func.opcode(inst), Opcode::BeginAccess | Opcode::EndAccess)
}

/// What can matter to a destroy on its way up, whichever variable it is of.
pub fn landmarks(func: Func) -> Landmarks {
    Landmarks::new(func, |func, inst| {
        is_marker(func, inst) || func.may_be_barrier(inst)
    })
}

/// All that can matter to the destroys of one variable.
struct Route<'a> {
    storage: &'a Storage,
    own: Places,
    landmarks: &'a Landmarks,
}

impl Route<'_> {
    /// The lowest of those that is no lower than `inst`, in its block.
    fn next_from(&self, func: Func, inst: Option<Inst>) -> Option<Inst> {
        let own = self.own.upwards(func, inst?).next();
        let landmark = self.landmarks.upwards(func, inst?).next();
        std::cmp::max_by_key(own, landmark, |each| each.map(|inst| func.rank(inst)))
    }
}

impl Leg {
    fn scan(func: Func, route: &Route, origin: Inst, from_below: Option<Block>) -> Leg {
        let mut leg = Leg {
            block: from_below.unwrap_or_else(|| func.block_of(origin)),
            origin,
            is_from_below: from_below.is_some(),
            passed: SmallVec::new(),
            stop: None,
            is_taken: true,
        };
        let lowest = from_below.map_or(func.previous(origin), |block| func.last(block));
        let (storage, above) = (route.storage, |&inst: &Inst| {
            route.next_from(func, func.previous(inst))
        });
        for inst in std::iter::successors(route.next_from(func, lowest), above) {
            leg.stop = storage.hold_at(func, inst).map(|hold| (inst, hold));
            if leg.stop.is_some() {
                break;
            }
            if is_marker(func, inst) || storage.debug_values.contains(&inst) {
                leg.passed.push(inst);
            }
        }
        leg
    }

    fn stretch(&self) -> Stretch {
        Stretch {
            block: self.block,
            first: self
                .stop
                .map_or(Row::Label(self.block), |(inst, _)| inst.into()),
            last: (!self.is_from_below).then_some(self.origin.into()),
        }
    }
}

impl Flow {
    pub fn of(func: Func, storage: &Storage, landmarks: &Landmarks) -> Flow {
        let own = storage.users.iter().chain(&storage.debug_values).copied();
        let route = Route {
            storage,
            own: Places::of(func, own.chain(func.defining_inst(storage.root))),
            landmarks,
        };
        let from_destroy = |&destroy| Leg::scan(func, &route, destroy, None);
        let mut flow = Flow {
            legs: storage.destroys.iter().map(from_destroy).collect(),
            from_below: FxHashMap::default(),
            at_top: FxHashMap::default(),
            closed: FxHashSet::default(),
        };
        let mut next = 0;
        while let Some(leg) = flow.legs.get(next) {
            let (block, origin, goes_on) = (leg.block, leg.origin, leg.stop.is_none());
            for above in func.predecessors(block).filter(|_| goes_on) {
                flow.from_below.entry(above).or_insert_with(|| {
                    flow.legs.push(Leg::scan(func, &route, origin, Some(above)));
                    LegId::new(flow.legs.len() - 1)
                });
            }
            next += 1;
        }
        flow.solve(func);
        while flow.close_accesses(func) {
            flow.solve(func);
        }
        flow
    }

    fn solve(&mut self, func: Func) {
        self.at_top.clear();
        for (index, leg) in self.legs.iter().enumerate() {
            if leg.is_taken && leg.stop.is_none() {
                self.at_top.entry(leg.block).or_insert(LegId::new(index));
            }
        }
        let mut doubted: Vec<_> = self.from_below.values().copied().collect();
        while let Some(id) = doubted.pop() {
            let leg = &mut self.legs[id.index()];
            if !leg.is_taken
                || func
                    .successors(leg.block)
                    .all(|it| self.at_top.contains_key(&it))
            {
                continue;
            }
            leg.is_taken = false;
            if self.at_top.get(&leg.block) == Some(&id) {
                self.at_top.remove(&leg.block);
                doubted.extend(
                    func.predecessors(leg.block)
                        .filter_map(|it| self.from_below.get(&it)),
                );
            }
        }
    }

    /// The legs that a destroy reaches, each after those below it, loops aside.
    fn upwards(&self, func: Func) -> Vec<&Leg> {
        let starts = self
            .legs
            .iter()
            .take_while(|leg| !leg.is_from_below)
            .count();
        let above = |id: LegId| {
            let leg = &self.legs[id.index()];
            let goes_on = leg.is_taken && leg.stop.is_none();
            let predecessors = func.body().predecessors(leg.block).filter(move |_| goes_on);
            predecessors.map(|block| self.from_below[&block])
        };
        let order = postorder_from((0..starts).rev().map(LegId::new), above);
        order
            .iter()
            .rev()
            .map(|id| &self.legs[id.index()])
            .collect()
    }

    /// A deinit that ran outside an access must not come to run inside it, where it could break
    /// exclusivity. So an access in which a destroy would stop, or meet a loop, stops it at its end.
    fn close_accesses(&mut self, func: Func) -> bool {
        if self.legs.iter().all(|leg| leg.passed.is_empty()) {
            return false;
        }
        let mut closed = self.closed.clone();
        let mut open_at_top = FxHashMap::<Block, SmallVec<[Value; 2]>>::default();
        for leg in self.upwards(func) {
            let below = || func.successors(leg.block).filter(|_| leg.is_from_below);
            let mut open: SmallVec<[Value; 2]> = below()
                .filter_map(|it| open_at_top.get(&it))
                .flatten()
                .copied()
                .collect();
            open.sort_unstable();
            open.dedup();
            if below().any(|block| !open_at_top.contains_key(&block)) {
                closed.extend(open.drain(..));
            }
            for &marker in leg.passed.iter().filter(|_| leg.is_taken) {
                match func.opcode(marker) {
                    Opcode::EndAccess if closed.contains(&func[marker].operand(0)) => {
                        closed.extend(open.drain(..))
                    }
                    Opcode::EndAccess => open.push(func[marker].operand(0)),
                    _ => open.retain(|access| func[marker].result() != Some(*access)),
                }
            }
            if leg.is_taken && leg.stop.is_none() {
                open_at_top.insert(leg.block, open);
            } else {
                closed.extend(open);
            }
        }
        if closed.len() == self.closed.len() {
            return false;
        }
        self.closed = closed;
        for leg in &mut self.legs {
            if let Some(index) = leg
                .passed
                .iter()
                .position(|&it| ends_one_of(func, it, &self.closed))
            {
                leg.stop = Some((leg.passed[index], Hold::Access(leg.passed[index])));
                leg.passed.truncate(index);
            }
        }
        true
    }

    pub fn ends_closed_access(&self, func: Func, inst: Inst) -> bool {
        ends_one_of(func, inst, &self.closed)
    }

    pub fn reaches_top_of(&self, block: Block) -> bool {
        self.at_top.contains_key(&block)
    }

    pub fn crosses_blocks(&self) -> bool {
        !self.from_below.is_empty()
    }

    /// One step for each block on the way.
    pub fn narrate(&self, func: Func, storage: &Storage, trace: &Recorder) {
        if !trace.is_narrating() {
            return;
        }
        for leg in self.upwards(func) {
            let block = leg.block;
            let note = |text: &'static str| Cue::Note {
                block,
                text: text.into(),
            };
            if !leg.is_taken {
                let missing = func.successors(block).find(|&it| !self.reaches_top_of(it));
                trace.show(|| [note("not entered")]);
                missing.inspect(|&missing| trace.mark(Row::Label(missing), Role::Obstacle));
                trace.step(func, Why::CannotEnter(storage.root, block, missing));
                continue;
            }
            let name = "the destroy can cross".into();
            trace.show(|| {
                [Cue::Range {
                    name,
                    stretches: vec![leg.stretch()],
                }]
            });
            trace.show(|| {
                [note(if leg.stop.is_some() {
                    "held here"
                } else {
                    "reaches the top"
                })]
            });
            trace.mark(leg.origin, Role::Subject);
            leg.stop
                .inspect(|&(inst, _)| trace.mark(inst, Role::Obstacle));
            trace.step(func, Why::Climbs(storage.root, leg));
        }
    }
}

fn ends_one_of(func: Func, inst: Inst, accesses: &FxHashSet<Value>) -> bool {
    func.opcode(inst) == Opcode::EndAccess && accesses.contains(&func[inst].operand(0))
}
