//! The selected value: its ownership, whether it is lexical, and its uses.

use ossa::view::UseView;
use yew::prelude::*;

use super::Lab;
use crate::graph::use_verb;
use crate::state::Action;
use crate::widgets::{counted, icon_button, icons, ownership_class, sentence};

const MAX_LISTED_USES: usize = 100;

pub fn view(lab: &Lab) -> Html {
    let Some(inspection) = lab.state.lanes.first().map(|lane| &lane.inspection) else {
        return Html::default();
    };
    let Some(value) = inspection.shown() else {
        return Html::default();
    };
    let class = ownership_class(value.ownership);
    let lexical = value
        .is_lexical
        .map(|is_lexical| if is_lexical { "lexical" } else { "not lexical" });
    let item = |user: &UseView| {
        let onclick = user
            .source
            .map(|range| lab.on(move |_| Action::Reveal(range)));
        html!(<li><button disabled={onclick.is_none()} {onclick}><small>{use_verb(user.kind)}</small><code>{&user.text}</code></button></li>)
    };
    html! {
        <section class="inspector" aria-label="Selected value">
            <div class="inspector-head">
                <h2><code {class}>{&value.name}</code></h2>
                <span class="badge">{class}</span>
                if let Some(lexical) = lexical { <span class="badge">{lexical}</span> }
                if inspection.after.is_none() { <span class="badge">{"removed by the pass"}</span> }
                <code class="sil-type" title={value.ty.clone()}>{value.ty.clone()}</code>
                {icon_button("Clear the selection", icons::CLOSE, lab.on(|_| Action::SelectValue(None)))}
            </div>
            <p>{sentence(&value.why_ownership)}{" "}{sentence(&value.why_lexical)}</p>
            <h3>{counted(value.uses.len(), "use")}</h3>
            <ul>{for value.uses.iter().take(MAX_LISTED_USES).map(item)}</ul>
        </section>
    }
}
