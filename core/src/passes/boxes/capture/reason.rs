//! What capture promotion says at each step.

use crate::diagnostic::Diagnostic;
use crate::ir::{Block, FuncId, Inst, Opcode, Use, Value};
use crate::trace::{Narrator, Reason};
use crate::types::Type;

/// What a use does with the box, or with an address inside it.
#[derive(Clone, Copy)]
pub enum Finding {
    SameBox,
    Address,
    Read,
    Write,
    KeepsClosureValid,
    ReadOnlyCapture(FuncId),
}

/// Why one use rules out every capture of the box.
pub enum Refusal {
    UnknownUse,
    CapturedTwice,
    HiddenBody,
    ClosureLacksOwnership(FuncId),
    ClosureUses(FuncId, Inst),
    MayBeAddressOnly(Type),
    Noncopyable(Type),
    UnknownType,
}

pub enum Why {
    NoOwnership {
        boxed: Value,
    },
    Starts {
        boxed: Value,
    },
    Finds {
        operand: Use,
        finding: Finding,
    },
    Refuses {
        boxed: Value,
        operand: Use,
        refusal: Refusal,
    },
    NoLaterWrite {
        boxed: Value,
        closure: Inst,
    },
    LaterWrite {
        boxed: Value,
        closure: Inst,
        write: Inst,
        path: Vec<Block>,
    },
    UntracedClosure {
        closure: Inst,
        user: Inst,
    },
    InvalidClosure {
        original: FuncId,
        error: Diagnostic,
    },
    Cloned {
        original: FuncId,
        boxes: Vec<Value>,
        is_new: bool,
    },
    Promoted {
        closure: Inst,
        loaded: Vec<Value>,
    },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        let values = |values: &[Value]| say.list(values.iter().map(|&value| say.value(value)));
        match self {
            Why::NoOwnership { boxed } => format!(
                "The box {} stays captured, because capture promotion runs only on `[ossa]` functions.",
                say.value(*boxed)
            ),
            Why::Starts { boxed } => format!(
                "A closure captures the box {}; to learn whether the value inside would do, the pass looks at every use.",
                say.value(*boxed)
            ),
            Why::Finds { operand, finding } => finding.sentence(say, *operand),
            Why::Refuses {
                boxed,
                operand,
                refusal,
            } => format!(
                "The box {} stays captured, because {}.",
                say.value(*boxed),
                refusal.clause(say, *operand)
            ),
            Why::NoLaterWrite { boxed, closure } => format!(
                "No path leads from the closure {} to a write to {}, so the value that it sees never changes.",
                say.result(*closure),
                say.value(*boxed)
            ),
            Why::LaterWrite {
                boxed,
                closure,
                write,
                path,
            } => format!(
                "The closure {} keeps the box {}, because {} may change the value after the closure is made, {}.",
                say.result(*closure),
                say.value(*boxed),
                say.inst(*write),
                match path[..] {
                    [] => "on a path too long to show".into(),
                    [only] => format!("further down {}", say.block(only)),
                    [first, .., last] if first == last =>
                        format!("when the loop comes back to {}", say.block(last)),
                    _ => format!("on the path through {}", say.blocks(path)),
                }
            ),
            Why::UntracedClosure { closure, user } => format!(
                "The closure {} keeps its boxes: it would only borrow their values, and past {} the pass cannot see where to destroy them.",
                say.result(*closure),
                say.inst_in_block(*user)
            ),
            Why::InvalidClosure { original, error } => format!(
                "{} cannot be cloned, because it is not valid: {}.",
                say.function(*original),
                error.message.trim_end_matches('.')
            ),
            Why::Cloned {
                original,
                boxes,
                is_new,
            } => format!(
                "{} {} takes the value in {} directly, so it needs no `project_box` and no `load` for that.",
                if *is_new {
                    "A new clone of"
                } else {
                    "An earlier clone of"
                },
                say.function(*original),
                values(boxes)
            ),
            Why::Promoted { closure, loaded } => format!(
                "The closure {} now runs the clone and captures {}, loaded just before it is made.",
                say.result(*closure),
                values(loaded)
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(
            self,
            Why::NoOwnership { .. }
                | Why::Refuses { .. }
                | Why::LaterWrite { .. }
                | Why::UntracedClosure { .. }
                | Why::InvalidClosure { .. }
        )
    }
}

impl Finding {
    fn sentence(self, say: Narrator, operand: Use) -> String {
        let (user, used) = (operand.user, say.value(say.func.used_value(operand)));
        let (inst, placed) = (say.inst(user), say.inst_in_block(user));
        match self {
            Finding::SameBox => format!(
                "{} is the same box as {used}, so its uses count too.",
                say.result(user)
            ),
            Finding::Address => format!(
                "{inst} gives {}, an address inside the box, so its uses count too.",
                say.result(user)
            ),
            Finding::Read => format!("{placed} only reads {used}."),
            Finding::Write if say.func.opcode(user) == Opcode::Apply => {
                format!("{placed} gets the address {used}, which counts as a write.")
            }
            Finding::Write => format!("{placed} changes what is at {used}, so it is a write."),
            Finding::KeepsClosureValid => {
                format!("{placed} only keeps {used} alive for a closure.")
            }
            Finding::ReadOnlyCapture(callee) => format!(
                "The closure {} captures {used}, and its body, {}, only reads the box.",
                say.result(user),
                say.function(callee)
            ),
        }
    }
}

impl Refusal {
    fn clause(&self, say: Narrator, operand: Use) -> String {
        let (func, user) = (say.func, operand.user);
        let spelled = |ty| format!("`{}`", func.types().display(ty));
        match *self {
            Refusal::UnknownUse => format!(
                "{} uses {} in a way that the pass does not follow, and might change the value unseen",
                say.inst_in_block(user),
                say.value(func.used_value(operand))
            ),
            Refusal::CapturedTwice => format!("the closure {} captures it twice", say.result(user)),
            Refusal::HiddenBody => format!(
                "the body of the closure {} is not known here",
                say.result(user)
            ),
            Refusal::ClosureLacksOwnership(callee) => {
                format!("{} is not an `[ossa]` function", say.function(callee))
            }
            Refusal::ClosureUses(callee, inside) => format!(
                "{} in {} {}",
                say.inside(callee).inst(inside),
                say.function(callee),
                match func.module.func(callee).opcode(inside) {
                    Opcode::Store | Opcode::Assign => "writes to it",
                    Opcode::Load => "takes the value out of it",
                    opcode if opcode.is_apply() => "hands it on to code that might write to it",
                    _ => "is not a plain load of the value or of one struct field",
                }
            ),
            Refusal::MayBeAddressOnly(ty) => format!(
                "nothing shows that {} can be loaded as a value; it may live only in memory",
                spelled(ty)
            ),
            Refusal::Noncopyable(ty) => format!("{} cannot be copied out of it", spelled(ty)),
            Refusal::UnknownType => {
                "the text does not say enough about its contents to pass them as one value".into()
            }
        }
    }
}
