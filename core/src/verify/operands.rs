//! Each value's ownership suits its uses, and each block argument's suits what flows into it.

use super::Verifier;
use super::finding::severity;
use crate::ir::{
    Block, Handovers, Inst, Opcode, OperandOwnership, Ownership, Row, Use, Value, find_enclosing,
};
use crate::types::Passed;

/// The ownership as an adjective.
fn word(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::None => "trivial",
        _ => ownership.into(),
    }
}

impl Verifier<'_> {
    /// Adds to `phis` the one that a written `borrowed … from` stands for.
    pub(super) fn check_operands(&self, inst: Inst, phis: &mut Vec<Value>) {
        let func = self.func;
        func.operands(inst)
            .for_each(|operand| self.check_operand(operand));
        if func.opcode(inst) == Opcode::Borrowed && !func[inst].is_implicit {
            phis.extend(self.check_borrowed_from(inst));
        }
    }

    #[inline(never)]
    pub(super) fn check_block_arguments(&self, phis: &[Value]) {
        let func = self.func;
        let own = func.signature().expect("the structure is sound");
        for (argument, &passed) in func.arguments(self.order[0]).zip(&own.arguments) {
            self.check_received(argument, &[passed], "the function's type passes it");
        }
        func.blocks()
            .for_each(|block| self.check_terminator_results(block));
        self.check_enclosing(phis);
    }

    /// Whether a guaranteed value has a scope that this function must end.
    pub(super) fn opens_borrow(&self, value: Value) -> bool {
        let func = self.func;
        match func.defining_inst(value) {
            None => func.is_reborrow(value),
            Some(inst) => match func.opcode(inst) {
                Opcode::BeginBorrow | Opcode::LoadBorrow | Opcode::UncheckedOwnershipConversion => {
                    true
                }
                Opcode::Borrowed => func.is_reborrow(func[inst].operand(0)),
                _ => func.coroutine_token(inst) == Some(value),
            },
        }
    }

    fn check_operand(&self, operand: Use) {
        use OperandOwnership::*;
        use Ownership::{Guaranteed, Owned, Unowned};
        let func = self.func;
        let value = func.used_value(operand);
        let ownership = func.ownership(value);
        if matches!(ownership, Ownership::None | Ownership::Unknown) {
            return;
        }
        let needed = func.operand_ownership(operand);
        let rule = match (needed, ownership) {
            (DestroyingConsume | ForwardingConsume, Guaranteed | Unowned) => {
                "only an owned value can be consumed"
            }
            (EndBorrow | Reborrow, Owned | Unowned) => "only a borrow scope can be ended",
            (EndBorrow | Reborrow, Guaranteed) if !self.opens_borrow(value) => {
                match func.is_function_argument(value) {
                    true => "its scope is the caller's to end",
                    false => "it only lies inside a scope; end the borrow that it comes from",
                }
            }
            (InteriorPointer | GuaranteedForwarding, Owned | Unowned) => {
                "this use needs it borrowed first"
            }
            (InstantaneousUse | Borrow | AnyInteriorPointer, Unowned) => {
                "nothing keeps it alive; copy it first"
            }
            (TrivialUse, _) if func.facts(func.ty(value)).trivial == Some(false) => {
                "only a trivial value fits here"
            }
            _ => return,
        };
        let (name, kind, opcode) = (self.name(value), word(ownership), self.opcode(operand.user));
        let verb = match needed {
            DestroyingConsume | ForwardingConsume => "consume",
            EndBorrow => "end",
            Reborrow => "reborrow",
            _ => "take",
        };
        let repair = match (func.opcode(operand.user), needed) {
            (Opcode::DestroyValue, _) if self.opens_borrow(value) && !self.is_ended(value) => {
                self.change_opcode(operand.user, Opcode::EndBorrow)
            }
            (Opcode::DestroyValue | Opcode::EndBorrow, _)
                if ownership != Owned || self.is_ended(value) =>
            {
                self.remove(operand.user)
            }
            (Opcode::EndBorrow, _) => self.change_opcode(operand.user, Opcode::DestroyValue),
            (_, DestroyingConsume | ForwardingConsume) => self.copy_before(operand),
            _ => None,
        };
        self.error(format!(
            "{opcode} cannot {verb} {name}, which is {kind}: {rule}"
        ))
        .at_use(operand, "used here")
        .at_definition(value, format!("{kind} from here"))
        .repaired_by(repair)
        .report();
    }

    /// Whether some use ends the value in the way that its ownership asks for.
    fn is_ended(&self, value: Value) -> bool {
        let is_owned = self.func.ownership(value) == Ownership::Owned;
        let mut uses = self
            .func
            .uses(value)
            .map(|each| self.func.operand_ownership(each));
        uses.any(|each| each.ends_lifetime() && each.is_consuming() == is_owned)
    }

    fn check_received(&self, argument: Value, passed: &[Passed], because: &str) {
        let is_indirect = passed.iter().any(|each| each.convention.is_indirect());
        if !is_indirect {
            self.check_argument(argument, self.func.result_ownership(passed), because);
        }
    }

    fn check_argument(&self, argument: Value, given: Ownership, because: &str) {
        let func = self.func;
        let stated = func.ownership(argument);
        let fits = match (given, stated) {
            (Ownership::None | Ownership::Unknown, _) => true,
            (_, Ownership::None) => func.facts(func.ty(argument)).trivial != Some(false),
            _ => given == stated,
        };
        if !fits {
            let (name, given) = (self.name(argument), word(given));
            // Swift lets a terminator's result say nothing, and then does not follow its lifetime.
            let is_enforced = stated != Ownership::None || func.is_function_argument(argument);
            self.finding(
                severity(is_enforced),
                format!("{name} must be marked `@{given}`, since {because} that way"),
            )
            .at_definition(argument, format!("expected `@{given}`"))
            .report();
        }
    }

    fn check_terminator_results(&self, block: Block) {
        let func = self.func;
        let terminator = func.last(block).expect("the structure is sound");
        for (position, target) in func.successors(block).enumerate() {
            let Some(argument) = func.arguments(target).next() else {
                continue;
            };
            match func.opcode(terminator) {
                Opcode::SwitchEnum | Opcode::CheckedCastBr => self.check_argument(
                    argument,
                    func.forwarding_ownership(terminator),
                    "its terminator forwards it",
                ),
                Opcode::TryApply => {
                    let callee = func
                        .callee_signature(terminator)
                        .expect("the structure is sound");
                    let passed = [&callee.direct_results[..], callee.error.as_slice()][position];
                    self.check_received(argument, passed, "the call gives it");
                }
                _ => {}
            }
        }
    }

    /// Gives the phi of a written `borrowed … from` that is in its proper place.
    fn check_borrowed_from(&self, inst: Inst) -> Option<Value> {
        let func = self.func;
        let phi = func[inst].operand(0);
        if !func.is_phi(phi) || func.ownership(phi) != Ownership::Guaranteed {
            self.error(format!(
                "`borrowed` takes a guaranteed block argument, and {} is not one",
                self.name(phi)
            ))
            .at(inst, "")
            .at_definition(phi, "defined here")
            .report();
            return None;
        }
        let is_direct = |each: &Use| {
            func.opcode(each.user) != Opcode::Borrowed || (each.index == 0 && each.user != inst)
        };
        if let Some(direct) = func.uses(phi).find(is_direct) {
            let (phi, result) = (self.name(phi), self.name(func[inst].results[0]));
            self.error(format!(
                "{phi} may only be used through its `borrowed … from`"
            ))
            .at_use(direct, format!("use {result} instead"))
            .at(inst, format!("stands for {phi}"))
            .report();
        }
        Some(phi)
    }

    fn check_enclosing(&self, phis: &[Value]) {
        let func = self.func;
        let mut handovers = Handovers::default();
        // Each list is checked against the written lists of the phis that flow into it.
        for &phi in phis {
            let Some(inst) = func.borrowed_from(phi) else {
                continue;
            };
            let listed = || {
                func[inst]
                    .operand_values()
                    .skip(1)
                    .map(|each| func.through_borrowed_from(each))
            };
            let needed = find_enclosing(func, &[phi], &mut handovers)
                .remove(&phi)
                .unwrap_or_default();
            let is_missing = |&outer: &Value| {
                func.ownership(outer) != Ownership::Unknown && !listed().any(|each| each == outer)
            };
            if let Some(missing) = needed.into_iter().find(is_missing) {
                let (phi_name, outer) = (self.name(phi), self.name(missing));
                self.error(format!(
                    "{phi_name} borrows from {outer}, which its `borrowed … from` must list"
                ))
                .at(inst, format!("{outer} is missing"))
                .at(
                    Row::Label(func.block_of(inst)),
                    format!("{phi_name} is passed in here"),
                )
                .at_definition(missing, "keeps it alive")
                .report();
            }
        }
    }
}
