//! One part of a lesson: its text, its program in the playground, and its exercise.

use std::collections::BTreeSet;

use ossa::lesson::{Answer, Exercise, Feedback, Form, ListedRow, Question};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::requests::{Judge, Prepared};
use super::{progress, prose};
use crate::Shared;
use crate::present::VenueAction;
use crate::shell::use_lab;
use crate::state::{Action, LaneAction, PlayerAction};
use crate::widgets::sentence;
use crate::worker::{Client, Packed, use_request};

const UNSAVED: &str = "This browser's storage is full or blocked, so your progress lasts only while this tab is open.";

#[derive(PartialEq, Properties)]
pub struct PartProps {
    pub client: Client,
    pub prepared: Shared<Prepared>,
    pub index: usize,
    pub storage_key: String,
    /// The author's text is then always the one shown, and the focus stays where they type.
    pub is_preview: bool,
    pub on_progress: Callback<()>,
}

#[component]
pub fn PartView(props: &PartProps) -> Html {
    let lab = use_lab();
    let part = &props.prepared.lesson.parts[props.index];
    let asked = &props.prepared.questions[props.index];
    let question = asked.as_ref().ok().and_then(Option::as_ref);
    let is_watching = use_state_eq(|| false);
    let restarts = use_state(|| 0);
    let guess = use_state(|| None::<Answer>);
    let submitted = use_state(|| None::<Shared<Answer>>);
    let feedback = use_state(|| None::<Feedback>);
    let redraw = use_force_update();
    let (heading, verdict) = (use_node_ref(), use_node_ref());

    let scene = question
        .filter(|_| !*is_watching)
        .map(|question| &question.scene)
        .or(part.scene.as_ref());
    let scene_key = format!(
        "{}{}",
        props.storage_key,
        if *is_watching { "/watched" } else { "" }
    );
    let is_preview = props.is_preview;
    use_effect_with(
        (
            scene.cloned().unwrap_or_default(),
            scene_key.clone(),
            *restarts,
        ),
        {
            let show = lab.on(|(key, link)| Action::Venue(VenueAction::ShowScene(key, link)));
            move |(scene, key, _)| {
                let mut link = Box::new(scene.link());
                link.text = progress::load(key)
                    .text
                    .filter(|_| !is_preview)
                    .unwrap_or(link.text);
                show.emit((key.clone(), link));
            }
        },
    );
    let is_shown = lab.state.venue.scene == scene_key;
    let edited =
        (is_shown && lab.state.edited).then(|| (scene_key.clone(), lab.state.text.clone()));
    use_effect_with(edited, |edited| {
        if let Some((key, text)) = edited {
            progress::update(key, |progress| progress.text = Some(text.to_string()));
        }
    });
    let can_play = *is_watching && is_shown && lab.state.lanes.iter().all(|lane| !lane.waiting);
    let has_played = use_mut_ref(|| false);
    use_effect_with((can_play, *is_watching), {
        let play = lab.on(|()| Action::InLane(0, LaneAction::Play(PlayerAction::PlayOrPause)));
        move |&(can_play, is_watching)| {
            let had_played = has_played.replace_with(|had| can_play || *had && is_watching);
            if can_play && !had_played {
                play.emit(());
            }
        }
    });
    use_effect_with(heading.clone(), move |heading| {
        _ = heading
            .cast::<HtmlElement>()
            .filter(|_| !is_preview)
            .map(|heading| heading.focus());
    });
    let saved = progress::load(&props.storage_key);
    use_effect_with(
        ((*feedback).clone(), saved.hints, verdict.clone()),
        |(feedback, _, verdict)| {
            let is_news = feedback.is_some();
            verdict
                .cast::<Element>()
                .filter(|_| is_news)
                .iter()
                .for_each(|verdict| verdict.scroll_into_view_with_bool(false));
        },
    );
    let (source, index) = (props.prepared.source.clone(), props.index);
    use_request(
        &props.client,
        (*submitted).clone(),
        move |answer| {
            Some(Judge {
                source,
                part: index,
                answer: Answer::clone(answer.as_ref()?),
            })
        },
        {
            let (feedback, key, on_progress) = (
                feedback.setter(),
                props.storage_key.clone(),
                props.on_progress.clone(),
            );
            move |judged| {
                let judged = judged.and_then(|Packed(judged)| judged);
                let judged = judged.unwrap_or_else(|message| Feedback {
                    message,
                    ..Feedback::default()
                });
                if judged.is_correct {
                    progress::update(&key, |progress| progress.solved = true);
                    on_progress.emit(());
                }
                feedback.set(Some(judged));
            }
        },
    );

    let on_restart = {
        let restarts = restarts.clone();
        move |_| {
            if gloo::utils::window().confirm_with_message("Discard your edits to this program?")
                == Ok(true)
            {
                progress::update(&scene_key, |progress| progress.text = None);
                restarts.set(*restarts + 1);
            }
        }
    };
    let is_changed = is_shown && scene.is_some_and(|scene| scene.text != *lab.state.text);
    let on_guess = Callback::from({
        let (guess, feedback) = (guess.setter(), feedback.setter());
        move |answer| {
            guess.set(Some(answer));
            feedback.set(None);
        }
    });
    let task = question.zip(part.exercise.as_ref()).map(|(question, exercise)| {
        let is_edit = matches!(question.solution, Answer::Text(_));
        let on_check = {
            let (text, guess, submitted, feedback) = (lab.state.text.clone(), guess.clone(), submitted.setter(), feedback.setter());
            move |_| {
                let answer = if is_edit { Some(Answer::Text(text.to_string())) } else { (*guess).clone() };
                feedback.set(None);
                submitted.set(answer.map(Shared::new));
            }
        };
        let has_hints = saved.hints < exercise.hints.len();
        let on_help = {
            let (key, solution, on_guess) = (props.storage_key.clone(), question.solution.clone(), on_guess.clone());
            let edit = lab.on(|text| Action::EditSource(Shared::new(text)));
            move |_| match solution.clone() {
                _ if has_hints => {
                    progress::update(&key, |progress| progress.hints += 1);
                    redraw.force_update();
                }
                Answer::Text(text) => edit.emit(text),
                answer => on_guess.emit(answer),
            }
        };
        let on_watch = {
            let is_watching = is_watching.clone();
            move |_| is_watching.set(!*is_watching)
        };
        let has_passes = part.scene.iter().any(|scene| !scene.settings.passes.is_empty());
        let watch_words = match (*is_watching, &question.form) {
            (true, _) => "Back to the exercise",
            (false, Form::Repair) => "Watch the pass on the broken version",
            (false, _) => "Watch the pass do it",
        };
        let is_right = feedback.as_ref().is_some_and(|feedback| feedback.is_correct);
        html! {
            <div class="task">
                {form(question, guess.as_ref(), &on_guess)}
                <ol class="hints" aria-label="Hints" aria-live="polite">
                    for hint in exercise.hints.iter().take(saved.hints).filter(|_| !is_right) { <li>{sentence(hint)}</li> }
                </ol>
                <div class="task-end" ref={&verdict}>
                    <div aria-live="polite">if let Some(feedback) = &*feedback { {feedback_view(feedback, exercise)} }</div>
                    <div class="lesson-actions">
                        if !*is_watching {
                            <button class={if is_right { "outlined" } else { "primary" }} disabled={!is_shown || !is_edit && guess.is_none()} onclick={on_check}>{"Check"}</button>
                            if !is_right {
                                <button class="outlined" onclick={on_help}>
                                    {match saved.hints { _ if !has_hints => "Show an answer", 0 => "Hint", _ => "Another hint" }}
                                </button>
                            }
                        }
                        if has_passes && saved.solved {
                            <button class={if is_right && !*is_watching { "primary" } else { "outlined" }} onclick={on_watch}>{watch_words}</button>
                        }
                    </div>
                </div>
            </div>
        }
    });
    let is_asking = task.is_some() && !*is_watching;
    html! {
        <div class={classes!("lesson-body", is_asking.then_some("asking"))} aria-busy={(!is_shown).to_string()}>
            <h3 tabindex="-1" ref={heading}>{sentence(&part.title)}</h3>
            <div class="prose">{prose::view(&part.prose)}</div>
            if let Err(fault) = asked { <p class="failure" role="alert"><span>{sentence(&format!("This exercise is broken. {fault}"))}</span></p> }
            {task}
            if is_changed { <button class="restart" onclick={on_restart}>{"Start again from the lesson's program"}</button> }
            if progress::has_unsaved() { <p class="failure" role="alert">{UNSAVED}</p> }
        </div>
    }
}

fn form(question: &Question, guess: Option<&Answer>, on_guess: &Callback<Answer>) -> Html {
    let (prompt, choices) = match &question.form {
        Form::Repair => ("Edit the SIL, then press Check.".into(), Html::default()),
        Form::Copies { start, goal } => (
            format!("Edit the SIL to bring its copies from {start} down to {goal}."),
            Html::default(),
        ),
        Form::Land { value, rows } => {
            let chosen = match guess {
                Some(Answer::Rows(chosen)) => chosen.clone(),
                _ => BTreeSet::new(),
            };
            let row = |(index, row)| landing_row(index, row, value, &chosen, on_guess);
            (
                format!("Click each line that will have a destroy of `{value}` right below it."),
                html!(<div class="landings" role="group" aria-label="Lines">{for rows.iter().enumerate().map(row)}</div>),
            )
        }
        Form::Worklist { values } => {
            let choice = |value: &String| {
                let answer = Answer::Value(value.clone());
                let is_chosen = guess == Some(&answer);
                html!(<button class="outlined" aria-pressed={is_chosen.to_string()} onclick={on_guess.reform(move |_| answer.clone())}><code>{value}</code></button>)
            };
            (
                "Pick the def.".into(),
                html!(<div class="lesson-actions" role="group" aria-label="Defs">{for values.iter().map(choice)}</div>),
            )
        }
    };
    html!(<><p class="prompt"><b>{"Your turn"}</b>{sentence(&prompt)}</p>{choices}</>)
}

fn landing_row(
    index: usize,
    row: &ListedRow,
    value: &str,
    chosen: &BTreeSet<usize>,
    on_guess: &Callback<Answer>,
) -> Html {
    let toggled = chosen ^ &BTreeSet::from([index]);
    let is_chosen = chosen.contains(&index);
    html! {
        <>
            <button class={classes!(row.is_label.then_some("label"))} disabled={!row.is_anchor} aria-pressed={is_chosen.to_string()}
                title={row.text.clone()} onclick={on_guess.reform(move |_| Answer::Rows(toggled.clone()))}>{&row.text}</button>
            if is_chosen { <span class="landed">{format!("destroy {value}")}</span> }
        </>
    }
}

fn feedback_view(feedback: &Feedback, exercise: &Exercise) -> Html {
    let run = |title: &str, events: &[String], other: &[String]| {
        let parting = events
            .iter()
            .zip(other)
            .take_while(|(own, other)| own == other)
            .count();
        html! {
            <div>
                <b>{title}</b>
                <ol>for (index, event) in events.iter().enumerate() { <li class={classes!((index == parting).then_some("parting"))}>{event.replace('`', "")}</li> }</ol>
            </div>
        }
    };
    html! {
        <div class={classes!("feedback", if feedback.is_correct { "right" } else { "wrong" })}>
            <p><strong>{if feedback.is_correct { "Correct. " } else { "Not yet. " }}</strong>{sentence(&feedback.message)}</p>
            for detail in feedback.details.iter().chain(exercise.why.iter().filter(|_| feedback.is_correct)) { <p>{sentence(detail)}</p> }
            if let Some([should, does]) = &feedback.runs {
                <div class="two-runs">{run("It should", should, does)}{run("Yours does", does, should)}</div>
            }
        </div>
    }
}
