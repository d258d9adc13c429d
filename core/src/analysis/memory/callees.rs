//! The function that a call runs, where the text settles it.

use super::access::LONGEST_CHAIN;
use crate::ir::{Func, Inst, InstData, Opcode, Value};
use crate::types::Symbol;

impl<'a> Func<'a> {
    /// The call that `inst` runs a part of: itself, or the `begin_apply` that it resumes.
    pub fn running_call(self, inst: Inst) -> Option<Inst> {
        match self.opcode(inst) {
            Opcode::EndApply | Opcode::AbortApply => {
                let begin = self.defining_inst(self[inst].operand(0))?;
                (self.opcode(begin) == Opcode::BeginApply).then_some(begin)
            }
            opcode => opcode.is_full_apply().then_some(inst),
        }
    }

    /// What calling `callee` runs. Like Swift, this sees through `partial_apply` and nothing else,
    /// and takes it that another file of the module may override any class method.
    pub fn known_callee(self, callee: Value) -> Option<Func<'a>> {
        let inner = |&value: &Value| Some(self.defined_by(value, Opcode::PartialApply)?.operand(0));
        let origin = std::iter::successors(Some(callee), inner);
        let data = &self[self.defining_inst(origin.take(LONGEST_CHAIN).last()?)?];
        let name = match data.opcode {
            Opcode::FunctionRef => data.globals().next()?,
            Opcode::WitnessMethod => self.witness(data)?,
            _ => return None,
        };
        Some(self.module.func(self.module.function_with(name)?))
    }

    fn witness(self, lookup: &InstData) -> Option<Symbol> {
        let types = self.types();
        let declared = |ty| types.declaration_id(types.canonical(ty));
        let conforming = declared(lookup.types().next()?)?;
        let member = lookup.members().next()?;
        let tables = self.module.tables.witness_tables.iter();
        let mut witnesses = tables
            .filter(|table| declared(table.conforming) == Some(conforming))
            .flat_map(|table| &table.methods)
            .filter(|method| method.member == member);
        // Overloads share a name.
        let only = witnesses.next().filter(|_| witnesses.next().is_none())?;
        Some(only.function)
    }
}
