//! Removes copies of a guaranteed argument, which the caller keeps alive for the whole function.

use super::{Propagation, copied_from};
use crate::analysis::Lexical;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, OperandOwnership, Ownership, Use, Value};
use crate::trace::{Cue, Narrator, Reason, Role};

/// The guaranteed argument that `value` is, or is converted from.
pub fn argument_behind(func: Func, mut value: Value) -> Option<Value> {
    while func.ownership(value) == Ownership::Guaranteed {
        if func.is_function_argument(value) {
            return Some(value);
        }
        value = func[func
            .defining_inst(value)
            .filter(|&inst| can_borrow_instead(func, inst))?]
        .operand(0);
    }
    None
}

/// Whether a forwarding instruction works as well on a guaranteed operand as on an owned one.
fn can_borrow_instead(func: Func, inst: Inst) -> bool {
    let data = &func[inst];
    let is_copyable = |value: Value| func.is_copyable(value) == Some(true);
    data.opcode.forwards()
        && data.operands.len() == 1
        && !data.is_terminator()
        && !matches!(
            data.opcode,
            Opcode::OpenExistentialRef | Opcode::MarkUninitialized
        )
        && matches!(
            func.forwarding_ownership(inst),
            Ownership::Owned | Ownership::Guaranteed
        )
        && is_copyable(data.operand(0))
        && data
            .results
            .iter()
            .all(|&result| func.ownership(result) == Ownership::None || is_copyable(result))
}

/// One use of a copy, with the guaranteed value that it can take instead.
struct Reached {
    operand: Use,
    source: Value,
    consumes: bool,
}

#[derive(Default)]
struct Survey {
    uses: Vec<Reached>,
    /// The operands of the copies and moves that were looked through.
    copies: Vec<Reached>,
    /// Results that become guaranteed.
    converted: Vec<Value>,
}

fn survey(func: Func, argument: Value) -> Result<Survey, Inst> {
    let (mut found, mut pending) = (Survey::default(), vec![(argument, argument)]);
    while let Some((value, source)) = pending.pop() {
        for operand in func.uses(value) {
            let (data, ownership) = (&func[operand.user], func.operand_ownership(operand));
            let is_transparent = match data.opcode {
                Opcode::MoveValue => {
                    !data.has(Flag::Lexical) || func.lexical(source) == Lexical::Yes(source)
                }
                opcode => opcode == Opcode::CopyValue,
            };
            if is_transparent {
                pending.push((data.results[0], source));
                found.copies.push(Reached {
                    operand,
                    source,
                    consumes: ownership.is_consuming(),
                });
            } else if ownership == OperandOwnership::Unknown
                && func.ownership(value) == Ownership::Owned
            {
                return Err(operand.user);
            } else {
                let converts = can_borrow_instead(func, operand.user);
                for &result in data
                    .results
                    .iter()
                    .filter(|&&result| converts && func.ownership(result) != Ownership::None)
                {
                    pending.push((result, result));
                    found.converted.push(result);
                }
                found.uses.push(Reached {
                    operand,
                    source,
                    consumes: ownership.is_consuming() && !converts,
                });
            }
        }
    }
    Ok(found)
}

impl Propagation<'_, '_> {
    pub fn remove_copies_of_borrowed(&mut self, argument: Value) {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        trace.turn_to(Some(argument));
        trace.phase("Guaranteed arguments");
        if func.is_copyable(argument) != Some(true) {
            return self.editor.step(Why::Noncopyable(argument));
        }
        let found = match survey(func, argument) {
            Ok(found) => found,
            Err(unknown) => {
                trace.mark(unknown, Role::Obstacle);
                return self.editor.step(Why::UnknownUse(argument, unknown));
            }
        };
        for Reached {
            operand,
            source,
            consumes,
        } in found.uses
        {
            let func = self.editor.func();
            let (user, used) = (operand.user, func.used_value(operand));
            if !func.is_placed(user) || (used == source && !consumes) {
                continue;
            }
            let why = if func.opcode(user) == Opcode::DestroyValue {
                self.remove_noting_dead(user);
                self.remove_unused_copies(used);
                Why::Destroy {
                    argument,
                    copy: used,
                }
            } else {
                trace.show(|| {
                    func.defining_row(source).map(|from| Cue::Follow {
                        from,
                        to: user.into(),
                    })
                });
                trace.mark(user, if consumes { Role::Obstacle } else { Role::Use });
                self.redirect(operand, source, consumes);
                if consumes {
                    Why::Consumed { source, user }
                } else {
                    Why::Read {
                        argument,
                        source,
                        user,
                    }
                }
            };
            self.editor.step(why);
        }
        found
            .copies
            .into_iter()
            .rev()
            .for_each(|copy| self.detach_if_abandoned(copy));
        self.convert_to_guaranteed(&found.converted);
    }

    /// A copy that is abandoned in a dead end has no use to be reached by. Swift leaves it, and so
    /// also the copy that it was made from, which then leaks on the other paths.
    fn detach_if_abandoned(
        &mut self,
        Reached {
            operand,
            source,
            consumes,
        }: Reached,
    ) {
        let func = self.editor.func();
        let used = func.used_value(operand);
        let is_harmless = || {
            !consumes
                && (used == source
                    || func.defining_block(used) == Some(func.block_of(operand.user)))
        };
        if func.is_placed(operand.user) && !is_harmless() {
            self.redirect(operand, source, consumes);
            self.editor.trace.mark(operand.user, Role::Subject);
            self.editor.step(Why::Abandoned {
                source,
                user: operand.user,
            });
        }
    }

    fn redirect(&mut self, operand: Use, source: Value, consumes: bool) {
        let func = self.editor.func();
        let mut used = func.used_value(operand);
        let own_copy = func.defining_inst(used).filter(|&copy| {
            copied_from(func, used).is_some()
                && func.uses(used).len() == 1
                && func.block_of(copy) == func.block_of(operand.user)
        });
        match (consumes, own_copy) {
            (true, Some(copy)) => {
                used = func[copy].operand(0);
                self.editor.set_operand(
                    Use {
                        user: copy,
                        index: 0,
                    },
                    source,
                );
            }
            (true, None) => drop(self.copy_for(operand, source)),
            (false, _) => self.editor.set_operand(operand, source),
        }
        self.remove_unused_copies(used);
    }

    fn remove_unused_copies(&mut self, mut value: Value) {
        loop {
            let func = self.editor.func();
            let is_copy = |&inst: &Inst| {
                func.is_placed(inst)
                    && matches!(func.opcode(inst), Opcode::CopyValue | Opcode::MoveValue)
            };
            let Some(copy) = func.defining_inst(value).filter(is_copy) else {
                return;
            };
            if func
                .users(value)
                .any(|user| func.opcode(user) != Opcode::DebugValue)
            {
                return;
            }
            value = func[copy].operand(0);
            self.remove_with_uses(copy, false);
        }
    }

    fn convert_to_guaranteed(&mut self, results: &[Value]) {
        for &result in results {
            let func = self.editor.func();
            let Some(inst) = func
                .defining_inst(result)
                .filter(|&inst| func.is_placed(inst) && func.ownership(result) == Ownership::Owned)
            else {
                continue;
            };
            self.editor
                .retype(result, func.ty(result), Ownership::Guaranteed);
            self.editor.update(inst, |data| InstData {
                forwarding: None,
                ..data
            });
            self.editor.trace.mark(inst, Role::Subject);
            self.editor.step(Why::Converted(result));
        }
    }
}

enum Why {
    Noncopyable(Value),
    UnknownUse(Value, Inst),
    Destroy {
        argument: Value,
        copy: Value,
    },
    Read {
        argument: Value,
        source: Value,
        user: Inst,
    },
    Consumed {
        source: Value,
        user: Inst,
    },
    Converted(Value),
    Abandoned {
        source: Value,
        user: Inst,
    },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Why::Noncopyable(argument) => format!(
                "{} is noncopyable, so its copies are left for the compiler's checks.",
                say.value(argument)
            ),
            Why::UnknownUse(argument, user) => {
                format!(
                    "It is not known whether {} consumes a copy of {}, so the copies stay.",
                    say.inst_in_block(user),
                    say.value(argument)
                )
            }
            Why::Destroy { argument, copy } => {
                format!(
                    "The caller keeps {} alive throughout, so {} need not own it, and its destroy goes.",
                    say.value(argument),
                    say.value(copy)
                )
            }
            Why::Read {
                argument,
                source,
                user,
            } if argument == source => {
                format!(
                    "{} needs no copy: it can use {}, which the caller keeps alive.",
                    say.inst_in_block(user),
                    say.value(argument)
                )
            }
            Why::Read {
                argument,
                source,
                user,
            } => {
                format!(
                    "{} needs no copy: it can use {}, which lives as long as {}.",
                    say.inst_in_block(user),
                    say.value(source),
                    say.value(argument)
                )
            }
            Why::Consumed { source, user } => {
                format!(
                    "{} consumes its operand and {} is only borrowed, so it keeps one copy in its own block.",
                    say.inst_in_block(user),
                    say.value(source)
                )
            }
            Why::Abandoned { source, user } => format!(
                "{} is left in a dead end; it now starts from {}, so that no earlier copy has to stay for it.",
                say.inst_in_block(user),
                say.value(source)
            ),
            Why::Converted(result) => format!(
                "{} is now made from a borrowed value, so it is guaranteed, not owned.",
                say.value(result)
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(
            self,
            Why::Noncopyable(_) | Why::UnknownUse(..) | Why::Consumed { .. }
        )
    }
}
