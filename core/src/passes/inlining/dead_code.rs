//! Removes what was computed only for a call: the reference to the callee, and arguments that its
//! body turns out not to need.

use rustc_hash::FxHashSet;

use super::reason::Inlining;
use crate::analysis::Lexical;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, Ownership, Value};

use crate::trace::Editor;

#[derive(Default)]
pub struct DeadCode {
    suspects: Vec<Inst>,
    spared: FxHashSet<Value>,
}

impl DeadCode {
    pub fn suspect_operands(&mut self, func: Func, inst: Inst) {
        self.suspects.extend(
            func[inst]
                .operand_values()
                .filter_map(|value| func.defining_inst(value)),
        );
    }

    /// Swift leaves what a callee returned, even where the caller ignores it.
    pub fn spare(&mut self, returned: Option<Value>) {
        self.spared.extend(returned);
    }

    pub fn remove(mut self, editor: &mut Editor) {
        let mut removed = Vec::new();
        while let Some(inst) = self.suspects.pop() {
            let func = editor.func();
            let results = &func[inst].results;
            if !func.is_placed(inst)
                || results.iter().any(|result| self.spared.contains(result))
                || !is_dead(func, inst)
            {
                continue;
            }
            removed.extend(func[inst].result());
            self.suspect_operands(func, inst);
            super::debug_info::salvage(editor, inst);
            let func = editor.func();
            let users: Vec<_> = func[inst]
                .results
                .iter()
                .flat_map(|&result| func.users(result))
                .collect();
            let consumed = func
                .operands(inst)
                .filter(|&operand| func.ends_lifetime(operand));
            let consumed: Vec<_> = consumed.map(|operand| func.used_value(operand)).collect();
            for value in consumed {
                editor.insert(
                    editor.func().before(inst),
                    InstData::new(Opcode::DestroyValue).with_operand(value),
                );
            }
            users
                .into_iter()
                .chain([inst])
                .for_each(|each| editor.remove(each));
        }
        if !removed.is_empty() {
            editor.step(Inlining::RemovesValues(&removed));
        }
    }
}

fn is_dead(func: Func, inst: Inst) -> bool {
    use Opcode::*;
    let data = &func[inst];
    let only_used_by = |opcodes: &[Opcode]| {
        let mut users = data.results.iter().flat_map(|&result| func.users(result));
        users.all(|user| opcodes.contains(&func.opcode(user)))
    };
    let is_idle = match data.opcode {
        MarkUninitialized | Borrowed | BeginApply | PartialApply => false,
        UncheckedTakeEnumDataAddr => true,
        _ => !func.has_side_effects(inst),
    };
    if is_idle && only_used_by(&[DebugValue]) {
        return true;
    }
    // A lifetime that nothing uses can go whole, unless the program may notice when it ends.
    let is_noticed = |&result: &Value| {
        func.lexical(result) != Lexical::No
            || (func.ownership(result) == Ownership::Owned
                && func.facts(func.ty(result)).copyable == Some(false))
    };
    let can_go = match data.opcode {
        CopyValue | CopyBlock | BeginBorrow | BeginAccess | MoveValue | MarkDependence
        | LoadBorrow | Struct | Enum | Tuple | ConvertFunction | DestructureStruct
        | DestructureTuple => true,
        Load => !data.has(Flag::Take),
        PartialApply => !data.operand_values().any(|value| func.is_address(value)),
        _ => false,
    };
    can_go
        && func.function.has_ownership
        && only_used_by(&[DebugValue, DestroyValue, EndBorrow, EndAccess])
        && !data.results.iter().any(is_noticed)
}
