//! Whether a value may be copied, also where the text does not give its type.

use crate::ir::{Func, Opcode, Value};

/// How many projections and copies back an answer is looked for.
const REACH: usize = 16;

impl Func<'_> {
    /// Every part of a copyable value is copyable.
    pub fn is_copyable(self, value: Value) -> Option<bool> {
        use Opcode::*;
        let whole_of = |&part: &Value| {
            let maker = self
                .defining_inst(part)
                .or_else(|| self.producing_terminator(part))?;
            let is_part = matches!(
                self.opcode(maker),
                DestructureStruct
                    | DestructureTuple
                    | StructExtract
                    | TupleExtract
                    | UncheckedEnumData
                    | SwitchEnum
                    | CopyValue
                    | MoveValue
                    | BeginBorrow
            );
            is_part.then(|| self[maker].operand(0))
        };
        let mut wholes = std::iter::successors(whole_of(&value), whole_of).take(REACH);
        let own = self.facts(self.ty(value)).copyable;
        own.or_else(|| {
            wholes
                .any(|whole| self.facts(self.ty(whole)).copyable == Some(true))
                .then_some(true)
        })
    }
}
