//! Lists what takes up room, vertices and lanes, in order from left to right.
//!
//! A lane is a vertical line through the rows that long edges skip. All such edges into one vertex
//! share a lane, so the number of things to place does not grow with the length of edges.

use std::ops::Range;

use super::columns::{self, Tree};
use super::dominance::{Continuation, continuations};
use super::graph::Graph;
use super::lists::Lists;
use super::loops::{Loops, Search};

/// From a block's left side to its axis, the line on which edges enter it and run straight on.
pub const AXIS_INSET: i32 = 32;
/// From an axis to the label beside it.
pub const LABEL_INSET: i32 = 7;

/// Something that takes up room in rows: a vertex, or a lane.
pub struct Item {
    pub rows: Range<usize>,
    /// How far it reaches to the left and to the right of its axis.
    pub reach: [i32; 2],
    pub is_block: bool,
}

pub struct Order {
    /// The vertices, then the lanes.
    pub items: Vec<Item>,
    /// For each edge that does not just go to the next row, the lane it takes.
    pub lanes: Vec<Option<usize>>,
    /// Items, column by column, and in each from the top down.
    pub strung: Vec<usize>,
    /// From left to right, each column's part of `strung`.
    pub columns: Vec<Range<usize>>,
    /// The column that starts at the entry.
    pub main_column: usize,
}

impl Order {
    #[inline(never)]
    pub fn new(graph: &Graph, search: &Search, loops: &Loops, rows: &[usize]) -> Self {
        let items = graph.vertices.iter().enumerate().map(|(index, vertex)| {
            let is_block = !graph.is_waypoint(index);
            let left = if is_block { AXIS_INSET } else { 0 };
            let label = if vertex.label_width > 0 {
                LABEL_INSET + vertex.label_width
            } else {
                0
            };
            Item {
                rows: rows[index]..rows[index] + 1,
                reach: [left, label.max(vertex.width - left)],
                is_block,
            }
        });
        let room = graph.vertices.len() + graph.edges.len();
        let mut order = Order {
            items: Vec::with_capacity(room),
            lanes: vec![None; graph.edges.len()],
            strung: Vec::with_capacity(room),
            columns: Vec::with_capacity(graph.vertices.len()),
            main_column: 0,
        };
        order.items.extend(items);
        let continuations = continuations(graph, search, rows);
        let children = order.add_lanes(graph, search, rows, &continuations);
        columns::add(
            &mut order,
            &Tree {
                graph,
                search,
                loops,
                continuations,
                children,
            },
        );
        order
    }

    /// Returns each item's children: what its edges reach before any other edge does.
    fn add_lanes(
        &mut self,
        graph: &Graph,
        search: &Search,
        rows: &[usize],
        continuations: &[Continuation],
    ) -> Lists {
        let mut is_sequel = vec![false; rows.len()];
        for sequel in continuations.iter().filter_map(|next| next.sequel) {
            is_sequel[sequel] = true;
        }
        let source = |edge: usize| graph.edges[edge].from;
        let mut children = Vec::with_capacity(rows.len() + graph.edges.len());
        let mut claimed = vec![None; graph.edges.len()];
        for vertex in 0..rows.len() {
            let incoming = &graph.incoming[vertex];
            let place = |edge: usize| (rows[source(edge)], search.discovered[source(edge)]);
            // The lowest row that an upward edge leaves, and the highest downward edge.
            let (mut lowest, mut first) = (None, None);
            for &edge in incoming {
                if search.is_upward[edge] {
                    lowest = lowest.max(Some(rows[source(edge)]));
                } else if first.is_none_or(|first| place(edge) < place(first)) {
                    first = Some(edge);
                }
            }
            if let Some(lowest) = lowest {
                let upward = incoming.iter().filter(|&&edge| search.is_upward[edge]);
                self.add_lane(rows[vertex]..lowest + 1, upward.copied());
            }
            let Some(first) = first else {
                continue;
            };
            claimed[first] = (!is_sequel[vertex]).then_some(vertex);
            let skipped = rows[source(first)] + 1..rows[vertex];
            if !skipped.is_empty() {
                let is_long = |&edge: &usize| rows[source(edge)] + 1 < rows[vertex];
                let lane = self.add_lane(skipped, search.downward(incoming).filter(is_long));
                if let Some(child) = claimed[first].replace(lane) {
                    children.push((lane, child));
                }
            }
        }
        for (edge, child) in claimed.into_iter().enumerate() {
            if let Some(child) = child {
                children.push((source(edge), child));
            }
        }
        Lists::group(self.items.len(), children.iter().copied())
    }

    pub fn add_lane(
        &mut self,
        rows: Range<usize>,
        edges: impl IntoIterator<Item = usize>,
    ) -> usize {
        let lane = self.items.len();
        for edge in edges {
            self.lanes[edge] = Some(lane);
        }
        self.items.push(Item {
            rows,
            reach: [0, 0],
            is_block: false,
        });
        lane
    }
}
