//! The core of OSSA Lab. It has no DOM and does no I/O, so the page's worker and `ossa-opt` share it.

pub mod analysis;
pub mod diagnostic;
pub mod export;
pub mod import;
pub mod interpreter;
pub mod ir;
pub mod layout;
pub mod lesson;
pub mod limits;
pub mod matching;
pub mod passes;
pub mod permalink;
#[cfg(any(test, feature = "properties"))]
pub mod properties;
pub mod settings;
pub mod syntax;
pub mod table;
pub mod trace;
pub mod types;
pub mod verify;
pub mod view;
