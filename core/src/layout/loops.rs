//! Decides which edges run upward, and finds the loops that they close.

use super::graph::{Graph, Indices, empty_lists};

/// A depth-first search from the entry, then from whatever that left unreached.
pub struct Search {
    /// The entry, then the first vertex of each unreachable part.
    pub roots: Vec<usize>,
    /// For each vertex, its place in preorder.
    pub discovered: Vec<usize>,
    pub postorder: Vec<usize>,
    /// For each edge. Without these edges the graph has no cycle and its parts are separate.
    pub is_upward: Vec<bool>,
    /// For each vertex, the edges whose ends have it as their nearest common ancestor.
    spanned: Vec<Indices>,
}

impl Search {
    pub fn new(graph: &Graph) -> Self {
        const UNSEEN: usize = usize::MAX;
        let count = graph.vertices.len();
        let mut search = Search {
            roots: Vec::new(),
            discovered: vec![UNSEEN; count],
            postorder: Vec::with_capacity(count),
            is_upward: vec![false; graph.edges.len()],
            spanned: empty_lists(count),
        };
        let never_entered = (0..count).filter(|&vertex| graph.vertices[vertex].incoming.is_empty());
        let mut clock = 0;
        let mut path = Vec::with_capacity(count);
        for root in [0]
            .into_iter()
            .chain(never_entered)
            .chain(0..graph.node_count)
        {
            if search.discovered[root] != UNSEEN {
                continue;
            }
            search.roots.push(root);
            let mut entering = Some(root);
            loop {
                if let Some(vertex) = entering.take() {
                    search.discovered[vertex] = clock;
                    clock += 1;
                    path.push((vertex, graph.vertices[vertex].outgoing.iter()));
                }
                let Some((vertex, unexplored)) = path.last_mut() else {
                    break;
                };
                let Some(&edge) = unexplored.next() else {
                    search.postorder.push(*vertex);
                    path.pop();
                    continue;
                };
                let target = graph.edges[edge].to;
                let time = search.discovered[target];
                if time == UNSEEN {
                    search.spanned[*vertex].push(edge);
                    entering = Some(target);
                    continue;
                }
                let older = path.partition_point(|(open, _)| search.discovered[*open] <= time);
                let ancestor = older.checked_sub(1).map(|depth| path[depth].0);
                search.is_upward[edge] = ancestor.is_none_or(|ancestor| ancestor == target);
                if let Some(ancestor) = ancestor {
                    search.spanned[ancestor].push(edge);
                }
            }
        }
        search
    }

    /// Those of `edges` that run downward.
    pub fn downward<'a>(&'a self, edges: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
        edges.iter().copied().filter(|&edge| !self.is_upward[edge])
    }
}

/// A loop is named by its header, the first of its vertices that the search reached. It holds the
/// header's descendants that lead back to it, so a loop with several entries is no special case.
pub struct Loops {
    /// For each vertex, the innermost loop around it. For a header, the next loop out.
    pub enclosing: Vec<Option<usize>>,
    /// For each header, the downward edges that leave its loop but not the next one out.
    pub exits: Vec<Indices>,
    pub is_header: Vec<bool>,
}

impl Loops {
    /// Collapses each loop into its header, from the inside out.
    pub fn new(graph: &Graph, search: &Search) -> Self {
        let count = graph.vertices.len();
        let mut loops = Loops {
            enclosing: vec![None; count],
            exits: empty_lists(count),
            is_header: vec![false; count],
        };
        if !search.is_upward.contains(&true) {
            return loops;
        }
        let mut collapsed = Collapsed((0..count).collect());
        // An edge joins these lists only once both its ends descend from the header at hand.
        let mut entering: Vec<Indices> = empty_lists(count);
        let mut members = Vec::new();
        let mut reaching = Vec::new();
        for &header in &search.postorder {
            for &edge in &search.spanned[header] {
                if search.is_upward[edge] {
                    loops.is_header[header] = true;
                    reaching.push(collapsed.find(graph.edges[edge].from));
                } else {
                    entering[collapsed.find(graph.edges[edge].to)].push(edge);
                }
            }
            while let Some(member) = reaching.pop() {
                if member == header || loops.enclosing[member].is_some() {
                    continue;
                }
                loops.enclosing[member] = Some(header);
                members.push(member);
                for &edge in &entering[member] {
                    let source = collapsed.find(graph.edges[edge].from);
                    if source != header {
                        loops.note_if_exit(source, edge);
                    }
                    reaching.push(source);
                }
            }
            for member in members.drain(..) {
                collapsed.0[member] = header;
            }
        }
        for (vertex, edges) in entering.iter().enumerate() {
            if loops.enclosing[vertex].is_none() {
                for &edge in edges {
                    loops.note_if_exit(collapsed.find(graph.edges[edge].from), edge);
                }
            }
        }
        for exits in loops.exits.iter_mut().filter(|exits| exits.len() > 1) {
            exits.sort_unstable_by_key(|&edge| (search.discovered[graph.edges[edge].from], edge));
        }
        loops
    }

    fn note_if_exit(&mut self, collapsed_source: usize, edge: usize) {
        if self.is_header[collapsed_source] {
            self.exits[collapsed_source].push(edge);
        }
    }
}

/// A union-find from each vertex to the header of the outermost loop found around it so far.
struct Collapsed(Vec<usize>);

impl Collapsed {
    fn find(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }
}
