//! What destroy_addr hoisting says at each step.

use super::flow::Leg;
use super::storage::{Refusal, Storage};
use crate::ir::{Block, Inst, Opcode, Value};
use crate::passes::values::climb::place;
use crate::passes::values::lifetime::Hold;
use crate::trace::{Narrator, Reason};

/// Why deinit barriers do not hold a destroy.
#[derive(Clone, Copy)]
pub enum Exemption {
    Modified,
    Inout,
    EagerMove,
    NotLexical,
}

pub enum Why<'a> {
    Refused(Value, Refusal),
    Surveyed(&'a Storage, Option<Exemption>),
    Climbs(Value, &'a Leg),
    /// A block, and a successor from which no destroy arrives.
    CannotEnter(Value, Block, Option<Block>),
    Stays(Value, Inst, Option<Hold>),
    DropsDebugValue(Value),
    SplitsAssignment(Value, Inst),
    /// The variable, and the other name that the destroy had for it.
    NamesVariable(Value, Value),
    Folds(Value, &'a [Inst]),
    Merges(Value, Block),
}

impl Reason for Why<'_> {
    fn declines(&self) -> bool {
        matches!(self, Why::Refused(..) | Why::Stays(..))
    }

    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Why::Refused(root, refusal) => {
                format!(
                    "No destroy of {} moves, because {}.",
                    say.value(root),
                    refused(say, refusal)
                )
            }
            Why::Surveyed(storage, exemption) => surveyed(say, storage, exemption),
            Why::Climbs(root, leg) => climbs(say, root, leg),
            Why::CannotEnter(root, block, missing) => format!(
                "No destroy of {} can enter {}, because none reaches the top of its successor {}.",
                say.value(root),
                say.block(block),
                say.blocks(missing.as_slice()),
            ),
            Why::Stays(root, destroy, hold) => stays(say, root, destroy, hold),
            Why::DropsDebugValue(root) => format!(
                "A `debug_value` of {} is removed, because optimized code does not keep a value alive for the debugger.",
                say.value(root)
            ),
            Why::SplitsAssignment(root, assignment) => format!(
                "An assignment destroys and then initializes, so {} splits in two, to let the destroy of {} climb.",
                say.inst_in_block(assignment),
                say.value(root)
            ),
            Why::NamesVariable(root, alias) => format!(
                "The destroy now names {} rather than {}, which is the same memory, so that it can climb further.",
                say.value(root),
                say.value(alias)
            ),
            Why::Folds(root, []) => format!(
                "The value in {} is trivial, so its destroy does nothing and goes.",
                say.value(root)
            ),
            Why::Folds(root, copies) => format!(
                "Copying out of {} and then destroying it is a move, so the destroy folds into {}, now marked `[take]`.",
                say.value(root),
                say.list(copies.iter().rev().map(|&copy| say.inst(copy)))
            ),
            Why::Merges(root, block) => format!(
                "Every predecessor of {0} now ends with a destroy of {1}, so they merge into one at the top of {0}.",
                say.block(block),
                say.value(root),
            ),
        }
    }
}

fn refused(say: Narrator, refusal: Refusal) -> String {
    match refusal {
        Refusal::Noncopyable => {
            "its type is noncopyable, and the language fixes when such a value dies".into()
        }
        Refusal::MaybeNoncopyable => {
            "its type is not declared here and may be noncopyable, which would fix when it dies"
                .into()
        }
        Refusal::Unchecked => {
            "`mark_uninitialized` says that it is not yet known where it holds a value".into()
        }
        Refusal::Aliasable => {
            "it is `@inout_aliasable`, so other code may use the same memory".into()
        }
        Refusal::UntrackedUse(user) => format!(
            "{} uses it in a way that this pass does not follow",
            say.inst_in_block(user)
        ),
        Refusal::PointerEscapes(user) => format!(
            "{} receives a pointer to it, which could be read at any later time",
            say.inst_in_block(user)
        ),
        Refusal::PartlyDestroyed(user) => {
            format!("{} destroys only a part of it", say.inst_in_block(user))
        }
    }
}

fn surveyed(say: Narrator, storage: &Storage, exemption: Option<Exemption>) -> String {
    let root = say.value(storage.root);
    let destroyers = storage
        .destroys
        .iter()
        .map(|&it| match say.func.opcode(it) {
            Opcode::DestroyAddr => say.inst_in_block(it),
            _ => format!("{} that overwrites it", say.inst_in_block(it)),
        });
    let limit = match exemption {
        None => "a use or a deinit barrier",
        Some(Exemption::Modified) => "a use; inside a modify access, deinit barriers do not count",
        Some(Exemption::Inout) => "a use; for an `@inout` argument, deinit barriers do not count",
        Some(Exemption::EagerMove) => {
            "a use; for an eager-move argument, deinit barriers do not count"
        }
        Some(Exemption::NotLexical) => {
            "a use; under these rules, deinit barriers hold only lexical stack slots"
        }
    };
    format!(
        "The value in {root} is destroyed by {}, and each destroy may climb until it meets {limit}.",
        say.list(destroyers)
    )
}

fn climbs(say: Narrator, root: Value, leg: &Leg) -> String {
    let block = say.block(leg.block);
    let way = match leg.is_from_below {
        true => format!("a destroy can enter {block} from below"),
        false => format!("a destroy starts in {block}"),
    };
    match leg.stop {
        Some((_, hold)) => format!("{way}, and would stop {}.", held(say, root, hold)),
        None => format!("{way}, and reaches the top, since nothing there holds it."),
    }
}

fn stays(say: Narrator, root: Value, destroy: Inst, hold: Option<Hold>) -> String {
    let what = match say.func.opcode(destroy) {
        Opcode::DestroyAddr => format!("the destroy of {} stays", say.value(root)),
        _ => format!(
            "the old value of {} is still destroyed by {}",
            say.value(root),
            say.inst(destroy)
        ),
    };
    match hold {
        Some(hold) => format!("{what} {}.", held(say, root, hold)),
        None => format!(
            "{what} at the top of {}, where it does for one at the very bottom of each predecessor.",
            say.block(say.func.block_of(destroy))
        ),
    }
}

/// Completes "The destroy is …".
fn held(say: Narrator, root: Value, hold: Hold) -> String {
    match hold {
        Hold::Definition => format!("right below the definition of {}", say.value(root)),
        _ => place(say, hold, &say.value(root)),
    }
}
