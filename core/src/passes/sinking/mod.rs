//! Passes that move instructions toward their uses.

use super::Pass;

pub const PASSES: &[Pass] = &[];
