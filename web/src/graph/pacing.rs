//! Text is what makes a graph slow to draw. Where much of it comes into view at once, it fills in
//! over a few frames, and the camera never stutters.

use std::collections::HashSet;
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use ossa::ir::Row;
use yew::prelude::*;

const ROWS_EACH_FRAME: usize = 8;

#[derive(Default)]
struct Pace {
    /// `None` before the first drawing.
    drawn: Option<HashSet<Row>>,
    /// Rows added in this frame, which may draw the graph several times.
    spent: usize,
    is_behind: bool,
    next_frame: Option<AnimationFrame>,
}

/// Those of the rows in view that must wait for a later frame. None wait at first, or if not `is_paced`.
#[hook]
pub(super) fn use_waiting_rows(in_view: Vec<Row>, is_paced: bool) -> HashSet<Row> {
    let (shared, again) = (use_mut_ref(Pace::default), use_force_update());
    let pace = &mut *shared.borrow_mut();
    let drawn = pace.drawn.take().filter(|_| is_paced);
    let mut new = (in_view.iter().copied())
        .filter(|row| drawn.as_ref().is_some_and(|drawn| !drawn.contains(row)));
    let added = new.by_ref().take(ROWS_EACH_FRAME - pace.spent).count();
    let waiting: HashSet<Row> = new.collect();
    if pace.spent == 0 && added > 0 {
        let shared = Rc::downgrade(&shared);
        pace.next_frame = Some(request_animation_frame(move |_| {
            let Some(shared) = shared.upgrade() else {
                return;
            };
            shared.borrow_mut().spent = 0;
            if shared.borrow().is_behind {
                again.force_update();
            }
        }));
    }
    let shown = in_view.into_iter().filter(|row| !waiting.contains(row));
    pace.drawn = Some(shown.collect());
    (pace.spent, pace.is_behind) = (pace.spent + added, !waiting.is_empty());
    waiting
}
