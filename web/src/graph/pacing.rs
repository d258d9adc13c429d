//! Text is what makes a graph slow to draw. Where much of it comes into view at once, it fills in
//! over a few frames, and the camera never stutters.

use std::collections::HashSet;

use gloo::render::request_animation_frame;
use ossa::ir::Row;
use yew::prelude::*;

const ROWS_EACH_FRAME: usize = 10;

/// Those of the rows in view that must wait for a later frame. None wait at first, or if not `is_paced`.
#[hook]
pub(super) fn use_waiting_rows(in_view: Vec<Row>, is_paced: bool) -> HashSet<Row> {
    let drawn = use_mut_ref(|| None::<HashSet<Row>>);
    let waiting: HashSet<Row> = match drawn.borrow().as_ref().filter(|_| is_paced) {
        Some(drawn) => (in_view.iter().copied())
            .filter(|row| !drawn.contains(row))
            .skip(ROWS_EACH_FRAME)
            .collect(),
        None => HashSet::new(),
    };
    let shown = in_view.into_iter().filter(|row| !waiting.contains(row));
    *drawn.borrow_mut() = Some(shown.collect());
    let again = Some(use_force_update()).filter(|_| !waiting.is_empty());
    use_effect(move || {
        let frame = again.map(|again| request_animation_frame(move |_| again.force_update()));
        move || drop(frame)
    });
    waiting
}
