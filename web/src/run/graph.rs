//! The function that is running, with the step's instruction lit.

use ossa::interpreter::Ending;
use ossa::view::running::Version;
use yew::prelude::*;

use super::Scene;
use crate::Shared;
use crate::graph::{Decor, Graphs, Mark, Pane};
use crate::player::surroundings;
use crate::state::Side;

#[derive(PartialEq, Properties)]
pub struct RunGraphProps {
    pub scene: Shared<Scene>,
    pub document: u32,
    pub mark_barriers: bool,
}

#[component]
pub fn RunGraph(props: &RunGraphProps) -> Html {
    let scene = &props.scene;
    let title = match (&scene.run.view.before, scene.version) {
        (None, _) => "Run",
        (_, Version::Before) => "Before",
        (_, Version::After) => "After",
    };
    let pane = Pane {
        title: title.into(),
        caption: scene.title.clone().into(),
        side: Side::After,
        decor: Shared::new(Decor {
            barriers: props.mark_barriers,
            ..decor(scene)
        }),
    };
    let place = scene.frame.listing.place(scene.spot.row);
    let focus = place.map(|place| surroundings(&scene.frame, Side::After, place));
    html!(<Graphs frame={&scene.frame} panes={vec![pane]} document={props.document} {focus}/>)
}

fn decor(scene: &Scene) -> Decor {
    let moment = &scene.moment;
    let callers = moment
        .frames
        .iter()
        .rev()
        .skip(1)
        .map(|frame| (frame.at, "selected", "waits".into()));
    let related = (1..)
        .zip(&moment.related)
        .map(|(number, (_, spot)): (u32, _)| (*spot, "witness", number.to_string()));
    let (class, tag) = match moment.ending {
        None => ("running", ""),
        Some(Ending::Fault(_) | Ending::Trapped) => ("problem", "here"),
        Some(_) => ("witness", "stops"),
    };
    let visited = (scene.spot, "running", String::new());
    let marks =
        [visited]
            .into_iter()
            .chain(callers)
            .chain(related)
            .chain([(moment.at, class, tag.into())]);
    let here = marks.filter(|(spot, ..)| spot.function == scene.spot.function);
    Decor {
        marks: here
            .map(|(spot, class, tag)| {
                (
                    spot.row,
                    Mark {
                        class,
                        tag: tag.into(),
                    },
                )
            })
            .collect(),
        ..Decor::default()
    }
}
