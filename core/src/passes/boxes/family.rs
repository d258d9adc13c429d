//! What both passes need to know about a box and the values that refer to it.

use crate::ir::{Field, Func, FuncId, Inst, InstData, Opcode, Use, Value};
use crate::trace::Narrator;
use crate::types::{Type, TypeKind, Types};

/// Whether the result is the operand again, under a new name or in a new scope.
pub fn renames(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        CopyValue | BeginBorrow | MoveValue | MarkUninitialized
    )
}

/// Every use of `root`, and of the results of those users whose opcode `follows` picks.
pub fn uses_through(func: Func, root: Value, follows: impl Fn(Opcode) -> bool) -> Vec<Use> {
    let mut uses: Vec<_> = func.uses(root).rev().collect();
    let mut followed = rustc_hash::FxHashSet::default();
    let mut next = 0;
    while let Some(&Use { user, .. }) = uses.get(next) {
        if follows(func.opcode(user)) && followed.insert(user) {
            let results = func[user].results.iter();
            uses.extend(results.flat_map(|&result| func.body().uses(result).rev()));
        }
        next += 1;
    }
    uses
}

/// The results of a function's `alloc_box`es, in the order of the text.
pub fn allocated_boxes(func: Func) -> Vec<Value> {
    let allocations = func
        .all_insts()
        .filter(|&inst| func.opcode(inst) == Opcode::AllocBox);
    allocations.filter_map(|inst| func[inst].result()).collect()
}

#[derive(Clone, Copy)]
pub struct Contents {
    pub ty: Type,
    pub is_mutable: bool,
}

/// `None` unless the box has one field, whose SIL type the text gives.
pub fn contents(types: &Types, boxed: Type) -> Option<Contents> {
    let TypeKind::Box { fields, .. } = types.kind(boxed) else {
        return None;
    };
    let ty = types.box_field(boxed, 0);
    // As a generic argument these are Swift types, which Swift lowers in ways the text does not show.
    let is_lowered = match types.kind(ty) {
        TypeKind::Function(function) => !function.attributes.is_empty(),
        TypeKind::Metatype(_) => false,
        _ => types.is_known(ty),
    };
    (fields.len() == 1 && is_lowered).then(|| Contents {
        ty,
        is_mutable: fields[0].mutable,
    })
}

pub fn project(types: &Types, boxed: Value) -> InstData {
    InstData::new(Opcode::ProjectBox)
        .with_operand(boxed)
        .with(Field::Token(types.symbol("0")))
}

/// The argument of a callee's body that an operand of a direct call or `partial_apply` arrives as.
pub fn receiver(func: Func, operand: Use) -> Option<(FuncId, usize, Value)> {
    let id = func.referenced_function(func[operand.user].operand(0))?;
    let (callee, index) = (func.module.func(id), func.callee_argument_index(operand)?);
    let argument = callee[callee.entry()?].arguments.get(index)?.value;
    (!callee.has_attribute("dynamically_replacable")).then_some((id, index, argument))
}

impl<'a> Narrator<'a> {
    pub(super) fn function(self, id: FuncId) -> String {
        format!("`{}`", self.inside(id).func.title().replace('`', ""))
    }

    /// Names things in another function.
    pub(super) fn inside(self, id: FuncId) -> Narrator<'a> {
        let func = self.func.module.func(id);
        Narrator { func }
    }

    /// An instruction, by the name of its result if it has one.
    pub(super) fn result(self, inst: Inst) -> String {
        (self.func[inst].result()).map_or_else(|| self.inst(inst), |result| self.value(result))
    }
}
