//! What a pass did and why, one step at a time.

mod cue;

pub use cue::*;
