//! The narration, the transport buttons, the timeline and their keys.

use std::fmt::Write;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use ossa::trace::Outcome;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::Shared;
use crate::replay::{Frame, Recording};
use crate::state::{Player, PlayerAction};
use crate::widgets::{Select, counted, icon, icon_button, icons, sentence};

/// In percent, with their names.
const SPEEDS: [(u32, &str); 4] = [(50, "½×"), (100, "1×"), (200, "2×"), (400, "4×")];

#[derive(PartialEq, Properties)]
pub struct ControlsProps {
    pub player: Player,
    pub on_play: Callback<PlayerAction>,
    pub pass: Option<AttrValue>,
    /// Said in place of the summary of the pass.
    #[prop_or_default]
    pub summary: Option<String>,
}

#[component]
pub fn Controls(
    ControlsProps {
        player,
        on_play,
        pass,
        summary: given,
    }: &ControlsProps,
) -> Html {
    let frame = &player.frame;
    let (done, total) = (frame.steps_done(), frame.steps().len());
    let position = frame
        .step
        .map_or("Result".to_owned(), |step| format!("{step} / {total}"));
    html! {
        <div class="controls">
            {narration(frame, || given.clone().unwrap_or_else(|| summary(&frame.recording, pass.as_deref())))}
            <Transport {done} {total} {position} playing={player.playing} speed={player.speed} dwell={player.dwell_milliseconds()} {on_play}>
                <Ticks recording={&frame.recording}/>
            </Transport>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct TransportProps {
    pub done: usize,
    pub total: usize,
    pub position: AttrValue,
    pub playing: bool,
    /// In percent of the normal speed.
    pub speed: u32,
    /// How many milliseconds playback rests on this step.
    pub dwell: u32,
    pub on_play: Callback<PlayerAction>,
    /// Paths over the track, one unit a step and 24 high.
    pub children: Html,
}

/// The buttons, the scrubber and the keys, for any sequence of steps.
#[component]
pub fn Transport(props: &TransportProps) -> Html {
    let (done, total, on_play) = (props.done, props.total, &props.on_play);
    let latest = use_mut_ref(Callback::noop);
    *latest.borrow_mut() = on_play.clone();
    use_effect_with((props.playing, done, props.dwell), {
        let on_play = on_play.clone();
        move |&(playing, _, dwell)| {
            let timer =
                playing.then(|| Timeout::new(dwell, move || on_play.emit(PlayerAction::Tick)));
            move || drop(timer)
        }
    });
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let keys = EventListener::new_with_options(
            &gloo::utils::document(),
            "keydown",
            options,
            move |event| {
                if let Some(action) = event.dyn_ref().and_then(action_for_key) {
                    event.prevent_default();
                    let on_play = latest.borrow().clone();
                    on_play.emit(action);
                }
            },
        );
        move || drop(keys)
    });

    let send = |action: PlayerAction| on_play.reform(move |_| action);
    let (play_label, play_icon) = if props.playing {
        ("Pause", icons::PAUSE)
    } else {
        ("Play", icons::PLAY)
    };
    let on_scrub = on_play.reform(|event: InputEvent| {
        PlayerAction::GoToStep(
            event
                .target_unchecked_into::<HtmlInputElement>()
                .value_as_number() as usize,
        )
    });
    html! {
        <fieldset class="transport" disabled={total == 0} aria-label="Steps">
            {icon_button("Go to the start", icons::START, send(PlayerAction::GoToStep(0)))}
            {icon_button("Previous step", icons::PREVIOUS, send(PlayerAction::Previous))}
            <button class="primary play" onclick={send(PlayerAction::PlayOrPause)}>{icon(play_icon)}{play_label}</button>
            {icon_button("Next step", icons::NEXT, send(PlayerAction::Next))}
            {icon_button("Go to the result", icons::END, send(PlayerAction::ShowResult))}
            <div class="timeline">
                <svg viewBox={format!("0 0 {} 24", total.max(1))} preserveAspectRatio="none" aria-hidden="true">
                    <path class="track" d={format!("M0 12H{}", total.max(1))}/>
                    {props.children.clone()}
                </svg>
                <Scrubber {done} {total} {on_scrub}/>
            </div>
            <span class="position">{&props.position}</span>
            <Select label="Speed" options={SPEEDS.map(|(_, name)| name.to_owned()).to_vec()}
                selected={SPEEDS.iter().position(|&(speed, _)| speed == props.speed)}
                on_select={on_play.reform(|index: usize| PlayerAction::SetSpeed(SPEEDS[index].0))}/>
        </fieldset>
    }
}

fn action_for_key(event: &KeyboardEvent) -> Option<PlayerAction> {
    let is_within = |selector| {
        event
            .target_dyn_into::<Element>()
            .is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
    };
    let has_modifier = event.ctrl_key() || event.meta_key() || event.alt_key() || event.shift_key();
    if has_modifier
        || is_within(
            "input:not([type=checkbox], [type=range]), textarea, select, dialog, .cm-editor, [role=separator]",
        )
    {
        return None;
    }
    Some(match event.key().as_str() {
        "ArrowRight" | "PageDown" => PlayerAction::Next,
        "ArrowLeft" | "PageUp" => PlayerAction::Previous,
        "Home" => PlayerAction::GoToStep(0),
        "End" => PlayerAction::ShowResult,
        " " if !is_within("button, a, summary, [type=checkbox]") => PlayerAction::PlayOrPause,
        _ => return None,
    })
}

fn narration(frame: &Frame, summary: impl Fn() -> String) -> Html {
    let step = frame.current();
    let (class, verdict) = match step.map(|step| step.outcome) {
        Some(Outcome::Rewrites) => ("rewrites", "Rewrites"),
        Some(Outcome::Declines) => ("declines", "Leaves it"),
        Some(Outcome::Explores) => ("explores", "Looks"),
        None if frame.step.is_none() => ("summary", "Result"),
        None => ("summary", "Start"),
    };
    html! {
        <div class={classes!("narration", class)}>
            <div class="step-kind"><b>{verdict}</b><span>{step.map(|step| step.phase.to_string())}</span></div>
            <p role="status">{step.map_or_else(|| sentence(&summary()), |step| crate::lesson::with_terms(&step.sentence))}</p>
        </div>
    }
}

fn summary(recording: &Recording, pass: Option<&str>) -> String {
    let Some(pass) = pass else {
        return "Add a pass to the pipeline to watch it work.".into();
    };
    match (&recording.view.steps[..], recording.rewrites) {
        ([], _) => format!("`{pass}` finds nothing to do in this function."),
        ([only], 0) => only.sentence.clone(),
        (steps, 0) => format!(
            "`{pass}` changes nothing here. Press Play to see why, in {}.",
            counted(steps.len(), "step")
        ),
        (steps, rewrites) => {
            format!(
                "`{pass}` makes {} in {}. Press Play to watch.",
                counted(rewrites, "rewrite"),
                counted(steps.len(), "step")
            )
        }
    }
}

#[derive(PartialEq, Properties)]
struct ScrubberProps {
    done: usize,
    total: usize,
    on_scrub: Callback<InputEvent>,
}

#[component]
fn Scrubber(
    &ScrubberProps {
        done,
        total,
        ref on_scrub,
    }: &ScrubberProps,
) -> Html {
    let node = use_node_ref();
    // Yew sets `value` before `max`, and the browser would clamp it to the old maximum.
    use_effect({
        let node = node.clone();
        move || {
            node.cast::<HtmlInputElement>()
                .into_iter()
                .for_each(|input| input.set_value_as_number(done as f64))
        }
    });
    html!(<input ref={node} type="range" aria-label="Step" min="0" max={total.to_string()} oninput={on_scrub}/>)
}

#[derive(PartialEq, Properties)]
struct TicksProps {
    recording: Shared<Recording>,
}

/// Rewrites stand above the track and refusals hang below it; a gap in the track starts a phase.
#[component]
fn Ticks(TicksProps { recording }: &TicksProps) -> Html {
    let steps = &recording.view.steps;
    let ticks = |outcome: Outcome, stroke: &str| {
        let numbers = (1..).zip(steps).filter(|(_, step)| step.outcome == outcome);
        numbers.fold(String::new(), |mut data, (number, _): (usize, _)| {
            _ = write!(data, "M{number} {stroke}");
            data
        })
    };
    let phases: String = recording
        .phases
        .iter()
        .skip(1)
        .map(|first| format!("M{first}.5 9v6"))
        .collect();
    html! {
        <>
            <path class="phases" d={phases}/>
            <path class="rewrites" d={ticks(Outcome::Rewrites, "2v6")}/>
            <path class="declines" d={ticks(Outcome::Declines, "16v6")}/>
        </>
    }
}
