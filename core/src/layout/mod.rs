//! Arranges a control-flow graph. It knows nothing of SIL: sizes go in, plain geometry comes out.

use serde::{Deserialize, Serialize};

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

/// An orthogonal line from the bottom of a block to the top of its successor.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub points: Vec<Point>,
    /// The top left corner of the edge's label.
    pub label: Point,
    pub is_back_edge: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub width: i32,
    pub height: i32,
    /// One for each node.
    pub boxes: Vec<Rect>,
    /// For each node, one for each successor.
    pub routes: Vec<Vec<Route>>,
}
