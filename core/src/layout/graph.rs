//! The graph that is laid out: the caller's nodes, and waypoints that some edges pass through.
//!
//! A label stands above the vertex that its edge enters, so a labelled edge into a join gets a
//! waypoint to carry it. A wide switch hands its later cases down a chain of waypoints, which
//! wraps them into rows.

use smallvec::SmallVec;

use super::{MIN_WIDTH, Node};

/// A node with more successors than this is wrapped.
const WIDEST_FAN: usize = 4;
const CASES_PER_ROW: usize = 3;

pub type Indices = SmallVec<[usize; 2]>;

/// `vec![]` would clone an empty list, which costs several times as much.
pub fn empty_lists<List: Default>(count: usize) -> Vec<List> {
    (0..count).map(|_| List::default()).collect()
}

#[derive(Default)]
pub struct Vertex {
    pub width: i32,
    pub height: i32,
    /// Of the one edge that enters it.
    pub label_width: i32,
    pub outgoing: Indices,
    pub incoming: Indices,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
}

/// Where one of the caller's edges ended up.
pub struct Original {
    pub source: usize,
    pub last_edge: usize,
    pub labelled_vertex: usize,
}

pub struct Graph {
    /// The caller's nodes, then the waypoints.
    pub vertices: Vec<Vertex>,
    /// The edge into a waypoint comes before the edges out of it.
    pub edges: Vec<Edge>,
    pub originals: Vec<Original>,
    pub node_count: usize,
}

impl Graph {
    pub fn new(nodes: &[Node]) -> Self {
        let mut entering = vec![0; nodes.len()];
        for successor in nodes.iter().flat_map(|node| &node.successors) {
            entering[successor.node] += 1;
        }
        let edge_count = entering.iter().sum();
        // The entry is also entered by the call.
        entering[0] += 1;

        let vertices = nodes.iter().map(|node| Vertex {
            width: node.width.max(MIN_WIDTH),
            height: node.height,
            ..Vertex::default()
        });
        let mut graph = Graph {
            vertices: vertices.collect(),
            edges: Vec::with_capacity(edge_count),
            originals: Vec::with_capacity(edge_count),
            node_count: nodes.len(),
        };
        for (source, node) in nodes.iter().enumerate() {
            let count = node.successors.len();
            let per_row = if count > WIDEST_FAN {
                CASES_PER_ROW
            } else {
                WIDEST_FAN
            };
            let mut fork = source;
            for (row, cases) in node.successors.chunks(per_row).enumerate() {
                let has_more = (row + 1) * per_row < count;
                let next_fork = if has_more {
                    graph.waypoint_after(fork)
                } else {
                    fork
                };
                for case in cases {
                    let (from, labelled_vertex) = if case.label_width > 0 && entering[case.node] > 1
                    {
                        let waypoint = graph.waypoint_after(fork);
                        (waypoint, waypoint)
                    } else {
                        (fork, case.node)
                    };
                    graph.vertices[labelled_vertex].label_width = case.label_width;
                    let last_edge = graph.connect(from, case.node);
                    graph.originals.push(Original {
                        source,
                        last_edge,
                        labelled_vertex,
                    });
                }
                fork = next_fork;
            }
        }
        graph
    }

    pub fn is_waypoint(&self, vertex: usize) -> bool {
        vertex >= self.node_count
    }

    fn waypoint_after(&mut self, from: usize) -> usize {
        let waypoint = self.vertices.len();
        self.vertices.push(Vertex::default());
        self.connect(from, waypoint);
        waypoint
    }

    fn connect(&mut self, from: usize, to: usize) -> usize {
        let edge = self.edges.len();
        self.edges.push(Edge { from, to });
        self.vertices[from].outgoing.push(edge);
        self.vertices[to].incoming.push(edge);
        edge
    }
}
