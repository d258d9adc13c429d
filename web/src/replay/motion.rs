use std::collections::HashSet;

use ossa::ir::{Block, Row};
use ossa::layout::Point;
use ossa::view::metrics::{GUTTER, ROW_HEIGHT};
use ossa::view::{Place, RowEdit, Slot};

use super::{Listing, Recording, listing};

/// More rows than this in one step appear at once: nobody can follow them all.
const MAX_TRAVELS: usize = 48;

/// How the rows of one listing become those of the next.
pub struct Motion {
    pub travels: Vec<Travel>,
    /// Rows whose text changed.
    pub retexted: HashSet<Row>,
    pub previous: Listing,
    edited_blocks: HashSet<Block>,
}

#[derive(Debug, PartialEq)]
pub struct Travel {
    pub slot: Slot,
    pub kind: TravelKind,
    /// The way of the row's top left corner; one point where it stays in place.
    pub path: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TravelKind {
    /// Moves, or splits off from a twin.
    Arrives,
    Merges,
    Appears,
    Vanishes,
}

impl Motion {
    /// `slots` holds the slot that each edit acted on.
    pub(super) fn new(
        recording: &Recording,
        previous: &Listing,
        next: &Listing,
        edits: &[RowEdit],
        slots: &[Slot],
    ) -> Motion {
        let mut motion = Motion {
            travels: Vec::new(),
            retexted: HashSet::new(),
            previous: previous.clone(),
            edited_blocks: HashSet::new(),
        };
        for (&edit, &slot) in edits.iter().zip(slots) {
            motion
                .edited_blocks
                .insert(listing::destination(edit).block);
            let twin = match edit {
                RowEdit::Retext { .. } => {
                    motion.retexted.insert(slot.row);
                    continue;
                }
                RowEdit::Move { from, .. } => {
                    motion.edited_blocks.insert(from.block);
                    None
                }
                RowEdit::Insert { twin, .. } | RowEdit::Remove { twin, .. } => twin,
            };
            if motion.travels.len() == MAX_TRAVELS || motion.travel(slot.row).is_some() {
                continue;
            }
            let twin_in = |first: &Listing, second: &Listing| {
                twin.and_then(|twin| first.place(twin).or(second.place(twin)))
            };
            let (kind, from, to) = match (previous.place(slot.row), next.place(slot.row)) {
                (Some(from), Some(to)) => (TravelKind::Arrives, from, to),
                (None, Some(to)) => twin_in(previous, next)
                    .map_or((TravelKind::Appears, to, to), |from| {
                        (TravelKind::Arrives, from, to)
                    }),
                (Some(from), None) => twin_in(next, previous)
                    .map_or((TravelKind::Vanishes, from, from), |to| {
                        (TravelKind::Merges, from, to)
                    }),
                (None, None) => continue,
            };
            motion.travels.push(Travel {
                slot,
                kind,
                path: way(recording, from, to),
            });
        }
        motion
    }

    pub fn travel(&self, row: Row) -> Option<&Travel> {
        self.travels.iter().find(|travel| travel.slot.row == row)
    }

    /// How many rows lower `row`, now at `place`, stood before it made way.
    pub fn shift(&self, row: Row, place: Place) -> i32 {
        if !self.edited_blocks.contains(&place.block) {
            return 0;
        }
        let before = self
            .previous
            .place(row)
            .filter(|before| before.block == place.block);
        before.map_or(0, |before| before.index as i32 - place.index as i32)
    }
}

/// Straight within a block, and with the start of its text on the edge between neighbouring blocks.
fn way(recording: &Recording, from: Place, to: Place) -> Vec<Point> {
    let route = |from: Place, to: Place| {
        recording
            .edge(from.block, to.block)
            .map(|edge| edge.route.points.iter().copied())
    };
    let along: Vec<Point> = match (route(to, from), route(from, to)) {
        _ if from.block == to.block => Vec::new(),
        (Some(upward), _) => upward.rev().collect(),
        (_, Some(downward)) => downward.collect(),
        _ => Vec::new(),
    };
    let mut path = vec![recording.corner(from)];
    path.extend(along.iter().map(|point| Point {
        x: point.x - GUTTER,
        y: point.y - ROW_HEIGHT / 2,
    }));
    path.push(recording.corner(to));
    path.dedup();
    path
}
