//! Joins the copied body to the caller: each way out of the callee becomes a branch.

use super::Site;
use super::cloner::Cloner;
use super::tidy::{branch, refresh_enclosing_values, replace_value};
use crate::analysis::reverse_postorder;
use crate::ir::{Block, Inst, InstData, Opcode, Ownership, Position, Use, Value};
use crate::trace::{Editor, Role};

/// A place where the caller hands control to the callee and gets it back.
#[derive(Clone, Copy)]
struct Seam {
    /// The `apply`, `begin_apply`, `end_apply` or `abort_apply`. It ends its block until it goes.
    inst: Inst,
    /// What followed it.
    rest: Block,
}

/// Where the callee's terminators lead. A way out that the caller does not expect is unreachable.
#[derive(Default)]
struct Exits {
    /// The targets of a `try_apply`.
    normal: Option<Block>,
    error: Option<Block>,
    on_return: Option<Seam>,
    on_yield: Option<Seam>,
    on_unwind: Option<Seam>,
}

pub struct Spliced {
    pub added: Vec<Inst>,
    /// What now stands for the call's result, unless the callee never returns.
    pub returned: Option<Value>,
}

pub fn splice(editor: &mut Editor, site: &Site) -> Spliced {
    let (call, body) = (site.call, &site.callee.body);
    let order = reverse_postorder(body);
    let home = editor.func().block_of(call);
    let ends_in_return = body
        .last(order[0])
        .is_some_and(|last| body[last].opcode == Opcode::Return);
    let is_straight = ends_in_return && editor.func().opcode(call) == Opcode::Apply;
    let exits = if is_straight {
        Exits::default()
    } else {
        cut_caller(editor, call)
    };

    let mut splicer = Splicer {
        cloner: Cloner::new(editor, site),
        exits,
        is_straight,
        returned: None,
    };
    let reachable: rustc_hash::FxHashSet<_> = order.iter().copied().collect();
    let others = body
        .blocks()
        .skip(1)
        .filter(|block| reachable.contains(block));
    others.fold(home, |above, block| splicer.cloner.add_block(block, above));
    let first_new = splicer.cloner.editor.func().inst_capacity();
    for &block in &order {
        if let Some(block) = splicer.cloner.blocks[block] {
            splicer.cloner.at = Position {
                block,
                before: None,
            };
        }
        body.insts(block).for_each(|inst| splicer.copy(inst));
    }

    let Splicer {
        exits, returned, ..
    } = splicer;
    let ends = [exits.on_return, exits.on_unwind].into_iter().flatten();
    for end in ends
        .map(|seam| seam.inst)
        .filter(|&inst| inst != call)
        .chain([call])
    {
        remove_call(editor, end);
    }
    let added = (first_new..editor.func().inst_capacity()).map(cranelift_entity::EntityRef::new);
    let added: Vec<Inst> = added.collect();
    refresh_enclosing_values(editor, &added);
    added
        .iter()
        .for_each(|&inst| editor.trace.mark(inst, Role::Subject));
    Spliced { added, returned }
}

/// Splits the caller's blocks wherever the callee hands control back.
fn cut_caller(editor: &mut Editor, call: Inst) -> Exits {
    let func = editor.func();
    if func[call].is_terminator() {
        let mut targets = func[call].successors();
        return Exits {
            normal: targets.next(),
            error: targets.next(),
            ..Exits::default()
        };
    }
    let Some(token) = func.coroutine_token(call) else {
        return Exits {
            on_return: Some(cut_below(editor, call)),
            ..Exits::default()
        };
    };
    let [end, abort] =
        [Opcode::EndApply, Opcode::AbortApply].map(|opcode| func.users_with(token, opcode).next());
    // The token's scope, and the frame that some coroutines allocate, go with the call.
    let frame = func[call]
        .results
        .iter()
        .skip_while(|&&result| result != token)
        .skip(1);
    let frees = frame.flat_map(|&frame| func.users_with(frame, Opcode::DeallocStack));
    let needless: Vec<_> = func
        .users_with(token, Opcode::EndBorrow)
        .chain(frees)
        .collect();
    needless.into_iter().for_each(|inst| editor.remove(inst));
    Exits {
        on_return: end.map(|end| cut_below(editor, end)),
        on_unwind: abort.map(|abort| cut_below(editor, abort)),
        on_yield: Some(cut_below(editor, call)),
        ..Exits::default()
    }
}

fn cut_below(editor: &mut Editor, inst: Inst) -> Seam {
    let rest = editor.insert_block(editor.func().block_of(inst));
    while let Some(next) = editor.func().next(inst) {
        editor.move_to(
            next,
            Position {
                block: rest,
                before: None,
            },
        );
    }
    Seam { inst, rest }
}

/// What still uses its results, or still lacks a terminator, lies where the callee never comes back.
fn remove_call(editor: &mut Editor, inst: Inst) {
    for result in editor.func()[inst].results.clone() {
        if editor.func().users(result).next().is_some() {
            let undef = editor.undef(editor.func().ty(result));
            editor.replace_uses(result, undef);
        }
    }
    let block = editor.func().block_of(inst);
    editor.remove(inst);
    let func = editor.func();
    if !func
        .last(block)
        .is_some_and(|last| func[last].is_terminator())
    {
        editor.insert(
            Position {
                block,
                before: None,
            },
            InstData::new(Opcode::Unreachable),
        );
    }
}

struct Splicer<'a, 'e> {
    cloner: Cloner<'a, 'e>,
    exits: Exits,
    /// Whether the body is one block that fits where the call is, with no branch.
    is_straight: bool,
    returned: Option<Value>,
}

impl Splicer<'_, '_> {
    fn copy(&mut self, inst: Inst) {
        let original = &self.cloner.site.callee.body[inst];
        if !original.opcode.leaves_function() && original.opcode != Opcode::Yield {
            return self.cloner.copy(inst);
        }
        let values: Vec<_> = original
            .operand_values()
            .map(|value| self.cloner.value(value))
            .collect();
        let rest = |seam: Option<Seam>| seam.map(|seam| branch(seam.rest, &[]));
        let exit = match original.opcode {
            Opcode::Yield => {
                self.hand_over_yields(inst, values);
                rest(self.exits.on_yield)
            }
            Opcode::Unwind => rest(self.exits.on_unwind),
            Opcode::Throw | Opcode::ThrowAddr => {
                self.exits.error.map(|error| branch(error, &values))
            }
            _ if self.is_straight => {
                return self.hand_over_result(self.cloner.site.call, values[0]);
            }
            _ => {
                if let Some(seam) = self.exits.on_return {
                    self.hand_over_result(seam.inst, values[0]);
                }
                rest(self.exits.on_return)
                    .or(self.exits.normal.map(|normal| branch(normal, &values)))
            }
        };
        self.cloner
            .emit(exit.unwrap_or(InstData::new(Opcode::Unreachable)));
    }

    fn hand_over_result(&mut self, call: Inst, value: Value) {
        if let Some(result) = self.cloner.editor.func()[call].result() {
            replace_value(self.cloner.editor, result, value);
        }
        self.returned = Some(value);
    }

    /// The caller's code between the `begin_apply` and its ends now runs in place of the `yield`.
    fn hand_over_yields(&mut self, yielding: Inst, values: Vec<Value>) {
        let (site, mut borrows) = (self.cloner.site, Vec::new());
        for (index, mut value) in (0..).zip(values) {
            let is_lent = !self.cloner.callee().ends_lifetime(Use {
                user: yielding,
                index,
            });
            if is_lent && self.cloner.editor.func().ownership(value) == Ownership::Owned {
                let borrow = self
                    .cloner
                    .emit(InstData::new(Opcode::BeginBorrow).with_operand(value));
                value = self.cloner.editor.func()[borrow].results[0];
                borrows.push(value);
            }
            let result = self.cloner.editor.func()[site.call].results[index as usize];
            replace_value(self.cloner.editor, result, value);
        }
        let ends = [self.exits.on_return, self.exits.on_unwind];
        for (end, target) in ends
            .into_iter()
            .zip(site.callee.body[yielding].successors())
        {
            if let (Some(end), Some(target)) = (end, self.cloner.blocks[target]) {
                let at = self.cloner.editor.func().before(end.inst);
                for &borrow in &borrows {
                    self.cloner
                        .editor
                        .insert(at, InstData::new(Opcode::EndBorrow).with_operand(borrow));
                }
                self.cloner.editor.insert(at, branch(target, &[]));
            }
        }
    }
}
