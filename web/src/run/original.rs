//! What the run is compared with, and the dialog that holds the other text.

use ossa::view::running::Against;
use yew::prelude::*;

use super::Steering;
use crate::Shared;
use crate::editor::Editor;
use crate::shell::use_lab;
use crate::widgets::{Dialog, Select, sentence};

const WITHOUT_PASSES: &[(Against, &str)] = &[
    (Against::Pass, "No comparison"),
    (Against::Text, "With another text…"),
];
const WITH_PASSES: &[(Against, &str)] = &[
    (Against::Pass, "Across this pass"),
    (Against::Pipeline, "Across all passes"),
    (Against::Text, "With another text…"),
];
const ADVICE: &str = "This text is Before, and the editor's is After; no pass runs. Keep the original here to check \
    your own edits, or paste `-Onone` output here and `-O` output in the editor.";

#[derive(PartialEq, Properties)]
pub struct ComparisonProps {
    pub steering: Steering,
    pub has_passes: bool,
}

#[component]
pub fn Comparison(
    ComparisonProps {
        steering,
        has_passes,
    }: &ComparisonProps,
) -> Html {
    let choices = if *has_passes {
        WITH_PASSES
    } else {
        WITHOUT_PASSES
    };
    let lab = use_lab();
    let draft = use_state(|| None::<Shared<String>>);
    let kept = steering.run.original.clone();
    let edit = Callback::from({
        let (draft, opened) = (draft.setter(), lab.state.opened_text.clone());
        move |()| {
            draft.set(Some(
                kept.as_deref()
                    .map_or(opened.clone(), |text| Shared::new(text.into())),
            ))
        }
    });
    let on_select = {
        let (edit, choose) = (
            edit.clone(),
            steering.on(|run, against| run.against = against),
        );
        move |index: usize| match choices[index].0 {
            Against::Text => edit.emit(()),
            other => choose.emit(other),
        }
    };
    // Closing keeps the text, however it is done, so that a paste is never lost.
    let on_close = {
        let draft = draft.clone();
        steering.on(move |run, ()| {
            run.original = draft.as_ref().map(|text| text.as_str().into());
            run.against = Against::Text;
            draft.set(None);
        })
    };
    let set_draft = Callback::from({
        let draft = draft.setter();
        move |text| draft.set(Some(text))
    });
    let present = lab.state.text.clone();
    html! {
        <>
            if steering.run.against == Against::Text {
                <button class="outlined" onclick={edit.reform(|_| ())}>{"Other text"}</button>
            }
            <Select label="Compare" options={choices.iter().map(|&(_, name)| name.to_owned()).collect::<Vec<_>>()} {on_select}
                selected={choices.iter().position(|&(against, _)| against == steering.run.against).unwrap_or(0)}/>
            if let Some(text) = &*draft {
                <Dialog title="Compare with another text" class="wide other-text" on_close={&on_close}>
                    <p>{sentence(ADVICE)}</p>
                    // A file dropped here is for this editor, and not a new text for the page.
                    <div ondrop={|event: DragEvent| event.stop_propagation()}>
                        <Editor label="Other text" {text} on_change={&set_draft} catalog={&lab.state.catalog}/>
                    </div>
                    <div class="other-text-tools">
                        <button class="outlined" onclick={set_draft.reform(move |_| present.clone())}>{"Copy the editor's text here"}</button>
                        <button class="primary" onclick={on_close.reform(|_| ())}>{"Check"}</button>
                    </div>
                </Dialog>
            }
        </>
    }
}
