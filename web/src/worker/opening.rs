//! The first example is shown before the worker has been downloaded. The build asks the worker the
//! questions that a first visit will ask, and the page comes with its answers.

use js_sys::{Array, JSON, Reflect};
use ossa::view::TextRange;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::requests::{GetCatalog, GetMentions, GetStage, SetSource};
use super::{Packed, Request, Session, message};
use crate::examples;
use crate::state::State;

#[wasm_bindgen]
extern "C" {
    /// What [`Rehearse`] answered, from `web/ts/page.ts`.
    #[wasm_bindgen(thread_local_v2, js_name = rehearsedAnswers)]
    static REHEARSED: JsValue;
}

fn key(message: &Array) -> JsValue {
    JSON::stringify(message).unwrap_throw().into()
}

pub(super) fn rehearsed_answer(message: &Array) -> Option<JsValue> {
    let answer = REHEARSED.with(|answers| Reflect::get(answers, &key(message)));
    answer.ok().filter(|answer| !answer.is_undefined())
}

/// Asked by `web/ts/rehearse.ts`. The answer pairs each question's key with its packed answer.
#[derive(Serialize, Deserialize)]
pub struct Rehearse;

impl Request for Rehearse {
    const NAME: &'static str = "rehearse";
    type Answer = Vec<(String, Vec<u8>)>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let (mut state, example) = (State::default(), &examples::all()[0]);
        state.open(example.link.clone(), Some(example));
        let whole_text = TextRange {
            from: 0,
            to: state.text.encode_utf16().count() as u32,
        };
        let query = state.query(0).expect("a link has a pipeline");
        vec![
            rehearse(GetCatalog, session),
            rehearse(SetSource::of(&state), session),
            rehearse(GetMentions(whole_text), session),
            rehearse(
                GetStage {
                    query,
                    selection: None,
                },
                session,
            ),
        ]
    }
}

fn rehearse<R, T>(request: R, session: &mut Session) -> (String, Vec<u8>)
where
    R: Request<Answer = Packed<T>>,
    T: Serialize,
{
    let key = key(&message(&request)).as_string().unwrap_throw();
    let bytes = postcard::to_allocvec(&request.answer(session).0);
    (key, bytes.expect("answers are plain data"))
}
