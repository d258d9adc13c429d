//! The lists that a pass keeps, and the functions it shows beside the one in view.

use ossa::trace::{Cue, Entry, Title};
use yew::prelude::*;

use super::tree;
use crate::editor::Snippet;
use crate::replay::Frame;
use crate::widgets::{ownership_class, sentence};

/// Of a longer list, only the newest entries are shown.
const MAX_ENTRIES: usize = 40;

pub(super) fn lists(frame: &Frame, on_select: &Callback<Option<String>>) -> Html {
    let recording = &frame.recording;
    if recording.lists.is_empty() && !recording.has_tree {
        return Html::default();
    }
    html! {
        <div class="board" role="group" aria-label="The pass's working" tabindex="0">
            if recording.has_tree { {tree::view(frame)} }
            for title in &recording.lists { {list(frame, title, on_select)} }
        </div>
    }
}

fn list(frame: &Frame, title: &Title, on_select: &Callback<Option<String>>) -> Html {
    let entries = frame.board.lists.get(title).map_or(&[][..], Vec::as_slice);
    let hidden = entries.len().saturating_sub(MAX_ENTRIES);
    let cues = frame.current().map_or(&[][..], |step| &step.cues);
    let is_pushed = |shown: &Entry| {
        cues.iter()
            .any(|cue| matches!(cue, Cue::Push { list, entry } if list == title && entry == shown))
    };
    let item = |key: String, entry: &Entry, class: Option<&'static str>| {
        let value = entry
            .value
            .and_then(|value| frame.recording.view.values.get(value.as_u32() as usize));
        let name = value.map(|value| value.name.clone());
        let look = value
            .filter(|value| value.name == entry.text)
            .map(|value| ownership_class(value.ownership));
        html! {
            <li {key} class={classes!("entry", class)} title={entry.text.clone()} onclick={on_select.reform(move |_| name.clone())}>
                <code class={look}>{&entry.text}</code>
                if !entry.tag.is_empty() { <small>{entry.tag.as_ref()}</small> }
                if let Some(class) = class { <span class="visually-hidden">{class}</span> }
            </li>
        }
    };
    let kept = entries.iter().enumerate().skip(hidden);
    let kept = kept.map(|(index, entry)| {
        item(
            format!("{index} {}", entry.text),
            entry,
            is_pushed(entry).then_some("pushed"),
        )
    });
    let popped = frame
        .board
        .popped
        .iter()
        .filter(|(list, _)| list == title)
        .take(MAX_ENTRIES)
        .enumerate();
    let popped = popped.map(|(index, (_, entry))| {
        item(
            format!("popped {index} {}", frame.steps_done()),
            entry,
            Some("popped"),
        )
    });
    html! {
        <div class="list">
            <h3>{title.as_ref()}<span>{entries.len()}</span></h3>
            <ol aria-label={title.to_string()}>
                if hidden > 0 { <li class="more">{format!("{hidden} more")}</li> }
                <>{for kept.chain(popped)}</>
            </ol>
        </div>
    }
}

pub(super) fn companions(frame: &Frame) -> Html {
    html! {
        if !frame.board.companions.is_empty() {
            <div class="companions">
                for companion in &frame.board.companions {
                    <figure>
                        <figcaption>{sentence(&companion.title)}</figcaption>
                        <Snippet sil={companion.sil.clone()}/>
                    </figure>
                }
            </div>
        }
    }
}
