//! Passes that move variables out of heap boxes.

use super::Pass;

pub const PASSES: &[Pass] = &[];
