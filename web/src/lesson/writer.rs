//! A teacher's own lesson: its Markdown, what the audit finds in it, and the lesson as it will look.

use gloo::timers::callback::Timeout;
use gloo::utils::window;
use ossa::permalink::pack;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::contents::file_button;
use super::reader::{Pages, use_lesson};
use super::{Place, Source};
use crate::browser::{address_with, storage};
use crate::export::save_text;
use crate::shell::use_lab;
use crate::state::Notice;
use crate::widgets::sentence;
use crate::worker::Client;

/// The number is the format's version.
const DRAFT_KEY: &str = "ossa-lab.lesson-draft.1";
const TEMPLATE: &str = include_str!("../../../static/lessons/template.md");
const PREVIEW_DELAY_MILLISECONDS: u32 = 300;
const UNSAVED: &str = "This browser's storage is full or blocked, so your lesson is not saved. Download it before you leave.";

#[derive(PartialEq, Properties)]
pub struct WriterProps {
    pub client: Client,
    pub part: String,
}

fn stored() -> Option<String> {
    storage()?.get_item(DRAFT_KEY).ok()?
}

#[component]
pub fn Writer(WriterProps { client, part }: &WriterProps) -> Html {
    let lab = use_lab();
    let text = use_state(|| stored().unwrap_or(TEMPLATE.into()));
    let source = use_state_eq(|| Source::Packed(pack(text.as_bytes())));
    use_effect_with((text.to_string(), source.setter()), |(text, source)| {
        let (text, source) = (text.clone(), source.clone());
        let timer = Timeout::new(PREVIEW_DELAY_MILLISECONDS, move || {
            source.set(Source::Packed(pack(text.as_bytes())))
        });
        move || drop(timer)
    });
    // There is one draft, so a second tab must follow the first or it would write over it.
    use_effect_with(text.setter(), |text| {
        let text = text.clone();
        let follow = gloo::events::EventListener::new(&window(), "storage", move |_| {
            stored().into_iter().for_each(|stored| text.set(stored))
        });
        move || drop(follow)
    });
    let answer = use_lesson(client, (*source).clone(), true);
    let last_good = use_mut_ref(|| None);
    if let Some(Ok(prepared)) = &answer {
        *last_good.borrow_mut() = Some(prepared.clone());
    }
    let prepared = last_good.borrow().clone();
    // The preview follows the caret.
    let caret_line = use_state_eq(|| None);
    use_effect_with((*caret_line, prepared.clone()), |(line, prepared)| {
        let mut parts = prepared.iter().flat_map(|read| &read.lesson.parts);
        if let Some(part) = parts.rfind(|part| Some(part.line) <= *line) {
            let part = part.name.clone();
            _ = window().location().replace(&Place::Writer { part }.href());
        }
    });
    let on_caret = Callback::from(move |area: HtmlTextAreaElement| {
        let caret = area.selection_start().ok().flatten().unwrap_or(0);
        let text = area.value();
        let before = text.encode_utf16().take(caret as usize);
        caret_line.set(Some(
            1 + before.filter(|&unit| unit == u16::from(b'\n')).count(),
        ));
    });
    let faults = match &answer {
        Some(Ok(prepared)) => prepared.faults.clone(),
        Some(Err(error)) => vec![error.clone()],
        None => Vec::new(),
    };
    let on_text = Callback::from({
        let (text, lab) = (text.setter(), lab.clone());
        move |new: String| {
            if storage().is_none_or(|storage| storage.set_item(DRAFT_KEY, &new).is_err()) {
                lab.notify(Notice::Trouble(UNSAVED.into()));
            }
            text.set(new);
        }
    });
    let on_file = Callback::from({
        let (on_text, is_untouched) = (on_text.clone(), *text == TEMPLATE);
        move |new| {
            if is_untouched
                || window().confirm_with_message("Replace the lesson that you are writing?")
                    == Ok(true)
            {
                on_text.emit(new);
            }
        }
    });
    let on_download = {
        let (text, title) = (
            text.clone(),
            prepared
                .as_ref()
                .map_or("lesson".into(), |prepared| prepared.lesson.title.clone()),
        );
        move |_| save_text(&title, "md", &text)
    };
    let shared = Place::Lesson {
        source: (*source).clone(),
        part: String::new(),
    }
    .href();
    let on_copy = {
        let (lab, address) = (lab.clone(), address_with(&shared[1..]));
        move |_| {
            lab.copy(
                address.clone(),
                "A link to your lesson is copied.",
                "The link could not be copied. Open it as a learner, and copy the address.",
            )
        }
    };
    html! {
        <>
            <section class="writer" aria-label="Write a lesson">
                <div class="lesson-actions">
                    <button class="primary" onclick={on_copy}>{"Copy link"}</button>
                    <button class="outlined" onclick={on_download}>{"Download"}</button>
                    {file_button(&lab, on_file)}
                    <a class="button outlined" href={shared}>{"Open as a learner"}</a>
                </div>
                <textarea aria-label="Lesson in Markdown" spellcheck="false" wrap="off" value={text.to_string()}
                    onclick={on_caret.reform(|event: MouseEvent| event.target_unchecked_into())}
                    onkeyup={on_caret.reform(|event: KeyboardEvent| event.target_unchecked_into())}
                    oninput={on_text.reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value())}/>
                <div class={classes!("feedback", if faults.is_empty() { "right" } else { "wrong" })} aria-live="polite" tabindex="0">
                    for fault in &faults { <p>{sentence(fault)}</p> }
                    if faults.is_empty() {
                        <p>{if answer.is_some() { "Each starter fails, each solution passes, and each claim holds." } else { "Checking…" }}</p>
                    }
                </div>
            </section>
            if let Some(prepared) = prepared {
                <Pages client={client.clone()} {prepared} place={Place::Writer { part: part.clone() }} part={part.clone()}/>
            }
        </>
    }
}
