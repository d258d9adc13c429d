//! One part of a lesson: its text, and its program in the playground.

use ossa::lesson::Scene;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::clicker::use_clicker;
use super::exercise::Task;
use super::requests::Prepared;
use super::{progress, prose};
use crate::Shared;
use crate::present::{Mode, Showing, VenueAction};
use crate::shell::{Lab, use_lab};
use crate::state::{Action, LaneAction, PlayerAction, Side};
use crate::widgets::sentence;
use crate::worker::Client;

const UNSAVED: &str = "This browser's storage is full or blocked, so your progress lasts only while this tab is open.";

#[derive(Clone, PartialEq, Properties)]
pub struct PartProps {
    pub client: Client,
    pub prepared: Shared<Prepared>,
    pub index: usize,
    pub storage_key: String,
    /// The author's text is then always the one shown, and the focus stays where they type.
    pub is_preview: bool,
    /// The addresses of the parts before and after it.
    pub neighbours: [Option<String>; 2],
    pub on_progress: Callback<()>,
}

#[component]
pub fn PartView(props: &PartProps) -> Html {
    let lab = use_lab();
    let part = &props.prepared.lesson.parts[props.index];
    let asked = &props.prepared.questions[props.index];
    let question = asked.as_ref().ok().and_then(Option::as_ref);
    let watching = use_state_eq(|| false);
    let restarts = use_state(|| 0);
    let heading = use_node_ref();
    let (is_watching, is_preview) = (*watching, props.is_preview);

    let whole = part.scene.clone().unwrap_or_default();
    let has_passes = !whole.settings.passes.is_empty();
    let scene = match question {
        // The pass goes on from where the question stopped it.
        Some(question) if is_watching => Scene {
            step: question.scene.step.or(Some(0)),
            ..whole
        },
        Some(question) => question.scene.clone(),
        None => whole,
    };
    let key = props.storage_key.clone();
    let text_key = format!("{key}{}", if is_watching { "/watched" } else { "" });
    let showing = &lab.state.venue.showing;
    let is_shown = showing.key == key && showing.is_watching == is_watching;
    let is_changed = is_shown && scene.text != *lab.state.text;
    let form = question.map(|question| question.form.clone());
    use_effect_with((scene, form, text_key.clone(), *restarts), {
        let dispatcher = lab.state.dispatcher();
        move |(scene, form, text_key, _)| {
            let mut link = Box::new(scene.link());
            let edited = progress::load(text_key).text.filter(|_| !is_preview);
            link.text = edited.unwrap_or(link.text);
            let showing = Showing {
                key,
                form: form.clone().map(Shared::new),
                is_watching,
            };
            dispatcher.dispatch(Action::Venue(VenueAction::ShowScene(showing, link)));
        }
    });
    let edited = (is_shown && lab.state.edited).then(|| (text_key.clone(), lab.state.text.clone()));
    use_effect_with(edited, |edited| {
        if let Some((key, text)) = edited {
            progress::update(key, |progress| progress.text = Some(text.to_string()));
        }
    });
    use_opening(&lab, is_shown);
    let is_asking = question.is_some() && !is_watching;
    let reveal = (is_asking && has_passes).then(|| watching.setter());
    use_clicker(&lab.state, props.neighbours.clone(), reveal);
    use_effect_with(heading.clone(), move |heading| {
        _ = heading
            .cast::<HtmlElement>()
            .filter(|_| !is_preview)
            .map(|heading| heading.focus());
    });

    let on_restart = move |_| {
        if gloo::utils::window().confirm_with_message("Discard your edits to this program?")
            == Ok(true)
        {
            progress::update(&text_key, |progress| progress.text = None);
            restarts.set(*restarts + 1);
        }
    };
    html! {
        <div class="lesson-body" aria-busy={(!is_shown).to_string()}>
            <h3 tabindex="-1" ref={heading}>{sentence(&part.title)}</h3>
            <div class="prose">{prose::view(&part.prose)}</div>
            if let Err(fault) = asked { <p class="failure" role="alert"><span>{sentence(&format!("This exercise is broken. {fault}"))}</span></p> }
            if question.is_some() { <Task part={props.clone()} {is_shown} watching={has_passes.then_some(watching)}/> }
            if is_changed { <button class="restart" onclick={on_restart}>{"Start again from the lesson's program"}</button> }
            if progress::has_unsaved() { <p class="failure" role="alert">{UNSAVED}</p> }
        </div>
    }
}

/// Once for each program: plays a pass that was asked for, or rewinds one that has no Before beside it.
#[hook]
fn use_opening(lab: &Lab, is_shown: bool) {
    let state = &lab.state;
    let lane = (state.lanes.first()).filter(|lane| is_shown && !lane.waiting);
    let action = lane.and_then(|lane| {
        let is_alone = state.lanes.len() == 1 && state.sides() == [Side::After];
        let action = match state.venue.showing.is_watching {
            true => (state.venue.mode != Mode::Presenter).then_some(PlayerAction::PlayOrPause),
            false => {
                (is_alone && lane.pipeline.step.is_none()).then_some(PlayerAction::GoToStep(0))
            }
        };
        Some((state.document, action?))
    });
    let opened = use_mut_ref(|| None);
    let play = lab.on(|action| Action::InLane(0, LaneAction::Play(action)));
    use_effect_with(action, move |&action| {
        if let Some((document, action)) = action
            && opened.replace(Some(document)) != Some(document)
        {
            play.emit(action);
        }
    });
}
