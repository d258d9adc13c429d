//! Functions, blocks, instructions and values.

mod entities;

pub use entities::*;
