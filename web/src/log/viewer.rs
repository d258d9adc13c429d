//! An indexed log: the timeline on the left, and two snapshots on the right.

use std::rc::Rc;

use gloo::events::EventListener;
use ossa::import::timeline::Timelines;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::browsing::{Browsing, LogAction};
use super::held::Source;
use super::requests::{Compare, Follow, Verify};
use super::{chart, list, stage};
use crate::Shared;
use crate::shell::{inspector, use_lab};
use crate::widgets::{Select, counted, sentence};
use crate::worker::{Client, Packed, use_request};

/// With more functions than this, they get a search field.
const FEW_FUNCTIONS: usize = 8;

impl Reducible for Browsing {
    type Action = LogAction;

    fn reduce(self: Rc<Self>, action: LogAction) -> Rc<Self> {
        let mut browsing = Rc::unwrap_or_clone(self);
        browsing.apply(action);
        Rc::new(browsing)
    }
}

#[derive(PartialEq, Properties)]
pub struct ViewerProps {
    pub source: Shared<Source>,
    pub log: Shared<Timelines>,
    pub client: Client,
}

#[component]
pub fn Viewer(
    ViewerProps {
        source,
        log,
        client,
    }: &ViewerProps,
) -> Html {
    let lab = use_lab();
    let browsing = use_reducer(|| Browsing::new(log.clone()));
    let on = use_callback(browsing.dispatcher(), |action, dispatcher| {
        dispatcher.dispatch(action)
    });
    use_answers(&browsing, source, client, lab.state.whole_instructions);
    use_effect_with((lab.log.is_shown, on.clone()), |(is_shown, on)| {
        let on = on.clone();
        let listen = || {
            EventListener::new(&gloo::utils::document(), "keydown", move |event| {
                event
                    .dyn_ref()
                    .and_then(action_for_key)
                    .into_iter()
                    .for_each(|action| on.emit(action))
            })
        };
        let keys = is_shown.then(listen);
        move || drop(keys)
    });
    let on_pick = use_callback(on.clone(), |function, on| {
        on.emit(LogAction::PickFunction(function))
    });
    if !lab.log.is_shown {
        return Html::default();
    }
    html! {
        <div class="log">
            <aside class="log-side" aria-label="Compiler log">
                <Functions {log} selected={browsing.function} {on_pick}/>
                <chart::Chart {log} function={browsing.function} position={browsing.position} on={&on}/>
                <list::List browsing={browsing.clone()} on={&on}/>
                {search(&browsing, &on)}
                {browsing.described.as_ref().and_then(|value| inspector::panel(value, on.reform(|(row, _)| LogAction::ShowRow(row)), on.reform(|_| LogAction::Select(None)))).unwrap_or_default()}
            </aside>
            <stage::Stage browsing={browsing.clone()} {source} client={client.clone()} {on}/>
        </div>
    }
}

fn action_for_key(event: &KeyboardEvent) -> Option<LogAction> {
    let is_typing = event.target_dyn_into::<Element>().is_some_and(|target| {
        matches!(
            target.closest("[type=search], select, dialog, .cm-editor"),
            Ok(Some(_))
        )
    });
    match event.key().as_str() {
        _ if is_typing || event.meta_key() => None,
        "]" => Some(LogAction::Next),
        "[" => Some(LogAction::Previous),
        _ => None,
    }
}

#[hook]
fn use_answers(
    browsing: &UseReducerHandle<Browsing>,
    source: &Source,
    client: &Client,
    whole_instructions: bool,
) {
    let sides = browsing.sides().map(|side| browsing.excerpt(side));
    let (log, dispatcher) = (source.blob.clone(), browsing.dispatcher());
    use_request(
        client,
        (sides.clone(), whole_instructions),
        move |(sides, _)| {
            Some(Compare {
                log,
                sides: sides.clone(),
                whole_instructions,
            })
        },
        move |answer| {
            dispatcher.dispatch(LogAction::ReceiveStage(
                answer.and_then(|Packed(view)| view).map(Box::new),
            ))
        },
    );
    let recording = browsing
        .player
        .as_ref()
        .filter(|_| !browsing.is_waiting())
        .map(|player| player.frame.recording.clone());
    let (log, dispatcher, now) = (source.blob.clone(), browsing.dispatcher(), browsing.clone());
    use_request(
        client,
        (recording, browsing.selection.clone()),
        move |(recording, selection)| {
            let (_, name) = selection.clone().filter(|_| recording.is_some())?;
            let way = now
                .way_of_selection()?
                .into_iter()
                .map(|position| now.excerpt(position))
                .collect();
            Some(Follow {
                log,
                sides,
                way,
                name,
            })
        },
        move |answer| {
            dispatcher.dispatch(LogAction::ReceiveValue(Box::new(
                answer.and_then(|Packed(views)| views).unwrap_or_default(),
            )))
        },
    );
    let (log, dispatcher, now) = (source.blob.clone(), browsing.dispatcher(), browsing.clone());
    use_request(
        client,
        browsing.search.clone(),
        move |_| {
            Some(Verify {
                log,
                excerpts: now.batch()?,
            })
        },
        move |answer| {
            dispatcher.dispatch(LogAction::ReceiveVerdicts(
                answer.and_then(|Packed(verdicts)| verdicts),
            ))
        },
    );
}

fn search(browsing: &Browsing, on: &Callback<LogAction>) -> Html {
    let onclick = on.reform(|_| LogAction::ToggleSearch);
    html! {
        <div class="log-verify">
            if let Some(search) = &browsing.search {
                <progress aria-label="Verifying snapshots" max={search.order.len().to_string()} value={search.done.to_string()}/>
            }
            <button class="outlined" {onclick}>{if browsing.search.is_some() { "Stop verifying" } else { "Find the first invalid snapshot" }}</button>
            <p aria-live="polite">{browsing.verdict.as_deref().map(sentence)}</p>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct FunctionsProps {
    log: Shared<Timelines>,
    selected: usize,
    on_pick: Callback<usize>,
}

#[component]
fn Functions(
    FunctionsProps {
        log,
        selected,
        on_pick,
    }: &FunctionsProps,
) -> Html {
    let query = use_state(String::new);
    let matching = {
        let log = log.clone();
        move |query: &str| -> Vec<usize> {
            let query = query.trim().to_lowercase();
            let matches = |&index: &usize| {
                [&log.functions[index].title, &log.functions[index].name]
                    .iter()
                    .any(|name| name.to_lowercase().contains(&query))
            };
            (0..log.functions.len()).filter(matches).collect()
        }
    };
    let mut listed = matching(&query);
    let found = listed.len();
    if !listed.contains(selected) {
        listed.insert(0, *selected);
    }
    let options: Vec<_> = listed
        .iter()
        .map(|&index| &log.functions[index])
        .map(|each| {
            format!(
                "{} · {}",
                each.title,
                counted(each.versions().count() - 1, "change")
            )
        })
        .collect();
    let oninput = {
        let (query, on_pick, selected) = (query.setter(), on_pick.clone(), *selected);
        move |event: InputEvent| {
            let text = list::typed(event);
            let found = matching(&text);
            found
                .first()
                .filter(|_| !found.contains(&selected))
                .into_iter()
                .for_each(|&first| on_pick.emit(first));
            query.set(text);
        }
    };
    let position = listed.iter().position(|index| index == selected);
    html! {
        <div class="log-functions">
            if log.functions.len() > FEW_FUNCTIONS {
                <input type="search" aria-label="Search functions" placeholder={format!("Search {}", counted(log.functions.len(), "function"))} value={(*query).clone()} {oninput}/>
            }
            if found == 0 { <p>{"No function has that in its name."}</p> }
            <Select label="Function" {options} selected={position} on_select={on_pick.reform(move |index: usize| listed[index])}/>
        </div>
    }
}
