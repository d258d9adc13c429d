//! Gives each item its x. The main column is one straight line, and the others pack against it.
//!
//! Those may bend. If they were rigid, a run of short error paths that each overlap the next
//! would form a staircase as wide as the function is long.

use std::ops::Range;

use super::MARGIN;
use super::order::{AXIS_INSET, Item, Order};
use super::skyline::Skyline;

/// Axes lie on multiples of this, which leaves the lines between them free for detours.
pub const GRID: i32 = 8;
const BLOCK_GAP: i32 = 24;
const LANE_GAP: i32 = 16;
/// How far a block moves outward just to line up with a lane.
const LONGEST_PULL_BY_LANE: i32 = 160;

const LEFT: usize = 0;
const RIGHT: usize = 1;

pub struct Placement {
    /// For each item, the x of its axis.
    pub axis: Vec<i32>,
    pub width: i32,
}

impl Placement {
    #[inline(never)]
    pub fn new(order: &Order) -> Self {
        let mut axis = vec![0; order.items.len()];
        let (left, rest) = order.columns.split_at(order.main_column);
        pack(order, RIGHT, rest[1..].iter(), &mut axis);
        pack(order, LEFT, left.iter().rev(), &mut axis);
        for column in left {
            for &item in &order.strung[column.clone()] {
                axis[item] = -axis[item];
            }
        }

        let (mut leftmost, mut rightmost) = (0, 0);
        for (item, x) in order.items.iter().zip(&axis) {
            leftmost = leftmost.min(x - item.reach[LEFT]);
            rightmost = rightmost.max(x + item.reach[RIGHT]);
        }
        for x in &mut axis {
            *x += MARGIN - leftmost;
        }
        Placement {
            axis,
            width: rightmost - leftmost + 2 * MARGIN,
        }
    }
}

/// Finds how far from the main column each item on one side stands. `columns` run outward.
fn pack<'a>(
    order: &Order,
    side: usize,
    columns: impl DoubleEndedIterator<Item = &'a Range<usize>> + Clone,
    distance: &mut [i32],
) {
    if columns.clone().next().is_none() {
        return;
    }
    let items = &order.items;
    let separation = |inner: &Item, outer: &Item| {
        let gap = if inner.is_block && outer.is_block {
            BLOCK_GAP
        } else {
            LANE_GAP
        };
        snap(inner.reach[side] + gap + outer.reach[1 - side])
    };
    // Whether an item should move outward to line up with the next one in its column.
    let follows = |item: usize, leader: usize, distance: &[i32]| {
        let pull = distance[leader] - distance[item];
        pull > 0 && (items[leader].is_block || pull <= LONGEST_PULL_BY_LANE)
    };
    let members = |column: &Range<usize>| &order.strung[column.clone()];
    let mut skyline = Skyline::new(items.iter().map(|item| item.rows.end).max().unwrap_or(0));
    for &item in members(&order.columns[order.main_column]) {
        skyline.cover(items[item].rows.clone(), item, drop);
    }
    // Pairs of an item and an inner neighbour, in the order of the former.
    let mut neighbours = Vec::with_capacity(2 * items.len());
    for column in columns.clone() {
        let mut above: Option<usize> = None;
        for &item in members(column) {
            // Where the main column has a gap, the right side may fill it and the left keeps clear.
            let mut least = if side == RIGHT {
                0
            } else {
                snap(items[item].reach[RIGHT] + LANE_GAP + AXIS_INSET)
            };
            skyline.cover(items[item].rows.clone(), item, |inner| {
                least = least.max(distance[inner] + separation(&items[inner], &items[item]));
                neighbours.push((item, inner));
            });
            distance[item] = least;
            if let Some(above) = above
                && follows(item, above, distance)
            {
                distance[item] = distance[above];
            }
            above = Some(item);
        }
    }

    // Where a column bends, its upper part follows the lower part outward if there is room.
    let mut most = vec![i32::MAX; items.len()];
    for column in columns.rev() {
        let mut below: Option<usize> = None;
        for &item in members(column).iter().rev() {
            if let Some(below) = below
                && distance[below] <= most[item]
                && follows(item, below, distance)
            {
                distance[item] = distance[below];
            }
            while let Some((_, inner)) = neighbours.pop_if(|(outer, _)| *outer == item) {
                let limit = distance[item] - separation(&items[inner], &items[item]);
                most[inner] = most[inner].min(limit);
            }
            below = Some(item);
        }
    }
}

fn snap(distance: i32) -> i32 {
    (distance + GRID - 1) / GRID * GRID
}
