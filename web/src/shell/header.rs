//! The top bar: where a text comes from, which function is in view, and sharing.

use gloo::utils::document_element;
use ossa::view::SourceView;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::dialogs::{Drafts, Gallery, Help};
use super::use_lab;
use crate::Shared;
use crate::browser::storage;
use crate::navigate::FunctionList;
use crate::state::Action;
use crate::widgets::{Select, icon_button, icons, prefers};

const THEME_KEY: &str = "ossa-lab.theme";

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Gallery,
    Functions,
    Drafts,
    Help,
    Export,
}

#[derive(PartialEq, Properties)]
pub struct HeaderProps {
    pub on_toggle_editor: Callback<MouseEvent>,
}

#[component]
pub fn Header(props: &HeaderProps) -> Html {
    let lab = use_lab();
    let open = use_state_eq(|| None);
    use_effect_with((), |()| restore_theme());
    let show = Callback::from({
        let open = open.setter();
        move |dialog| open.set(dialog)
    });
    let opens = |dialog| show.reform(move |_| Some(dialog));
    let on_close = show.reform(|()| None);
    let on_file = {
        let lab = lab.clone();
        move |event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            input
                .files()
                .and_then(|files| files.get(0))
                .into_iter()
                .for_each(|file| lab.open_file(file));
            // Otherwise choosing the same file again would not count as a change.
            input.set_value("");
        }
    };
    let on_pick = use_callback(lab.state.dispatcher(), |name, dispatcher| {
        dispatcher.dispatch(Action::PickFunction(name))
    });
    let shown = lab.state.shown_function().map(str::to_owned);
    let source = lab
        .state
        .source
        .clone()
        .filter(|source| !source.functions.is_empty());
    html! {
        <header class="header">
            <h1>{"OSSA Lab"}</h1>
            <nav aria-label="Open">
                <a class="button" href={crate::lesson::Place::Contents.href()}>{"Course"}</a>
                <button onclick={opens(Open::Gallery)}>{"Examples"}</button>
                <label class="button">{"Open file"}<input class="visually-hidden" type="file" onchange={on_file}/></label>
                <button onclick={opens(Open::Drafts)}>{"Drafts"}</button>
            </nav>
            if let Some(source) = source {
                <div class="function-tools">
                    <FunctionPicker {source} {shown} {on_pick}/>
                    {icon_button("Search the module", icons::SEARCH, opens(Open::Functions))}
                </div>
            }
            <div class="header-tools">
                {icon_button("Show or hide the editor", icons::SIDEBAR, props.on_toggle_editor.clone())}
                {crate::present::present_button(&lab)}
                {icon_button("Switch between light and dark", icons::THEME, Callback::from(|_| switch_theme()))}
                {icon_button("Keys and help", icons::HELP, opens(Open::Help))}
                if !lab.log.is_shown {
                    <button disabled={lab.state.shown_function().is_none()} onclick={opens(Open::Export)}>{"Export"}</button>
                    <button class="outlined" onclick={move |_| lab.share()}>{"Share"}</button>
                    <crate::present::ShareOptions/>
                }
            </div>
            {match *open {
                Some(Open::Gallery) => html!(<Gallery {on_close}/>),
                Some(Open::Functions) => html!(<FunctionList {on_close}/>),
                Some(Open::Drafts) => html!(<Drafts {on_close}/>),
                Some(Open::Help) => html!(<Help {on_close}/>),
                Some(Open::Export) => html!(<crate::export::PlaygroundExports {on_close}/>),
                None => Html::default(),
            }}
        </header>
    }
}

#[derive(PartialEq, Properties)]
struct PickerProps {
    source: Shared<SourceView>,
    shown: Option<String>,
    on_pick: Callback<String>,
}

#[component]
fn FunctionPicker(
    PickerProps {
        source,
        shown,
        on_pick,
    }: &PickerProps,
) -> Html {
    let options: Vec<String> = source
        .functions
        .iter()
        .map(|function| function.title.clone())
        .collect();
    let selected = source
        .functions
        .iter()
        .position(|function| Some(&function.name) == shown.as_ref());
    let source = source.clone();
    let on_select = on_pick.reform(move |index: usize| source.functions[index].name.clone());
    html!(<Select class="function-picker" label="Function" {options} {selected} {on_select}/>)
}

fn restore_theme() {
    if let Some(theme) = storage().and_then(|storage| storage.get_item(THEME_KEY).ok()?) {
        _ = document_element().set_attribute("data-theme", &theme);
    }
}

fn switch_theme() {
    let chosen = document_element().get_attribute("data-theme");
    let is_dark = chosen.map_or_else(
        || prefers("(prefers-color-scheme: dark)"),
        |theme| theme == "dark",
    );
    let theme = if is_dark { "light" } else { "dark" };
    _ = document_element().set_attribute("data-theme", theme);
    storage()
        .into_iter()
        .for_each(|storage| _ = storage.set_item(THEME_KEY, theme));
}
