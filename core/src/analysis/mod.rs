//! Facts about a function that passes and overlays share. An edit to the function outdates them.

mod block_map;
mod copyable;
mod dead_ends;
mod dominators;
mod interior;
mod landmarks;
mod lexical;
mod live_range;
pub mod loops;
pub mod memory;
mod order;

pub use block_map::BlockMap;
pub use dead_ends::DeadEnds;
pub use dominators::Dominators;
pub use interior::InteriorUses;
pub use landmarks::{Landmarks, Places};
pub use lexical::Lexical;
pub use live_range::LiveRange;
pub use order::{postorder, postorder_from, reverse_postorder};
