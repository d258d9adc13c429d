//! The core of OSSA Lab. It has no DOM and does no I/O, so the page's worker and `ossa-opt` share it.

pub mod import;
pub mod ir;
pub mod layout;
pub mod permalink;
pub mod settings;
pub mod trace;
pub mod view;
