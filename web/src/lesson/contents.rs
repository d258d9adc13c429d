//! The course's front page.

use gloo::utils::window;
use ossa::limits::LESSON_BYTES;
use ossa::permalink::pack;
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::requests::{GLOSSARY, GetContents, Listed};
use super::{Place, Source, progress, prose};
use crate::browser::read_text;
use crate::shell::{Lab, use_lab};
use crate::state::Notice;
use crate::widgets::sentence;
use crate::worker::{Client, Packed, use_request};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub client: Client,
}

fn solved(lesson: &Listed) -> usize {
    let is_solved = |part: &&String| progress::load(&progress::key(&lesson.name, part)).solved;
    lesson.exercises.iter().filter(is_solved).count()
}

#[component]
pub fn Contents(Props { client }: &Props) -> Html {
    let lab = use_lab();
    let answer = use_state(|| None);
    use_request(client, (), |()| Some(GetContents), {
        let answer = answer.setter();
        move |listed| answer.set(Some(listed.map(|Packed(listed)| listed)))
    });
    let lessons: Vec<&Listed> = answer
        .iter()
        .flatten()
        .flatten()
        .filter(|lesson| lesson.name != GLOSSARY)
        .collect();
    let done: usize = lessons.iter().map(|lesson| solved(lesson)).sum();
    let total: usize = lessons.iter().map(|lesson| lesson.exercises.len()).sum();
    let next = lessons
        .iter()
        .find(|lesson| solved(lesson) < lesson.exercises.len());
    let card = |(lesson, number): (&&Listed, u32)| {
        let (done, total) = (solved(lesson), lesson.exercises.len());
        html! {
            <a class="card" href={Place::named(&lesson.name, "").href()}>
                <strong><span class="lesson-number">{number}</span>{sentence(&lesson.title)}</strong>
                <div class="lesson-summary">{prose::view(&lesson.summary)}</div>
                <small class={classes!("badge", (done == total).then_some("complete"))}>{format!("{done} of {total} solved")}</small>
            </a>
        }
    };
    let open = Callback::from(|markdown: String| {
        let place = Place::Lesson {
            source: Source::Packed(pack(markdown.as_bytes())),
            part: String::new(),
        };
        _ = window().location().set_hash(&place.href());
    });
    html! {
        <section class="contents" aria-label="Course">
            <h2>{"Ownership SSA, from the beginning"}</h2>
            <p>{"How Swift decides when each object is freed. You need to read a little Swift, and nothing about compilers. Your progress stays in this browser."}</p>
            if let Some(Err(error)) = &*answer { <p class="failure" role="alert">{error}</p> }
            <div class="lesson-actions">
                if let Some(next) = next {
                    <a class="button primary" href={Place::named(&next.name, "").href()}>{if done == 0 { "Start the course" } else { "Continue" }}</a>
                }
                <a class="button outlined" href={Place::named(GLOSSARY, "").href()}>{"Glossary"}</a>
                <span>{if answer.is_none() { "Loading the lessons…".into() } else { format!("{done} of {total} exercises solved") }}</span>
            </div>
            <div class="cards">{for lessons.iter().zip(1..).map(card)}</div>
            <div class="lesson-actions">
                <a class="button outlined" href={Place::Writer { part: String::new() }.href()}>{"Write a lesson"}</a>
                {file_button(&lab, open)}
                <a class="button" href="#">{"Back to the playground"}</a>
            </div>
        </section>
    }
}

/// Gives the text of a Markdown file that the user picks.
pub fn file_button(lab: &Lab, on_text: Callback<String>) -> Html {
    let lab = lab.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let Some(file) = input.files().and_then(|files| files.get(0)) else {
            return;
        };
        input.set_value("");
        let (lab, on_text) = (lab.clone(), on_text.clone());
        spawn_local(async move {
            let trouble =
                |why: String| lab.notify(Notice::Trouble(format!("`{}` {why}.", file.name())));
            if file.size() > LESSON_BYTES as f64 {
                return trouble(format!(
                    "is too large: the limit on lesson size is {} KB",
                    LESSON_BYTES / 1024
                ));
            }
            match read_text(&file, 0.0, file.size()).await {
                Some(text) => on_text.emit(text),
                None => trouble("could not be read".into()),
            }
        });
    };
    html!(<label class="button outlined">{"Open a lesson file"}<input class="visually-hidden" type="file" accept=".md,.txt" {onchange}/></label>)
}
