//! The course: a lesson beside the playground, its exercises, the glossary, and writing lessons.
//!
//! The lessons and everything that judges an answer are in the worker.

mod clicker;
mod contents;
mod exercise;
mod gaps;
mod glossary;
mod part;
mod place;
mod progress;
mod prose;
mod reader;
mod requests;
mod writer;

use yew::prelude::*;

pub use gaps::Gaps;
pub use glossary::with_terms;
pub use place::{Place, Source};
pub use requests::HANDLERS;

use crate::shell::use_lab;
use crate::worker::Client;

/// Whatever the address asks for, and the glossary's answer to a click on a term.
#[component]
pub fn Course() -> Html {
    let lab = use_lab();
    let client = (*use_memo((), |()| Client::new(false))).clone();
    let page = match lab.state.venue.place.clone() {
        None => Html::default(),
        Some(Place::Contents) => html!(<contents::Contents client={client.clone()}/>),
        Some(Place::Writer { part }) => html!(<writer::Writer client={client.clone()} {part}/>),
        Some(place @ Place::Lesson { .. }) => {
            html!(<reader::Reader client={client.clone()} {place}/>)
        }
    };
    html!(<>{page}<glossary::Definitions {client}/></>)
}
