//! The ownership of an instruction's results, by its row in the table.

use crate::ir::{Field, Flag, Func, Inst, Opcode, Ownership, Value};
use crate::table::ResultRule;

impl Func<'_> {
    /// The ownership of one result, from its type and its operands' ownership.
    pub fn inferred_ownership(self, inst: Inst, index: usize) -> Ownership {
        let data = &self[inst];
        let value = data.results[index];
        let rule = data.opcode.description().result;
        if !self.function.has_ownership || rule == ResultRule::NoOwnership || self.is_address(value)
        {
            return Ownership::None;
        }
        // A coroutine's token is trivial, yet it is a scope that must be closed.
        if self.coroutine_token(inst) == Some(value) {
            return Ownership::Guaranteed;
        }
        let facts = self.facts(self.ty(value));
        let ownership = match rule {
            _ if facts.trivial == Some(true) => Ownership::None,
            ResultRule::NoOwnership => Ownership::None,
            ResultRule::Owned => Ownership::Owned,
            ResultRule::Guaranteed => Ownership::Guaranteed,
            ResultRule::Unowned => Ownership::Unowned,
            ResultRule::Forwarded => match self.forwarding_ownership(inst) {
                // A noncopyable value has a lifetime even if its parts have none.
                Ownership::None
                    if facts.copyable == Some(false) && data.opcode == Opcode::Struct =>
                {
                    Ownership::Owned
                }
                forwarded => forwarded,
            },
            ResultRule::Derived => self.derived_ownership(inst, index),
        };
        match facts.trivial.is_none()
            && ownership != Ownership::None
            && may_give_trivial_part(data.opcode)
        {
            true => self.ownership_of_unknown_part(inst, value, ownership),
            false => ownership,
        }
    }

    /// The result of a `begin_apply` that its `end_apply` takes.
    pub fn coroutine_token(self, inst: Inst) -> Option<Value> {
        let results =
            (self.opcode(inst) == Opcode::BeginApply).then(|| &self.body()[inst].results)?;
        results
            .get(self.callee_signature(inst)?.yields.len())
            .copied()
    }

    fn derived_ownership(self, inst: Inst, index: usize) -> Ownership {
        let data = &self[inst];
        match data.opcode {
            Opcode::Load if data.has(Flag::Copy) || data.has(Flag::Take) => Ownership::Owned,
            Opcode::Load => Ownership::None,
            Opcode::Apply => self
                .callee_signature(inst)
                .map_or(Ownership::Unknown, |signature| {
                    self.result_ownership(&signature.direct_results)
                }),
            Opcode::BeginApply => {
                let yielded = self
                    .callee_signature(inst)
                    .and_then(|signature| signature.yields.get(index).copied());
                yielded.map_or(Ownership::Unknown, |yielded| {
                    self.result_ownership(&[yielded])
                })
            }
            Opcode::CopyableToMoveonlywrapper | Opcode::MoveonlywrapperToCopyable => {
                self.forwarding_ownership(inst)
            }
            Opcode::UncheckedOwnershipConversion => {
                let target = data.fields.iter().rev().find_map(|field| match *field {
                    Field::Global(name) => self.types().text(name).parse().ok(),
                    _ => None,
                });
                target.unwrap_or(Ownership::Unknown)
            }
            Opcode::Builtin => match self.builtin_name(inst) {
                Some(
                    "getCurrentAsyncTask"
                    | "zeroInitializer"
                    | "stringObjectOr"
                    | "getCurrentExecutor",
                ) => Ownership::None,
                _ => Ownership::Owned,
            },
            Opcode::EndApply => {
                let begin = self.defining_inst(data.operand(0));
                let callee = begin.and_then(|begin| self.callee_signature(begin));
                callee.map_or(Ownership::Unknown, |callee| {
                    self.result_ownership(&callee.direct_results)
                })
            }
            _ => Ownership::Unknown,
        }
    }

    /// The text does not say whether the value is trivial, but its neighbours may.
    fn ownership_of_unknown_part(
        self,
        inst: Inst,
        value: Value,
        if_not_trivial: Ownership,
    ) -> Ownership {
        let data = &self[inst];
        let is_projection = !matches!(
            data.opcode,
            Opcode::Apply | Opcode::BeginApply | Opcode::Builtin
        );
        if is_projection
            && data
                .operand_values()
                .all(|operand| self.ownership(operand) == Ownership::None)
        {
            return Ownership::None;
        }
        let shown = self
            .uses(value)
            .find_map(|operand| self.shown_trivial(operand));
        match shown {
            Some(true) => Ownership::None,
            Some(false) => if_not_trivial,
            // A callee that says `@owned` of a concrete type means it.
            None if data.opcode == Opcode::Apply && data.swift_types().next().is_none() => {
                if_not_trivial
            }
            // A move or a borrow keeps the type, so it has a lifetime if its operand has.
            None if matches!(data.opcode, Opcode::MoveValue | Opcode::BeginBorrow)
                && self.ownership(data.operand(0)) != Ownership::Unknown =>
            {
                if_not_trivial
            }
            None => Ownership::Unknown,
        }
    }
}

/// Whether the result can be trivial although the instruction's rule gives an ownership.
fn may_give_trivial_part(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        StructExtract
            | TupleExtract
            | DestructureStruct
            | DestructureTuple
            | UncheckedEnumData
            | MoveValue
            | BeginBorrow
            | Apply
            | BeginApply
            | Builtin
            | UncheckedBitwiseCast
            | UncheckedValueCast
            | MoveonlywrapperToCopyable
    )
}
