//! What instructions and calls do to memory, and which memory an address names.
//!
//! Most of it is methods on `Func`. Every answer errs on the side of "may".

mod access;
mod barriers;
mod callees;
mod effects;
mod path;
mod summary;

pub use access::{AccessPath, Base};
pub use barriers::BarrierCause;
pub use effects::Effects;
pub use path::{Path, Step};
pub use summary::{Escape, EscapeTarget};
