//! Passes that move variables out of heap boxes.

mod capture;
pub(super) mod clone;
mod family;
#[cfg(test)]
mod fixtures;
mod nesting;
mod regions;
mod stack;

use super::{Pass, Reach};
pub(crate) use nesting::repair_nesting;

pub const PASSES: &[Pass] = &[
    Pass {
        flag: "capture-promotion",
        summary: "Lets a closure capture a variable's value instead of its box, where the value no longer changes",
        reach: Reach::SourceOrder,
        run: capture::run,
    },
    Pass {
        flag: "mandatory-allocbox-to-stack",
        summary: "Moves boxes that do not escape to the stack, and erases the functions that clones replace",
        reach: Reach::ReverseOrder,
        run: stack::run_mandatory,
    },
    Pass {
        flag: "allocbox-to-stack",
        summary: "Moves boxes that do not escape to the stack",
        reach: Reach::CalleesFirst,
        run: stack::run,
    },
];
