//! Passes that shorten the lifetimes of values in memory, or of values that a copy keeps alive.

mod addr_hoisting;
mod copy_hoisting;

mod temporaries;
#[cfg(test)]
mod testing;

use super::{Pass, Reach};
use crate::ir::{Func, Inst, Row};

pub const PASSES: &[Pass] = &[
    Pass {
        flag: "destroy-addr-hoisting",
        summary: "Moves each destroy of a variable in memory up to its last use or a deinit barrier.",
        reach: Reach::OwnBody,
        run: addr_hoisting::run,
    },
    Pass {
        flag: "destroy-hoisting",
        summary: "Moves a destroy up to the last use where another copy keeps the object alive.",
        reach: Reach::OwnBody,
        run: copy_hoisting::run,
    },
    Pass {
        flag: "temp-rvalue-elimination",
        summary: "Removes a temporary copy in memory whose readers can read the original.",
        reach: Reach::OwnBody,
        run: temporaries::run,
    },
];

/// The rows that come just after `inst` has run: itself, or the label of each of its successors.
fn rows_after(func: Func, inst: Inst) -> Vec<Row> {
    match func[inst].is_terminator() {
        true => func[inst].successors().map(Row::Label).collect(),
        false => vec![inst.into()],
    }
}
