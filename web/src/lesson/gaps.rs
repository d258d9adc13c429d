//! Where will the destroy land? The places are clicked in the graph.
//!
//! Each is also a checkbox in the lesson's text, which is out of sight and shows its focus in the
//! graph. The keyboard and a screen reader so meet the places between the question and Check.

use std::collections::BTreeSet;

use ossa::ir::Row;
use ossa::lesson::{Answer, Form, Gap};
use ossa::view::metrics::{GUTTER, ROW_HEIGHT};
use yew::prelude::*;

use crate::Shared;
use crate::present::VenueAction;
use crate::replay::Frame;
use crate::shell::{Lab, use_lab};
use crate::state::Action;

/// Whether the gap below a row is chosen, and the way to change that.
fn choice<T>(lab: &Lab, below: Row) -> (bool, Callback<T>) {
    let mut rows = match &lab.state.venue.guess {
        Some(Answer::Rows(rows)) => rows.clone(),
        _ => BTreeSet::new(),
    };
    let is_chosen = !rows.insert(below) && rows.remove(&below);
    let toggle = move |_| Action::Venue(VenueAction::Guess(Answer::Rows(rows.clone())));
    (is_chosen, lab.on(toggle))
}

pub fn checkboxes(lab: &Lab, gaps: &[Gap]) -> Html {
    let focus = |gap| lab.on(move |_| Action::Venue(VenueAction::FocusGap(gap)));
    let checkbox = |(index, gap): (usize, &Gap)| {
        let (checked, onchange) = choice(lab, gap.below);
        html!(<input type="checkbox" aria-label={gap.words.clone()} {checked} {onchange} onfocus={focus(Some(index))} onblur={focus(None)}/>)
    };
    html! {
        <>
            <small class="by-keyboard">{"By keyboard, Tab goes to each place and Space chooses it."}</small>
            <div class="visually-hidden" role="group" aria-label="Places for the destroy">{for gaps.iter().enumerate().map(checkbox)}</div>
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct GapsProps {
    pub frame: Shared<Frame>,
}

/// Drawn over Before. While the pass plays, only the guess stays.
#[component]
pub fn Gaps(GapsProps { frame }: &GapsProps) -> Html {
    let lab = use_lab();
    let venue = &lab.state.venue;
    let Some(Form::Land { gaps, destroys, .. }) = venue.showing.form.as_deref() else {
        return Html::default();
    };
    let is_open = venue.asking().is_some();
    let recording = &frame.recording;
    let is_current = !lab.state.edited && lab.state.is_answered();
    let place = |row| recording.before.place(row).filter(|_| is_current);
    let has_guess = matches!(&venue.guess, Some(Answer::Rows(rows)) if !rows.is_empty());
    let destroy = |&row: &Row| {
        let place = place(row).filter(|_| is_open && has_guess)?;
        let (rect, width) = (
            recording.row_rect(place),
            recording.text_width(recording.before.slot(place)?),
        );
        let (x, y) = (rect.x + GUTTER, rect.y + ROW_HEIGHT / 2);
        Some(html!(<path class="leaving" d={format!("M{x} {y}h{width}")}/>))
    };
    let gap = |(index, gap): (usize, &Gap)| {
        let rect = recording.row_rect(place(gap.below)?);
        let (is_chosen, onclick) = choice::<MouseEvent>(&lab, gap.below);
        let class = classes!(
            "gap",
            is_chosen.then_some("chosen"),
            (venue.focused_gap == Some(index)).then_some("focused")
        );
        (is_open || is_chosen).then(|| html! {
            <g {class} transform={format!("translate({} {})", rect.x, rect.y + ROW_HEIGHT)} {onclick}>
                <path class="gap-line" d={format!("M24 0H{}", rect.width)}/>
                <circle cx="17" r="6.5"/>
                <path class="gap-plus" d="M14 0h6m-3-3v6"/>
                <path class="gap-flag" d="M-22-8H24l8 8-8 8H-22z"/>
                <text x="-18" y="3.5">{"destroy"}</text>
                <rect x="-22" y="-10" width={(rect.width + 22).to_string()} height="20"/>
            </g>
        })
    };
    html! {
        <g class={classes!("gaps", is_open.then_some("open"), lab.state.mark_barriers.then_some("among-barriers"))} aria-hidden="true">
            {for destroys.iter().filter_map(destroy).chain(gaps.iter().enumerate().filter_map(gap))}
        </g>
    }
}
