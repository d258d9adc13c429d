//! Passes that shorten the lifetimes of values and remove their copies.

use super::Pass;

pub const PASSES: &[Pass] = &[];
