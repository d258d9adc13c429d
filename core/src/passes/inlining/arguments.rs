//! Keeps each argument alive for as long as the call did.

use super::Site;
use super::reason::{Inlining, Protection};
use crate::analysis::Lexical;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, Ownership, Position, Use, Value};
use crate::settings::Rules;
use crate::trace::{Cue, Editor, Narrator, Role};
use crate::types::Convention;

/// Each argument that has a lifetime is one step, after which the call is still there and valid.
pub fn protect(editor: &mut Editor, site: &Site) {
    let call = site.call;
    let (Some(signature), Some(entry)) = (
        site.callee(editor.func()).signature(),
        site.callee.body.entry(),
    ) else {
        return;
    };
    let returns = return_points(editor.func(), call);
    let parameters = site.callee.body.arguments(entry).zip(&signature.arguments);
    for (index, (parameter, passed)) in (1..).zip(parameters).skip(signature.indirect_results) {
        let (func, operand) = (editor.func(), Use { user: call, index });
        let value = func.used_value(operand);
        let protection = match func.is_address(value) {
            true => for_address(editor, value, passed.convention),
            false => for_value(func, value, site.callee(func), parameter, passed.convention),
        };
        let Some(protection) = protection else {
            continue;
        };
        let mut wrap = |opcode, is_lexical| {
            let data = InstData::new(opcode).with_flag(Flag::Lexical, is_lexical);
            let wrapped = editor.insert_value(editor.func().before(call), data.with_operand(value));
            editor.set_operand(operand, wrapped);
            for &at in returns.iter().filter(|_| opcode == Opcode::BeginBorrow) {
                editor.insert(at, InstData::new(Opcode::EndBorrow).with_operand(wrapped));
            }
            wrapped
        };
        let marked = match protection {
            Protection::Borrow => Some(wrap(Opcode::BeginBorrow, false)),
            Protection::LexicalBorrow { .. } => Some(wrap(Opcode::BeginBorrow, true)),
            Protection::LexicalMove { .. } => Some(wrap(Opcode::MoveValue, true)),
            Protection::LexicalSlot { slot, .. } => {
                editor.set_flag(slot, Flag::Lexical, true);
                editor.func()[slot].result()
            }
            _ => None,
        };
        let func = editor.func();
        editor.trace.mark(call, Role::Use);
        if let Some(row) = func.defining_row(marked.unwrap_or(value)) {
            editor.trace.mark(row, Role::Subject);
            editor.trace.show(|| {
                let entry =
                    Narrator { func }.value_entry(marked.unwrap_or(value), protection.tag());
                let listed = entry.map(|entry| Cue::Push {
                    list: "Arguments".into(),
                    entry,
                });
                listed.into_iter().chain([Cue::Follow {
                    from: row,
                    to: call.into(),
                }])
            });
        }
        editor.step(Inlining::Protects {
            site,
            value,
            protection,
        });
    }
}

/// The places at which the callee has finished.
fn return_points(func: Func, call: Inst) -> Vec<Position> {
    match func.coroutine_token(call) {
        Some(token) => func.users(token).map(|end| func.after(end)).collect(),
        None if func[call].is_terminator() => func[call]
            .successors()
            .map(|block| func.start_of(block))
            .collect(),
        None => vec![func.after(call)],
    }
}

fn for_address(editor: &Editor, address: Value, convention: Convention) -> Option<Protection> {
    let func = editor.func();
    let slot = func
        .defining_inst(func.storage_root(address))
        .filter(|&inst| func.opcode(inst) == Opcode::AllocStack)?;
    Some(match convention {
        Convention::Inout => Protection::Inout,
        _ if func[slot].has(Flag::Lexical) => Protection::AlreadyLexical,
        _ if editor.rules().include(Rules::Before60478) => Protection::EverySlotIsHeld,
        _ => Protection::LexicalSlot { slot, convention },
    })
}

fn for_value(
    func: Func,
    value: Value,
    callee: Func,
    parameter: Value,
    convention: Convention,
) -> Option<Protection> {
    let is_borrowed = convention == Convention::Guaranteed;
    if !(is_borrowed || convention.consumes()) || callee.ownership(parameter) == Ownership::None {
        return None;
    }
    // Where the text does not say, a mark that was not needed is harmless and a missing one is not.
    let wanted = callee.lexical(parameter);
    let is_known = !matches!(wanted, Lexical::Unknown(_));
    let is_lexical = !func.is_phi(value) && matches!(func.lexical(value), Lexical::Yes(_));
    Some(match (wanted != Lexical::No && !is_lexical, is_borrowed) {
        (true, true) => Protection::LexicalBorrow { is_known },
        (true, false) => Protection::LexicalMove { is_known },
        (false, true) if matches!(func.ownership(value), Ownership::Owned | Ownership::Unknown) => {
            Protection::Borrow
        }
        (false, _) if is_lexical => Protection::AlreadyLexical,
        (false, _) => Protection::EagerMove,
    })
}
