//! Every function of the module: searchable, with sizes and the passes that change it.

use std::collections::BTreeSet;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::requests::GetChanges;
use crate::shell::use_lab;
use crate::state::Action;
use crate::widgets::{Dialog, counted, toggle};
use crate::worker::{Packed, use_request};

const MAX_LISTED: usize = 200;

#[derive(PartialEq, Properties)]
pub struct FunctionListProps {
    pub on_close: Callback<()>,
}

#[component]
pub fn FunctionList(FunctionListProps { on_close }: &FunctionListProps) -> Html {
    let lab = use_lab();
    let search = use_state(String::new);
    let (only_changed, by_size) = (use_state(|| false), use_state(|| false));
    let changes = use_state(|| None::<Vec<Vec<bool>>>);
    let settings = lab
        .state
        .query(0)
        .map(|query| query.settings)
        .unwrap_or_default();
    let set_changes = changes.setter();
    use_request(
        &lab.client,
        (lab.state.source.clone(), settings.clone()),
        |(_, settings)| Some(GetChanges(settings.clone())),
        move |answer| set_changes.set(answer.ok().map(|Packed(changes)| changes)),
    );
    let functions = lab
        .state
        .source
        .as_ref()
        .map_or(&[][..], |source| &source.functions);
    let changers = |index: usize| {
        let changed = changes
            .as_ref()
            .and_then(|changes| changes.get(index))
            .into_iter()
            .flatten();
        settings
            .passes
            .iter()
            .zip(changed)
            .filter(|(_, changed)| **changed)
            .map(|(pass, _)| pass)
    };
    let words = search.to_lowercase();
    let is_wanted = |&index: &usize| {
        let names = format!("{} {}", functions[index].title, functions[index].name).to_lowercase();
        words.split_whitespace().all(|word| names.contains(word))
            && (!*only_changed || changers(index).next().is_some())
    };
    let mut found: Vec<usize> = (0..functions.len()).filter(is_wanted).collect();
    if *by_size {
        found.sort_unstable_by_key(|&index| std::cmp::Reverse(functions[index].instructions));
    }
    let pick = {
        let (pick, on_close) = (lab.on(Action::PickFunction), on_close.clone());
        Callback::from(move |name: String| {
            on_close.emit(());
            pick.emit(name);
        })
    };
    let first = found.first().map(|&index| functions[index].name.clone());
    let on_enter = pick.filter_reform(move |event: KeyboardEvent| {
        first
            .clone()
            .filter(|_| event.key() == "Enter")
            .inspect(|_| event.prevent_default())
    });
    let flip = |flag: &UseStateHandle<bool>| {
        let flag = flag.clone();
        Callback::from(move |_| flag.set(!*flag))
    };
    let row = |&index: &usize| {
        let (function, name) = (&functions[index], functions[index].name.clone());
        html! {
            <li key={index}>
                <button onclick={pick.reform(move |_| name.clone())} title={function.name.clone()}
                    aria-current={(lab.state.shown_function() == Some(&function.name)).to_string()}>
                    <code>{&function.title}</code>
                    <span class="changers">for pass in changers(index).collect::<BTreeSet<_>>() { <span class="badge">{pass}</span> }</span>
                    <small>{format!("{}, {}", counted(function.blocks as usize, "block"), counted(function.instructions as usize, "instruction"))}</small>
                </button>
            </li>
        }
    };
    let set_search = search.setter();
    html! {
        <Dialog title="Find a function" class="wide function-list" {on_close}>
            <div class="function-filters">
                <input type="search" autofocus=true aria-label="Name" placeholder="Demangled or mangled name" onkeydown={move |event| _ = on_enter.emit(event)}
                    oninput={move |event: InputEvent| set_search.set(event.target_unchecked_into::<HtmlInputElement>().value())}/>
                {toggle("Only those that change", *only_changed, flip(&only_changed))}
                {toggle("Largest first", *by_size, flip(&by_size))}
            </div>
            <p aria-live="polite">
                {format!("{} of {}", found.len(), counted(functions.len(), "function"))}
                if found.len() > MAX_LISTED { {format!("; the first {MAX_LISTED} are listed")} }
                if changes.is_none() { {". Running the passes…"} }
            </p>
            <ul>{for found.iter().take(MAX_LISTED).map(row)}</ul>
        </Dialog>
    }
}
