//! Puts a stack slot in the place of a box.

use super::Candidate;
use super::callees::Clones;
use super::reason::Why;
use crate::ir::{Field, Flag, Func, Inst, InstData, Opcode, Ownership, Use, Value};
use crate::passes::boxes::clone::VARIABLE_TYPE;
use crate::passes::boxes::family::{renames, uses_through};
use crate::passes::boxes::repair_nesting;
use crate::trace::{Editor, Role};
use crate::types::Type;

pub fn move_all(editor: &mut Editor, clones: &Clones, candidates: &[Candidate]) {
    editor.trace.phase("Move to the stack");
    for candidate in candidates {
        move_to_stack(editor, clones, candidate);
    }
    repair_nesting(editor);
}

/// The slot keeps the box's identity, and so its name.
fn move_to_stack(editor: &mut Editor, clones: &Clones, candidate: &Candidate) {
    let boxed = candidate.boxed;
    editor.trace.turn_to(Some(boxed));
    clones.introduce(editor, candidate);
    clones.redirect_calls(editor, boxed);

    let func = editor.func();
    let allocation = func.defining_inst(boxed).expect("a box is a result");
    let field = func.types().box_field(func.ty(boxed), 0);
    let is_trivial = func.facts(field).trivial == Some(true);
    let marks: Vec<_> = func.users_with(boxed, Opcode::MarkUninitialized).collect();
    let (at, uses) = (func.after(allocation), uses_through(func, boxed, renames));
    let (slot, ty) = (
        slot_for(func, allocation, field, candidate),
        func.types().address_of(field),
    );
    editor.update(allocation, |old| InstData {
        results: old.results,
        location: old.location,
        ..slot
    });
    editor.retype(boxed, ty, Ownership::None);
    let mut address = boxed;
    if let [mark] = marks[..] {
        let marked = InstData {
            flags: editor.func()[mark].flags.clone(),
            ..InstData::new(Opcode::MarkUninitialized).with_operand(boxed)
        };
        address = editor.insert_value(at, marked);
    }
    let mut destroys = false;
    for end in &candidate.lifetime.ends {
        let at = editor.func().after(end.row);
        if end.destroys_contents && !is_trivial {
            editor.insert(at, InstData::new(Opcode::DestroyAddr).with_operand(address));
            destroys = true;
        }
        editor.insert(at, InstData::new(Opcode::DeallocStack).with_operand(boxed));
    }
    dissolve(editor, &uses, address, clones.is_mandatory);
    hoist_noncopyable_marks(editor, address, true);
    editor.trace.mark(allocation, Role::Subject);
    editor.step(Why::Moved { boxed, destroys });
}

fn slot_for(func: Func, allocation: Inst, field: Type, candidate: &Candidate) -> InstData {
    let (types, old) = (func.types(), &func[allocation]);
    let mut slot = InstData::new(Opcode::AllocStack)
        .with_flag(Flag::DynamicLifetime, old.has(Flag::DynamicLifetime))
        .with_flag(Flag::Lexical, candidate.walk.is_lexical)
        .with_flag(Flag::VarDecl, candidate.walk.is_variable)
        .with(Field::Type(field));
    // What follows the box's type describes the variable to a debugger.
    let variable = &old.fields[1..];
    slot.fields.extend(variable.iter().copied());
    if !variable.is_empty() && old.types().nth(1).is_none() {
        slot = (slot.with(Field::Text(types.symbol(VARIABLE_TYPE)))).with(Field::Type(field));
    }
    slot
}

/// Sends the projections among a box's `uses` to `address`, and removes the rest. None is a call.
pub fn dissolve(editor: &mut Editor, uses: &[Use], address: Value, makes_static: bool) {
    // Removing comes first, newest first: a use is quick to drop only from the end of its list.
    uses.iter().rev().for_each(|each| editor.remove(each.user));
    for &Use { user, .. } in uses {
        let func = editor.func();
        if func.opcode(user) != Opcode::ProjectBox {
            continue;
        }
        let field = func[user].results[0];
        // Swift's exclusivity check, which comes next, sees every access to a slot.
        let accesses = func.users_with(field, Opcode::BeginAccess);
        let dynamic = accesses.filter(|&access| makes_static && func[access].has(Flag::Dynamic));
        for access in dynamic.collect::<Vec<_>>() {
            editor.update(access, |data| {
                (data.with_flag(Flag::Dynamic, false)).with_flag(Flag::Static, true)
            });
        }
        editor.replace_uses(field, address);
    }
}

/// The checker of noncopyable values wants a box marked at each access, but a slot marked once.
pub fn hoist_noncopyable_marks(editor: &mut Editor, address: Value, is_mutable: bool) {
    use Opcode::*;
    let func = editor.func();
    let uses = uses_through(func, address, |it| {
        matches!(it, BeginAccess | MarkUninitialized)
    });
    let users = uses.into_iter().map(|each| each.user);
    let marks = users.filter(|&user| func.opcode(user) == MarkUnresolvedNonCopyableValue);
    let marks: Vec<_> = marks.collect();
    let Some(definition) = func.defining_row(address).filter(|_| !marks.is_empty()) else {
        return;
    };
    for mark in marks {
        let data = &editor.func()[mark];
        let (marked, operand) = (data.results[0], data.operand(0));
        editor.replace_uses(marked, operand);
        editor.remove(mark);
    }
    let func = editor.func();
    let check = match is_mutable {
        true => "consumable_and_assignable",
        false => "no_consume_or_assign",
    };
    let mark = InstData::new(MarkUnresolvedNonCopyableValue)
        .with_flag(Flag::from_text(check, func.types()), true)
        .with_operand(address);
    let checked = func.uses(address);
    let checked = checked.filter(|it| !matches!(func.opcode(it.user), DebugValue | DeallocStack));
    let checked: Vec<_> = checked.collect();
    let marked = editor.insert_value(func.after(definition), mark);
    for operand in checked {
        editor.set_operand(operand, marked);
    }
}
