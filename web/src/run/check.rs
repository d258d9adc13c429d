//! The behaviour check: a badge on each pass, and the whole answer in the Run view.

use ossa::permalink::Run;
use ossa::view::running::{Against, Answer, CheckView, Finding, Version};
use yew::prelude::*;

use super::requests::Check;
use super::{Steering, Subject, subject};
use crate::Shared;
use crate::shell::{OwnWorker, use_lab};
use crate::state::{Action, LaneAction};
use crate::widgets::{icon, icons, sentence};
use crate::worker::{Packed, use_request};

const EQUALS: &str = "M3.5 6h9M3.5 10h9";
const UNEQUAL: &str = "M3 6h10M3 10h10M10.5 2.5l-5 11";
const SHIFTED: &str = "M2.5 8h11M5.5 5l-3 3 3 3M10.5 5l3 3-3 3";

/// An answer's class, its sign and its words.
fn look(answer: Answer) -> (&'static str, &'static str, &'static str) {
    match answer {
        Answer::Same => ("same", EQUALS, "same"),
        Answer::DeinitsMoved => ("deinits-moved", SHIFTED, "deinits moved"),
        Answer::Different => ("different", UNEQUAL, "different"),
        Answer::NotChecked => ("not-checked", icons::HELP, "not checked"),
    }
}

pub(super) fn answer_label(answer: Answer) -> Html {
    let (class, sign, words) = look(answer);
    html!(<strong class={classes!("check-badge", class)}>{icon(sign)}{words}</strong>)
}

#[derive(Clone, PartialEq)]
pub(super) enum Progress {
    Checking,
    /// There is only one version.
    Needless,
    Done(Shared<CheckView>),
}

/// An answer about another text or pipeline is never shown.
#[hook]
pub(super) fn use_check(checker: &OwnWorker, subject: Option<Subject>) -> Progress {
    let subject = subject.filter(|(source, _)| checker.has(source));
    let latest = use_state(|| (None, Progress::Checking));
    let (setter, asked) = (latest.setter(), subject.clone());
    let request = |subject: &Option<Subject>| subject.clone().map(|(_, pairing)| Check(pairing));
    use_request(&checker.client, subject.clone(), request, move |answer| {
        let failed = |coverage| {
            Some(CheckView {
                answer: Answer::NotChecked,
                coverage,
                findings: Vec::new(),
            })
        };
        let view = answer.map_or_else(failed, |Packed(view)| view);
        setter.set((
            asked,
            view.map(Shared::new)
                .map_or(Progress::Needless, Progress::Done),
        ));
    });
    match &*latest {
        (answered, progress) if *answered == subject => progress.clone(),
        _ => Progress::Checking,
    }
}

pub(super) fn show(run: &mut Run, finding: &Finding) {
    (run.version, run.step, run.picks) = (Version::After, finding.step, finding.picks.clone());
}

#[derive(PartialEq, Properties)]
pub struct BadgeProps {
    pub lane: usize,
    pub stage: usize,
    pub checker: OwnWorker,
}

/// Opens the Run view at the pass's first finding.
#[component]
pub fn Badge(
    &BadgeProps {
        lane,
        stage,
        ref checker,
    }: &BadgeProps,
) -> Html {
    let lab = use_lab();
    let Progress::Done(view) = use_check(checker, subject(&lab, lane, Some(stage))) else {
        return html!(<span class="check-badge"/>);
    };
    let (class, sign, words) = look(view.answer);
    let first = view
        .findings
        .first()
        .map_or("", |finding| &finding.sentence);
    let title = format!("Behaviour check: {words} ({}). {first}", view.coverage).replace('`', "");
    let open = Steering::of(&lab, lane).on(move |run, ()| {
        (run.is_open, run.against) = (true, Against::Pass);
        view.findings
            .iter()
            .take(1)
            .for_each(|finding| show(run, finding));
    });
    let onclick = move |_| {
        lab.state
            .dispatch(Action::InLane(lane, LaneAction::ShowPass(stage)));
        open.emit(());
    };
    html! {
        <button class={classes!("check-badge", class)} aria-label={format!("Behaviour check: {words}")} {title} {onclick}>
            {icon(sign)}<span>{words}</span>
        </button>
    }
}

#[derive(PartialEq, Properties)]
pub(super) struct VerdictProps {
    pub steering: Steering,
    pub subject: Option<Subject>,
    pub checker: OwnWorker,
}

#[component]
pub(super) fn Verdict(props: &VerdictProps) -> Html {
    let view = match use_check(&props.checker, props.subject.clone()) {
        Progress::Done(view) => view,
        Progress::Checking => {
            return html!(<p class="verdict">{props.subject.is_some().then_some("Checking…")}</p>);
        }
        Progress::Needless => {
            return html!(<p class="verdict">{"Add a pass, or compare with another text, to check behaviour."}</p>);
        }
    };
    let item = |finding: &Finding| {
        let shown = finding.clone();
        let label = if view.answer == Answer::Different {
            "Show the counterexample"
        } else {
            "Show"
        };
        let onclick = props.steering.on(move |run, _| show(run, &shown));
        html!(<li>{sentence(&finding.sentence)}{" "}<button {onclick}>{label}</button></li>)
    };
    html! {
        <div class="verdict" role="group" aria-label="Behaviour check">
            {answer_label(view.answer)}
            <ul tabindex="0">
                <>{for view.findings.iter().map(item)}</>
                <li class="coverage">{sentence(&view.coverage)}</li>
            </ul>
        </div>
    }
}
