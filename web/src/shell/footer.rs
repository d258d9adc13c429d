//! The legend, and the switches for what the graphs show.

use yew::prelude::*;

use super::Lab;
use crate::replay::Change;
use crate::state::Action;
use crate::widgets::toggle;

pub fn view(lab: &Lab) -> Html {
    let state = &lab.state;
    let compares = (!lab.log.is_shown).then_some(state.lanes.len() > 1);
    html!(<Footer mark_barriers={state.mark_barriers} whole_instructions={state.whole_instructions} {compares} act={&lab.act}/>)
}

#[derive(PartialEq, Properties)]
struct Props {
    mark_barriers: bool,
    whole_instructions: bool,
    /// `None` where there are no pipelines.
    compares: Option<bool>,
    act: Callback<Action>,
}

#[component]
fn Footer(props: &Props) -> Html {
    let act = &props.act;
    html! {
        <footer class="footer">
            <ul class="legend" aria-label="Legend">
                for class in ["owned", "guaranteed", "unowned", "trivial"] { <li><code {class}>{class}</code></li> }
                for (class, sign) in [Change::Added, Change::Removed, Change::Moved, Change::Rewritten].map(Change::look) {
                    <li class={classes!("legend-change", class)}><b>{sign}</b>{class}</li>
                }
            </ul>
            {toggle("Deinit barriers", props.mark_barriers, act.reform(|_| Action::ToggleBarriers))}
            {toggle("Whole instructions", props.whole_instructions, act.reform(|_| Action::ToggleWholeInstructions))}
            if let Some(compares) = props.compares { {toggle("Compare two pipelines", compares, act.reform(|_| Action::ToggleComparison))} }
        </footer>
    }
}
