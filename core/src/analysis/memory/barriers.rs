//! Deinit barriers: instructions that could tell that an object is gone without using that object.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::access::LONGEST_CHAIN;
use crate::ir::{Func, Inst, Opcode, Value};
use crate::table::Barrier;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierCause {
    WeakReference,
    Pointer,
    Global,
    /// An address that the compiler does not trace to its variable.
    UntracedMemory,
    Synchronizes,
    Builtin,
    /// The text does not settle which function runs.
    UnknownCallee,
    /// The callee has no effects lines.
    UnknownEffects,
    /// The callee's effects lines say `deinit_barrier`.
    Callee,
    UnknownInstruction,
}

impl BarrierCause {
    /// Completes "This instruction …".
    pub fn words(self) -> &'static str {
        match self {
            Self::WeakReference => "may read a weak or unowned reference",
            Self::Pointer => "accesses memory through a pointer",
            Self::Global => "accesses a global variable",
            Self::UntracedMemory => "accesses memory that may lie behind a pointer",
            Self::Synchronizes => "may synchronize with another thread",
            Self::Builtin => "is a builtin that may access any memory",
            Self::UnknownCallee => "calls an unknown function, which may read a weak reference",
            Self::UnknownEffects => "calls a function that may read a weak reference",
            Self::Callee => "calls a function whose effects include a deinit barrier",
            Self::UnknownInstruction => "is unknown here, so it may do anything",
        }
    }
}

impl Func<'_> {
    /// Why a destroy that respects barriers cannot be hoisted above `inst`, if it cannot.
    pub fn deinit_barrier(self, inst: Inst) -> Option<BarrierCause> {
        match self.opcode(inst).description().barrier {
            Barrier::Never => None,
            Barrier::ReadsWeakReference => Some(BarrierCause::WeakReference),
            Barrier::Synchronizes => Some(BarrierCause::Synchronizes),
            Barrier::Assumed => Some(BarrierCause::UnknownInstruction),
            Barrier::ThroughPointer => self[inst]
                .operand_values()
                .filter(|&operand| self.is_address(operand))
                .find_map(|address| self.shared_memory(address)),
            Barrier::ByCallee if self.opcode(inst) == Opcode::Builtin => {
                (self.effects(inst).touches_memory()).then_some(BarrierCause::Builtin)
            }
            Barrier::ByCallee => {
                let call = self.running_call(inst);
                match call.and_then(|call| self.known_callee(self[call].operand(0))) {
                    None => Some(BarrierCause::UnknownCallee),
                    Some(callee) if !callee.lists_side_effects() => {
                        Some(BarrierCause::UnknownEffects)
                    }
                    Some(callee) => callee
                        .lists_deinit_barrier()
                        .then_some(BarrierCause::Callee),
                }
            }
        }
    }

    /// Whether it is a deinit barrier, or might be with other operands.
    pub fn may_be_barrier(self, inst: Inst) -> bool {
        match self.opcode(inst) {
            Opcode::Builtin => self.deinit_barrier(inst).is_some(),
            opcode => opcode.description().barrier != Barrier::Never,
        }
    }

    /// Why a deinit might reach the memory at `address`; `None` for a local variable, an argument or a property.
    fn shared_memory(self, address: Value) -> Option<BarrierCause> {
        let (mut pending, mut phis) = (
            SmallVec::<[_; 4]>::from_elem(address, 1),
            FxHashSet::default(),
        );
        let mut found = None;
        while let Some(next) = pending.pop() {
            let root = self.storage_root(next);
            if self.is_phi(root) && phis.len() < LONGEST_CHAIN {
                if phis.insert(root) {
                    pending.extend(self.incoming(root).iter().map(|&it| self.used_value(it)));
                }
            } else if *found.get_or_insert(root) != root {
                return Some(BarrierCause::Pointer);
            }
        }
        let root = found?;
        match self.defining_inst(root).map(|inst| self.opcode(inst)) {
            // Swift counts a bare `Builtin.RawPointer` argument as an argument too.
            None if self.is_function_argument(root) => None,
            Some(
                Opcode::AllocStack
                | Opcode::ProjectBox
                | Opcode::RefElementAddr
                | Opcode::RefTailAddr
                | Opcode::BeginApply,
            ) => None,
            Some(Opcode::GlobalAddr) => Some(BarrierCause::Global),
            _ if self.is_address(root) => Some(BarrierCause::UntracedMemory),
            _ => Some(BarrierCause::Pointer),
        }
    }

    /// Where an address comes from, through projections and casts of any kind.
    pub fn storage_root(self, address: Value) -> Value {
        let source = |&address: &Value| {
            let data = &self[self.defining_inst(address)?];
            match data.opcode {
                Opcode::StoreBorrow => Some(data.operand(1)),
                // The payload of an indirect case counts as part of the enum it was loaded from.
                Opcode::ProjectBox => {
                    Some(self.defined_by(data.operand(0), Opcode::Load)?.operand(0))
                }
                opcode => opcode.stays_in_storage().then(|| data.operand(0)),
            }
        };
        let chain = std::iter::successors(Some(address), source);
        chain.take(LONGEST_CHAIN).last().unwrap_or(address)
    }
}

impl Opcode {
    /// Whether its result points into the same variable as its first operand, as far as Swift traces that.
    pub fn stays_in_storage(self) -> bool {
        use Opcode::*;
        self.marks_address()
            || matches!(
                self,
                StructElementAddr
                    | TupleElementAddr
                    | IndexAddr
                    | TailAddr
                    | VectorBaseAddr
                    | InitEnumDataAddr
                    | UncheckedTakeEnumDataAddr
                    | OpenExistentialAddr
                    | ProjectBlockStorage
                    | UncheckedAddrCast
                    | AddressToPointer
                    | PointerToAddress
            )
    }
}
