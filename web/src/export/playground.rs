//! The exports that need the editor's whole module, and so the worker.

use ossa::export;
use ossa::permalink::Permalink;
use ossa::settings::Settings;
use ossa::syntax::{print_function, print_module};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use yew::prelude::*;

use super::{ExportDialog, card, save_text};
use crate::shell::{Lab, use_lab};
use crate::state::Notice;
use crate::worker::{Client, Handler, Request, Session, handler, use_request};

pub const HANDLERS: &[Handler] = &[handler::<Export>()];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    Function,
    Module,
    Test,
    Link,
}

#[derive(Serialize, Deserialize)]
struct Export {
    kind: Kind,
    text: ByteBuf,
    function: String,
    /// One for each lane.
    pipelines: Vec<Settings>,
    /// The pass in view, in the first lane.
    stage: usize,
}

#[derive(Serialize, Deserialize)]
struct Exported {
    text: String,
    is_faithful: bool,
}

impl Request for Export {
    const NAME: &'static str = "export";
    type Answer = Result<Exported, String>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let module = export::read(&String::from_utf8_lossy(&self.text))
            .ok_or("The text cannot be read. Fix what the editor marks, then export it.")?;
        let id = module
            .function_named(&self.function)
            .ok_or("The text no longer has this function.")?;
        let settings = self.pipelines.first().cloned().unwrap_or_default();
        let so_far = || {
            let passes = settings
                .passes
                .iter()
                .take(self.stage + 1)
                .cloned()
                .collect();
            export::optimized(&module, &Settings { passes, ..settings })
        };
        let (text, is_faithful) = match self.kind {
            Kind::Function => {
                let after = so_far();
                (
                    print_function(
                        after.func(
                            after
                                .function_named(&self.function)
                                .ok_or("The passes remove this function.")?,
                        ),
                    ),
                    true,
                )
            }
            Kind::Module => (print_module(&so_far()), true),
            Kind::Test => (export::filecheck_test(&module, id, &settings), true),
            Kind::Link => {
                let part = export::slice(&module, id, &self.pipelines);
                (part.sil, part.is_faithful)
            }
        };
        Ok(Exported { text, is_faithful })
    }
}

#[derive(PartialEq, Properties)]
pub struct PlaygroundExportsProps {
    pub on_close: Callback<()>,
}

#[component]
pub fn PlaygroundExports(PlaygroundExportsProps { on_close }: &PlaygroundExportsProps) -> Html {
    let lab = use_lab();
    let client = use_memo((), |()| Client::new(false));
    let wanted = use_state(|| None);
    let (kind, asker, receiver, close) = (*wanted, lab.clone(), lab.clone(), on_close.clone());
    use_request(
        &client,
        kind,
        move |&kind| {
            let (kind, state) = (kind?, &*asker.state);
            Some(Export {
                kind,
                text: ByteBuf::from(state.text.as_bytes()),
                function: state.shown_function()?.into(),
                pipelines: state
                    .lanes
                    .iter()
                    .map(|lane| lane.pipeline.settings.clone())
                    .collect(),
                stage: state.lanes.first()?.pipeline.stage,
            })
        },
        move |answer| {
            close.emit(());
            match (answer.flatten(), kind) {
                (Ok(exported), Some(kind)) => deliver(&receiver, kind, exported),
                (answer, _) => answer
                    .err()
                    .into_iter()
                    .for_each(|reason| receiver.notify(Notice::Trouble(reason))),
            }
        },
    );
    let Some((lane, player)) = lab
        .state
        .lanes
        .first()
        .and_then(|lane| Some((lane, lane.player.as_ref()?)))
    else {
        return Html::default();
    };
    let ask = |kind| {
        let wanted = wanted.setter();
        Callback::from(move |_| wanted.set(Some(kind)))
    };
    let previous = lane
        .pipeline
        .stage
        .checked_sub(1)
        .map(|stage| format!("from {}", lane.pipeline.settings.passes[stage]));
    let steps = player
        .frame
        .step
        .map(|step| format!(", step {step}"))
        .unwrap_or_default();
    let captions = [
        previous.unwrap_or("the input".into()),
        lane.pass().unwrap_or("no pass").to_owned() + &steps,
    ];
    let moment = lane
        .pass()
        .map_or("As it is.".into(), |pass| format!("As `{pass}` leaves it."));
    html! {
        <ExportDialog {captions} frame={&player.frame} inspection={&lane.inspection} {on_close}>
            {card("SIL of the function", &moment, ask(Kind::Function))}
            {card("SIL of the module", &moment, ask(Kind::Module))}
            {card("FileCheck test", "Runs this function through the whole pipeline, and expects this result.", ask(Kind::Test))}
            {card("Share only this function", "A short link, with just the declarations that it needs.", ask(Kind::Link))}
            if kind.is_some() { <progress aria-label="Exporting"/> }
        </ExportDialog>
    }
}

fn deliver(lab: &Lab, kind: Kind, Exported { text, is_faithful }: Exported) {
    let function = lab.state.shown_function().unwrap_or_default();
    match kind {
        Kind::Function => save_text(function, "sil", &text),
        Kind::Module => save_text("module", "sil", &text),
        Kind::Test => save_text(&format!("{function} test"), "sil", &text),
        Kind::Link => {
            let subject = if is_faithful {
                "this function alone"
            } else {
                "this function alone, which the passes treat differently without the rest of its module,"
            };
            lab.share_part(
                Permalink {
                    text,
                    ..lab.state.to_link()
                },
                subject,
            )
        }
    }
}
