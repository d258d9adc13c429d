//! The gallery, the list of drafts, and help.

use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::{Lab, use_lab};
use crate::browser::drafts::{self, Draft};
use crate::examples::{self, Example};
use crate::widgets::{Dialog, counted, icon_button, icons, sentence};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub on_close: Callback<()>,
}

/// Closes the dialog, then acts.
fn choose(lab: &Lab, props: &Props, act: impl Fn(&Lab) + 'static) -> Callback<MouseEvent> {
    let (lab, on_close) = (lab.clone(), props.on_close.clone());
    Callback::from(move |event: MouseEvent| {
        if !(event.ctrl_key() || event.meta_key()) {
            event.prevent_default();
            on_close.emit(());
            act(&lab);
        }
    })
}

#[component]
pub fn Gallery(props: &Props) -> Html {
    let lab = use_lab();
    let mut groups: Vec<&str> = Vec::new();
    for example in examples::all() {
        if !groups.contains(&example.group.as_str()) {
            groups.push(&example.group);
        }
    }
    let card = |example: &'static Example| {
        html! {
            <a class="card" href={format!("#example={}", example.name)} onclick={choose(&lab, props, |lab| lab.open_example(example))}
                aria-current={lab.state.example.is_some_and(|shown| shown.name == example.name).to_string()}>
                <strong>{sentence(&example.title)}</strong>
                <span>{sentence(&example.blurb)}</span>
                if example.link.versus.is_some() { <small class="badge">{"two sides"}</small> }
            </a>
        }
    };
    html! {
        <Dialog title="Examples" class="wide" on_close={&props.on_close}>
            for group in groups {
                <h3>{group}</h3>
                <div class="cards">{for examples::all().iter().filter(|example| example.group == group).map(card)}</div>
            }
        </Dialog>
    }
}

#[component]
pub fn Drafts(props: &Props) -> Html {
    let lab = use_lab();
    let all = use_state(drafts::all);
    let item = |draft: &Draft| {
        let (id, text) = (draft.id.clone(), &draft.content.text);
        let title = draft
            .content
            .function
            .as_deref()
            .or(text.trim_start().lines().next())
            .unwrap_or_default();
        let saved = js_sys::Date::new(&JsValue::from(draft.saved_at as f64))
            .to_locale_string("default", &JsValue::UNDEFINED);
        let on_delete = Callback::from({
            let (id, all) = (id.clone(), all.setter());
            move |_| {
                if gloo::utils::window().confirm_with_message("Delete this draft for good?")
                    == Ok(true)
                {
                    drafts::delete(&id);
                    all.set(drafts::all());
                }
            }
        });
        html! {
            <li>
                <button class="card" onclick={choose(&lab, props, move |lab| lab.open_draft(id.clone()))}>
                    <strong><code>{title}</code></strong>
                    <span>{format!("{}, saved {}", counted(text.lines().count(), "line"), String::from(saved))}</span>
                </button>
                {icon_button("Delete this draft", icons::CLOSE, on_delete)}
            </li>
        }
    };
    html! {
        <Dialog title="Drafts" on_close={&props.on_close}>
            <p>{"Whatever you edit is kept here, in this browser alone. Editing an example or a link starts a new draft."}</p>
            <ul class="drafts">{for all.iter().map(item)}</ul>
            <button class="outlined" onclick={choose(&lab, props, |lab| lab.open_text(String::new()))}>{"Start an empty draft"}</button>
        </Dialog>
    }
}

const KEYS: &[(&str, &str)] = &[
    ("Space", "Play or pause"),
    (
        "← →",
        "Previous and next step; a clicker's Page Up and Page Down too",
    ),
    ("Home End", "The start, and the result"),
    (
        "↑ ↓ Shift+← Shift+→",
        "Pan the graph that has the focus; or drag, or scroll",
    ),
    (
        "+ - 0",
        "Zoom in, zoom out, fit; or pinch, or scroll with Ctrl",
    ),
    (
        "Enter Shift+Enter",
        "In the graph's search, the next and the previous match",
    ),
    (
        "[ ]",
        "In a compiler log, the previous and the next snapshot",
    ),
    ("Ctrl+Space", "In the editor, list the opcodes"),
    (
        "F8 Ctrl+Shift+M",
        "In the editor, go to the next problem, and list them all",
    ),
    ("Ctrl+F", "In the editor, find and replace"),
];

#[component]
pub fn Help(props: &Props) -> Html {
    html! {
        <Dialog title="Keys and help" on_close={&props.on_close}>
            <p>{sentence("Paste what `swiftc -emit-silgen` or `-emit-sil` prints, add passes, and press Play. Nothing leaves your browser.")}</p>
            <p>{"Click a value in a graph, or move the editor's caret onto it, to see its ownership, its uses and its lifetime. Click an opcode to ask why its instruction is still there."}</p>
            <dl class="keys">
                for (keys, meaning) in KEYS {
                    <dt>for key in keys.split(' ') { <kbd>{key}</kbd> }</dt>
                    <dd>{*meaning}</dd>
                }
            </dl>
        </Dialog>
    }
}
