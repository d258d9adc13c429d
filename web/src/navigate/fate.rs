//! "Why is this still here?": what each pass of the pipeline said about one instruction.

use ossa::ir::Inst;
use ossa::view::Query;
use ossa::view::survey::{Fate, Verdict};
use yew::prelude::*;

use super::requests::GetFate;
use crate::state::LaneAction;
use crate::widgets::{icon_button, icons, sentence};
use crate::worker::{Client, Packed, use_request};

#[derive(PartialEq, Properties)]
pub struct FateProps {
    pub client: Client,
    pub query: Query,
    pub inst: Inst,
    pub on_action: Callback<LaneAction>,
}

#[component]
pub fn FatePanel(
    FateProps {
        client,
        query,
        inst,
        on_action,
    }: &FateProps,
) -> Html {
    let answer = use_state(|| None::<Option<Fate>>);
    let set_answer = answer.setter();
    use_request(
        client,
        (query.clone(), *inst),
        |(query, inst)| Some(GetFate(query.clone(), *inst)),
        move |result| set_answer.set(Some(result.ok().and_then(|Packed(fate)| fate))),
    );
    let Some(fate) = &*answer else {
        return Html::default();
    };
    let verdict = |&Verdict {
                       stage,
                       steps_done,
                       sentence: ref said,
                   }: &Verdict| {
        let onclick = on_action.reform(move |_| LaneAction::ShowStep { stage, steps_done });
        html!(<li><button {onclick}><span class="badge">{query.settings.passes.get(stage)}</span><span>{sentence(said)}</span></button></li>)
    };
    let remover = |flag: &String| {
        let added = flag.clone();
        html!(<button class="outlined" onclick={on_action.reform(move |_| LaneAction::AddPass(added.clone()))}>{format!("Add {flag}")}</button>)
    };
    html! {
        <section class="fate" aria-label="Why is this still here?">
            {icon_button("Close the answer", icons::CLOSE, on_action.reform(|_| LaneAction::Ask(None)))}
            if let Some(fate) = fate {
                <h2>{sentence(&if fate.survives { format!("Why is `{}` still here?", fate.text) } else { format!("The pipeline removes `{}`.", fate.text) })}</h2>
                <ul>{for fate.verdicts.iter().map(verdict)}</ul>
                if fate.survives {
                    <p>
                        if fate.verdicts.is_empty() { {"No pass of this pipeline has anything to say about it. "} }
                        if fate.removers.is_empty() { {"No one further pass would remove it."} } else { {"One more pass would remove it:"} }
                        <>{for fate.removers.iter().map(remover)}</>
                    </p>
                }
            } else {
                <h2>{"This instruction exists only while the pass is at work."}</h2>
            }
        </section>
    }
}
