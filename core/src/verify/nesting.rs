//! What all paths to a block must agree on: the stack, whether a coroutine has yielded, and the
//! continuation that is waiting.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Verifier;
use crate::diagnostic::Severity;
use crate::ir::{Block, Inst, Opcode, Row, Stage, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Top {
    #[default]
    Empty,
    Allocation(Value),
    /// Paths into a dead end disagree, or an error or an unknown instruction has hidden the stack.
    Lost,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Running,
    Resumed,
    Unwinding,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct State {
    top: Top,
    phase: Phase,
    continuation: Option<Inst>,
}

pub(super) struct Nesting<'v> {
    verifier: &'v Verifier<'v>,
    /// What was on top when each allocation was made.
    below: FxHashMap<Value, Top>,
    /// With the predecessor that it came from.
    entering: SecondaryMap<Block, Option<(State, Block)>>,
    must_yield_once: bool,
}

impl<'v> Nesting<'v> {
    pub fn new(verifier: &'v Verifier) -> Self {
        let (func, types) = (verifier.func, verifier.func.types());
        let yields_once = types
            .as_function(func.function.ty)
            .is_some_and(|own| types.has_attribute(own, "@yield_once"));
        let mut entering = SecondaryMap::new();
        entering.resize(func.block_capacity());
        Nesting {
            verifier,
            below: FxHashMap::default(),
            entering,
            must_yield_once: yields_once && func.module.stage != Stage::Raw,
        }
    }

    /// Blocks must come in reverse postorder.
    #[inline(never)]
    pub fn visit(&mut self, block: Block) {
        let func = self.verifier.func;
        let mut state = self.entering[block].map_or_else(State::default, |(state, _)| state);
        func.insts(block)
            .for_each(|inst| self.step(inst, &mut state));
        let yields = func
            .last(block)
            .is_some_and(|last| func.opcode(last) == Opcode::Yield);
        for (position, next) in func.successors(block).enumerate() {
            let phase = match (yields, position) {
                (true, 0) if self.must_yield_once => Phase::Resumed,
                (true, 1) => Phase::Unwinding,
                _ => state.phase,
            };
            self.cross(block, next, State { phase, ..state });
        }
    }

    fn stack(&self, top: Top) -> impl Iterator<Item = Value> {
        let allocation = |top| match top {
            Top::Allocation(value) => Some(value),
            _ => None,
        };
        std::iter::successors(allocation(top), move |&value| {
            allocation(self.below[&value])
        })
    }

    fn step(&mut self, inst: Inst, state: &mut State) {
        let (verifier, func) = (self.verifier, self.verifier.func);
        if let Some(allocation) = func.stack_allocation(inst) {
            self.below.insert(
                allocation,
                std::mem::replace(&mut state.top, Top::Allocation(allocation)),
            );
        } else if let Some(freed) = func.stack_deallocation(inst) {
            state.top = self.pop(inst, freed, state.top);
        }
        match func.opcode(inst) {
            Opcode::Unknown
                if func[inst]
                    .operand_values()
                    .any(|value| state.top == Top::Allocation(value)) =>
            {
                state.top = Top::Lost
            }
            Opcode::GetAsyncContinuation | Opcode::GetAsyncContinuationAddr => {
                self.check_not_waiting(inst, state);
                state.continuation = Some(inst);
            }
            Opcode::AwaitAsyncContinuation => {
                let waiting = state.continuation.take();
                if waiting != func.defining_inst(func[inst].operand(0)) {
                    verifier.reject(inst, "this continuation is not the one that is waiting");
                }
            }
            Opcode::HopToExecutor => self.check_not_waiting(inst, state),
            Opcode::Yield if state.phase != Phase::Running => {
                verifier.reject(inst, "the coroutine has already yielded on this path")
            }
            opcode if opcode.leaves_function() => self.leave(inst, state),
            _ => {}
        }
    }

    fn check_not_waiting(&self, inst: Inst, state: &State) {
        if let Some(waiting) = state.continuation {
            let verifier = self.verifier;
            verifier
                .error(format!(
                    "a continuation must be awaited before this {}",
                    verifier.opcode(inst)
                ))
                .at(inst, "")
                .at(waiting, "made here")
                .report();
        }
    }

    fn pop(&self, inst: Inst, freed: Value, top: Top) -> Top {
        let (verifier, func) = (self.verifier, self.verifier.func);
        if top == Top::Allocation(freed) {
            return self.below[&freed];
        }
        let origin = func.defining_inst(freed);
        if top == Top::Lost || origin.is_some_and(|origin| func.opcode(origin) == Opcode::Unknown) {
            return top;
        }
        let name = verifier.name(freed);
        if origin.and_then(|origin| func.stack_allocation(origin)) != Some(freed) {
            if func.defining_row(freed).is_some() {
                verifier
                    .error(format!("{name} is not a stack allocation"))
                    .at(inst, "deallocated here")
                    .at_definition(freed, "defined here")
                    .report();
            }
            return top;
        }
        match self
            .stack(top)
            .next()
            .filter(|_| self.stack(top).any(|each| each == freed))
        {
            Some(newer) => verifier
                .error(format!(
                    "{name} is deallocated before {}, which is above it on the stack",
                    verifier.name(newer)
                ))
                .at(inst, "deallocated here")
                .at_definition(newer, "allocated later, so it must go first")
                .at_definition(freed, "allocated here")
                .report(),
            None => {
                let is_earlier = |&other: &Inst| {
                    func.stack_deallocation(other).is_some()
                        && verifier.dominators.row_dominates(&func, other, inst)
                };
                let earlier = func.users(freed).find(is_earlier);
                let mut finding = verifier
                    .error(format!("{name} is deallocated twice"))
                    .at(inst, "deallocated again here");
                if let Some(earlier) = earlier {
                    finding = finding
                        .at(earlier, "deallocated here")
                        .repaired_by(verifier.remove(inst));
                }
                finding.at_definition(freed, "allocated here").report();
            }
        }
        Top::Lost
    }

    fn leave(&self, exit: Inst, state: &State) {
        let (verifier, func) = (self.verifier, self.verifier.func);
        if let Top::Allocation(slot) = state.top {
            let is_slot = func.defined_by(slot, Opcode::AllocStack).is_some();
            let is_in_scope = func
                .defining_row(slot)
                .is_some_and(|row| verifier.dominators.row_dominates(&func, row, exit));
            let repair = (is_slot && is_in_scope)
                .then(|| verifier.insert_before(exit, Opcode::DeallocStack, slot));
            verifier
                .error(format!(
                    "{} is still on the stack when the function leaves",
                    verifier.name(slot)
                ))
                .at_definition(slot, "allocated here")
                .at(exit, "not yet deallocated here")
                .along(verifier.path_from_entry(func.block_of(exit), None))
                .repaired_by(repair.flatten())
                .report();
        }
        self.check_not_waiting(exit, state);
        let rule = match (func.opcode(exit), state.phase) {
            (Opcode::Unwind, Phase::Unwinding) => return,
            (Opcode::Unwind, _) => "`unwind` must follow the unwind edge of a `yield`",
            (_, Phase::Unwinding) => {
                "after the unwind edge of a `yield`, only `unwind` may leave the function"
            }
            (Opcode::Return, Phase::Running) if self.must_yield_once => {
                "the coroutine returns before it has yielded"
            }
            _ => return,
        };
        verifier.reject(exit, rule);
    }

    fn cross(&mut self, from: Block, to: Block, state: State) {
        let verifier = self.verifier;
        let (known, first) = *self.entering[to].get_or_insert((state, from));
        if known == state {
            return;
        }
        if known.top != state.top {
            if !verifier.dead_ends.contains(to) && known.top != Top::Lost && state.top != Top::Lost
            {
                self.explain_mismatch(to, [(known.top, first), (state.top, from)]);
            }
            self.entering[to] = Some((
                State {
                    top: Top::Lost,
                    ..known
                },
                first,
            ));
        }
        if known.phase != state.phase || known.continuation != state.continuation {
            let what = if known.phase != state.phase {
                "how the coroutine was resumed"
            } else {
                "the waiting continuation"
            };
            verifier
                .error(format!(
                    "the paths into {} disagree about {what}",
                    verifier.block(to)
                ))
                .at(Row::Label(to), "")
                .along(vec![from, to])
                .report();
        }
    }

    #[cold]
    fn explain_mismatch(&self, join: Block, mut edges: [(Top, Block); 2]) {
        let (verifier, func) = (self.verifier, self.verifier.func);
        if !verifier.has_room_for(Severity::Error) {
            return;
        }
        edges.sort_by_key(|&(top, _)| self.stack(top).count());
        let [(_, without), (Top::Allocation(slot), with)] = edges else {
            return;
        };
        let [Some(jump), Some(other)] = [with, without].map(|block| func.last(block)) else {
            return;
        };
        let mut path = verifier.path_from_entry(with, None);
        path.push(join);
        let is_fixable =
            func.opcode(jump) == Opcode::Br && func.defined_by(slot, Opcode::AllocStack).is_some();
        verifier
            .error(format!(
                "{} is on the stack on only some paths into {}",
                verifier.name(slot),
                verifier.block(join)
            ))
            .at(jump, "still allocated here")
            .at(other, "not allocated here")
            .at_definition(slot, "allocated here")
            .along(path)
            .repaired_by(
                is_fixable
                    .then(|| verifier.insert_before(jump, Opcode::DeallocStack, slot))
                    .flatten(),
            )
            .report();
    }
}
