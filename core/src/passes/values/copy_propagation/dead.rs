//! Removes what the other phases leave with no purpose: values that are only made to be ended.

use super::Propagation;
use super::fragments::debug_fragments;
use crate::analysis::Lexical;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, Ownership, Value};
use crate::trace::{Narrator, Reason};

impl Propagation<'_, '_> {
    pub fn note_if_dead(&mut self, value: Value) {
        self.dead.extend(self.dead_definition(value));
    }

    pub fn remove_if_dead(&mut self, value: Value) -> bool {
        self.dead_definition(value)
            .map(|inst| self.remove_with_uses(inst, true))
            .is_some()
    }

    fn dead_definition(&self, value: Value) -> Option<Inst> {
        let func = self.editor.func();
        func.defining_inst(value)
            .filter(|&inst| is_dead(func, inst, self.editor.optimizes()))
    }

    pub fn remove_noting_dead(&mut self, inst: Inst) {
        self.editor.remove(inst);
        for operand in self.editor.func().operands(inst) {
            self.note_if_dead(self.editor.func().used_value(operand));
        }
    }

    pub fn remove_dead(&mut self) {
        while !self.dead.is_empty() {
            for inst in std::mem::take(&mut self.dead) {
                let func = self.editor.func();
                if let Some(result) = func[inst]
                    .result()
                    .filter(|_| is_dead(func, inst, self.editor.optimizes()))
                {
                    self.editor.trace.turn_to(None);
                    self.editor.trace.phase("Remove dead instructions");
                    self.remove_with_uses(inst, true);
                    self.editor.step(Dead { inst, result });
                }
            }
        }
    }

    /// With `ends_operands`, what the instruction consumed is destroyed in its place.
    pub fn remove_with_uses(&mut self, inst: Inst, ends_operands: bool) {
        let func = self.editor.func();
        let users: Vec<_> = func[inst]
            .results
            .iter()
            .flat_map(|&result| func.body().users(result))
            .collect();
        let consumed = func.operands(inst).filter(|&each| {
            func.ends_lifetime(each) && func.operand_ownership(each).is_consuming()
        });
        let mut endings: Vec<_> = consumed
            .map(|each| InstData::new(Opcode::DestroyValue).with_operand(func.used_value(each)))
            .collect();
        if func.opcode(inst) == Opcode::Load && func[inst].has(Flag::Take) {
            endings.push(InstData::new(Opcode::DestroyAddr).with_operand(func[inst].operand(0)));
        }
        let endings = endings.into_iter().filter(|_| ends_operands);
        for replacement in debug_fragments(func, inst).into_iter().chain(endings) {
            self.editor
                .insert(self.editor.func().before(inst), replacement);
        }
        users.into_iter().for_each(|user| self.editor.remove(user));
        self.remove_noting_dead(inst);
    }
}

/// An address cast stays even when unused: it exempts its memory from the verifier, and the function may rely on that.
fn is_dead(func: Func, inst: Inst, optimizes: bool) -> bool {
    use Opcode::*;
    let data = &func[inst];
    if !func.is_placed(inst) || data.is_terminator() {
        return false;
    }
    let users = || {
        data.results
            .iter()
            .flat_map(|&result| func.body().users(result))
            .map(|user| func.opcode(user))
    };
    let is_ignorable = |user| user == DebugValue && optimizes;
    if users().all(is_ignorable)
        && !func.has_side_effects(inst)
        && !matches!(
            data.opcode,
            MarkUninitialized | Borrowed | UncheckedAddrCast
        )
        && !opens_a_type(data.opcode)
        && data
            .results
            .iter()
            .all(|&result| func.ownership(result) != Ownership::Owned)
    {
        return true;
    }
    let is_fixed = |&result: &Value| {
        // A closure on the stack owns nothing, so no one can see when it dies.
        let is_on_stack = func
            .types()
            .as_function(func.ty(result))
            .is_some_and(|closure| func.types().has_attribute(closure, "@noescape"));
        (func.lexical(result) != Lexical::No && !is_on_stack)
            || (func.ownership(result) == Ownership::Owned
                && func.is_copyable(result) != Some(true))
    };
    let only_ends = |user| {
        is_ignorable(user) || matches!(user, DestroyValue | EndBorrow | EndAccess | DeallocStack)
    };
    users().all(only_ends)
        && !data.results.iter().any(is_fixed)
        && match data.opcode {
            CopyValue | CopyBlock | BeginBorrow | BeginAccess | MarkDependence | MoveValue
            | Load | LoadBorrow | AllocStack => true,
            Struct | Enum | Tuple | DestructureStruct | DestructureTuple => true,
            Upcast
            | UncheckedRefCast
            | ConvertFunction
            | UncheckedValueCast
            | ConvertEscapeToNoescape
            | BridgeObjectToRef
            | RefToBridgeObject
            | ThinToThickFunction => true,
            UncheckedTakeEnumDataAddr => users().all(is_ignorable),
            PartialApply => data
                .operand_values()
                .all(|captured| !func.is_address(captured)),
            _ => false,
        }
}

/// Other instructions can depend on these through a type alone.
fn opens_a_type(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        OpenExistentialAddr
            | OpenExistentialRef
            | OpenExistentialValue
            | OpenExistentialMetatype
            | OpenExistentialBox
            | OpenExistentialBoxValue
            | OpenPackElement
    )
}

struct Dead {
    inst: Inst,
    result: Value,
}

impl Reason for Dead {
    fn sentence(&self, say: Narrator) -> String {
        format!(
            "Nothing needs {} any more, so {} that makes it goes.",
            say.value(self.result),
            say.inst(self.inst)
        )
    }
}
