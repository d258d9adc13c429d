//! The narration of a run, and the buttons that step through it.

use ossa::interpreter::{Ending, EventKind};
use ossa::view::running::{Course, Spot};
use yew::prelude::*;

use super::Scene;
use crate::Shared;
use crate::player::Transport;
use crate::state::PlayerAction;
use crate::widgets::sentence;

const QUIET_STEP_MILLISECONDS: u32 = 550;
const EVENTFUL_STEP_MILLISECONDS: u32 = 1500;

#[derive(PartialEq, Properties)]
pub struct RunControlsProps {
    pub scene: Shared<Scene>,
    /// The step asked for, which the scene may not show yet.
    pub step: u64,
    pub on_step: Callback<u64>,
    pub on_visit: Callback<Spot>,
}

#[component]
pub fn RunControls(props: &RunControlsProps) -> Html {
    let (scene, step) = (&props.scene, props.step);
    let course = scene.run.view.course(scene.version);
    let total = course.steps;
    let (playing, speed) = (use_state_eq(|| false), use_state_eq(|| 100));
    let is_playing = *playing && step < total;
    let on_play = Callback::from({
        let (speed, on_step) = (speed.clone(), props.on_step.clone());
        move |action| {
            let (to, plays) = match action {
                PlayerAction::SetSpeed(percent) => return speed.set(percent),
                PlayerAction::PlayOrPause if is_playing => (step, false),
                PlayerAction::PlayOrPause if step == total => (0, true),
                PlayerAction::PlayOrPause | PlayerAction::Tick => (step + 1, true),
                PlayerAction::Next => (step + 1, false),
                PlayerAction::Previous => (step.saturating_sub(1), false),
                PlayerAction::GoToStep(step) => (step as u64, false),
                PlayerAction::ShowResult => (total, false),
            };
            playing.set(plays && to < total);
            on_step.emit(to.min(total));
        }
    });
    let rest = match course.cells.iter().any(|cell| cell.step == step) {
        true => EVENTFUL_STEP_MILLISECONDS,
        false => QUIET_STEP_MILLISECONDS,
    };
    html! {
        <div class="controls">
            {narration(scene, course, &props.on_visit)}
            <Transport done={step as usize} total={total as usize} position={format!("{step} / {total}")}
                playing={is_playing} speed={*speed} dwell={rest * 100 / *speed} {on_play}>
                {ticks(course)}
            </Transport>
        </div>
    }
}

fn narration(scene: &Scene, course: &Course, on_visit: &Callback<Spot>) -> Html {
    let moment = &scene.moment;
    let (class, kind) = match moment.ending {
        Some(Ending::Fault(_)) => ("goes-wrong", "Goes wrong"),
        Some(Ending::Trapped) => ("goes-wrong", "Traps"),
        Some(_) => ("declines", "Stops"),
        None if moment.step == 0 => ("summary", "Start"),
        None if moment.step == course.steps => ("summary", "Finished"),
        None => ("rewrites", "Runs"),
    };
    html! {
        <div class={classes!("narration", class)}>
            <div class="step-kind"><b>{kind}</b><span>{(moment.ending.is_none() && moment.step == course.steps).then_some("with no leak")}</span></div>
            <p role="status">
                {sentence(&moment.sentence)}
                for (index, &(ref note, spot)) in moment.related.iter().enumerate() {
                    <button class="related" onclick={on_visit.reform(move |_| spot)}><b>{index + 1}</b>{sentence(note)}</button>
                }
            </p>
        </div>
    }
}

/// Calls stand above the track, and deinits hang below it.
fn ticks(course: &Course) -> Html {
    let marks = |kind: EventKind, stroke: &str| -> String {
        let cells = course.cells.iter().filter(|cell| cell.kind == Some(kind));
        cells
            .map(|cell| format!("M{} {stroke}", cell.step))
            .collect()
    };
    html! {
        <>
            <path class="rewrites" d={marks(EventKind::Call, "2v6")}/>
            <path class="declines" d={marks(EventKind::Deinit, "16v6")}/>
        </>
    }
}
