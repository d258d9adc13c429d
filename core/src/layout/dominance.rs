//! Finds the main path: at each vertex, the way on that most of the graph lies behind.

use super::graph::Graph;
use super::loops::Search;

/// What continues the column that a vertex stands in.
#[derive(Clone, Copy, Default)]
pub struct Continuation {
    /// The successor to put straight below. If there is none, the first will do.
    pub branch: Option<usize>,
    /// The join or loop exit at which the column resumes once the branches are over.
    pub sequel: Option<usize>,
}

#[inline(never)]
pub fn continuations(graph: &Graph, search: &Search, rows: &[usize]) -> Vec<Continuation> {
    let tree = Dominators::new(graph, search);
    let mut weight = vec![1; rows.len()];
    let mut last_row = rows.to_vec();
    let mut result = vec![Continuation::default(); rows.len()];
    for &vertex in &search.postorder {
        if let Continuation {
            branch: Some(branch),
            sequel: Some(sequel),
        } = result[vertex]
        {
            if weight[sequel] >= weight[branch] {
                // The branches are a short detour, which is narrowest with the first in the column.
                result[vertex].branch = None;
            } else if rows[sequel] <= last_row[branch] {
                result[vertex].sequel = None;
            }
        }
        let parent = tree.parent[vertex];
        if parent == vertex {
            continue;
        }
        weight[parent] += weight[vertex];
        last_row[parent] = last_row[parent].max(last_row[vertex]);
        let best = if rows[vertex] == rows[parent] + 1 {
            &mut result[parent].branch
        } else {
            &mut result[parent].sequel
        };
        if best.is_none_or(|best| weight[vertex] > weight[best]) {
            *best = Some(vertex);
        }
    }
    result
}

/// The dominator tree of the downward edges. A root is its own parent.
struct Dominators {
    parent: Vec<usize>,
    depth: Vec<usize>,
    /// An ancestor, spaced so that any other is a logarithmic number of steps away.
    shortcut: Vec<usize>,
}

impl Dominators {
    fn new(graph: &Graph, search: &Search) -> Self {
        let count = graph.vertices.len();
        let mut tree = Dominators {
            parent: (0..count).collect(),
            depth: vec![0; count],
            shortcut: (0..count).collect(),
        };
        for &vertex in search.postorder.iter().rev() {
            let incoming = search.downward(&graph.incoming[vertex]);
            let sources = incoming.map(|edge| graph.edges[edge].from);
            if let Some(parent) = sources.reduce(|a, b| tree.common_ancestor(a, b)) {
                tree.attach(vertex, parent);
            }
        }
        tree
    }

    fn attach(&mut self, vertex: usize, parent: usize) {
        let near = self.shortcut[parent];
        let far = self.shortcut[near];
        let evenly_spaced = self.depth[parent] + self.depth[far] == 2 * self.depth[near];
        self.parent[vertex] = parent;
        self.depth[vertex] = self.depth[parent] + 1;
        self.shortcut[vertex] = if evenly_spaced { far } else { parent };
    }

    fn common_ancestor(&self, a: usize, b: usize) -> usize {
        let (mut low, mut high) = if self.depth[a] > self.depth[b] {
            (a, b)
        } else {
            (b, a)
        };
        while self.depth[low] > self.depth[high] {
            let overshoots = self.depth[self.shortcut[low]] < self.depth[high];
            low = if overshoots {
                self.parent[low]
            } else {
                self.shortcut[low]
            };
        }
        while low != high {
            let overshoots = self.shortcut[low] == self.shortcut[high];
            let step = if overshoots {
                &self.parent
            } else {
                &self.shortcut
            };
            (low, high) = (step[low], step[high]);
        }
        low
    }
}
