//! The viewer for compiler logs: each function's snapshots, in the playground's Before/After view.
//!
//! A log stays a `Blob`. The worker indexes it in chunks, and later reads just the snapshots asked for.

mod browsing;
mod chart;
mod held;
mod list;
mod requests;
mod stage;
#[cfg(test)]
mod tests;
mod viewer;

use ossa::import::timeline::Timelines;
use yew::prelude::*;

pub use held::{HeldLog, use_held_log};
pub use requests::HANDLERS;

use crate::Shared;
use crate::shell::use_lab;
use crate::widgets::{icon_button, icons, sentence};
use crate::worker::{Client, Packed, use_request};
use held::Source;
use requests::{IndexChunk, Progress};

#[derive(PartialEq, Properties)]
struct SourceProps {
    source: Shared<Source>,
}

/// The log if it is in view, or else the way back to it.
#[component]
pub fn LogPanel() -> Html {
    let lab = use_lab();
    html! {
        if let Some(source) = lab.log.source() { <Opening key={source.number} source={&source}/> }
    }
}

enum Reading {
    At(usize),
    Done(Shared<Timelines>),
    /// Why, in a sentence.
    Stopped(String),
}

#[component]
fn Opening(SourceProps { source }: &SourceProps) -> Html {
    let lab = use_lab();
    let client = (*use_memo((), |()| Client::new(false))).clone();
    let reading = use_state(|| Reading::At(0));
    let offset = if let Reading::At(offset) = *reading {
        Some(offset)
    } else {
        None
    };
    let (log, setter) = (source.blob.clone(), reading.setter());
    use_request(
        &client,
        offset,
        |offset| {
            Some(IndexChunk {
                log,
                offset: (*offset)?,
            })
        },
        move |answer| {
            setter.set(match answer.and_then(|Packed(progress)| progress) {
                Ok(Progress::Next(offset)) => Reading::At(offset),
                Ok(Progress::Done(log)) if log.functions.is_empty() => Reading::Stopped(
                    "This log holds no whole function. If you used `-sil-print-function`, check that it was given the mangled name.".into(),
                ),
                Ok(Progress::Done(log)) => Reading::Done(Shared::new(log)),
                Err(reason) => Reading::Stopped(reason),
            })
        },
    );
    let set = |next: fn() -> Reading| {
        let setter = reading.setter();
        Callback::from(move |_| setter.set(next()))
    };
    let megabytes = |bytes: f64| format!("{:.0}", bytes / 1e6);
    let size = source.blob.size();
    let body = match &*reading {
        Reading::Done(log) => html!(<viewer::Viewer {source} {log} {client}/>),
        _ if !lab.log.is_shown => Html::default(),
        &Reading::At(offset) => html! {
            <div class="lane empty log-opening" aria-busy="true">
                <h2>{"Reading "}{&source.name}</h2>
                <progress aria-label="Reading the log" max={size.to_string()} value={offset.to_string()}/>
                <p>{format!("{} of {} MB", megabytes(offset as f64), megabytes(size))}</p>
                <button class="outlined" onclick={set(|| Reading::Stopped("Reading was cancelled.".into()))}>{"Cancel"}</button>
            </div>
        },
        Reading::Stopped(reason) => html! {
            <div class="lane empty log-opening">
                <h2>{&source.name}</h2>
                <p role="alert">{sentence(reason)}</p>
                <button class="outlined" onclick={set(|| Reading::At(0))}>{"Read it again"}</button>
            </div>
        },
    };
    let (back, close) = (lab.clone(), lab.clone());
    html! {
        <>
            if !lab.log.is_shown && matches!(*reading, Reading::Done(_)) {
                <div class="log-return">
                    <button onclick={move |_| back.log.show(&back)}>{"← Back to "}{&source.name}</button>
                    {icon_button("Close the log", icons::CLOSE, Callback::from(move |_| close.log.close()))}
                </div>
            }
            {body}
        </>
    }
}
