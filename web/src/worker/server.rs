use gloo::events::EventListener;
use js_sys::Array;
use ossa::view::running::Runner;
use ossa::view::{Query, Workspace};
use serde_wasm_bindgen::{Error, from_value, to_value};
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::Request;

/// What the worker remembers between requests.
#[derive(Default)]
pub struct Session {
    pub workspace: Workspace,
    pub runner: Runner,
    pub(super) document: u32,
    /// The stage that `workspace` last worked out.
    pub(super) staged: Option<Query>,
}

impl Session {
    /// The workspace, with `query` as the stage last asked for.
    pub fn staged_at(&mut self, query: Query) -> &mut Workspace {
        if self.staged.as_ref() != Some(&query) {
            self.workspace.stage(self.staged.insert(query));
        }
        &mut self.workspace
    }
}

pub type Handler = (
    &'static str,
    fn(&mut Session, JsValue) -> Result<JsValue, Error>,
);

pub const fn handler<R: Request>() -> Handler {
    (R::NAME, |session, request| {
        to_value(&from_value::<R>(request)?.answer(session))
    })
}

/// Says that it is ready, then answers each `[name, request]` message in turn.
pub fn serve(handlers: &'static [&[Handler]]) {
    // Thrown, the message reaches the page as the worker's `error` event.
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(&panic.to_string())
    }));
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let mut session = Session::default();
    let replies = scope.clone();
    let listener = EventListener::new(&scope, "message", move |event| {
        let message: Array = event
            .unchecked_ref::<MessageEvent>()
            .data()
            .unchecked_into();
        let name = message.get(0).as_string().unwrap_or_default();
        let (_, handle) = handlers
            .iter()
            .copied()
            .flatten()
            .find(|(known, _)| *known == name)
            .expect("every request has a handler");
        let answer =
            handle(&mut session, message.get(1)).expect("requests and answers are plain data");
        replies.post_message(&answer).unwrap_throw();
    });
    listener.forget();
    scope.post_message(&JsValue::NULL).unwrap_throw();
}
