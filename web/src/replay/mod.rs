//! Replays a pass's steps, forward and back. Everything here follows from edits and cues alone.

mod arriving;
mod board;
mod listing;
mod motion;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashMap;

use ossa::ir::{Block, Row};
use ossa::layout::{Point, Rect};
use ossa::trace::{Cue, Outcome, Role, Title};
use ossa::view::metrics::{CHAR_WIDTH, PADDING_BOTTOM, ROW_HEIGHT};
use ossa::view::{BlockView, EdgeView, Line, Place, RowEdit, Slot, StageView, StepView};

pub use board::{Board, Stretches};
pub use listing::{Listing, destination};
pub use motion::{Motion, Travel, TravelKind};

use crate::Shared;
use crate::state::Side;

const SMALL_FUNCTION_LINES: usize = 150;

/// A stage, with what holds for all of its steps.
pub struct Recording {
    pub view: StageView,
    pub before: Listing,
    /// The titles of the lists that any step pushes to, so the page can keep room for them.
    pub lists: Vec<Title>,
    /// The names of the ranges that any step draws.
    pub ranges: Vec<Title>,
    pub has_tree: bool,
    /// Each run of steps in one phase, by its first step.
    pub phases: Vec<usize>,
    pub rewrites: usize,
    pub declines: usize,
    /// This index and all later ones belong to no instruction of any step.
    pub unused_inst: u32,
    first_moves: HashMap<Row, usize>,
    first_retexts: HashMap<Row, usize>,
}

impl Recording {
    pub fn new(view: StageView) -> Recording {
        let before = Listing::new(&view.blocks);
        let mut listing = before.clone();
        let (mut first_moves, mut first_retexts) = (HashMap::new(), HashMap::new());
        let (mut lists, mut ranges, mut phases, mut has_tree) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for (index, step) in view.steps.iter().enumerate() {
            for &edit in &step.edits {
                let row = listing.apply(edit).row;
                match edit {
                    RowEdit::Move { .. } => _ = first_moves.entry(row).or_insert(index),
                    // Only the step that renumbers a log's snapshot edits rows and rewrites nothing.
                    RowEdit::Retext { .. } if step.outcome == Outcome::Explores => {}
                    RowEdit::Retext { .. } => _ = first_retexts.entry(row).or_insert(index),
                    RowEdit::Insert { .. } | RowEdit::Remove { .. } => {}
                }
            }
            for cue in &step.cues {
                match cue {
                    Cue::Push { list, .. } if !lists.contains(list) => lists.push(list.clone()),
                    Cue::Range { name, .. } if !ranges.contains(name) => ranges.push(name.clone()),
                    Cue::Tree(_) => has_tree = true,
                    _ => {}
                }
            }
            if index == 0 || view.steps[index - 1].phase != step.phase {
                phases.push(index);
            }
        }
        let count = |outcome| {
            view.steps
                .iter()
                .filter(|step| step.outcome == outcome)
                .count()
        };
        let (rewrites, declines) = (count(Outcome::Rewrites), count(Outcome::Declines));
        Recording {
            view,
            before,
            lists,
            ranges,
            has_tree,
            phases,
            rewrites,
            declines,
            unused_inst: listing.inst_capacity(),
            first_moves,
            first_retexts,
        }
    }

    pub fn is_small(&self) -> bool {
        self.view.lines.len() <= SMALL_FUNCTION_LINES
    }

    pub fn block(&self, block: Block) -> &BlockView {
        &self.view.blocks[block.as_u32() as usize]
    }

    pub fn line(&self, slot: Slot) -> &Line {
        &self.view.lines[slot.line as usize]
    }

    pub fn text_width(&self, slot: Slot) -> i32 {
        line_width(self.line(slot))
    }

    pub fn bounds(&self) -> Rect {
        Rect {
            x: 0,
            y: 0,
            width: self.view.width,
            height: self.view.height,
        }
    }

    pub fn edge(&self, from: Block, to: Block) -> Option<&EdgeView> {
        self.view
            .edges
            .iter()
            .find(|edge| edge.from == from && edge.to == to)
    }

    /// Whether `listing` has the edge's blocks, and a terminator that takes it.
    pub fn has_edge(&self, listing: &Listing, edge: &EdgeView) -> bool {
        let terminator = listing.rows(edge.from).last();
        !listing.rows(edge.to).is_empty()
            && terminator.is_some_and(|&slot| self.line(slot).successors.contains(&edge.to))
    }

    /// The top left corner of a row.
    pub fn corner(&self, place: Place) -> Point {
        let rect = self.block(place.block).rect;
        Point {
            x: rect.x,
            y: rect.y + place.index as i32 * ROW_HEIGHT,
        }
    }

    pub fn row_rect(&self, place: Place) -> Rect {
        let Point { x, y } = self.corner(place);
        Rect {
            x,
            y,
            width: self.block(place.block).rect.width,
            height: ROW_HEIGHT,
        }
    }

    /// A block's box, as tall as the rows it has in `listing`.
    pub fn block_rect(&self, listing: &Listing, block: Block) -> Rect {
        let height = listing.rows(block).len() as i32 * ROW_HEIGHT + PADDING_BOTTOM;
        Rect {
            height,
            ..self.block(block).rect
        }
    }
}

pub fn line_width(line: &Line) -> i32 {
    (line.tokens.columns() as f64 * CHAR_WIDTH) as i32
}

/// How a row differs between Before and After.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Added,
    Removed,
    Moved,
    Rewritten,
}

/// A recording at one step.
pub struct Frame {
    pub recording: Shared<Recording>,
    /// How many steps are done. `None` shows the result, with none of the pass's working.
    pub step: Option<usize>,
    pub listing: Listing,
    pub board: Board,
    /// How the rows got here, if this frame is one step from the last.
    pub motion: Option<Motion>,
}

impl Frame {
    pub fn new(view: StageView, step: Option<usize>) -> Frame {
        let recording = Shared::new(Recording::new(view));
        let listing = recording.before.clone();
        let start = Frame {
            recording,
            step: Some(0),
            listing,
            board: Board::default(),
            motion: None,
        };
        Frame {
            motion: None,
            ..start.go_to(step)
        }
    }

    pub fn steps(&self) -> &[StepView] {
        &self.recording.view.steps
    }

    pub fn listing_on(&self, side: Side) -> &Listing {
        match side {
            Side::Before => &self.recording.before,
            Side::After => &self.listing,
        }
    }

    pub fn steps_done(&self) -> usize {
        self.step.unwrap_or(self.steps().len())
    }

    /// The step that was just done.
    pub fn current(&self) -> Option<&StepView> {
        self.steps().get(self.step?.checked_sub(1)?)
    }

    /// Applies or undoes only the edits between here and `step`.
    pub fn go_to(&self, step: Option<usize>) -> Frame {
        let steps = self.steps();
        let step = step.map(|step| step.min(steps.len()));
        let (from, to) = (self.steps_done(), step.unwrap_or(steps.len()));
        let edits = steps[from.min(to)..from.max(to)]
            .iter()
            .flat_map(|step| &step.edits);
        let edits: Vec<RowEdit> = if from <= to {
            edits.copied().collect()
        } else {
            edits.rev().map(|&edit| listing::inverse(edit)).collect()
        };
        let mut listing = self.listing.clone();
        let slots: Vec<Slot> = edits.iter().map(|&edit| listing.apply(edit)).collect();
        let motion = (from.abs_diff(to) == 1 && !edits.is_empty())
            .then(|| Motion::new(&self.recording, &self.listing, &listing, &edits, &slots));
        let board = if step.is_some() {
            Board::after(&steps[..to])
        } else {
            Board::at_result(steps)
        };
        Frame {
            recording: self.recording.clone(),
            step,
            listing,
            board,
            motion,
        }
    }

    pub fn change(&self, row: Row) -> Option<Change> {
        let happened = |firsts: &HashMap<Row, usize>| {
            firsts
                .get(&row)
                .is_some_and(|&step| step < self.steps_done())
        };
        if self.recording.before.block_of(row).is_none() {
            Some(Change::Added)
        } else if self.listing.block_of(row).is_none() {
            Some(Change::Removed)
        } else if happened(&self.recording.first_moves) {
            Some(Change::Moved)
        } else {
            happened(&self.recording.first_retexts).then_some(Change::Rewritten)
        }
    }

    /// Where a step's first edit lands.
    pub fn edited_place(step: &StepView) -> Option<Place> {
        step.edits.first().map(|&edit| listing::destination(edit))
    }

    /// Where the eye should be: where a row lands, or else what the step lights up.
    pub fn focus(&self) -> Option<Place> {
        let step = self.current()?;
        let pointed = |cue: &Cue| match *cue {
            Cue::Follow { to, .. } => self.listing.place(to).map(|place| (0, place)),
            Cue::Mark { row, role } => self
                .listing
                .place(row)
                .map(|place| (1 + u8::from(role != Role::Obstacle), place)),
            Cue::Note { block, .. } => Some((3, Place { block, index: 0 })),
            _ => None,
        };
        let cued = || {
            step.cues
                .iter()
                .filter_map(pointed)
                .min_by_key(|&(rank, _)| rank)
                .map(|(_, place)| place)
        };
        Frame::edited_place(step).or_else(cued)
    }
}
