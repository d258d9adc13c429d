//! What the text leaves open: made-up arguments, and the choices that the user can flip.

use ossa::view::running::{ChoiceView, Pick, RunView};
use yew::prelude::*;

use super::Steering;
use crate::widgets::{Select, counted, sentence};

pub fn view(run: &RunView, steering: &Steering) -> Html {
    if run.arguments.is_empty() && run.choices.is_empty() {
        return Html::default();
    }
    html! {
        <div class="made-up" role="group" aria-label="Made up for this run">
            <h3>
                {"Made up for this run"}
                if !steering.run.picks.is_empty() {
                    <button onclick={steering.on(|run, _| run.picks.clear())}>{"Reset"}</button>
                }
            </h3>
            <ul tabindex="0">
                for (name, value) in &run.arguments { <li><code>{name}</code><code class="badge" title={value.clone()}>{value}</code></li> }
                for choice in &run.choices { {flippable(choice, steering)} }
                if run.hidden_choices > 0 { <li>{format!("and {}", counted(run.hidden_choices, "later choice"))}</li> }
            </ul>
        </div>
    }
}

fn flippable(choice: &ChoiceView, steering: &Steering) -> Html {
    let taken = choice.taken.clone();
    let subject = match taken.nth {
        0 => taken.subject.clone(),
        nth => format!("{} ({})", taken.subject, nth + 1),
    };
    let on_select = steering.on(move |run, option| {
        run.picks
            .retain(|pick| (&pick.subject, pick.nth) != (&taken.subject, taken.nth));
        run.picks.push(Pick {
            option,
            ..taken.clone()
        });
    });
    html! {
        <li>
            <span>{sentence(&subject)}</span>
            <Select label={subject.replace('`', "")} options={choice.options.clone()} selected={choice.taken.option} {on_select}/>
        </li>
    }
}
