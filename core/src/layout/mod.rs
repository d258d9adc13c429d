//! Arranges a control-flow graph. It knows nothing of SIL: sizes go in, plain geometry comes out.
//!
//! Each stage is close to linear and none recurses. Rows and left-to-right order depend on the
//! edges alone, so editing a block's text shifts the picture but never reshuffles it.

mod channel;
mod columns;
mod dominance;
mod graph;
mod lists;
mod loops;
mod order;
mod place;
mod route;
mod rows;
mod skyline;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub const LABEL_HEIGHT: i32 = 16;
/// Narrower nodes are widened to this, which leaves room for their edges.
pub const MIN_WIDTH: i32 = 64;
/// Empty space around the picture.
const MARGIN: i32 = 16;

/// Places the nodes in rows from the top down, and routes the edges between them.
///
/// # Panics
/// If a successor is not an index into `nodes`.
pub fn layout(nodes: &[Node]) -> Layout {
    if nodes.is_empty() {
        return Layout::default();
    }
    let graph = graph::Graph::new(nodes);
    let search = loops::Search::new(&graph);
    let loops = loops::Loops::new(&graph, &search);
    let rows = rows::assign(&graph, &search, &loops);
    let order = order::Order::new(&graph, &search, &loops, &rows);
    let placement = place::Placement::new(&order);
    route::draw(&graph, &rows, &order, &placement)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

/// A block to place. Node 0 is the entry.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub width: i32,
    pub height: i32,
    /// In source order.
    pub successors: Vec<Successor>,
}

#[derive(Clone, Copy, Debug)]
pub struct Successor {
    pub node: usize,
    /// Room to keep for the edge's label; 0 where it has none.
    pub label_width: i32,
}

pub type Corners = SmallVec<[Point; 6]>;

/// An orthogonal line from the bottom of a block to the top of its successor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub points: Corners,
    /// The top left corner of the edge's label.
    pub label: Point,
    /// It runs upward: it closes a loop, or comes from an unreachable block.
    pub is_back_edge: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub width: i32,
    pub height: i32,
    /// One for each node.
    pub boxes: Vec<Rect>,
    /// One for each successor of the first node, then of the second, and so on.
    pub routes: Vec<Route>,
}
