//! Everything that needs a scope to be open: its own uses, and those of what is made from it.

use rustc_hash::FxHashSet;

use super::Verifier;
use crate::ir::{Opcode, OperandOwnership, Ownership, Use, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    End,
    Use,
    /// It ends a scope that lies inside this one.
    InnerEnd,
    /// An instruction that the table lacks, or whose operand's ownership is unknown, may end it.
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Reliance {
    pub operand: Use,
    pub role: Role,
    /// Whether Swift's verifier ties this use to the scope.
    pub is_enforced: bool,
}

/// How a value depends on the scope.
#[derive(Clone, Copy)]
enum Link {
    /// It is a guaranteed value in the scope.
    Forwarded,
    /// It is an address that is valid in the scope.
    Address,
    /// It opens a scope of its own, so only its ends matter.
    Nested,
}

/// Its buffers serve one scope after another.
pub(super) struct Gatherer<'v> {
    verifier: &'v Verifier<'v>,
    pub found: Vec<Reliance>,
    pending: Vec<(Value, Link, bool)>,
    seen: FxHashSet<Value>,
}

impl Verifier<'_> {
    /// The address that an instruction makes from this one, into the same memory.
    pub(super) fn projection(&self, operand: Use) -> Option<Value> {
        let data = &self.func[operand.user];
        let source = u32::from(matches!(
            data.opcode,
            Opcode::StoreBorrow | Opcode::TuplePackElementAddr
        ));
        let projects =
            operand.index == source && !data.opcode.is_apply() && data.opcode != Opcode::Unknown;
        data.result()
            .filter(|&result| projects && self.func.is_address(result))
    }
}

impl<'v> Gatherer<'v> {
    pub fn new(verifier: &'v Verifier<'v>) -> Self {
        Gatherer {
            verifier,
            found: Vec::new(),
            pending: Vec::new(),
            seen: FxHashSet::default(),
        }
    }

    /// Fills `found` for the scope that `value` opens.
    pub fn gather(&mut self, value: Value) {
        let func = self.verifier.func;
        self.found.clear();
        if !self.seen.is_empty() {
            self.seen = FxHashSet::default();
        }
        match func
            .defining_inst(value)
            .map(|inst| (inst, func.opcode(inst)))
        {
            Some((_, Opcode::AllocStack)) => self.address_scope(value, Opcode::DeallocStack, false),
            Some((_, Opcode::BeginAccess)) => self.address_scope(value, Opcode::EndAccess, false),
            Some((_, Opcode::StoreBorrow)) => self.address_scope(value, Opcode::EndBorrow, true),
            Some((call, Opcode::BeginApply)) if func.coroutine_token(call) == Some(value) => {
                func.uses(value)
                    .for_each(|operand| self.own_use(operand, false));
                for &yielded in func[call]
                    .results
                    .iter()
                    .take_while(|&&result| result != value)
                {
                    if func.is_address(yielded) {
                        self.follow(yielded, Link::Address, false);
                    } else if func.ownership(yielded) == Ownership::Guaranteed {
                        self.follow(yielded, Link::Forwarded, self.verifier.checks_ownership);
                    }
                }
            }
            _ => {
                let is_owned = func.ownership(value) == Ownership::Owned;
                func.uses(value)
                    .for_each(|operand| self.own_use(operand, is_owned));
                // Other phis name a reborrow itself as what encloses them.
                let phi = func.through_borrowed_from(value);
                for operand in func.uses(phi).filter(|each| phi != value && each.index > 0) {
                    self.own_use(operand, false);
                }
            }
        }
        while let Some((value, link, is_enforced)) = self.pending.pop() {
            for operand in func.uses(value) {
                match link {
                    Link::Forwarded => {
                        self.value_use(operand, func.operand_ownership(operand), is_enforced)
                    }
                    Link::Address => self.address_use(operand, is_enforced),
                    Link::Nested => self.nested_use(operand, is_enforced),
                }
            }
        }
    }

    fn note(&mut self, operand: Use, role: Role, is_enforced: bool) {
        self.found.push(Reliance {
            operand,
            role,
            is_enforced,
        });
    }

    fn follow(&mut self, value: Value, link: Link, is_enforced: bool) {
        // A value can be met twice only through several operands, or around unreachable code.
        let func = self.verifier.func;
        let has_one_way_in = func.defining_inst(value).is_some_and(|inst| {
            func[inst].operands.len() == 1
                && self.verifier.dominators.is_reachable(func.block_of(inst))
        });
        if has_one_way_in || self.seen.insert(value) {
            self.pending.push((value, link, is_enforced));
        }
    }

    fn address_scope(&mut self, address: Value, end: Opcode, is_enforced: bool) {
        for operand in self.verifier.func.uses(address) {
            match self.verifier.func.opcode(operand.user) {
                opcode if opcode == end => self.note(operand, Role::End, true),
                Opcode::Unknown => self.note(operand, Role::Unknown, false),
                _ => self.address_use(operand, is_enforced),
            }
        }
    }

    fn own_use(&mut self, operand: Use, is_owned: bool) {
        use OperandOwnership::*;
        match self.verifier.func.operand_ownership(operand) {
            Unknown => self.note(operand, Role::Unknown, false),
            DestroyingConsume | ForwardingConsume if is_owned => {
                self.note(operand, Role::End, true)
            }
            EndBorrow | Reborrow if !is_owned => self.note(operand, Role::End, true),
            // The rule for operands rejects these, and a leak would only repeat that.
            DestroyingConsume | EndBorrow | Reborrow | TrivialUse => {
                self.note(operand, Role::Unknown, false)
            }
            GuaranteedForwarding | InteriorPointer if is_owned => {
                self.note(operand, Role::Use, true)
            }
            AnyInteriorPointer if is_owned => {
                self.note(operand, Role::Use, true);
                self.follow_interior(operand, false);
            }
            ownership => self.value_use(operand, ownership, true),
        }
    }

    fn value_use(&mut self, operand: Use, ownership: OperandOwnership, is_enforced: bool) {
        use OperandOwnership::*;
        let (func, data) = (self.verifier.func, &self.verifier.func[operand.user]);
        match ownership {
            NonUse | Unknown => return,
            InteriorPointer | AnyInteriorPointer => self.follow_interior(operand, is_enforced),
            Borrow => self.follow_borrow(operand, is_enforced),
            // The `borrowed … from` of a branch's target carries the scope on.
            GuaranteedForwarding if data.opcode != Opcode::Br => {
                let passed = data
                    .successors()
                    .flat_map(|target| func.body().arguments(target));
                for result in data.results.iter().copied().chain(passed) {
                    if matches!(func.ownership(result), Ownership::Guaranteed) {
                        self.follow(result, Link::Forwarded, is_enforced);
                    }
                }
            }
            _ => {}
        }
        self.note(operand, Role::Use, is_enforced);
    }

    fn follow_interior(&mut self, operand: Use, is_enforced: bool) {
        let data = &self.verifier.func[operand.user];
        if let Some(address) = data.result() {
            self.follow(
                address,
                Link::Address,
                is_enforced && data.opcode != Opcode::MarkDependence,
            );
        }
    }

    fn follow_borrow(&mut self, operand: Use, is_enforced: bool) {
        let (func, data) = (self.verifier.func, &self.verifier.func[operand.user]);
        let (inner, link) = match data.opcode {
            Opcode::BeginApply => (func.coroutine_token(operand.user), Link::Nested),
            Opcode::Borrowed if !func.is_reborrow(data.operand(0)) => {
                (data.result(), Link::Forwarded)
            }
            _ => (data.result(), Link::Nested),
        };
        if let Some(inner) = inner {
            self.follow(inner, link, is_enforced);
        }
    }

    fn address_use(&mut self, operand: Use, is_enforced: bool) {
        let data = &self.verifier.func[operand.user];
        let inner = self.verifier.projection(operand);
        let role = match data.opcode {
            Opcode::EndAccess | Opcode::EndBorrow => Role::InnerEnd,
            _ => Role::Use,
        };
        if let Some(inner) = inner {
            self.follow(inner, Link::Address, is_enforced);
        }
        match data.opcode {
            // It uses only the type of an opened existential.
            Opcode::WitnessMethod => return,
            // A warning needs a use that touches the memory.
            Opcode::DebugValue | Opcode::MarkDependence | Opcode::MarkDependenceAddr
                if !is_enforced =>
            {
                return;
            }
            _ if !is_enforced && (inner.is_some() || role == Role::InnerEnd) => return,
            _ if !is_enforced => {}
            Opcode::LoadBorrow => self.follow(data.results[0], Link::Nested, true),
            Opcode::BeginApply => self.follow_borrow(operand, false),
            _ => {}
        }
        self.note(operand, role, is_enforced);
    }

    /// A closure on the stack, or a dependent value, keeps its borrow until it is destroyed.
    fn nested_use(&mut self, operand: Use, is_enforced: bool) {
        let (func, data) = (self.verifier.func, &self.verifier.func[operand.user]);
        match func.operand_ownership(operand) {
            OperandOwnership::ForwardingConsume | OperandOwnership::DestroyingConsume
                if data.opcode.forwards() || data.opcode == Opcode::MoveValue =>
            {
                for &result in &data.results {
                    self.follow(result, Link::Nested, is_enforced);
                }
            }
            OperandOwnership::EndBorrow | OperandOwnership::Reborrow => {
                self.note(operand, Role::InnerEnd, is_enforced)
            }
            _ if data.opcode == Opcode::DestroyValue => {
                self.note(operand, Role::InnerEnd, is_enforced)
            }
            _ => {}
        }
    }
}
