//! One lesson, a part at a time.

use ossa::lesson::Part;
use yew::prelude::*;

use super::part::PartView;
use super::requests::{GLOSSARY, GetLesson, Prepared};
use super::{Place, Source, progress};
use crate::Shared;
use crate::widgets::sentence;
use crate::worker::{Client, Packed, use_request};

/// The last answer, which stays while a newer one is on its way.
#[hook]
pub fn use_lesson(
    client: &Client,
    source: Source,
    with_audit: bool,
) -> Option<Result<Shared<Prepared>, String>> {
    let lesson = use_state(|| None);
    let setter = lesson.setter();
    use_request(
        client,
        source,
        move |source| {
            Some(GetLesson {
                source: source.clone(),
                with_audit,
            })
        },
        move |answer| setter.set(Some(answer.and_then(|Packed(read)| read).map(Shared::new))),
    );
    (*lesson).clone()
}

#[derive(PartialEq, Properties)]
pub struct ReaderProps {
    pub client: Client,
    pub place: Place,
}

#[component]
pub fn Reader(ReaderProps { client, place }: &ReaderProps) -> Html {
    let Place::Lesson { source, part } = place.clone() else {
        unreachable!("the reader is given only lessons")
    };
    match use_lesson(client, source.clone(), false) {
        Some(Ok(prepared)) if prepared.source == source => {
            html!(<Pages client={client.clone()} {prepared} place={place.clone()} {part}/>)
        }
        Some(Err(error)) => html! {
            <section class="contents" aria-label="Course">
                <p class="failure" role="alert"><span>{sentence(&error)}</span></p>
                <div class="lesson-actions"><a class="button outlined" href={Place::Contents.href()}>{"All lessons"}</a></div>
            </section>
        },
        _ => {
            html!(<section class="lesson" aria-label="Lesson" aria-busy="true"><p class="lesson-body">{"Loading the lesson…"}</p></section>)
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct PagesProps {
    pub client: Client,
    pub prepared: Shared<Prepared>,
    pub place: Place,
    pub part: String,
}

#[component]
pub fn Pages(
    PagesProps {
        client,
        prepared,
        place,
        part,
    }: &PagesProps,
) -> Html {
    let redraw = use_force_update();
    let parts = &prepared.lesson.parts;
    let index = parts
        .iter()
        .position(|each| each.name == *part)
        .unwrap_or(0);
    let href = |index: usize| parts.get(index).map(|part| place.href_of_part(&part.name));
    let (previous, next) = (index.checked_sub(1).and_then(href), href(index + 1));
    let next_lesson = prepared
        .next
        .as_ref()
        .map(|name| Place::named(name, "").href());
    let neighbours = [previous.clone(), next.clone().or(next_lesson.clone())];
    let is_preview = matches!(place, Place::Writer { .. });
    let is_glossary = prepared.source == Source::Named(GLOSSARY.into());
    let lesson_key = if is_preview {
        "preview".into()
    } else {
        prepared.source.key()
    };
    let storage_key = |part: &Part| progress::key(&lesson_key, &part.name);
    let step = |(position, part): (usize, &Part)| {
        let is_solved = progress::load(&storage_key(part)).solved;
        let title = part.title.replace('`', "");
        let (class, label) = match (&part.exercise, is_solved) {
            (None, _) => (None, title.clone()),
            (Some(_), false) => (Some("exercise"), format!("{title} (exercise)")),
            (Some(_), true) => (Some("exercise solved"), format!("{title} (solved)")),
        };
        let face = match (is_glossary, is_solved) {
            (true, _) => title,
            (false, true) => "✓".into(),
            (false, false) => (position + 1).to_string(),
        };
        html!(<a {class} href={href(position)} title={label.clone()} aria-label={label} aria-current={(position == index).then_some("step")}>{face}</a>)
    };
    let (onward, words) = match (next, next_lesson) {
        (Some(href), _) => (href, "Next"),
        (None, Some(href)) => (href, "Next lesson"),
        (None, None) => (Place::Contents.href(), "All lessons"),
    };
    let own_key = storage_key(&parts[index]);
    let is_open = parts[index].exercise.is_some() && !progress::load(&own_key).solved;
    html! {
        <section class="lesson" aria-label="Lesson">
            <div class="lesson-head">
                <h2><a href={Place::Contents.href()}>{"Course"}</a>{sentence(&prepared.lesson.title)}</h2>
                if matches!(place, Place::Lesson { source: Source::Packed(_), .. }) {
                    <small class="badge">{"A shared lesson, not part of the course"}</small>
                }
                <nav class={classes!("lesson-parts", is_glossary.then_some("terms"))} aria-label="Parts">{for parts.iter().enumerate().map(step)}</nav>
            </div>
            {for [html!(<PartView key={own_key.clone()} client={client.clone()} prepared={prepared.clone()} {index} storage_key={own_key.clone()} {is_preview} {neighbours}
                on_progress={move |()| redraw.force_update()}/>)]}
            <div class="lesson-foot">
                if let Some(href) = previous { <a class="button" {href}>{"Back"}</a> }
                <a class={classes!("button", "onward", if is_open { "outlined" } else { "primary" })} href={onward}>{words}</a>
            </div>
        </section>
    }
}
