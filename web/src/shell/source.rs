//! The left column: the editor, what is wrong with its text, and the selected value.

use ossa::view::{Mention, Problem, Severity, SourceView, TextRange};
use yew::prelude::*;

use super::{Lab, inspector, use_lab};
use crate::Shared;
use crate::editor::{Editor, Selection};
use crate::state::{Action, State};
use crate::steady::{PAUSE_MILLISECONDS, use_steady};
use crate::widgets::{counted, sentence};
use crate::worker::requests::GetMentions;
use crate::worker::{Packed, use_request};

/// The editor marks them all; the list shows the first ones.
const MAX_LISTED_PROBLEMS: usize = 50;

#[component]
pub fn SourceColumn() -> Html {
    let lab = use_lab();
    let state = &*lab.state;
    let viewport = use_state_eq(|| TextRange { from: 0, to: 0 });
    let mentions = use_state(Shared::<Vec<Mention>>::default);
    let source = state.source.clone().filter(|_| state.source_is_current);
    // Values are coloured again when typing pauses; until then their colours move with the text.
    let has_paused =
        use_steady(source.clone().filter(|_| state.edited), PAUSE_MILLISECONDS) || !state.edited;
    use_request(
        &lab.client,
        (source.clone().filter(|_| has_paused), *viewport),
        |(source, viewport)| {
            source
                .as_ref()
                .filter(|source| source.readable)
                .map(|_| GetMentions(*viewport))
        },
        {
            let mentions = mentions.setter();
            move |answer| {
                mentions.set(Shared::new(
                    answer.map(|Packed(all)| all).unwrap_or_default(),
                ))
            }
        },
    );
    let function = state
        .shown_function()
        .and_then(|name| state.function_named(name));
    let selection = state
        .selection
        .clone()
        .zip(function)
        .map(|(name, function)| Selection {
            name,
            within: function.range,
        });
    html! {
        <div class="source">
            <Editor document={state.document} text={&state.text} on_change={lab.on(Action::EditSource)} catalog={&state.catalog}
                {source} on_repair={lab.on(Action::Repair)} mentions={&*mentions} on_viewport={move |range| viewport.set(range)}
                on_caret={lab.on(|(offset, value)| Action::MoveCaret { offset, value })} {selection}
                highlight={step_source(state)} reveal={&state.reveal}/>
            if let Some(source) = &state.source { {problems(&lab, source)} }
            // An absent child would shift its siblings, and Yew would then remake the editor.
            {inspector::view(&lab)}
        </div>
    }
}

/// The text of the instruction that the step is about.
fn step_source(state: &State) -> Option<TextRange> {
    let lane = state
        .lanes
        .first()
        .filter(|lane| !lane.waiting && !state.is_stale())?;
    if lane.pipeline.run.is_open {
        return lane.run_line;
    }
    let frame = &lane.player.as_ref()?.frame;
    frame
        .recording
        .line(frame.listing.slot(frame.focus()?)?)
        .source
}

fn problems(lab: &Lab, source: &Shared<SourceView>) -> Html {
    if source.problems.is_empty() && source.notices.is_empty() {
        return Html::default();
    }
    let count = |severity, noun| {
        let count = source
            .problems
            .iter()
            .filter(|problem| problem.severity == severity)
            .count();
        (count > 0).then(|| counted(count, noun))
    };
    let counts: Vec<String> = [
        count(Severity::Error, "error"),
        count(Severity::Warning, "warning"),
    ]
    .into_iter()
    .flatten()
    .collect();
    let item = |(index, problem): (usize, &Problem)| {
        let source = source.clone();
        html! {
            <li class={if problem.severity == Severity::Error { "error" } else { "warning" }}>
                <button class="problem-message" onclick={lab.on(move |_| Action::ShowSourceProblem(source.problems[index].clone()))}>
                    {sentence(&problem.message)}
                </button>
                if let Some(repair) = &problem.repair {
                    <button class="repair" onclick={lab.on(move |_| Action::Repair(index))}>{sentence(&repair.title)}</button>
                }
            </li>
        }
    };
    html! {
        <section class="problems" aria-label="Problems" tabindex="0">
            if !counts.is_empty() { <h2>{counts.join(", ")}</h2> }
            <ul>
                for notice in &source.notices { <li class="remark">{sentence(notice)}</li> }
                <>{for source.problems.iter().enumerate().take(MAX_LISTED_PROBLEMS).map(item)}</>
            </ul>
        </section>
    }
}
