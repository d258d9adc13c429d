//! Where addresses point, what instructions do to memory, and which are deinit barriers.
