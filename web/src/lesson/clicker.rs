//! While presenting, a clicker that has run out of steps goes on through the lesson.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::present::Mode;
use crate::state::State;

/// `reveal` shows the pass that answers the open question, and comes before the next part.
#[hook]
pub fn use_clicker(
    state: &State,
    neighbours: [Option<String>; 2],
    reveal: Option<UseStateSetter<bool>>,
) {
    let [previous, next] = neighbours;
    let frame = (state.lanes.first())
        .and_then(|lane| Some(&lane.player.as_ref()?.frame))
        .filter(|_| state.venue.asking().is_none());
    let (step, total) = frame.map_or((None, 0), |frame| (frame.step, frame.steps().len()));
    let is_presenting = state.venue.mode == Mode::Presenter;
    // Between two parts the steps are not known yet, and a press must not skip them.
    let is_ready = is_presenting && state.is_answered();
    let leads =
        |href: Option<String>, end| href.filter(|_| is_ready && (total == 0 || step == Some(end)));
    let targets = (
        leads(previous, 0),
        leads(next, total),
        reveal.filter(|_| is_presenting),
    );
    use_effect_with(targets, |targets| {
        let (previous, next, reveal) = targets.clone();
        let options = EventListenerOptions {
            phase: EventListenerPhase::Capture,
            passive: false,
        };
        let keys = EventListener::new_with_options(&document(), "keydown", options, move |event| {
            let key = event.unchecked_ref::<KeyboardEvent>().key();
            match (key.as_str(), &previous, &next, &reveal) {
                ("PageDown", _, _, Some(reveal)) => reveal.set(true),
                ("PageUp", Some(href), ..) | ("PageDown", _, Some(href), _) => {
                    _ = window().location().set_hash(href)
                }
                _ => return,
            }
            event.prevent_default();
            event.stop_propagation();
        });
        move || drop(keys)
    });
}
