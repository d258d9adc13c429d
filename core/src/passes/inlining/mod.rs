//! Passes that put a callee's body in the place of a call.

use super::Pass;

pub const PASSES: &[Pass] = &[];
