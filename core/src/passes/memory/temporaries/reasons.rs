//! What the removal of temporaries says at each step.

use super::Temporary;
use crate::analysis::memory::BarrierCause;
use crate::ir::{Inst, Opcode, Value};
use crate::trace::{Narrator, Reason};

#[derive(Clone, Copy)]
pub enum Obstacle {
    Lexical,
    SourceNotLexical,
    Written(Inst),
    Consumed(Inst),
    PartlyTaken(Inst),
    Untracked(Inst),
    OtherBlock(Inst),
    UsedEarlier(Inst),
    HiddenDestroy,
    SourceChanges(Inst),
    OutlivesSource(Inst),
    AccessEnds {
        end: Inst,
        blocker: Inst,
        is_read: bool,
    },
    /// The source is reused before the destroy, which cannot move up.
    Barrier {
        reuse: Inst,
        barrier: Inst,
        cause: BarrierCause,
    },
    FixedDeinit(Inst),
}

impl Obstacle {
    pub fn culprit(self) -> Option<Inst> {
        use Obstacle::*;
        match self {
            Lexical | SourceNotLexical | HiddenDestroy => None,
            Written(inst)
            | Consumed(inst)
            | PartlyTaken(inst)
            | Untracked(inst)
            | OtherBlock(inst)
            | UsedEarlier(inst)
            | SourceChanges(inst)
            | OutlivesSource(inst)
            | FixedDeinit(inst)
            | Barrier { barrier: inst, .. }
            | AccessEnds { blocker: inst, .. } => Some(inst),
        }
    }

    fn words(self, say: Narrator, temporary: Temporary) -> String {
        let source = say.value(temporary.source);
        let inst = |inst| say.inst(inst);
        match self {
            Self::Lexical => {
                "it is lexical, and these rules never remove a lexical temporary".into()
            }
            Self::SourceNotLexical => format!(
                "it is lexical and {source} is not, so the value could then die before a deinit barrier"
            ),
            Self::OutlivesSource(change) => format!(
                "it is lexical, and {} may change {source}, so the value could then die before a deinit barrier",
                inst(change)
            ),
            Self::Written(user) => format!(
                "{} may write to it, which must not change {source}",
                inst(user)
            ),
            Self::Consumed(user) => format!("{} consumes its value", inst(user)),
            Self::PartlyTaken(user) => format!("{} takes only a part of its value", inst(user)),
            Self::Untracked(user) => format!(
                "{} uses it in a way that this pass does not follow",
                inst(user)
            ),
            Self::OtherBlock(user) => format!(
                "{} needs it, and this pass looks only within the block of the copy",
                say.inst_in_block(user)
            ),
            Self::UsedEarlier(user) => format!("{} uses it before the copy", inst(user)),
            Self::HiddenDestroy => {
                "this function has no ownership, and no `destroy_addr` shows where the value dies"
                    .into()
            }
            Self::SourceChanges(change) => {
                let what = match say.func.opcode(change) {
                    Opcode::EndAccess
                    | Opcode::EndBorrow
                    | Opcode::EndApply
                    | Opcode::AbortApply => "ends a scope that may protect",
                    Opcode::DestroyAddr
                    | Opcode::DestroyValue
                    | Opcode::StrongRelease
                    | Opcode::ReleaseValue => "may destroy or change",
                    _ => "may change",
                };
                format!(
                    "{} {what} {source} while the copy is still needed",
                    inst(change)
                )
            }
            Self::Barrier {
                reuse,
                barrier,
                cause,
            } => format!(
                "{} reuses {source} before the value is destroyed, and the destroy cannot move above {}, which {}",
                inst(reuse),
                inst(barrier),
                cause.words()
            ),
            Self::FixedDeinit(reuse) => format!(
                "{} reuses {source} before the value is destroyed, and a value that may be noncopyable cannot die earlier",
                inst(reuse)
            ),
            Self::AccessEnds {
                end,
                blocker,
                is_read: false,
            } => format!(
                "although nothing reads it, Swift's pass then tries to extend the access {} to the end of the block, and {} is in the way",
                say.value(say.func[end].operand(0)),
                inst(blocker)
            ),
            Self::AccessEnds { end, blocker, .. } => format!(
                "the access {} ends before the last read, and cannot be extended past {}",
                say.value(say.func[end].operand(0)),
                inst(blocker)
            ),
        }
    }
}

pub(super) enum Why {
    Stays(Temporary, Obstacle),
    /// Each of these comes with the last read.
    OnlyRead(Temporary, Inst),
    Unchanged(Temporary, Inst),
    ExtendsAccess(Temporary, Inst),
    DestroysEarly {
        temporary: Temporary,
        last_read: Inst,
        reuse: Inst,
    },
    Removed {
        temporary: Temporary,
        last_read: Inst,

        gives_up_take: bool,
    },
    CopiesOntoItself(Value),
}

impl Reason for Why {
    fn declines(&self) -> bool {
        matches!(self, Why::Stays(..))
    }

    fn sentence(&self, say: Narrator) -> String {
        let names = |it: Temporary| (say.value(it.slot), say.value(it.source));
        match *self {
            Why::Stays(temporary, obstacle) => {
                let (slot, source) = names(temporary);
                format!(
                    "The copy of {source} in {slot} stays, because {}.",
                    obstacle.words(say, temporary)
                )
            }
            Why::OnlyRead(temporary, last) => {
                let (slot, source) = names(temporary);
                let how = if temporary.takes {
                    "the value moved out"
                } else {
                    "a copy"
                };
                match last == temporary.fill {
                    true => {
                        format!("The slot {slot} holds {how} of {source}, which nothing reads.")
                    }
                    false => format!(
                        "The slot {slot} holds {how} of {source} and is only read, for the last time by {}.",
                        say.inst(last)
                    ),
                }
            }
            Why::Unchanged(temporary, last) => {
                let (slot, source) = names(temporary);
                match last == temporary.fill {
                    true => format!(
                        "With no read of {slot}, it does not matter what happens to {source} later."
                    ),
                    false => format!(
                        "Nothing can change {source} between the copy and {}, so it can stand in for {slot}.",
                        say.inst(last)
                    ),
                }
            }
            Why::ExtendsAccess(temporary, last) => format!(
                "The `end_access` moves below {}, so that {} can still be read there.",
                say.inst(last),
                say.value(temporary.source)
            ),
            Why::DestroysEarly {
                temporary,
                last_read,
                reuse,
            } => {
                let (slot, source) = names(temporary);
                format!(
                    "The destroy of {slot} moves up to {}, because {} then reuses {source}.",
                    say.inst(last_read),
                    say.inst_in_block(reuse)
                )
            }
            Why::Removed {
                temporary,
                last_read,
                gives_up_take,
            } => {
                let (slot, source) = names(temporary);
                let then = match () {
                    _ if temporary.takes => {
                        format!(": the value stays in {source}, to be used and destroyed there")
                    }
                    _ if gives_up_take => format!(
                        ", and {} now copies from {source} rather than taking",
                        say.inst(last_read)
                    ),
                    _ if last_read == temporary.fill => String::new(),
                    _ => format!(", and its readers read {source} itself"),
                };
                format!("The slot {slot} and its copy are removed{then}.")
            }
            Why::CopiesOntoItself(address) => {
                format!(
                    "This `copy_addr` copies {} onto itself, so it is removed.",
                    say.value(address)
                )
            }
        }
    }
}
