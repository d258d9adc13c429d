//! Which analysis lies over the graphs, and the worker's answer for it.

use ossa::view::Query;
use ossa::view::overlays::{Analysis, Overlay};
use yew::prelude::*;

use super::requests::GetOverlay;
use crate::Shared;
use crate::replay::Frame;
use crate::worker::{Client, Packed, use_request};

pub(super) const CHOICES: [(Option<Analysis>, &str); 4] = [
    (None, "No overlay"),
    (Some(Analysis::Dominators), "Dominators"),
    (Some(Analysis::Loops), "Loops"),
    (Some(Analysis::Liveness), "Liveness"),
];

#[derive(Clone, PartialEq)]
pub struct Overlays {
    pub(super) chosen: UseStateHandle<Option<Analysis>>,
    /// For Before and for After.
    pub(super) shown: Option<Shared<[Overlay; 2]>>,
}

/// `frame` is the answer to `query`, or `None` while that is awaited.
#[hook]
pub fn use_overlays(
    client: &Client,
    query: Option<Query>,
    frame: Option<Shared<Frame>>,
) -> Overlays {
    let chosen = use_state_eq(|| None);
    let answer = use_state(|| None);
    let subject = (frame.as_ref().map(|frame| frame.recording.clone()), *chosen);
    use_request(
        client,
        (frame, *chosen),
        |(frame, analysis)| {
            Some(GetOverlay {
                query: query?,
                analysis: (*analysis)?,
                steps_done: frame.as_ref()?.steps_done(),
            })
        },
        {
            let (answer, subject) = (answer.setter(), subject.clone());
            move |result| {
                answer.set(
                    result
                        .ok()
                        .map(|Packed(overlays)| (subject, Shared::new(overlays))),
                )
            }
        },
    );
    let shown = answer
        .as_ref()
        .filter(|(answered, _)| *answered == subject)
        .map(|(_, overlays)| overlays.clone());
    Overlays { chosen, shown }
}
