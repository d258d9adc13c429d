//! Takes ownership out of a body on its way into a function that has none: copies become retains,
//! destroys become releases, and borrows vanish.

use super::cloner::Cloner;
use crate::ir::{Field, Flag, Func, Inst, InstData, Opcode, Value};
use crate::types::{DeclKind, Type, TypeKind, Types};

/// Taking a struct apart field by field needs its declaration.
pub fn can_lower(callee: Func, inst: Inst) -> bool {
    let data = &callee[inst];
    data.opcode != Opcode::DestructureStruct
        || callee
            .types()
            .field_types(callee.ty(data.operand(0)))
            .is_some_and(|fields| fields.len() == data.results.len())
}

impl Cloner<'_, '_> {
    /// Gives false for an instruction that is the same without ownership.
    pub fn lower(&mut self, inst: Inst) -> bool {
        use Opcode::*;
        let original = &self.site.callee.body[inst];
        match original.opcode {
            EndBorrow | EndLifetime | ExtendLifetime => {}
            BeginBorrow
            | Borrowed
            | MoveValue
            | UncheckedOwnershipConversion
            | UncheckedOwnership
            | DropDeinit => {
                self.values[original.results[0]] = Some(self.value(original.operand(0)));
            }
            CopyValue | ExplicitCopyValue => {
                let value = self.value(original.operand(0));
                self.count(value, RETAINS);
                self.values[original.results[0]] = Some(value);
            }
            DestroyValue => {
                let value = self.value(original.operand(0));
                match closure_on_stack(self.callee(), original.operand(0)) {
                    Some(closure) => {
                        let closure = self.value(closure);
                        self.emit(InstData::new(DeallocStack).with_operand(closure));
                    }
                    None => self.count(value, [ReleaseValue; 3]),
                }
            }
            Load | LoadBorrow => {
                let load = self.plain(inst, Load);
                self.emit_as(load, &original.results);
                if original.has(Flag::Copy) {
                    let loaded = self.value(original.results[0]);
                    self.count(loaded, RETAINS);
                }
            }
            Store | StoreBorrow => {
                let store = self.plain(inst, Store);
                let address = store.operand(1);
                let old = original
                    .has(Flag::Assign)
                    .then(|| self.emit(InstData::new(Load).with_operand(address)));
                self.emit(store);
                if let Some(old) = old {
                    self.count(self.editor.func()[old].results[0], RELEASES);
                }
                if let Some(borrowed) = original.result() {
                    self.values[borrowed] = Some(address);
                }
            }
            DestructureStruct | DestructureTuple => {
                let whole = self.value(original.operand(0));
                for (index, &part) in original.results.iter().enumerate() {
                    self.emit_as(
                        extract(self.editor.func(), original.opcode, whole, index),
                        &[part],
                    );
                }
            }
            UnmanagedRetainValue => self.rename(inst, RetainValue),
            UnmanagedReleaseValue => self.rename(inst, ReleaseValue),
            UnmanagedAutoreleaseValue => self.rename(inst, AutoreleaseValue),
            UncheckedValueCast => self.rename(inst, UncheckedBitwiseCast),
            SwitchEnum | CheckedCastBr => {
                let body = &self.site.callee.body;
                for argument in original
                    .successors()
                    .flat_map(|block| body.arguments(block))
                {
                    if let Some(operand) = self.passed_through(argument) {
                        self.values[argument] = Some(self.value(operand));
                    }
                }
                return false;
            }
            _ => return false,
        }
        true
    }

    /// In OSSA a switch's default and a failed cast hand their operand on. Gives that operand.
    pub fn passed_through(&self, argument: Value) -> Option<Value> {
        let callee = self.callee();
        let (data, block) = (
            &callee[callee.producing_terminator(argument)?],
            callee.defining_block(argument)?,
        );
        let hands_on = match data.opcode {
            Opcode::SwitchEnum => data.cases().any(|case| case == (None, block)),
            Opcode::CheckedCastBr => data.successors().nth(1) == Some(block),
            _ => false,
        };
        hands_on.then(|| data.operand(0))
    }

    fn plain(&mut self, inst: Inst, opcode: Opcode) -> InstData {
        InstData {
            opcode,
            flags: Default::default(),
            ..self.translate(inst)
        }
    }

    fn rename(&mut self, inst: Inst, opcode: Opcode) {
        let data = InstData {
            opcode,
            ..self.translate(inst)
        };
        self.emit_as(data, &self.site.callee.body[inst].results);
    }

    fn count(&mut self, value: Value, [strong, unowned, other]: [Opcode; 3]) {
        let func = self.editor.func();
        let (types, ty) = (func.types(), func.ty(value));
        let opcode = match types.as_function(ty) {
            Some(function) if types.has_attribute(function, "@noescape") => return,
            _ if func.facts(ty).trivial == Some(true) => return,
            _ if types.under(ty, "@sil_unowned").is_some() => unowned,
            _ if is_one_reference(func, ty) => strong,
            _ => other,
        };
        self.emit(InstData::new(opcode).with_operand(value));
    }
}

const RETAINS: [Opcode; 3] = [
    Opcode::StrongRetain,
    Opcode::UnownedRetain,
    Opcode::RetainValue,
];
const RELEASES: [Opcode; 3] = [
    Opcode::StrongRelease,
    Opcode::UnownedRelease,
    Opcode::ReleaseValue,
];

/// For a type that is not trivial and whose values are not in memory.
fn is_one_reference(func: Func, ty: Type) -> bool {
    let types = func.types();
    match (types.kind(ty), types.declaration(ty)) {
        (_, Some(declaration)) => matches!(declaration.kind, DeclKind::Class | DeclKind::Protocol),
        (TypeKind::Function(_) | TypeKind::Box { .. } | TypeKind::Composition(_), _) => true,
        (TypeKind::Attributed { attribute, .. }, _) => {
            types.text(*attribute) == "any" || types.text(*attribute).starts_with("@opened")
        }
        (&TypeKind::Named { name, .. }, _) => {
            let own = types.as_function(func.function.ty);
            types
                .builtin_name(ty)
                .is_some_and(|name| name.ends_with("Object"))
                || own.is_some_and(|own| {
                    own.generics
                        .parameters()
                        .any(|parameter| parameter.name == name)
                })
        }
        _ => false,
    }
}

/// The `partial_apply [on_stack]` that a value stands for. Without ownership it is a stack allocation.
fn closure_on_stack(callee: Func, mut value: Value) -> Option<Value> {
    loop {
        let inst = callee.defining_inst(value)?;
        match callee.opcode(inst) {
            Opcode::MarkDependence | Opcode::ConvertFunction | Opcode::MoveValue => {
                value = callee[inst].operand(0)
            }
            _ => return callee.is_on_stack_closure(inst).then_some(value),
        }
    }
}

fn extract(func: Func, destructure: Opcode, whole: Value, index: usize) -> InstData {
    let types = func.types();
    let (opcode, part) = match types.field_path(func.ty(whole), index) {
        Some(path) if destructure == Opcode::DestructureStruct => {
            (Opcode::StructExtract, Field::Member(types.symbol(&path)))
        }
        _ => (
            Opcode::TupleExtract,
            Field::Token(types.symbol(&index.to_string())),
        ),
    };
    InstData::new(opcode).with_operand(whole).with(part)
}

impl Types {
    /// The `S.x` of `#S.x`, where the struct's fields are declared.
    pub(super) fn field_path(&self, owner: Type, index: usize) -> Option<String> {
        let id = self
            .declaration_id(owner)
            .filter(|&id| !self.declarations[id].is_opaque)?;
        let owners = self
            .declarations
            .outwards(id)
            .map(|id| self.declarations[id].name);
        let field = self.declarations[id].members.get(index)?.name;
        let mut path: Vec<_> = [field]
            .into_iter()
            .chain(owners)
            .map(|name| self.text(name))
            .collect();
        path.reverse();
        Some(path.join("."))
    }
}
