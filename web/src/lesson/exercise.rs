//! An exercise: its question, its hints, and the verdict on an answer.

use ossa::lesson::{Answer, Exercise, Feedback, Form};
use web_sys::Element;
use yew::prelude::*;

use super::part::PartProps;
use super::requests::Judge;
use super::{gaps, progress, with_terms};
use crate::Shared;
use crate::present::{Mode, VenueAction};
use crate::shell::{Lab, use_lab};
use crate::state::Action;
use crate::widgets::sentence;
use crate::worker::{Packed, use_request};

#[derive(PartialEq, Properties)]
pub struct TaskProps {
    pub part: PartProps,
    /// Whether the playground holds the part's program yet.
    pub is_shown: bool,
    /// `None` where there is no pass to watch.
    pub watching: Option<UseStateHandle<bool>>,
}

#[component]
pub fn Task(
    TaskProps {
        part,
        is_shown,
        watching,
    }: &TaskProps,
) -> Html {
    let lab = use_lab();
    let submitted = use_state(|| None::<Shared<Answer>>);
    let judged = use_state(|| None::<Feedback>);
    let redraw = use_force_update();
    let end = use_node_ref();
    let (source, index) = (part.prepared.source.clone(), part.index);
    use_request(
        &part.client,
        (*submitted).clone(),
        move |answer| {
            Some(Judge {
                source,
                part: index,
                answer: Answer::clone(answer.as_ref()?),
            })
        },
        {
            let (judged, part) = (judged.setter(), part.clone());
            move |answer| {
                let answer = answer.and_then(|Packed(feedback)| feedback);
                let feedback = answer.unwrap_or_else(|message| Feedback {
                    message,
                    ..Feedback::default()
                });
                if feedback.is_correct {
                    progress::update(&part.storage_key, |progress| progress.solved = true);
                    part.on_progress.emit(());
                }
                judged.set(Some(feedback));
            }
        },
    );
    let saved = progress::load(&part.storage_key);
    let has_asked = use_mut_ref(|| false);
    use_effect_with(((*judged).clone(), saved.hints), {
        let end = end.clone();
        move |_| {
            if let Some(end) = end.cast::<Element>().filter(|_| has_asked.replace(true)) {
                end.scroll_into_view_with_bool(false);
            }
        }
    });
    let (Ok(Some(question)), Some(exercise)) = (
        &part.prepared.questions[index],
        &part.prepared.lesson.parts[index].exercise,
    ) else {
        return Html::default();
    };

    let is_watching = watching.as_deref() == Some(&true);
    let answer = match question.solution {
        Answer::Text(_) => Some(Answer::Text(lab.state.text.to_string())),
        _ => lab.state.venue.guess.clone(),
    };
    // A counterexample stays while the text is edited, to be worked from.
    let is_current = is_watching || submitted.as_deref() == answer.as_ref();
    let is_edit = matches!(answer, Some(Answer::Text(_)));
    let feedback = (judged.as_ref()).filter(|judged| is_current || is_edit && !judged.is_correct);
    let is_right = feedback.is_some_and(|feedback| feedback.is_correct);
    let can_check = *is_shown && answer.is_some();
    let on_check = {
        let judged = judged.setter();
        move |_| {
            judged.set(None);
            submitted.set(answer.clone().map(Shared::new));
        }
    };
    let has_hints = saved.hints < exercise.hints.len();
    let on_help = {
        let (key, solution) = (part.storage_key.clone(), question.solution.clone());
        let (dispatcher, judged) = (lab.state.dispatcher(), judged.setter());
        move |_| {
            if has_hints {
                progress::update(&key, |progress| progress.hints += 1);
                return redraw.force_update();
            }
            judged.set(None);
            dispatcher.dispatch(match solution.clone() {
                Answer::Text(text) => Action::EditSource(Shared::new(text)),
                answer => Action::Venue(VenueAction::Guess(answer)),
            });
        }
    };
    let may_watch = saved.solved || is_watching || lab.state.venue.mode == Mode::Presenter;
    let watch = watching.clone().filter(|_| may_watch).map(|watching| {
        let words = match (is_watching, &question.form) {
            (true, _) => "Back to the exercise",
            (false, Form::Repair) => "Watch the pass on the broken version",
            (false, _) => "Watch the pass do it",
        };
        html!(<button class={if is_right && !is_watching { "primary" } else { "outlined" }} onclick={move |_| watching.set(!is_watching)}>{words}</button>)
    });
    html! {
        <div class="task">
            <div class="question">if !is_watching { {form(&lab, &question.form)} }</div>
            <div class="task-end" ref={end}>
                <ol class="hints" aria-label="Hints" aria-live="polite">
                    for hint in exercise.hints.iter().take(saved.hints).filter(|_| !is_right) { <li>{sentence(hint)}</li> }
                </ol>
                <div aria-live="polite">if let Some(feedback) = feedback { {feedback_view(feedback, exercise)} }</div>
                <div class="lesson-actions">
                    <button class={if is_right { "outlined" } else { "primary" }} hidden={is_watching} disabled={!can_check} onclick={on_check}>{"Check"}</button>
                    <button class="outlined" hidden={is_watching || is_right} onclick={on_help}>
                        {match saved.hints { _ if !has_hints => "Show an answer", 0 => "Hint", _ => "Another hint" }}
                    </button>
                    {watch}
                </div>
            </div>
        </div>
    }
}

fn form(lab: &Lab, form: &Form) -> Html {
    let (prompt, choices) = match form {
        Form::Repair => ("Edit the SIL, then press Check.".into(), Html::default()),
        Form::Copies { start, goal } => (
            format!("Edit the SIL to bring its copies from {start} down to {goal}."),
            Html::default(),
        ),
        Form::Land { value, gaps, .. } => (
            format!("In the graph, click each place where a destroy of `{value}` will land."),
            gaps::checkboxes(lab, gaps),
        ),
        Form::Worklist { values } => {
            let choice = |value: &String| {
                let answer = Answer::Value(value.clone());
                let is_chosen = lab.state.venue.guess.as_ref() == Some(&answer);
                let onclick = lab.on(move |_| Action::Venue(VenueAction::Guess(answer.clone())));
                html!(<button class="outlined" aria-pressed={is_chosen.to_string()} {onclick}><code>{value}</code></button>)
            };
            (
                "Pick the def.".into(),
                html!(<div class="lesson-actions" role="group" aria-label="Defs">{for values.iter().map(choice)}</div>),
            )
        }
    };
    html!(<><p class="prompt"><b>{"Your turn"}</b>{" "}{sentence(&prompt)}</p>{choices}</>)
}

fn feedback_view(feedback: &Feedback, exercise: &Exercise) -> Html {
    let why = exercise.why.iter().filter(|_| feedback.is_correct);
    html! {
        <div class={classes!("feedback", if feedback.is_correct { "right" } else { "wrong" })}>
            <p><strong>{if feedback.is_correct { "Correct. " } else { "Not yet. " }}</strong>{sentence(&feedback.message)}</p>
            for detail in &feedback.details { <p>{with_terms(detail)}</p> }
            for why in why { <p>{sentence(why)}</p> }
            if let Some([should, does]) = &feedback.runs { {two_runs(should, does)} }
        </div>
    }
}

/// What the runs share is said once, and they stand side by side from where they part.
fn two_runs(should: &[String], does: &[String]) -> Html {
    let shared = (should.iter().zip(does))
        .take_while(|(wanted, done)| wanted == done)
        .count();
    let run = |class: &'static str, title: &str, events: &[String]| html!(<div {class}><b>{title}</b><ol>for event in events { <li>{event.replace('`', "")}</li> }</ol></div>);
    html! {
        <div class="two-runs">
            if shared > 0 { {run("shared", "The run begins", &should[..shared])} }
            {run("parting", "It should go on", &should[shared..])}
            {run("parting", "Yours goes on", &does[shared..])}
        </div>
    }
}
