//! The selected value: its ownership, whether it is lexical, its uses, and the steps about it.

use ossa::ir::Row;
use ossa::view::{Callee, TextRange, ValueView};
use yew::prelude::*;

use super::Lab;
use crate::Shared;
use crate::graph::use_verb;
use crate::lesson::with_terms;
use crate::replay::Frame;
use crate::state::{Action, Inspection, LaneAction, PlayerAction};
use crate::widgets::{counted, icon_button, icons, ownership_class, sentence};

const MAX_LISTED: usize = 60;

/// A row to show, and its text in the editor.
pub type Destination = (Row, Option<TextRange>);

pub fn view(lab: &Lab) -> Html {
    let Some(lane) = lab.state.lanes.first() else {
        return Html::default();
    };
    let frame = lane.player.as_ref().map(|player| player.frame.clone());
    html!(<Inspector inspection={&lane.inspection} {frame} act={&lab.act}/>)
}

#[derive(PartialEq, Properties)]
struct Props {
    inspection: Shared<Inspection>,
    frame: Option<Shared<Frame>>,
    act: Callback<Action>,
}

#[component]
fn Inspector(props: &Props) -> Html {
    let act = props.act.clone();
    let on_show = Callback::from(move |(row, source): Destination| {
        act.emit(Action::InLane(0, LaneAction::ShowRow(row)));
        source
            .into_iter()
            .for_each(|range| act.emit(Action::Reveal(range)));
    });
    let on_clear = props.act.reform(|_| Action::SelectValue(None));
    draw(&props.inspection, on_show, on_clear, Some(props)).unwrap_or_default()
}

/// For a function that is not in the editor, and so has no pipeline and no callees.
pub fn panel(
    inspection: &Inspection,
    on_show: Callback<Destination>,
    on_clear: Callback<MouseEvent>,
) -> Option<Html> {
    draw(inspection, on_show, on_clear, None)
}

fn draw(
    inspection: &Inspection,
    on_show: Callback<Destination>,
    on_clear: Callback<MouseEvent>,
    in_lab: Option<&Props>,
) -> Option<Html> {
    let value = inspection.shown()?;
    let act = in_lab.map(|props| &props.act);
    let frame = in_lab.and_then(|props| props.frame.as_ref());
    let mention = |verb: &str, row: Row, text: &str, source: Option<TextRange>| {
        html! {
            <li>
                <button onclick={on_show.reform(move |_| (row, source))}><small>{verb}</small><code>{text}</code></button>
                if let (Row::Inst(inst), Some(act)) = (row, act) {
                    <button class="why" title="Why is this still here?" onclick={act.reform(move |_| Action::InLane(0, LaneAction::Ask(Some(inst))))}>{"Why?"}</button>
                }
            </li>
        }
    };
    let class = ownership_class(value.ownership);
    let lexical = value
        .is_lexical
        .map(|is_lexical| if is_lexical { "lexical" } else { "not lexical" });
    Some(html! {
        <section class="inspector" aria-label="Selected value">
            <div class="inspector-head">
                <h2><code {class}>{&value.name}</code></h2>
                <span class="badge">{class}</span>
                if let Some(lexical) = lexical { <span class="badge">{lexical}</span> }
                if inspection.after.is_none() { <span class="badge">{"removed by the pass"}</span> }
                <code class="sil-type" title={value.ty.clone()}>{value.ty.clone()}</code>
                {icon_button("Clear the selection", icons::CLOSE, on_clear)}
            </div>
            <p>{with_terms(&value.why_ownership)}{" "}{with_terms(&value.why_lexical)}</p>
            if let Some((act, callee)) = act.zip(value.callee.as_ref()) { {callee_button(act, callee)} }
            <h3>{format!("Its definition and {}", counted(value.uses.len(), "use"))}</h3>
            <ul>
                {mention("defines", value.definition, &value.definition_text, value.source)}
                for user in value.uses.iter().take(MAX_LISTED) { {mention(use_verb(user.kind), user.row, &user.text, user.source)} }
            </ul>
            if let Some((act, frame)) = act.zip(frame) { {steps(act, frame, value)} }
        </section>
    })
}

fn callee_button(act: &Callback<Action>, callee: &Callee) -> Html {
    let Callee {
        name,
        range,
        has_body,
        ..
    } = callee.clone();
    let onclick = act.reform(move |_| {
        if has_body {
            Action::PickFunction(name.clone())
        } else {
            Action::Reveal(range)
        }
    });
    html!(<button class="outlined callee" {onclick}>{if has_body { "Go to " } else { "Show the declaration of " }}<code>{&callee.title}</code></button>)
}

/// The pass's steps, filtered to those that work on the value or name it.
fn steps(act: &Callback<Action>, frame: &Frame, value: &ValueView) -> Html {
    let quoted = format!("`{}`", value.name);
    let numbered = (1..).zip(frame.steps());
    let about: Vec<_> = numbered
        .filter(|(_, step)| step.subject == Some(value.value) || step.sentence.contains(&quoted))
        .collect();
    // Of a long list, the part around the present step.
    let first = about
        .partition_point(|&(number, _)| Some(number) < frame.step)
        .saturating_sub(MAX_LISTED / 2);
    let go_to = |number| {
        act.reform(move |_| Action::InLane(0, LaneAction::Play(PlayerAction::GoToStep(number))))
    };
    html! {
        if !about.is_empty() {
            <h3>{format!("{} about it", counted(about.len(), "step"))}</h3>
            <ol class="value-steps">
                for &(number, step) in about.iter().skip(first).take(MAX_LISTED) {
                    <li key={number}>
                        <button aria-current={(frame.step == Some(number)).to_string()} onclick={go_to(number)}>
                            <small>{number}</small><span>{sentence(&step.sentence)}</span>
                        </button>
                    </li>
                }
            </ol>
        }
    }
}
