//! The inside of a closure: whether it only reads a box, and how it reads a value instead.

use crate::ir::{Field, Flag, Func, Inst, InstData, Opcode, Ownership, Value};
use crate::passes::boxes::clone::retype_argument;
use crate::trace::Editor;
use crate::types::Convention;

/// Every instruction that has to do with one box argument.
#[derive(Default)]
pub struct Reads {
    /// Each with the `struct_element_addr` that it reads through, if it reads one field.
    loads: Vec<(Inst, Option<Inst>)>,
    debug_values: Vec<Inst>,
    destroys: Vec<Inst>,
    /// What has no meaning without the box.
    plumbing: Vec<Inst>,
}

/// Fails with an instruction that is more than a read of the whole value or of one struct field.
pub fn reads_of(func: Func, argument: Value) -> Result<Reads, Inst> {
    use Opcode::*;
    let mut reads = Reads::default();
    let mut pending = vec![argument];
    while let Some(value) = pending.pop() {
        let definition = func.defining_inst(value);
        let source = definition.map(|inst| func.opcode(inst));
        for user in func.users(value) {
            let data = &func[user];
            match (source, data.opcode) {
                (None, DestroyValue) => reads.destroys.push(user),
                (None, ProjectBox)
                | (Some(ProjectBox), BeginAccess)
                | (Some(ProjectBox | BeginAccess), StructElementAddr) => {
                    reads.plumbing.push(user);
                    pending.extend(data.result());
                }
                (Some(_), Load | LoadBorrow) if !data.has(Flag::Take) => {
                    let field = definition.filter(|_| source == Some(StructElementAddr));
                    reads.loads.push((user, field));
                    if data.opcode == LoadBorrow {
                        reads.plumbing.extend(scope_ends(func, user)?);
                    }
                }
                (Some(ProjectBox | BeginAccess), DebugValue) => reads.debug_values.push(user),
                (Some(ProjectBox | BeginAccess), EndAccess | MarkFunctionEscape)
                    if data.operands.len() == 1 =>
                {
                    reads.plumbing.push(user)
                }
                _ => return Err(user),
            }
        }
    }
    Ok(reads)
}

/// The `end_borrow`s of a `load_borrow`. Fails if a block argument depends on its scope.
fn scope_ends(func: Func, load: Inst) -> Result<Vec<Inst>, Inst> {
    let mut ends = Vec::new();
    for operand in func[load]
        .results
        .iter()
        .flat_map(|&it| func.body().uses(it))
    {
        match func.opcode(operand.user) {
            Opcode::EndBorrow => ends.push(operand.user),
            Opcode::Borrowed => return Err(operand.user),
            _ if func.ends_lifetime(operand) => return Err(operand.user),
            _ => {}
        }
    }
    Ok(ends)
}

/// In a new clone, turns these box arguments into values.
pub fn take_values(editor: &mut Editor, boxes: &[(usize, Convention)]) {
    let Some(entry) = editor.func().entry() else {
        return;
    };
    // Each new borrow goes to the top, so this leaves them in the order of the arguments.
    for &(index, convention) in boxes.iter().rev() {
        let func = editor.func();
        let argument = func[entry].arguments[index].value;
        let reads = reads_of(func, argument).expect("the scan accepted the original");
        let ownership = match convention {
            Convention::Owned => Ownership::Owned,
            Convention::Guaranteed => Ownership::Guaranteed,
            _ => Ownership::None,
        };
        let ty = func.types().box_field(func.ty(argument), 0);
        retype_argument(editor, argument, ty, ownership);
        let mut value = argument;
        if ownership == Ownership::Owned {
            let borrow = InstData::new(Opcode::BeginBorrow).with_operand(argument);
            value = editor.insert_value(editor.func().start_of(entry), borrow);
        }
        for destroy in reads.destroys {
            if value != argument {
                let at = editor.func().before(destroy);
                editor.insert(at, InstData::new(Opcode::EndBorrow).with_operand(value));
                editor.insert(
                    at,
                    InstData::new(Opcode::DestroyValue).with_operand(argument),
                );
            }
            editor.remove(destroy);
        }
        for user in reads.debug_values {
            editor.set_operand(crate::ir::Use { user, index: 0 }, value);
        }
        for (load, field) in reads.loads {
            replace_load(editor, load, field, value);
        }
        for inst in reads.plumbing {
            editor.remove(inst);
        }
    }
}

fn replace_load(editor: &mut Editor, load: Inst, field: Option<Inst>, mut value: Value) {
    let func = editor.func();
    let (at, loaded) = (func.before(load), func[load].results[0]);
    let (ty, location) = (func.ty(loaded), func[load].location);
    let copies = func[load].has(Flag::Copy);
    if let Some(member) = field.and_then(|field| func[field].members().next()) {
        let extract = InstData::new(Opcode::StructExtract)
            .with_operand(value)
            .with(Field::Member(member));
        let ownership = match func.ownership(loaded) {
            Ownership::None => Ownership::None,
            _ => Ownership::Guaranteed,
        };
        let extract = editor.insert_typed(at, extract, &[(ty, ownership)]);
        value = editor.func()[extract].results[0];
    }
    if copies {
        editor.update(load, |old| InstData {
            results: old.results,
            location,
            ..InstData::new(Opcode::CopyValue).with_operand(value)
        });
    } else {
        editor.replace_uses(loaded, value);
        editor.remove(load);
    }
}
