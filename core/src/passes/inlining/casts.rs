//! Generic code casts from memory to memory. Once both types are known to be classes, the cast can
//! work on the reference itself.

use super::reason::Inlining;
use crate::ir::{Field, Flag, Inst, InstData, Opcode};
use crate::trace::{Editor, Role};
use crate::types::DeclKind;

pub fn cast_by_value(editor: &mut Editor, cast: Inst) -> Option<()> {
    let func = editor.func();
    if func.opcode(cast) != Opcode::CheckedCastAddrBr || !func.function.has_ownership {
        return None;
    }
    let (types, old) = (func.types(), func[cast].clone());
    let (source, target) = (old.operand(0), old.operand(1));
    let [from, to] = [source, target].map(|address| types.object(func.ty(address)));
    let is_class = |ty| {
        types
            .declaration(ty)
            .is_some_and(|found| found.kind == DeclKind::Class)
    };
    let (success, failure) = (old.successors().next()?, old.successors().nth(1)?);
    if !is_class(from)
        || !is_class(to)
        || func
            .single_predecessor(success)
            .and(func.single_predecessor(failure))
            .is_none()
    {
        return None;
    }
    let consumption = types.text(old.tokens().next()?);
    let (copies, always_takes) = (
        consumption == "copy_on_success",
        consumption == "take_always",
    );
    let (load, ownership) = match copies {
        true => (InstData::new(Opcode::LoadBorrow), Flag::Guaranteed),
        false => (
            InstData::new(Opcode::Load).with_flag(Flag::Take, true),
            Flag::Owned,
        ),
    };
    let on = |opcode, value| InstData::new(opcode).with_operand(value);
    let store = |value, address| {
        on(Opcode::Store, value)
            .with_operand(address)
            .with_flag(Flag::Init, true)
    };

    let [at, on_success, on_failure] = [
        func.before(cast),
        func.start_of(success),
        func.start_of(failure),
    ];
    let loaded = editor.insert_value(at, load.with_operand(source));
    let by_value = InstData {
        flags: old.flags,
        ..InstData::new(Opcode::CheckedCastBr)
    };
    let by_value = by_value
        .with(Field::SwiftType(from))
        .with_operand(loaded)
        .with(Field::SwiftType(to));
    let by_value = editor.insert(
        at,
        by_value
            .with(Field::Block(success))
            .with(Field::Block(failure)),
    );
    editor.remove(cast);

    let mut result = editor.append_argument(success, to, &[ownership]);
    let refused = editor.append_argument(failure, from, &[ownership]);
    if copies {
        result = editor.insert_value(on_success, on(Opcode::CopyValue, result));
        editor.insert(on_success, on(Opcode::EndBorrow, loaded));
    }
    editor.insert(on_success, store(result, target));
    let cleanup = match (copies, always_takes) {
        (true, _) => on(Opcode::EndBorrow, loaded),
        (_, true) => on(Opcode::DestroyValue, refused),
        _ => store(refused, source),
    };
    editor.insert(on_failure, cleanup);
    editor.trace.mark(by_value, Role::Subject);
    editor.step(Inlining::CastsByValue { from, to });
    Some(())
}
