//! Puts the control flow in order again once the bodies are in.

use cranelift_entity::EntitySet;

use super::cloner::stated_forwarding;
use super::reason::Inlining;
use crate::analysis::postorder;
use crate::ir::{
    Block, Field, Func, Inst, InstData, Opcode, Ownership, Position, Value, find_enclosing,
};
use crate::trace::{Editor, Role};

pub fn branch(target: Block, arguments: &[Value]) -> InstData {
    InstData::new(Opcode::Br)
        .with(Field::Block(target))
        .with_operands(arguments.iter().copied())
}

/// Replaces every use, and keeps the users' own ownership as it was.
pub fn replace_value(editor: &mut Editor, old: Value, new: Value) {
    let uses: Vec<_> = editor.func().uses(old).collect();
    for &operand in &uses {
        let func = editor.func();
        if func.ownership(new) == Ownership::None {
            let forwarding = stated_forwarding(func, operand);
            let is_undef = func.defining_row(new).is_none();
            editor.update(operand.user, |mut data| {
                // An operand with no place in the text gets its type printed where it needs one.
                if is_undef {
                    data.operands[operand.index as usize].span = Default::default();
                }
                InstData { forwarding, ..data }
            });
        }
        editor.set_operand(operand, new);
    }
    let enclosed: Vec<_> = uses
        .iter()
        .filter(|each| each.index > 0)
        .map(|each| each.user)
        .collect();
    refresh_enclosing_values(editor, &enclosed);
}

/// A `borrowed … from` must name the start of a scope, and what took a parameter's place may not be one.
pub fn refresh_enclosing_values(editor: &mut Editor, insts: &[Inst]) {
    let func = editor.func();
    let listings: Vec<_> = insts
        .iter()
        .copied()
        .filter(|&inst| func.opcode(inst) == Opcode::Borrowed)
        .collect();
    let phis: Vec<_> = listings.iter().map(|&inst| func[inst].operand(0)).collect();
    let enclosing = find_enclosing(func, &phis, &mut Default::default());
    for (inst, phi) in listings.into_iter().zip(phis) {
        let listed: Vec<_> = editor.func()[inst].operand_values().skip(1).collect();
        let found: Vec<_> = enclosing[&phi]
            .iter()
            .map(|&outer| editor.func().as_used(outer))
            .collect();
        if listed.len() != found.len() || listed.iter().any(|value| !found.contains(value)) {
            editor.update(inst, |mut data| {
                data.operands.truncate(1);
                data.fields.truncate(1);
                data.with_operands(found)
            });
        }
    }
}

/// The block that only this one leads to, and by a plain branch.
fn continuation(func: Func, block: Block) -> Option<Block> {
    let last = func
        .last(block)
        .filter(|&last| func.opcode(last) == Opcode::Br)?;
    func[last]
        .successors()
        .next()
        .filter(|&next| next != block && func.single_predecessor(next).is_some())
}

/// Joins such blocks throughout the function, as Swift does, whether or not inlining made them.
pub fn merge_blocks(editor: &mut Editor) {
    let func = editor.func();
    // Each chain is joined from its head, so that no instruction moves twice.
    let is_head = |&block: &Block| {
        func.single_predecessor(block)
            .is_none_or(|above| continuation(func, above).is_none())
    };
    let heads: Vec<_> = func.blocks().filter(is_head).collect();
    for into in heads {
        let mut joined = Vec::new();
        while let Some(next) = continuation(editor.func(), into) {
            absorb(editor, into, next);
            joined.push(next);
        }
        if !joined.is_empty() {
            editor
                .trace
                .mark(crate::ir::Row::Label(into), Role::Subject);
            editor.step(Inlining::Merges {
                into,
                joined: &joined,
            });
        }
    }
}

fn absorb(editor: &mut Editor, into: Block, next: Block) {
    let func = editor.func();
    let Some(jump) = func.last(into) else {
        return;
    };
    let passed: Vec<_> = func
        .arguments(next)
        .zip(func[jump].operand_values())
        .collect();
    for (argument, value) in passed {
        if let Some(listing) = editor.func().borrowed_from(argument) {
            replace_value(editor, editor.func()[listing].results[0], value);
            editor.remove(listing);
        }
        replace_value(editor, argument, value);
    }
    editor.remove(jump);
    while let Some(inst) = editor.func().first(next) {
        editor.move_to(
            inst,
            Position {
                block: into,
                before: None,
            },
        );
    }
    editor.remove_block(next);
}

impl Editor<'_> {
    /// Gives the blocks that it removed.
    pub(crate) fn remove_unreachable_blocks(&mut self) -> Vec<Block> {
        let func = self.func();
        let mut reachable = EntitySet::new();
        reachable.extend(postorder(&func));
        let blocks: Vec<_> = func
            .blocks()
            .filter(|&block| !reachable.contains(block))
            .collect();
        blocks.iter().for_each(|&block| self.remove_block(block));
        blocks
    }
}
