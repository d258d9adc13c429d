//! Whether the contents of a box fit in a value. Some types, such as a bare `T`, live only in memory.

use rustc_hash::FxHashSet;

use crate::ir::{Func, Opcode, Use, Value};
use crate::limits;
use crate::passes::boxes::family::uses_through;
use crate::types::{DeclKind, Type, TypeKind};

/// `ty` is the field of the closure's box `argument`, and `box_uses` are those in the caller.
pub fn is_loadable(
    closure: Func,
    argument: Value,
    ty: Type,
    caller: Func,
    box_uses: &[Use],
) -> bool {
    let in_closure: Vec<_> = closure.uses(argument).collect();
    has_loadable_shape(closure, ty)
        || moves_whole(closure, &in_closure, ty)
        || moves_whole(caller, box_uses, ty)
}

/// Whether the function loads or stores all of the field, which proves that it can.
fn moves_whole(func: Func, box_uses: &[Use], ty: Type) -> bool {
    use Opcode::*;
    let projections = box_uses
        .iter()
        .filter(|each| func.opcode(each.user) == ProjectBox)
        .filter_map(|each| func[each.user].result())
        .filter(|&field| func.types().object(func.ty(field)) == ty);
    projections
        .flat_map(|field| uses_through(func, field, |opcode| opcode == BeginAccess))
        .any(|each| matches!(func.opcode(each.user), Load | LoadBorrow | Store | Assign))
}

fn has_loadable_shape(func: Func, ty: Type) -> bool {
    let types = func.types();
    let generics = types.as_function(func.function.ty).map(|ty| &ty.generics);
    let is_parameter =
        |name| generics.is_some_and(|generics| generics.parameters().any(|each| each.name == name));
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        // A generic struct can hold an ever larger instance of itself.
        if seen.len() > limits::TYPE_PARTS as usize {
            return false;
        }
        match types.kind(ty) {
            TypeKind::Function(_) | TypeKind::Metatype(_) | TypeKind::Box { .. } => {}
            TypeKind::Tuple(elements) => pending.extend(elements.iter().map(|each| each.ty)),
            TypeKind::Attributed { attribute, inner } => match types.text(*attribute) {
                "@thick" | "@thin" | "@objc_metatype" | "@sil_unmanaged" | "@sil_unowned" => {
                    pending.push(*inner)
                }
                _ => return false,
            },
            TypeKind::Named { .. } if types.builtin_name(ty).is_some() => {}
            TypeKind::Named { name, .. } if !is_parameter(*name) => match types.declaration(ty) {
                Some(declared) if declared.kind == DeclKind::Class => {}
                Some(declared) if matches!(declared.kind, DeclKind::Struct | DeclKind::Enum) => {
                    let members = declared.members.iter();
                    pending.extend(members.filter_map(|member| types.type_of_member(ty, member)));
                }
                _ => return false,
            },
            _ => return false,
        }
    }
    true
}
