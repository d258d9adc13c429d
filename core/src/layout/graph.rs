//! The graph that is laid out: the caller's nodes, and waypoints that some edges pass through.
//!
//! A label stands above the vertex that its edge enters, so a labelled edge into a join gets a
//! waypoint to carry it. A wide switch hands its later cases down a chain of waypoints, which
//! wraps them into rows.

use super::lists::Lists;
use super::{MIN_WIDTH, Node};

/// A node with more successors than this is wrapped.
const WIDEST_FAN: usize = 4;
const CASES_PER_ROW: usize = 3;

#[derive(Default)]
pub struct Vertex {
    pub width: i32,
    pub height: i32,
    /// Of the one edge that enters it.
    pub label_width: i32,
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
    /// For each vertex, its edges.
    pub outgoing: Lists,
    pub incoming: Lists,
    pub originals: Vec<Original>,
    pub node_count: usize,
}

impl Graph {
    #[inline(never)]
    pub fn new(nodes: &[Node]) -> Self {
        let mut entering = vec![0; nodes.len()];
        let mut edge_count = 0;
        for node in nodes {
            edge_count += node.successors.len();
            for successor in &node.successors {
                entering[successor.node] += 1;
            }
        }
        // The entry is also entered by the call.
        entering[0] += 1;

        let mut vertices = Vec::with_capacity(2 * nodes.len());
        vertices.extend(nodes.iter().map(|node| Vertex {
            width: node.width.max(MIN_WIDTH),
            height: node.height,
            label_width: 0,
        }));
        let mut edges = Vec::with_capacity(edge_count + nodes.len());
        let mut originals = Vec::with_capacity(edge_count);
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
                    add_waypoint(fork, &mut vertices, &mut edges)
                } else {
                    fork
                };
                for case in cases {
                    let (from, labelled_vertex) = if case.label_width > 0 && entering[case.node] > 1
                    {
                        let waypoint = add_waypoint(fork, &mut vertices, &mut edges);
                        (waypoint, waypoint)
                    } else {
                        (fork, case.node)
                    };
                    vertices[labelled_vertex].label_width = case.label_width;
                    originals.push(Original {
                        source,
                        last_edge: edges.len(),
                        labelled_vertex,
                    });
                    edges.push(Edge {
                        from,
                        to: case.node,
                    });
                }
                fork = next_fork;
            }
        }
        let numbered = edges.iter().enumerate();
        Graph {
            outgoing: Lists::group(
                vertices.len(),
                numbered.clone().map(|(index, edge)| (edge.from, index)),
            ),
            incoming: Lists::group(
                vertices.len(),
                numbered.map(|(index, edge)| (edge.to, index)),
            ),
            vertices,
            edges,
            originals,
            node_count: nodes.len(),
        }
    }

    pub fn is_waypoint(&self, vertex: usize) -> bool {
        vertex >= self.node_count
    }
}

fn add_waypoint(from: usize, vertices: &mut Vec<Vertex>, edges: &mut Vec<Edge>) -> usize {
    let to = vertices.len();
    vertices.push(Vertex::default());
    edges.push(Edge { from, to });
    to
}
