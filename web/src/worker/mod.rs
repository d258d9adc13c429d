//! The core runs in a worker. A [`Request`] is a question to it: [`Client`] asks, [`serve`] answers.
//!
//! The page never calls [`Request::answer`], so the linker leaves the core out of its module.

mod client;
mod opening;
mod packed;
pub mod requests;
mod server;

use js_sys::Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::UnwrapThrowExt;

pub use client::{Client, Pending, use_request};
pub use packed::Packed;
pub use server::{Handler, Session, handler, serve};

/// A new kind of request must also be among the handlers in `src/bin/worker.rs`.
pub trait Request: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    /// Whether later answers depend on this request, so that a restarted worker must hear it again.
    const LASTING: bool = false;
    type Answer: Serialize + DeserializeOwned;

    fn answer(self, session: &mut Session) -> Self::Answer;

    /// Whether it takes so little time that the next request should not wait for its answer.
    fn is_brief(&self) -> bool {
        false
    }
}

fn message<R: Request>(request: &R) -> Array {
    let payload = serde_wasm_bindgen::to_value(request).expect_throw("a request is plain data");
    Array::of2(&R::NAME.into(), &payload)
}
