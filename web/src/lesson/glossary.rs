//! Terms link to the glossary. A click shows the entry on the spot, so nobody loses their place.

use gloo::events::{EventListener, EventListenerOptions};
use ossa::lesson::{Part, find_terms};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::contents::Props;
use super::requests::{GLOSSARY, GetLesson, Prepared};
use super::{Place, Source, prose};
use crate::widgets::{Dialog, sentence};
use crate::worker::{Packed, use_request};

pub fn term_link(name: &str, content: Html) -> Html {
    html!(<a class="term" data-term={name.to_owned()} href={Place::named(GLOSSARY, name).href()}>{content}</a>)
}

/// As [`sentence`], with each term a link.
pub fn with_terms(text: &str) -> Html {
    let piece = |(words, term): (&str, Option<String>)| match term {
        Some(name) => term_link(&name, html!({ words })),
        None => html!({ words }),
    };
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => find_terms(part).into_iter().map(piece).collect(),
        _ => html!(<code>{part}</code>),
    };
    text.split('`').enumerate().map(part).collect()
}

fn clicked_term(event: &Event) -> Option<String> {
    event
        .dyn_ref::<MouseEvent>()
        .filter(|click| !(click.ctrl_key() || click.meta_key()))?;
    event
        .target_dyn_into::<Element>()?
        .closest("[data-term]")
        .ok()??
        .get_attribute("data-term")
}

#[component]
pub fn Definitions(Props { client }: &Props) -> Html {
    let term = use_state_eq(|| None::<String>);
    let entries = use_state(|| None::<Result<Vec<Part>, String>>);
    use_effect_with(term.setter(), |term| {
        let (term, options) = (term.clone(), EventListenerOptions::enable_prevent_default());
        let clicks = EventListener::new_with_options(
            &gloo::utils::document(),
            "click",
            options,
            move |event| {
                if let Some(name) = clicked_term(event) {
                    event.prevent_default();
                    term.set(Some(name));
                }
            },
        );
        move || drop(clicks)
    });
    let request = GetLesson {
        source: Source::Named(GLOSSARY.into()),
        with_audit: false,
    };
    let is_wanted = term.is_some() && !matches!(*entries, Some(Ok(_)));
    use_request(
        client,
        is_wanted,
        |is_wanted| is_wanted.then_some(request),
        {
            let entries = entries.setter();
            move |answer: Result<Packed<Result<Prepared, String>>, String>| {
                entries.set(Some(
                    answer
                        .and_then(|Packed(read)| read)
                        .map(|read| read.lesson.parts),
                ))
            }
        },
    );
    let Some((name, entries)) = term.as_ref().zip(entries.as_ref()) else {
        return Html::default();
    };
    let on_close = Callback::from({
        let term = term.setter();
        move |()| term.set(None)
    });
    let found = entries
        .as_ref()
        .map_err(String::as_str)
        .and_then(|entries| {
            entries
                .iter()
                .find(|entry| entry.name == *name)
                .ok_or("The glossary has no such term.")
        });
    html! {
        <Dialog title={found.map_or("Glossary".into(), |entry| entry.title.clone())} class="definition" on_close={&on_close}>
            <div class="prose">{found.map_or_else(sentence, |entry| prose::view(&entry.prose))}</div>
            <a class="button outlined" href={Place::named(GLOSSARY, name).href()} onclick={on_close.reform(|_| ())}>{"See its live example"}</a>
        </Dialog>
    }
}
