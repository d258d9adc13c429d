//! The behaviour check of every function, in a dialog.

use ossa::view::FunctionInfo;
use ossa::view::running::Finding;
use yew::prelude::*;

use super::check::{Progress, answer_label, show, use_check};
use super::{Steering, Subject};
use crate::shell::{OwnWorker, use_lab};
use crate::state::Action;
use crate::widgets::{Dialog, counted, sentence};

const MAX_FUNCTIONS: usize = 300;

#[derive(PartialEq, Properties)]
pub struct SurveyProps {
    pub subject: Subject,
    pub checker: OwnWorker,
    pub steering: Steering,
}

#[component]
pub fn Survey(props: &SurveyProps) -> Html {
    let lab = use_lab();
    let is_open = use_state(|| false);
    let set_open = Callback::from({
        let is_open = is_open.setter();
        move |value| is_open.set(value)
    });
    let functions = &props.subject.0.functions;
    let item = |function: &FunctionInfo| {
        let mut subject = props.subject.clone();
        subject.1.query.function = Some(function.name.clone());
        let (name, set_open) = (function.name.clone(), set_open.clone());
        let pick = lab.on(Action::PickFunction);
        let steer = props
            .steering
            .on(|run, finding: Finding| show(run, &finding));
        let on_open = move |finding: Option<Finding>| {
            set_open.emit(false);
            pick.emit(name.clone());
            finding.into_iter().for_each(|finding| steer.emit(finding));
        };
        html!(<Checked title={function.title.clone()} {subject} checker={props.checker.clone()} {on_open}/>)
    };
    html! {
        <>
            <button class="outlined" onclick={set_open.reform(|_| true)}>{"All functions"}</button>
            if *is_open {
                <Dialog title="Behaviour of all functions" on_close={set_open.reform(|()| false)}>
                    <ul class="survey">{for functions.iter().take(MAX_FUNCTIONS).map(item)}</ul>
                    if functions.len() > MAX_FUNCTIONS {
                        <p>{format!("The list leaves out {}: its limit is {MAX_FUNCTIONS}.", counted(functions.len() - MAX_FUNCTIONS, "function"))}</p>
                    }
                </Dialog>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct CheckedProps {
    title: AttrValue,
    subject: Subject,
    checker: OwnWorker,
    on_open: Callback<Option<Finding>>,
}

#[component]
fn Checked(props: &CheckedProps) -> Html {
    let view = match use_check(&props.checker, Some(props.subject.clone())) {
        Progress::Done(view) => Some(view),
        Progress::Checking | Progress::Needless => None,
    };
    let first = view
        .as_ref()
        .and_then(|view| view.findings.first().cloned());
    let detail = match (&first, &view) {
        (Some(finding), _) => &*finding.sentence,
        (None, Some(view)) => &view.coverage,
        (None, None) => "Checking…",
    };
    let detail = sentence(detail);
    html! {
        <li>
            <button class="card" onclick={props.on_open.reform(move |_| first.clone())}>
                <code>{&props.title}</code>
                {view.map(|view| answer_label(view.answer))}
                <span>{detail}</span>
            </button>
        </li>
    }
}
