//! The playground as a whole: the root component, and the bars and columns around the graphs.

mod dialogs;
mod footer;
mod header;
pub mod inspector;
mod lab;
mod lane;
mod pipeline;
mod source;
mod splitter;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

pub use lab::{Lab, OwnWorker, use_lab, use_own_worker};

use crate::state::{Action, Notice};
use crate::widgets::{icon_button, icons, sentence};

const NOTICE_MILLISECONDS: u32 = 4000;

#[component]
pub fn App() -> Html {
    let lab = lab::use_new_lab();
    html!(<ContextProvider<Lab> context={lab}><Playground/></ContextProvider<Lab>>)
}

#[component]
fn Playground() -> Html {
    let lab = use_lab();
    let shows_editor = use_state_eq(|| true);
    use_effect_with(!lab.log.is_shown && lab.state.has_room_for_editor(), {
        let shows_editor = shows_editor.setter();
        move |&has_room| shows_editor.set(has_room)
    });
    let on_toggle_editor = {
        let shows_editor = shows_editor.clone();
        Callback::from(move |_| shows_editor.set(!*shows_editor))
    };
    let ondrop = {
        let lab = lab.clone();
        move |event: DragEvent| {
            if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
                event.prevent_default();
                lab.open_file(file);
            }
        }
    };
    html! {
        <div class={classes!("app", lab.state.venue_classes())} ondragover={|event: DragEvent| event.prevent_default()} {ondrop}>
            <header::Header {on_toggle_editor}/>
            <main class={classes!("columns", (!*shows_editor).then_some("without-editor"))}>
                <crate::lesson::Course/>
                <source::SourceColumn/>
                <splitter::Splitter/>
                <div class="work">
                    {intro(&lab)}
                    <crate::log::LogPanel/>
                    if !lab.log.is_shown {
                        <div class="lanes">for index in 0..lab.state.lanes.len() { <lane::LaneView key={index} {index}/> }</div>
                    }
                </div>
            </main>
            {footer::view(&lab)}
            <crate::present::Surround/>
            <Toast/>
        </div>
    }
}

fn intro(lab: &Lab) -> Html {
    html! {
        if let Some(example) = lab.state.example {
            <p class="intro"><strong>{sentence(&example.title)}</strong>{" "}{sentence(&example.blurb)}</p>
        }
    }
}

#[component]
fn Toast() -> Html {
    let lab = use_lab();
    let dismiss = lab.on(|()| Action::Notify(None));
    use_effect_with(lab.state.notice.clone(), {
        let dismiss = dismiss.clone();
        move |notice| {
            let timer = matches!(notice, Some(Notice::Done(_)))
                .then(|| Timeout::new(NOTICE_MILLISECONDS, move || dismiss.emit(())));
            move || drop(timer)
        }
    });
    let (class, text) = match &lab.state.notice {
        Some(Notice::Done(text)) => ("done", text),
        Some(Notice::Trouble(text)) => ("trouble", text),
        None => return Html::default(),
    };
    html! {
        <div class={classes!("toast", class)} role="alert">
            <p>{sentence(text)}</p>
            {icon_button("Dismiss", icons::CLOSE, dismiss.reform(|_| ()))}
        </div>
    }
}
