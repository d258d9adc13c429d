//! What box-to-stack promotion says at each step.

use super::escape::Located;
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, FuncId, Inst, Opcode, Use, Value};
use crate::trace::{Narrator, Reason};

/// Why a use may let the box outlive its function.
pub enum Escape {
    UnknownUse,
    HiddenBody,
    NotSerialized,
    NotOptimized,
    AlwaysInlined,
}

pub enum Why {
    UnknownContents {
        boxed: Value,
    },
    Starts {
        boxed: Value,
    },
    Follows {
        value: Located<Value>,
        onward: Vec<Located<Value>>,
    },
    Escapes {
        boxed: Value,
        operand: Located<Use>,
        escape: Escape,
    },
    Lexical {
        boxed: Value,
        borrow: Located<Value>,
    },
    NotLexical {
        boxed: Value,
    },
    AlwaysLexical {
        boxed: Value,
    },
    Ends {
        boxed: Value,
        lasts: Vec<Inst>,
    },
    NoLastRelease {
        boxed: Value,
        block: Block,
    },
    InvalidCallee {
        boxed: Value,
        callee: FuncId,
        error: Diagnostic,
    },
    SharedClone {
        boxed: Value,
        callee: FuncId,
        other: Located<Value>,
    },
    InvalidSlot {
        boxed: Value,
        error: Diagnostic,
    },
    Cloned {
        boxed: Value,
        original: FuncId,
    },
    Moved {
        boxed: Value,
        destroys: bool,
    },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        let stays = |boxed: &Value, clause: String| {
            format!(
                "The box {} stays on the heap, because {clause}.",
                say.value(*boxed)
            )
        };
        let confined = |boxed: &Value, clause: String| {
            format!("Nothing lets {} escape; {clause}.", say.value(*boxed))
        };
        match self {
            Why::UnknownContents { boxed } => stays(
                boxed,
                "it does not hold exactly one value of a type that the text gives".into(),
            ),
            Why::Starts { boxed } => format!(
                "The box {} can move to the stack if no reference to it escapes, so the pass follows them all.",
                say.value(*boxed)
            ),
            Why::Follows { value, onward } if onward.is_empty() => {
                format!("No use of {} passes the box on.", located(say, value))
            }
            Why::Follows { value, onward } => format!(
                "The uses of {} pass the box on to {}.",
                located(say, value),
                say.list(onward.iter().map(|value| located(say, value)))
            ),
            Why::Escapes {
                boxed,
                operand,
                escape,
            } => stays(boxed, escape.clause(say, operand)),
            Why::Lexical { boxed, borrow } => confined(
                boxed,
                format!(
                    "its slot will be `[lexical]`, because {} is a `begin_borrow [lexical]` that it reaches",
                    located(say, borrow)
                ),
            ),
            Why::NotLexical { boxed } => confined(
                boxed,
                "it reaches no `begin_borrow [lexical]`, so its slot will not be `[lexical]`"
                    .into(),
            ),
            Why::AlwaysLexical { boxed } => confined(
                boxed,
                "under the rules before pull request 60478, every promoted box is `[lexical]`"
                    .into(),
            ),
            Why::Ends { boxed, lasts } if lasts.is_empty() => format!(
                "No path from {} returns, so its slot need never be freed.",
                say.value(*boxed)
            ),
            Why::Ends { boxed, lasts } => format!(
                "The last reference to {} goes at {}, so its slot is needed until then.",
                say.value(*boxed),
                say.list(lasts.iter().map(|&last| say.inst_in_block(last)))
            ),
            Why::NoLastRelease { boxed, block } => stays(
                boxed,
                format!(
                    "the path through {} has no last release after which to free a slot",
                    say.block(*block)
                ),
            ),
            Why::InvalidCallee {
                boxed,
                callee,
                error,
            } => stays(
                boxed,
                format!(
                    "{} would have to be cloned, and is not valid: {}",
                    say.function(*callee),
                    error.message.trim_end_matches('.')
                ),
            ),
            Why::SharedClone {
                boxed,
                callee,
                other,
            } => stays(
                boxed,
                format!(
                    "the clone of {} would also take the address in {}, which stays on the heap and needs an owner",
                    say.function(*callee),
                    located(say, other)
                ),
            ),
            Why::Cloned { boxed, original } => format!(
                "{} expects the box {}, so a clone that takes the variable's address will be called instead.",
                say.function(*original),
                say.value(*boxed)
            ),
            Why::InvalidSlot { boxed, error } => stays(
                boxed,
                format!(
                    "the verifier is stricter with stack slots than with boxes, and would report that {}",
                    error.message.trim_end_matches('.')
                ),
            ),
            Why::Moved { boxed, destroys } => format!(
                "{} is now a stack slot, and needs no reference counting{}.",
                say.value(*boxed),
                if *destroys {
                    "; a `destroy_addr` ends its contents where the box would have"
                } else {
                    ""
                }
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(
            self,
            Why::InvalidSlot { .. }
                | Why::UnknownContents { .. }
                | Why::Escapes { .. }
                | Why::NoLastRelease { .. }
                | Why::InvalidCallee { .. }
                | Why::SharedClone { .. }
        )
    }
}

fn located(say: Narrator, value: &Located<Value>) -> String {
    match value.callee {
        Some(id) => format!("{} in {}", say.inside(id).value(value.it), say.function(id)),
        None => say.value(value.it),
    }
}

impl Escape {
    fn clause(&self, say: Narrator, operand: &Located<Use>) -> String {
        let (func, user) = (operand.func(say.func), operand.it.user);
        let used = func.used_value(operand.it);
        let inside = Narrator { func };
        let what = match func.types().is_box(func.ty(used)) {
            true => inside.value(used),
            false => format!("the closure {} that holds it", inside.value(used)),
        };
        let who = match operand.callee {
            Some(id) => format!("{} in {}", inside.inst(user), say.function(id)),
            None => say.inst_in_block(user),
        };
        let objection = match (self, func.opcode(user)) {
            (Escape::UnknownUse, Opcode::Return | Opcode::Throw | Opcode::Yield) => {
                return format!("{who} lets {what} out of the function");
            }
            (Escape::UnknownUse, Opcode::Store | Opcode::Assign) => {
                return format!("{who} puts {what} in memory, from where it could go anywhere");
            }
            (Escape::UnknownUse, _) => "the pass does not follow it past there",
            (Escape::HiddenBody, _) => "the body that receives it is not known here",
            (Escape::NotSerialized, _) => {
                "a serialized function may not refer to a clone of one that is not"
            }
            (Escape::NotOptimized, _) => "without optimization Swift does not look inside calls",
            (Escape::AlwaysInlined, _) => "Swift waits for that callee to be inlined",
        };
        format!("{who} takes {what}, and {objection}")
    }
}
