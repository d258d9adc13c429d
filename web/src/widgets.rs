//! Small pieces that every view uses.

use ossa::ir::Ownership;
use web_sys::{HtmlDialogElement, HtmlSelectElement};
use yew::prelude::*;

use crate::steady::use_steady;

/// Text with code between backticks.
pub fn sentence(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html!(<code>{part}</code>)
        } else {
            html!({ part })
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// "1 step", "2 steps".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The class that gives a value its look, everywhere.
pub fn ownership_class(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::Owned => "owned",
        Ownership::Guaranteed => "guaranteed",
        Ownership::Unowned => "unowned",
        Ownership::None => "trivial",
        Ownership::Unknown => "unknown",
    }
}

pub fn prefers(media_query: &str) -> bool {
    gloo::utils::window()
        .match_media(media_query)
        .ok()
        .flatten()
        .is_some_and(|list| list.matches())
}

/// Outlines on a 16-unit grid.
pub mod icons {
    pub const PLAY: &str = "M4.5 2.5v11l9-5.5z";
    pub const PAUSE: &str = "M4 3h2v10H4zM10 3h2v10h-2z";
    pub const NEXT: &str = "M6 3l5 5-5 5";
    pub const PREVIOUS: &str = "M10 3L5 8l5 5";
    pub const START: &str = "M12 3L7 8l5 5M4 3v10";
    pub const END: &str = "M4 3l5 5-5 5M12 3v10";
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const PLUS: &str = "M8 3v10M3 8h10";
    pub const MINUS: &str = "M3 8h10";
    pub const FIT: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
    pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5l3 3";
    pub const SIDEBAR: &str = "M2 3h12v10H2zM6.5 3v10";
    pub const THEME: &str = "M13.5 9.5A5.7 5.7 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7z";
    pub const HELP: &str = "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 9.8M8 12.8v.1";
}

pub fn icon(outline: &'static str) -> Html {
    html!(<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={outline}/></svg>)
}

pub fn icon_button(
    label: impl Into<AttrValue>,
    outline: &'static str,
    onclick: Callback<MouseEvent>,
) -> Html {
    let label = label.into();
    html!(<button class="icon-button" aria-label={&label} title={&label} {onclick}>{icon(outline)}</button>)
}

pub fn toggle(label: &'static str, checked: bool, onchange: Callback<Event>) -> Html {
    html!(<label class="toggle"><input type="checkbox" {checked} {onchange}/>{label}</label>)
}

/// Hundreds of options take longer to lay out than a graph, so they let it come first.
const MOST_EAGER_OPTIONS: usize = 100;
const FILL_DELAY_MILLISECONDS: u32 = 400;

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: AttrValue,
    pub options: Vec<String>,
    pub selected: Option<usize>,
    pub on_select: Callback<usize>,
    #[prop_or_default]
    pub class: Classes,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    let is_long = props.options.len() > MOST_EAGER_OPTIONS;
    let is_filled = use_steady(is_long.then_some(()), FILL_DELAY_MILLISECONDS) || !is_long;
    let (options, selected) = match props.selected {
        selected if is_filled => (
            &props.options[..],
            selected.map_or(-1, |index| index as i32),
        ),
        Some(index) => (&props.options[index..=index], 0),
        None => (&[][..], -1),
    };
    // The `selected` attribute stops counting once the user has chosen.
    use_effect_with(
        (node.clone(), selected, options.to_vec()),
        |(node, selected, _)| {
            if let Some(select) = node.cast::<HtmlSelectElement>() {
                select.set_selected_index(*selected);
            }
        },
    );
    let onchange = props.on_select.reform(move |event: Event| {
        let select: HtmlSelectElement = event.target_unchecked_into();
        let chosen = select.selected_index();
        // The owner decides what is shown; a menu of commands returns to its title.
        select.set_selected_index(selected);
        chosen as usize
    });
    html! {
        <select ref={node} class={props.class.clone()} aria-label={&props.label} title={&props.label} {onchange}>
            for option in options { <option>{option}</option> }
        </select>
    }
}

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    pub title: AttrValue,
    pub on_close: Callback<()>,
    #[prop_or_default]
    pub class: Classes,
    pub children: Html,
}

/// A modal dialog, open for as long as it is rendered.
#[component]
pub fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let opener = gloo::utils::document().active_element();
        node.cast::<HtmlDialogElement>()
            .into_iter()
            .for_each(|dialog| _ = dialog.show_modal());
        // A dialog that is removed, not closed, does not hand the focus back.
        let refocus = move || {
            opener
                .map(wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>)
                .map(|opener| opener.focus())
        };
        || _ = gloo::timers::callback::Timeout::new(0, || _ = refocus()).forget()
    });
    let on_backdrop = {
        let node = node.clone();
        props.on_close.filter_reform(move |event: MouseEvent| {
            (event.target_dyn_into() == node.get()).then_some(())
        })
    };
    html! {
        <dialog ref={node} class={props.class.clone()} aria-label={&props.title} onclose={props.on_close.reform(|_| ())}
            onclick={move |event| _ = on_backdrop.emit(event)}>
            <div class="dialog-head">
                <h2>{&props.title}</h2>
                {icon_button("Close", icons::CLOSE, props.on_close.reform(|_| ()))}
            </div>
            <div class="dialog-body">{props.children.clone()}</div>
        </dialog>
    }
}
