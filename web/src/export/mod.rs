//! Taking things away: pictures, DOT, SIL, a FileCheck test, and a link to one function.

mod dot;
mod files;
mod picture;
mod playground;

use yew::prelude::*;

pub use files::save_text;
pub use playground::{HANDLERS, PlaygroundExports};

use crate::Shared;
use crate::replay::Frame;
use crate::shell::use_lab;
use crate::state::{Inspection, Notice, Side};
use crate::widgets::{Dialog, Select, sentence};
use picture::{Format, Sheet};

const CHOICES: [(&str, &[Side]); 3] = [
    ("Before and After", &[Side::Before, Side::After]),
    ("Before only", &[Side::Before]),
    ("After only", &[Side::After]),
];

pub fn card(title: &'static str, description: &str, onclick: Callback<MouseEvent>) -> Html {
    html!(<button class="card" aria-label={title} {onclick}><strong>{title}</strong><span>{sentence(description)}</span></button>)
}

#[derive(PartialEq, Properties)]
pub struct ExportDialogProps {
    pub frame: Shared<Frame>,
    pub inspection: Shared<Inspection>,
    /// What made Before, and what made After.
    pub captions: [String; 2],
    pub on_close: Callback<()>,
    /// The cards for text.
    pub children: Html,
}

#[component]
pub fn ExportDialog(props: &ExportDialogProps) -> Html {
    let lab = use_lab();
    let choice = use_state(|| 0);
    let drawing = use_state(|| None);
    let sides = CHOICES[*choice].1;
    let draw = |format| {
        let drawing = drawing.setter();
        Callback::from(move |_| drawing.set(Some(format)))
    };
    let on_done = {
        let (drawing, lab, on_close) = (drawing.setter(), lab.clone(), props.on_close.clone());
        move |result: Result<(), String>| {
            drawing.set(None);
            on_close.emit(());
            result.unwrap_or_else(|reason| lab.notify(Notice::Trouble(reason)));
        }
    };
    let frame = props.frame.clone();
    let save_dot = props.on_close.reform(move |_| {
        save_text(
            &frame.recording.view.function,
            "dot",
            &dot::write(&frame, sides),
        )
    });
    html! {
        <Dialog title="Export" class="export" on_close={&props.on_close}>
            <div class="export-head">
                <h3>{"The graph, whole and at this step"}</h3>
                <Select label="Graphs to export" options={CHOICES.map(|(name, _)| name.to_owned()).to_vec()} selected={*choice} on_select={move |index| choice.set(index)}/>
            </div>
            <div class="cards">
                {card("SVG", "A drawing that scales, for slides and documents.", draw(Format::Svg))}
                {card("PNG", "A picture, for chats and bug reports.", draw(Format::Png))}
                {card("DOT", "For Graphviz to lay out.", save_dot)}
            </div>
            <h3>{"The text"}</h3>
            <div class="cards">{props.children.clone()}</div>
            if let Some(format) = *drawing {
                <Sheet captions={props.captions.clone()} frame={&props.frame} inspection={&props.inspection} mark_barriers={lab.state.mark_barriers} {sides} {format} {on_done}/>
            }
        </Dialog>
    }
}
