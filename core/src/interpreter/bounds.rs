//! What one run may use. A run that needs more ends with [`Ending::OverLimit`](super::Ending).

/// Instructions, unless the caller says otherwise. Work on a large value costs more than one.
pub const FUEL: u64 = 1_000_000;

/// Calls and deinits in progress.
pub const CALL_DEPTH: usize = 100_000;

/// Values in all frames together.
pub const FRAME_VALUES: usize = 4_000_000;

/// Objects, boxes, closures and stack slots, freed ones included.
pub const ALLOCATIONS: usize = 250_000;

pub const EVENTS: usize = 500_000;

/// Fields in one value, at any depth.
pub const VALUE_PARTS: u32 = 4096;

/// Values inside values. This bounds all recursion on values.
pub const VALUE_DEPTH: u32 = 64;
