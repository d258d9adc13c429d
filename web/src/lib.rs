//! OSSA Lab's page. It replays what the core decided, and knows nothing of SIL's semantics.
//!
//! `state`, `replay` and `examples` are plain Rust, tested natively. `worker` runs the core on
//! another thread, `browser` keeps drafts and history, and the rest are views.

pub mod browser;
pub mod editor;
pub mod examples;
pub mod export;
pub mod graph;
pub mod lesson;
pub mod log;
pub mod navigate;
pub mod player;
pub mod present;
pub mod replay;
pub mod run;
mod shared;
pub mod shell;
pub mod state;
mod steady;
mod text;
pub mod widgets;
pub mod worker;

pub use shared::Shared;

/// Faster and smaller than the standard library's allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
