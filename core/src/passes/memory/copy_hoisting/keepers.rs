//! Finds the copies of a value, in registers or in memory, and how long they keep its objects alive.

use rustc_hash::FxHashSet;

use super::Graph;
use crate::analysis::memory::{Base, Location};
use crate::analysis::{Lexical, LiveRange};
use crate::ir::{Func, Inst, Opcode, Row, Value};
use crate::trace::{Cue, Narrator, Recorder};
use crate::types::Convention;

/// Bounds on the search for one value, which keep the whole pass linear.
const MOST_COPIES: usize = 500;
const MOST_INSTRUCTIONS_AFTER_STORE: usize = 2_000;

pub struct Keepers {
    pub all: Vec<Keeper>,
    /// From the value's definition to the end of the last keeper.
    range: LiveRange,
    /// Why the last copy that did not count did not.
    pub failure: Option<(Inst, Failure)>,
}

#[derive(Clone, Copy)]
pub struct Keeper {
    /// A copy, something made from a copy, or the address that one is stored to.
    pub holder: Value,
    pub from: Row,
    /// It is alive up to this instruction.
    pub until: Inst,
}

#[derive(Clone, Copy)]
pub enum Failure {
    /// The memory at this address may be overwritten.
    Overwritten(Value),
    TooFar(Value),
    NotLexical(Value),
}

impl Keepers {
    pub fn of(
        func: Func,
        value: Value,
        definition: Row,
        destroys: &[Inst],
        graph: &Graph,
    ) -> Keepers {
        let mut keepers = Keepers {
            all: Vec::new(),
            range: LiveRange::new(&func, definition),
            failure: None,
        };
        // Only a lexical copy promises to live past deinit barriers as a lexical value must.
        let needs_lexical = func.lexical_source(value) != Lexical::No;
        let (mut pending, mut budget) = (vec![value], 0..MOST_COPIES);
        // Aggregates that only another field can make lexical. Copy propagation takes an unused one apart.
        let mut loosely_held = FxHashSet::default();
        while let Some(holder) = pending.pop().filter(|_| budget.next().is_some()) {
            for operand in func.uses(holder) {
                let (user, data) = (operand.user, &func[operand.user]);
                match data.opcode {
                    Opcode::CopyValue => pending.extend(data.result()),
                    _ if !func.ends_lifetime(operand) => {}
                    Opcode::Store if needs_lexical && !is_lexical_memory(func, data.operand(1)) => {
                        keepers.failure = Some((user, Failure::NotLexical(data.operand(1))));
                    }
                    Opcode::Store => keepers.add_memory(func, value, user, destroys, graph),
                    opcode if opcode.forwards() || opcode == Opcode::MoveValue => {
                        // One of several fields does not keep the others alive.
                        let results = func.forwarded_results(operand);
                        if results.len() == 1 || data.is_terminator() {
                            let is_loose = match opcode {
                                Opcode::MoveValue => false,
                                _ if loosely_held.contains(&holder) => true,
                                Opcode::Struct | Opcode::Tuple => !is_lexical(func, holder),
                                _ => false,
                            };
                            if is_loose {
                                loosely_held.extend(results.iter().copied());
                            }
                            pending.extend(results);
                        }
                    }
                    _ if holder == value => {}
                    Opcode::DestroyValue if needs_lexical && loosely_held.contains(&holder) => {
                        keepers.failure = Some((user, Failure::NotLexical(holder)));
                    }
                    _ if needs_lexical && !is_lexical(func, holder) => {
                        keepers.failure = Some((user, Failure::NotLexical(holder)));
                    }
                    _ => keepers.add(
                        func,
                        holder,
                        func.defining_row(holder).unwrap_or(definition),
                        user,
                    ),
                }
            }
        }
        keepers
    }

    fn add(&mut self, func: Func, holder: Value, from: Row, until: Inst) {
        self.all.push(Keeper {
            holder,
            from,
            until,
        });
        self.range.extend_to(&func, until);
    }

    fn add_memory(
        &mut self,
        func: Func,
        value: Value,
        store: Inst,
        destroys: &[Inst],
        graph: &Graph,
    ) {
        let is_below = |block| {
            graph
                .dominators(func)
                .dominates(func.block_of(store), block)
        };
        let mut covered = destroys
            .iter()
            .filter(|&&it| is_below(func.block_of(it)))
            .peekable();
        if covered.peek().is_none() {
            return;
        }
        let address = func[store].operand(1);
        let memory = Location::of(func, address);
        let (mut pending, mut seen) = (Vec::from_iter(func.next(store)), FxHashSet::default());
        let mut budget = 0..MOST_INSTRUCTIONS_AFTER_STORE;
        let may_die_early = func.lexical_source(value) != Lexical::No && is_inout(func, address);
        while let Some(inst) = pending.pop() {
            if func.ends_lifetime_of(inst, value) {
                continue;
            }
            let only_marks = matches!(
                func.opcode(inst),
                Opcode::BeginAccess | Opcode::EndAccess | Opcode::EndBorrow
            );
            let failure = match budget.next() {
                None => Some(Failure::TooFar(address)),
                _ if may_die_early && func.deinit_barrier(inst).is_some() => {
                    Some(Failure::NotLexical(address))
                }
                _ => (!only_marks && memory.may_be_written_by(inst))
                    .then_some(Failure::Overwritten(address)),
            };
            if let Some(failure) = failure {
                self.failure = Some((inst, failure));
                return;
            }
            let successors = func[inst]
                .successors()
                .filter(|&it| is_below(it) && seen.insert(it));
            pending.extend(
                func.next(inst)
                    .into_iter()
                    .chain(successors.filter_map(|it| func.first(it))),
            );
        }
        for until in covered.filter_map(|&destroy| func.next(destroy)) {
            self.add(func, address, store.into(), until);
        }
    }

    /// Whether some copy is still alive after `destroy`.
    pub fn outlive(&self, func: Func, destroy: Inst) -> bool {
        self.range.is_live_after(&func, destroy)
    }

    /// The part of one keeper's lifetime that is shown.
    pub fn range_of(&self, func: Func, keeper: Keeper) -> LiveRange {
        LiveRange::of(&func, keeper.from, [keeper.until])
    }

    pub fn show(&self, func: Func, trace: &Recorder) {
        const RIBBONS: usize = 8;
        trace.show(|| {
            let cues = |&keeper: &Keeper| {
                let tag = if func.is_address(keeper.holder) {
                    "in memory"
                } else {
                    "copy"
                };
                let entry = Narrator { func }.value_entry(keeper.holder, tag);
                let name = format!("{} keeps it alive", func.value_name(keeper.holder)).into();
                let ribbon = Cue::Range {
                    name,
                    stretches: self.range_of(func, keeper).stretches(),
                };
                entry
                    .map(|entry| Cue::Push {
                        list: "Copies".into(),
                        entry,
                    })
                    .into_iter()
                    .chain([ribbon])
            };
            self.all.iter().take(RIBBONS).flat_map(cues)
        });
    }
}

fn is_lexical(func: Func, value: Value) -> bool {
    matches!(func.lexical_source(value), Lexical::Yes(_))
}

/// Another pass may destroy the value in such memory above a barrier, if it is overwritten later.
fn is_inout(func: Func, address: Value) -> bool {
    matches!(func.access_base(address), Base::Argument(argument)
        if func.passed_as(argument).is_some_and(|it| it.convention == Convention::Inout))
}

fn is_lexical_memory(func: Func, address: Value) -> bool {
    match func.access_base(address) {
        Base::Global(_) => true,
        Base::Argument(result)
            if func
                .passed_as(result)
                .is_some_and(|it| it.convention == Convention::Out) =>
        {
            false
        }
        Base::Stack(value) | Base::Argument(value) => func.is_marked_lexical(value) == Some(true),
        base => base
            .owner(func)
            .is_some_and(|owner| is_lexical(func, owner)),
    }
}
