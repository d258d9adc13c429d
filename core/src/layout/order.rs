//! Strings vertices and lanes into columns, and orders the columns from left to right.
//!
//! A lane is a vertical line through the rows that long edges skip. All such edges into one vertex
//! share a lane, so the number of things to place does not grow with the length of edges.

use std::ops::Range;

use super::dominance::{Continuation, continuations};
use super::graph::{Graph, Indices};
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
    /// For each vertex, the lane that brings long edges down to it.
    pub down_lane: Vec<Option<usize>>,
    /// For each vertex, the lane that brings edges up to it.
    pub up_lane: Vec<Option<usize>>,
    /// From left to right. Each lists its items from the top down.
    pub columns: Vec<Indices>,
    /// The column that starts at the entry.
    pub main_column: usize,
}

impl Order {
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
        let mut order = Order {
            items: items.collect(),
            down_lane: vec![None; rows.len()],
            up_lane: vec![None; rows.len()],
            columns: Vec::new(),
            main_column: 0,
        };
        let continuations = continuations(graph, search, rows);
        let children = order.add_lanes(graph, search, rows, &continuations);
        let tree = Tree {
            graph,
            loops,
            continuations,
            children,
        };
        order.add_columns(&tree, &search.roots);
        order
    }

    /// Returns each item's children: what its edges reach before any other edge does.
    fn add_lanes(
        &mut self,
        graph: &Graph,
        search: &Search,
        rows: &[usize],
        continuations: &[Continuation],
    ) -> Vec<Indices> {
        let mut is_sequel = vec![false; rows.len()];
        for sequel in continuations.iter().filter_map(|next| next.sequel) {
            is_sequel[sequel] = true;
        }
        let source = |edge: usize| graph.edges[edge].from;
        let mut children = vec![Indices::new(); rows.len()];
        let mut claimed = vec![None; graph.edges.len()];
        for (vertex, data) in graph.vertices.iter().enumerate() {
            let upward = data.incoming.iter().filter(|&&edge| search.is_upward[edge]);
            if let Some(lowest) = upward.map(|&edge| rows[source(edge)]).max() {
                self.up_lane[vertex] = Some(self.add_lane(rows[vertex]..lowest + 1));
                children.push(Indices::new());
            }
            let Some(first) = search
                .downward(&data.incoming)
                .min_by_key(|&edge| (rows[source(edge)], search.discovered[source(edge)]))
            else {
                continue;
            };
            claimed[first] = (!is_sequel[vertex]).then_some(vertex);
            let skipped = rows[source(first)] + 1..rows[vertex];
            if !skipped.is_empty() {
                self.down_lane[vertex] = Some(self.add_lane(skipped));
                children.push(claimed[first].into_iter().collect());
                claimed[first] = self.down_lane[vertex];
            }
        }
        for (edge, child) in claimed.into_iter().enumerate() {
            children[source(edge)].extend(child);
        }
        children
    }

    fn add_lane(&mut self, rows: Range<usize>) -> usize {
        self.items.push(Item {
            rows,
            reach: [0, 0],
            is_block: false,
        });
        self.items.len() - 1
    }

    /// What forks from a column lower down stands nearer to it, so nested branches do not cross.
    fn add_columns(&mut self, tree: &Tree, roots: &[usize]) {
        enum Task {
            Grow(usize),
            Emit(Indices),
        }
        let mut tasks = vec![Task::Grow(roots[0])];
        let mut column = Column::default();
        column.sequels.extend(roots[1..].iter().rev());
        while let Some(task) = tasks.pop() {
            match task {
                Task::Grow(top) => {
                    let items = column.grow(top, self, tree);
                    tasks.extend(column.right.drain(..).map(Task::Grow));
                    tasks.push(Task::Emit(items));
                    tasks.extend(column.left.drain(..).rev().map(Task::Grow));
                }
                Task::Emit(items) => {
                    if items[0] == roots[0] {
                        self.main_column = self.columns.len();
                    }
                    self.columns.push(items);
                }
            }
        }
    }
}

struct Tree<'a> {
    graph: &'a Graph,
    loops: &'a Loops,
    continuations: Vec<Continuation>,
    children: Vec<Indices>,
}

impl Tree<'_> {
    /// Whether the way out of this loop forks off to the left, where its back edge would cross it.
    fn exits_on_the_left(&self, header: usize) -> bool {
        self.loops.exits[header].first().is_some_and(|&exit| {
            self.graph.vertices[self.graph.edges[exit].from].outgoing[0] == exit
        })
    }
}

#[derive(Default)]
struct Column {
    /// The tops of the columns that fork off, outermost first.
    left: Vec<usize>,
    right: Vec<usize>,
    /// Where the column has yet to resume, highest last.
    sequels: Vec<usize>,
}

impl Column {
    fn grow(&mut self, top: usize, order: &Order, tree: &Tree) -> Indices {
        let mut items = Indices::new();
        let mut next = Some(top);
        while let Some(item) = next {
            items.push(item);
            let continuation = tree.continuations.get(item).copied().unwrap_or_default();
            if let Some(&Some(lane)) = order.up_lane.get(item) {
                let on_right = tree.exits_on_the_left(item);
                if on_right {
                    &mut self.right
                } else {
                    &mut self.left
                }
                .push(lane);
            }
            if let Some(sequel) = continuation.sequel {
                let fits = self.has_room_for(sequel, order);
                if fits {
                    &mut self.sequels
                } else {
                    &mut self.right
                }
                .push(sequel);
            }

            let children = &tree.children[item];
            let straight = (0..children.len())
                .filter(|&index| self.has_room_for(children[index], order))
                .min_by_key(|&index| {
                    let is_lane = children[index] >= tree.graph.vertices.len();
                    (Some(children[index]) != continuation.branch, is_lane)
                });
            let (left, right) = match straight {
                Some(index) => (&children[..index], &children[index + 1..]),
                None => (&[][..], &children[..]),
            };
            self.left.extend(left);
            self.right.extend(right.iter().rev());
            next = straight
                .map(|index| children[index])
                .or_else(|| self.sequels.pop());
        }
        items
    }

    fn has_room_for(&self, item: usize, order: &Order) -> bool {
        let end = order.items[item].rows.end;
        self.sequels
            .last()
            .is_none_or(|&sequel| end <= order.items[sequel].rows.start)
    }
}
