//! What instructions and calls do to memory, and which memory an address names.
//!
//! Most of it is methods on `Func`. Every answer errs on the side of "may".

mod access;
mod alias;
mod barriers;
mod callees;
mod contents;
mod effects;
mod escape;
mod path;
mod summary;
#[cfg(test)]
mod tests;

pub use access::{AccessPath, Base};
pub use alias::Location;
pub use barriers::BarrierCause;
pub use effects::Effects;
pub use path::{Index, Path, Step};
pub use summary::{Escape, EscapeTarget};
