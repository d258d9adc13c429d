//! One pipeline: its bar, its questions to the worker, and its stage.

use yew::prelude::*;

use super::pipeline::PipelineBar;
use super::{use_lab, use_own_worker};
use crate::navigate::{FatePanel, use_overlays};
use crate::player::StagePanel;
use crate::run::{Badge, RunPanel, ViewSwitch};
use crate::state::{Action, LaneAction, State};
use crate::steady::use_steady;
use crate::widgets::sentence;
use crate::worker::requests::{GetStage, Inspect};
use crate::worker::{Packed, use_request};

const SLOW_MILLISECONDS: u32 = 500;

#[derive(PartialEq, Properties)]
pub struct LaneProps {
    pub index: usize,
}

#[component]
pub fn LaneView(&LaneProps { index }: &LaneProps) -> Html {
    let lab = use_lab();
    let state = &*lab.state;
    let in_lane = move |action| Action::InLane(index, action);
    // The stage is asked for right behind the text, unless the worker died of that text.
    let is_sent =
        lab.sent == Some(state.sending()) && (state.source_is_current || state.failure.is_none());
    let query = state.query(index).filter(|_| is_sent);
    let lane = state.lanes.get(index);
    let is_at_result = lane.is_some_and(|lane| lane.pipeline.step.is_none());
    use_request(
        &lab.client,
        (state.sending(), query.clone()),
        |(_, query)| {
            Some(GetStage {
                query: query.clone()?,
                selection: state.selection.clone().filter(|_| is_at_result),
            })
        },
        lab.on_answer(move |Packed((view, inspection)): Packed<(Option<_>, _)>| {
            in_lane(LaneAction::ReceiveStage(
                view.map(Box::new),
                Box::new(inspection),
            ))
        }),
    );
    let query = query.filter(|_| state.source_is_current);
    let frame = lane
        .filter(|lane| !lane.waiting)
        .and_then(|lane| Some(lane.player.as_ref()?.frame.clone()));
    let overlays = use_overlays(&lab.client, query.clone(), frame.clone());
    let asked = query.clone().zip(lane.and_then(|lane| lane.asked));
    use_request(
        &lab.client,
        (frame, state.selection.clone()),
        |(frame, selection)| {
            let wanted = (selection.clone()?, frame.as_ref()?.steps_done());
            let is_known = lane?.inspection.of.as_ref() == Some(&wanted);
            Some(Inspect {
                query: query.filter(|_| !is_known)?,
                value: wanted.0,
                steps_done: wanted.1,
            })
        },
        lab.on_answer(move |Packed(inspection)| {
            in_lane(LaneAction::ReceiveInspection(Box::new(inspection)))
        }),
    );
    // While these stay the same, the stage is drawn again only when it has changed.
    let (on_action, on_play, on_ask, on_walk, on_select, ignore) = &*use_memo((), |()| {
        let on_action = lab.on(in_lane);
        (
            on_action.clone(),
            on_action.reform(LaneAction::Play),
            on_action.reform(|inst| LaneAction::Ask(Some(inst))),
            on_action.reform(LaneAction::Walk),
            lab.on(Action::SelectValue),
            Callback::noop(),
        )
    });
    let is_checked = lane.is_some_and(|lane| {
        lane.player.is_some() && (lane.pipeline.run.is_open || lane.pass().is_some())
    });
    let is_busy = lane.is_some_and(|lane| lane.waiting) && state.failure.is_none();
    let is_slow = use_steady(is_busy.then_some(()), SLOW_MILLISECONDS);
    let checker = use_own_worker(&lab, is_checked);
    let Some(lane) = lane else {
        return Html::default();
    };

    let is_known = |flag: &str| {
        state
            .catalog
            .iter()
            .all(|catalog| catalog.passes.iter().any(|pass| pass.flag == flag))
    };
    let passes = &lane.pipeline.settings.passes;
    let sides = state.sides();
    let changed_by = lane
        .player
        .as_ref()
        .map(|player| player.frame.recording.view.changed_by.clone());
    let runs = lane.pipeline.run.is_open && lane.player.is_some();
    let badges = (0..passes.len())
        .filter(|_| is_checked)
        .map(|stage| html!(<Badge lane={index} {stage} checker={checker.clone()}/>));

    // An open question is about one step, so the keys must not leave it.
    let on_play = state.venue.asking().map_or(on_play, |_| ignore);
    html! {
        <div class={classes!("lane", state.is_stale().then_some("stale"), (is_slow && lane.player.is_some()).then_some("outdated"))} aria-busy={is_busy.to_string()}>
            <PipelineBar settings={lane.pipeline.settings.clone()} stage={lane.pipeline.stage} catalog={&state.catalog}
                changed_by={changed_by.unwrap_or_default()} {on_action} badges={badges.collect::<Vec<_>>()}>
                <ViewSwitch lane={index}/>
            </PipelineBar>
            if let Some(flag) = passes.iter().find(|flag| !is_known(flag)) {
                <p class="failure" role="alert"><span>{sentence(&format!("This version of OSSA Lab has no pass `{flag}`, and skips it."))}</span></p>
            }
            if let Some((query, inst)) = asked { <FatePanel client={lab.client.clone()} {query} {inst} {on_action}/> }
            if let Some(failure) = &state.failure {
                <div class="failure" role="alert"><p>{failure}</p><button onclick={lab.on(|_| Action::Retry)}>{"Try again"}</button></div>
            }
            if runs {
                <RunPanel key={state.document} lane={index} checker={checker.clone()}/>
            } else if let Some(player) = lane.player.clone() {
                <StagePanel {player} {sides} {on_play} document={lane.document}
                    pass={lane.pass().filter(|pass| is_known(pass)).map(|pass| AttrValue::from(pass.to_owned()))}
                    previous_pass={lane.pipeline.stage.checked_sub(1).map(|stage| AttrValue::from(passes[stage].clone()))}
                    inspection={&lane.inspection} {on_select} mark_barriers={state.mark_barriers}
                    spot={&lane.spot} {overlays} {on_ask}
                    walk={lane.walk.clone()} {on_walk}/>
            } else if state.failure.is_none() {
                {empty(state, lane.waiting)}
            }
        </div>
    }
}

fn empty(state: &State, waiting: bool) -> Html {
    let (title, advice) = match (waiting, state.is_stale()) {
        (true, _) if state.catalog.is_none() => ("Loading the optimizer…", ""),
        (true, _) => ("Reading…", ""),
        (false, true) => (
            "This text cannot be read yet",
            "The editor marks what is wrong.",
        ),
        (false, false) => (
            "No function with a body",
            "Paste what `swiftc -emit-silgen file.swift` prints, drop a file here, or pick an example.",
        ),
    };
    html!(<div class="empty"><h2>{title}</h2><p>{sentence(advice)}</p></div>)
}
