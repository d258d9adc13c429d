//! What a pass did and why, one step at a time.
//!
//! A pass changes a function through an [`Editor`] and closes each step with a [`Reason`]. The same
//! code runs with recording on or off; with it off, reasons and cues are never worked out.

mod cue;
mod editor;
mod narrate;
mod recorder;

pub use cue::*;
pub use editor::Editor;
pub use narrate::{Narrator, Reason};
pub use recorder::{Recorder, Step};
