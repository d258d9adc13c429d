//! The core runs in a worker. A [`Request`] is a question to it: [`Client`] asks, [`serve`] answers.
//!
//! The page never calls [`Request::answer`], so the linker leaves the core out of its module.

mod client;
mod packed;
pub mod requests;
mod server;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use client::{Client, Pending, use_request};
pub use packed::Packed;
pub use server::{Handler, Session, handler, serve};

/// A new kind of request must also be among a worker's handlers, in `src/bin/`.
pub trait Request: Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    /// Whether later answers depend on this request, so that a restarted worker must hear it again.
    const LASTING: bool = false;
    type Answer: Serialize + DeserializeOwned;

    fn answer(self, session: &mut Session) -> Self::Answer;
}
