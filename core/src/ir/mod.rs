//! Functions, blocks, instructions and values.
//!
//! Nothing here knows about passes or the page. Passes change a body only through `trace::Editor`.

mod body;
mod edit;
mod entities;
mod func;
mod infer;
mod inst;
mod inst_table;
mod module;
mod operands;
mod phis;
mod stack;
#[cfg(test)]
mod tests;
mod uses;

pub use body::*;
pub use edit::*;
pub use entities::*;
pub use func::*;
pub(crate) use infer::infer_module;
pub use inst::*;
pub use module::*;
pub use phis::{Handovers, find_enclosing};

pub use crate::table::{Flag, Opcode, OperandOwnership};
