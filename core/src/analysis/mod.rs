//! Facts about a function that passes and overlays share. An edit to the function outdates them.

mod copyable;
mod dead_ends;
mod dominators;
mod interior;
mod lexical;
mod live_range;
pub mod loops;
pub mod memory;
mod order;

pub use dead_ends::DeadEnds;
pub use dominators::Dominators;
pub use interior::InteriorUses;
pub use lexical::Lexical;
pub use live_range::LiveRange;
pub use order::{postorder, postorder_from, reverse_postorder};
