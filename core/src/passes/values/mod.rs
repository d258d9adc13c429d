//! Passes that shorten the lifetimes of values and remove their copies.

pub mod climb;
mod copy_propagation;
pub mod lifetime;
mod mandatory_hoisting;
#[cfg(test)]
mod tests;

use super::{Pass, Reach};
use crate::ir::Value;
use crate::trace::{Narrator, Reason};

pub const PASSES: &[Pass] = &[
    Pass {
        flag: "mandatory-destroy-hoisting",
        summary: "Destroys each value that no variable holds right after its last use, even past deinit barriers.",
        reach: Reach::OwnBody,
        run: mandatory_hoisting::run,
    },
    Pass {
        flag: "copy-propagation",
        summary: "Removes the copies that a value does not need, and shortens lifetimes and borrow scopes.",
        reach: Reach::OwnBody,
        run: copy_propagation::run,
    },
];

/// Why neither pass does anything in a function that is not `[ossa]`.
struct NoOwnership;

impl Reason for NoOwnership {
    fn sentence(&self, _: Narrator) -> String {
        "This function is not marked `[ossa]`, so it has no lifetimes for the pass to work on."
            .into()
    }

    fn declines(&self) -> bool {
        true
    }
}

fn unknown_type(say: Narrator, value: Value) -> String {
    let (types, ty) = (say.func.types(), say.func.ty(value));
    let problem = match types.is_known(ty) {
        true => format!(
            "`{}`, the type of {}, is not declared",
            types.display(ty),
            say.value(value)
        ),
        false => format!("the text does not give the type of {}", say.value(value)),
    };
    format!(
        "{problem}, so the pass cannot tell what the language promises about its lifetime, and leaves it."
    )
}
