//! Finding one's way in a large module or function: searching, folding, overlays, a text diff, and
//! asking why an instruction is still there.

mod diff;
mod fate;
mod fold;
mod functions;
mod navigator;
mod overlays;
pub mod requests;

pub use fate::FatePanel;
pub use functions::FunctionList;
pub use navigator::Navigator;
pub use overlays::{Overlays, use_overlays};
