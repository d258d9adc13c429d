//! One pass over one function: the graphs, the pass's working, and the controls that step through it.

mod board;
mod controls;
mod findings;
mod tree;

use ossa::ir::{Inst, Row};
use ossa::layout::Rect;
use ossa::view::Place;
use ossa::view::metrics::{GUTTER, ROW_HEIGHT};
use yew::prelude::*;

pub use controls::{Controls, Transport};

use crate::Shared;
use crate::graph::{Decor, Pane};
use crate::navigate::{Navigator, Overlays};
use crate::replay::Frame;
use crate::state::{Inspection, Player, PlayerAction, Side, Walk};
use crate::widgets::counted;

#[derive(PartialEq, Properties)]
pub struct StagePanelProps {
    pub player: Player,
    pub on_play: Callback<PlayerAction>,
    /// The pass's name; `None` where there is only the input to show.
    pub pass: Option<AttrValue>,
    /// The pass that made the Before graph; `None` for the user's own text.
    #[prop_or_default]
    pub previous_pass: Option<AttrValue>,
    #[prop_or(&[Side::Before, Side::After])]
    pub sides: &'static [Side],
    /// The camera starts afresh when this changes.
    #[prop_or_default]
    pub document: u32,
    #[prop_or_default]
    pub inspection: Shared<Inspection>,
    #[prop_or_default]
    pub on_select: Callback<Option<String>>,
    #[prop_or_default]
    pub mark_barriers: bool,
    #[prop_or_default]
    pub walk: Option<Walk>,
    #[prop_or_default]
    pub on_walk: Callback<Option<Walk>>,
    /// The camera goes to this row whenever it is a new one.
    #[prop_or_default]
    pub spot: Option<Shared<Row>>,
    /// `None` offers none.
    #[prop_or_default]
    pub overlays: Option<Overlays>,
    /// The user asks why an instruction is still there.
    #[prop_or_default]
    pub on_ask: Callback<Inst>,
    #[prop_or_default]
    pub wording: Option<Shared<Wording>>,
    /// Where the camera goes while no step or problem draws it.
    #[prop_or_default]
    pub resting_focus: Option<Place>,
}

/// What to say where no pass of ours led from Before to After. Pairs are indexed by `Side`.
pub struct Wording {
    pub captions: [String; 2],
    /// For a function that is first invalid on that side.
    pub verdicts: [String; 2],
    pub summary: String,
}

#[component]
pub fn StagePanel(props: &StagePanelProps) -> Html {
    let frame = &props.player.frame;
    let walk = props.walk.as_ref();
    let decors = use_memo(
        (
            frame.clone(),
            props.inspection.clone(),
            props.walk.clone(),
            props.mark_barriers,
        ),
        |_| [Side::Before, Side::After].map(|side| Shared::new(decor(props, side))),
    );
    let pane = |&side: &Side| {
        let (title, caption, decor) = match side {
            Side::Before => (
                "Before",
                props
                    .previous_pass
                    .as_ref()
                    .map_or("the input".into(), |pass| format!("from {pass}")),
                &decors[0],
            ),
            Side::After => (
                "After",
                after_caption(frame, props.pass.as_deref()),
                &decors[1],
            ),
        };
        let wording = props.wording.as_ref();
        let caption = wording.map_or(caption, |wording| wording.captions[side as usize].clone());
        Pane {
            title: title.into(),
            caption: caption.into(),
            side,
            decor: decor.clone(),
        }
    };
    let (side, place) = match walk {
        Some(walk) => (walk.side, walk.focus(frame)),
        None => (Side::After, frame.focus().or(props.resting_focus)),
    };
    let focus = place.map(|place| (side, frame.listing_on(side).row_near(place)));
    let travel = format!("--travel:{}ms", props.player.travel_milliseconds());
    html! {
        <div class={classes!("stage", frame.recording.has_tree.then_some("has-tree"))} style={travel}>
            {findings::view(props)}
            <div class="stage-main">
                <Navigator {frame} panes={props.sides.iter().map(pane).collect::<Vec<_>>()} document={props.document}
                    {focus} spot={&props.spot} inspection={&props.inspection} overlays={props.overlays.clone()}
                    on_select={&props.on_select} on_ask={&props.on_ask}/>
                {board::lists(frame, &props.on_select)}
            </div>
            {board::companions(frame)}
            <Controls player={props.player.clone()} on_play={&props.on_play} pass={&props.pass}
                summary={props.wording.as_ref().map(|wording| wording.summary.clone())}/>
        </div>
    }
}

fn after_caption(frame: &Frame, pass: Option<&str>) -> String {
    match (pass, frame.step) {
        (None, _) => "no pass".into(),
        (Some(pass), None) => pass.into(),
        (Some(_), Some(step)) => counted(step, "step"),
    }
}

fn decor(props: &StagePanelProps, side: Side) -> Decor {
    let frame = &props.player.frame;
    let mut decor = Decor::of(frame, side, &props.inspection, props.mark_barriers);
    match &props.walk {
        Some(walk) if walk.side == side || props.sides.len() == 1 => {
            decor.add_problem(&walk.problem, walk.position)
        }
        Some(_) => {}
        None => {
            let blamed = findings::blamed(frame)
                .filter(|&(blamed, _)| blamed == side && frame.step.is_none());
            blamed
                .into_iter()
                .for_each(|(_, problems)| decor.add_problem(problems[0], None));
        }
    }
    decor
}

/// A row's text, with the rows around it.
pub fn surroundings(frame: &Frame, side: Side, place: Place) -> Rect {
    let row = frame.recording.row_rect(place);
    let width = frame
        .listing_on(side)
        .slot(place)
        .map_or(row.width, |slot| GUTTER + frame.recording.text_width(slot));
    Rect {
        y: (row.y - 2 * ROW_HEIGHT).max(0),
        height: 3 * ROW_HEIGHT + row.height.min(frame.recording.view.height - row.y),
        width,
        ..row
    }
}
