//! Passes that shorten the lifetimes of values in memory.

use super::Pass;

pub const PASSES: &[Pass] = &[];
