//! What each operand does to the lifetime of its value.

use super::{Flag, Func, Inst, Opcode, OperandOwnership, Ownership, Use};
use crate::table::UseRule;
use crate::types::{Convention, Passed};
use OperandOwnership::*;

impl Func<'_> {
    /// The table's answer, even where the value has no ownership and so cannot be consumed.
    pub fn operand_ownership(self, operand: Use) -> OperandOwnership {
        let data = &self[operand.user];
        match data.opcode.use_rule(operand.index as usize) {
            _ if data.opcode == Opcode::MarkDependence && operand.index == 1 => {
                self.dependence_base(operand.user)
            }
            UseRule::Is(ownership) => ownership,
            UseRule::Forwards => match self.forwarding_ownership(operand.user) {
                Ownership::Owned => ForwardingConsume,
                Ownership::Guaranteed => GuaranteedForwarding,
                Ownership::Unowned => ForwardingUnowned,
                Ownership::None => TrivialUse,
                Ownership::Unknown => Unknown,
            },
            UseRule::ByConvention => self.by_convention(operand).unwrap_or(Unknown),
        }
    }

    /// Whether the operand consumes an owned value or closes a borrow scope.
    pub fn ends_lifetime(self, operand: Use) -> bool {
        self.ownership(self.used_value(operand)) != Ownership::None
            && self.operand_ownership(operand).ends_lifetime()
    }

    /// The ownership that a forwarding instruction takes from its operands and gives to its results.
    pub fn forwarding_ownership(self, inst: Inst) -> Ownership {
        let data = &self[inst];
        let flagged = [
            (Flag::Owned, Ownership::Owned),
            (Flag::Guaranteed, Ownership::Guaranteed),
        ];
        let flagged = flagged
            .into_iter()
            .find(|&(flag, _)| data.has(flag))
            .map(|(_, ownership)| ownership);
        data.forwarding.or(flagged).unwrap_or_else(|| {
            let forwarded = data.operand_values().enumerate();
            let forwarded =
                forwarded.filter(|&(index, _)| data.opcode.use_rule(index) == UseRule::Forwards);
            forwarded.fold(Ownership::None, |merged, (_, value)| {
                match (merged, self.ownership(value)) {
                    (_, Ownership::None) => merged,
                    (Ownership::None | Ownership::Unknown, ownership) => ownership,
                    _ => merged,
                }
            })
        })
    }

    fn dependence_base(self, mark: Inst) -> OperandOwnership {
        match self[mark].has(Flag::Nonescaping) {
            true if self.is_address(self[mark].operand(0)) => AnyInteriorPointer,
            true => Borrow,
            false => PointerEscape,
        }
    }

    fn by_convention(self, operand: Use) -> Option<OperandOwnership> {
        let data = &self[operand.user];
        Some(match data.opcode {
            Opcode::Br => match self
                .phi_for(operand)
                .map(|phi| (self.ownership(phi), self.is_reborrow(phi)))?
            {
                (Ownership::Owned, _) => ForwardingConsume,
                (Ownership::Guaranteed, true) => Reborrow,
                (Ownership::Guaranteed, false) => GuaranteedForwarding,
                (Ownership::Unowned, _) => UnownedInstantaneousUse,
                (Ownership::None, _) => TrivialUse,
                (Ownership::Unknown, _) => Unknown,
            },
            Opcode::Return => match self.result_ownership(&self.signature()?.direct_results) {
                Ownership::Owned | Ownership::Unknown => ForwardingConsume,
                Ownership::Guaranteed => GuaranteedForwarding,
                Ownership::Unowned => UnownedInstantaneousUse,
                Ownership::None => TrivialUse,
            },
            Opcode::Builtin => builtin_operand(
                self.builtin_name(operand.user)?,
                operand.index as usize,
                data.operands.len(),
            ),
            Opcode::PartialApply if data.has(Flag::OnStack) => {
                match self.is_address(self.used_value(operand)) {
                    true => TrivialUse,
                    false => Borrow,
                }
            }
            Opcode::PartialApply => ForwardingConsume,
            _ => {
                let convention = match self.passed_by(operand) {
                    Some(passed) => passed.convention,
                    None if operand.index == 0 => {
                        self.types().signature(data.types().next()?, &[])?.callee
                    }
                    None => return None,
                };
                match convention {
                    _ if convention.is_indirect() && self.is_address(self.used_value(operand)) => {
                        TrivialUse
                    }
                    _ if convention.consumes() => ForwardingConsume,
                    Convention::Unowned => UnownedInstantaneousUse,
                    _ if data.opcode == Opcode::BeginApply => Borrow,
                    _ => InstantaneousUse,
                }
            }
        })
    }

    /// The ownership of the value that holds these results.
    pub fn result_ownership(self, results: &[Passed]) -> Ownership {
        let each =
            results.iter().map(
                |result| match (result.convention, self.facts(result.ty).trivial) {
                    (_, Some(true)) => Ownership::None,
                    _ if self.types().is_address(result.ty) => Ownership::None,
                    (Convention::Owned | Convention::Autoreleased, _) => Ownership::Owned,
                    (Convention::Guaranteed, _) => Ownership::Guaranteed,
                    (_, Some(false)) => Ownership::Unowned,
                    // Swift gives a convention to every result that is not trivial, C functions aside.
                    (_, None) => Ownership::None,
                },
            );
        each.into_iter()
            .find(|&ownership| ownership != Ownership::None)
            .unwrap_or(Ownership::None)
    }
}

fn builtin_operand(name: &str, index: usize, count: usize) -> OperandOwnership {
    match name {
        "unexpectedError" | "errorInMain" | "willThrow" => InstantaneousUse,
        "COWBufferForReading" | "unsafeGuaranteed" => DestroyingConsume,
        "resumeNonThrowingContinuationReturning"
        | "resumeThrowingContinuationReturning"
        | "resumeThrowingContinuationThrowing"
            if index == 1 =>
        {
            DestroyingConsume
        }
        // A task takes over its closure, which comes last, and its executor.
        _ if name.starts_with("createAsync") && (index + 1 == count || index == 4) => {
            DestroyingConsume
        }
        _ => UnownedInstantaneousUse,
    }
}
