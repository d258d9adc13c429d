//! What the verifier finds around a pass, who is to blame, and a walk along one problem's path.

use ossa::view::{Place, Problem, Severity};
use yew::prelude::*;

use super::StagePanelProps;
use crate::replay::Frame;
use crate::state::{Side, Walk};
use crate::widgets::{counted, icon_button, icons, sentence};

/// The side on which the function is first invalid, and its errors there.
pub(super) fn blamed(frame: &Frame) -> Option<(Side, Vec<&Problem>)> {
    let view = &frame.recording.view;
    [
        (Side::Before, &view.problems_before),
        (Side::After, &view.problems_after),
    ]
    .into_iter()
    .find_map(|(side, problems)| {
        let errors: Vec<&Problem> = problems
            .iter()
            .filter(|problem| problem.severity == Severity::Error)
            .collect();
        (!errors.is_empty()).then_some((side, errors))
    })
}

impl Walk {
    /// The first label in the block reached, or else the problem's own place.
    pub(super) fn focus(&self, frame: &Frame) -> Option<Place> {
        let listing = frame.listing_on(self.side);
        let mut places = self
            .problem
            .labels
            .iter()
            .filter_map(|label| listing.place(label.row?));
        let Some(&block) = self
            .position
            .and_then(|position| self.problem.path.get(position))
        else {
            return places.next();
        };
        let top = (!listing.rows(block).is_empty()).then_some(Place { block, index: 0 });
        places.find(|place| place.block == block).or(top)
    }
}

pub(super) fn view(props: &StagePanelProps) -> Html {
    let frame = &props.player.frame;
    let blamed = blamed(frame);
    let first = |(side, errors): &(Side, Vec<&Problem>)| Walk::new(errors[0], *side);
    let Some(walk) = props.walk.clone().or(blamed.as_ref().map(first)) else {
        return Html::default();
    };
    let errors = blamed.map(|(_, errors)| errors).unwrap_or_default();
    let index = errors.iter().position(|&error| {
        error.message == walk.problem.message && error.labels == walk.problem.labels
    });
    let pass = props.pass.as_deref().unwrap_or_default();
    let verdict = match (walk.problem.severity, walk.side, &props.previous_pass) {
        (Severity::Warning, ..) => "Warning".to_owned(),
        (_, side, _) if let Some(wording) = &props.wording => {
            wording.verdicts[side as usize].clone()
        }
        // The pass may be innocent: it can bring together types that the input already mixed up.
        (_, Side::After, _) => format!("Found invalid after `{pass}`"),
        (_, Side::Before, None) => "The input is invalid".to_owned(),
        (_, Side::Before, Some(_)) => format!("Already invalid before `{pass}`"),
    };
    let go = |walk: Walk| props.on_walk.reform(move |_| Some(walk.clone()));
    html! {
        <div class={classes!("finding", (walk.problem.severity == Severity::Warning).then_some("warning"))}>
            <p><strong>{sentence(&verdict)}{": "}</strong>{sentence(&walk.problem.message)}</p>
            <div class="finding-tools">
                if errors.len() > 1 {
                    <button onclick={go(Walk::new(errors[index.map_or(0, |index| index + 1) % errors.len()], walk.side))}>
                        {format!("Next of {}", counted(errors.len(), "error"))}
                    </button>
                }
                if props.walk.is_some() { {icon_button("Leave this problem", icons::CLOSE, props.on_walk.reform(|_| None))} }
            </div>
            <ol class="finding-labels">for label in &walk.problem.labels { <li>{sentence(&label.text)}</li> }</ol>
            if walk.problem.path.len() > 1 { {path(frame, &walk, go)} }
        </div>
    }
}

fn path(frame: &Frame, walk: &Walk, go: impl Fn(Walk) -> Callback<MouseEvent>) -> Html {
    const SHOWN: usize = 9;
    let blocks = &walk.problem.path;
    let go_to = |position: usize| {
        go(Walk {
            position: Some(position),
            ..walk.clone()
        })
    };
    let first = walk
        .position
        .unwrap_or(0)
        .saturating_sub(SHOWN / 2)
        .min(blocks.len().saturating_sub(SHOWN));
    let name = |index: usize| {
        frame
            .recording
            .view
            .blocks
            .get(blocks[index].as_u32() as usize)
            .map(|block| block.name.clone())
    };
    html! {
        <div class="finding-path" role="group" aria-label="Path to the problem">
            {icon_button("Previous block", icons::PREVIOUS, go_to(walk.position.unwrap_or(0).saturating_sub(1)))}
            if first > 0 { {"…"} }
            for index in first..blocks.len().min(first + SHOWN) {
                <button class="path-block" aria-current={(walk.position == Some(index)).to_string()} onclick={go_to(index)}>{name(index)}</button>
            }
            if first + SHOWN < blocks.len() { {"…"} }
            {icon_button("Next block", icons::NEXT, go_to(walk.position.map_or(0, |position| (position + 1).min(blocks.len() - 1))))}
        </div>
    }
}
