//! Everything that needs a value to stay alive: its own uses, and those of what is borrowed from it.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::ir::{Flag, Func, Inst, Opcode, OperandOwnership, Ownership, Use, Value};

/// Copies are not followed: each has a lifetime of its own.
pub struct InteriorUses {
    pub uses: Vec<Use>,
    /// The first use past which the text no longer shows what depends on the value.
    pub escape: Option<Use>,
}

type Values = SmallVec<[Value; 2]>;

/// What one use means for the values that it makes.
enum Onward {
    /// These are only valid while the used value is.
    Into(Values),
    Escapes,
}

impl InteriorUses {
    pub fn of(func: Func, value: Value) -> InteriorUses {
        let mut found = InteriorUses {
            uses: Vec::new(),
            escape: None,
        };
        let (mut pending, mut seen): (Values, _) =
            ([value].into_iter().collect(), FxHashSet::default());
        while let Some(current) = pending.pop() {
            for operand in func.uses(current) {
                let ownership = func.operand_ownership(operand);
                if ownership == OperandOwnership::NonUse && current == value {
                    continue;
                }
                found.uses.push(operand);
                let onward = match ownership {
                    _ if func.is_address(current) => from_address(func, operand),
                    // An owned value that depends on ours carries the dependence along as it moves.
                    OperandOwnership::ForwardingConsume
                        if current != value && func.is_forwarding(operand.user) =>
                    {
                        Onward::Into(func.forwarded_results(operand))
                    }
                    _ => from_object(func, operand, ownership),
                };
                if is_opaque_to_swift(func, operand) {
                    found.escape = found.escape.or(Some(operand));
                }
                match onward {
                    Onward::Into(values) => {
                        pending.extend(values.into_iter().filter(|&next| seen.insert(next)))
                    }
                    Onward::Escapes => found.escape = found.escape.or(Some(operand)),
                }
            }
        }
        found
    }
}

/// Uses that can be followed, but at which Swift's passes give up.
fn is_opaque_to_swift(func: Func, operand: Use) -> bool {
    match func.opcode(operand.user) {
        Opcode::ProjectBox => func.ownership(func.used_value(operand)) == Ownership::Owned,
        Opcode::RefToUnowned => true,
        _ => func.is_on_stack_closure(operand.user),
    }
}

fn results(func: Func, inst: Inst) -> Onward {
    Onward::Into(func[inst].results.clone())
}

fn from_object(func: Func, operand: Use, ownership: OperandOwnership) -> Onward {
    match ownership {
        OperandOwnership::PointerEscape | OperandOwnership::Unknown => Onward::Escapes,
        OperandOwnership::GuaranteedForwarding => Onward::Into(func.forwarded_results(operand)),
        OperandOwnership::Borrow
        | OperandOwnership::InteriorPointer
        | OperandOwnership::AnyInteriorPointer => match func.opcode(operand.user) {
            Opcode::MarkDependence | Opcode::MarkDependenceAddr => dependence(func, operand.user),
            Opcode::BeginApply => {
                Onward::Into(func.coroutine_token(operand.user).into_iter().collect())
            }
            _ => results(func, operand.user),
        },
        _ => Onward::Into(Values::new()),
    }
}

fn from_address(func: Func, operand: Use) -> Onward {
    let data = &func[operand.user];
    match data.opcode {
        Opcode::AddressToPointer | Opcode::Unknown | Opcode::Br | Opcode::PackElementSet => {
            Onward::Escapes
        }
        Opcode::MarkDependence | Opcode::MarkDependenceAddr if operand.index == 1 => {
            dependence(func, operand.user)
        }
        Opcode::PartialApply if !data.has(Flag::OnStack) => Onward::Escapes,
        Opcode::PartialApply | Opcode::LoadBorrow => results(func, operand.user),
        Opcode::BeginApply => {
            Onward::Into(func.coroutine_token(operand.user).into_iter().collect())
        }
        _ => Onward::Into(
            data.results
                .iter()
                .copied()
                .filter(|&result| func.is_address(result))
                .collect(),
        ),
    }
}

/// A dependent value can be followed only where it has a scope of its own that copies cannot outlive.
fn dependence(func: Func, mark: Inst) -> Onward {
    let is_scoped = |value: Value| {
        (func.is_address(value) || func.ownership(value) != Ownership::None)
            && !func.types().may_not_escape(func.ty(value))
    };
    match func[mark].has(Flag::Nonescaping) && func[mark].result().is_some_and(is_scoped) {
        true => results(func, mark),
        false => Onward::Escapes,
    }
}

impl crate::types::Types {
    /// Whether the type is declared `~Escapable`.
    pub fn may_not_escape(&self, ty: crate::types::Type) -> bool {
        let inherited = self
            .declaration(self.object(ty))
            .into_iter()
            .flat_map(|declaration| &declaration.inherits);
        inherited
            .into_iter()
            .any(|&protocol| self.display(protocol).contains("~Escapable"))
    }
}

impl Func<'_> {
    /// Whether the instruction hands its operands' ownership on to its results.
    pub fn is_forwarding(self, inst: Inst) -> bool {
        self.opcode(inst).forwards() || self.opcode(inst) == Opcode::Br
    }

    /// The results and block arguments with a lifetime that a forwarding use makes.
    /// A guaranteed phi is not among them: its `borrowed … from` is a use of what encloses it.
    pub fn forwarded_results(self, operand: Use) -> Values {
        let data = &self[operand.user];
        let mut made = data.results.clone();
        if data.opcode == Opcode::Br {
            made.extend(
                self.phi_for(operand)
                    .filter(|&phi| self.ownership(phi) == Ownership::Owned),
            );
        } else {
            made.extend(
                data.successors()
                    .flat_map(|block| self.body().arguments(block)),
            );
        }
        made.retain(|result| self.ownership(*result) != Ownership::None);
        made
    }
}
