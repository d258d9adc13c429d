//! Decides which edges run upward, and finds the loops that they close.

use std::iter::successors;

use super::graph::Graph;
use super::lists::Lists;

/// A depth-first search from the entry, then from whatever that left unreached.
pub struct Search {
    /// The entry, then the first vertex of each unreachable part.
    pub roots: Vec<usize>,
    /// For each vertex, its place in preorder.
    pub discovered: Vec<usize>,
    pub postorder: Vec<usize>,
    /// For each edge. Without these edges the graph has no cycle and its parts are separate.
    pub is_upward: Vec<bool>,
    /// Pairs of a vertex and an edge whose ends have it as their nearest common ancestor.
    spanned: Vec<(usize, usize)>,
}

impl Search {
    #[inline(never)]
    pub fn new(graph: &Graph) -> Self {
        const UNSEEN: usize = usize::MAX;
        let count = graph.vertices.len();
        let mut search = Search {
            roots: Vec::new(),
            discovered: vec![UNSEEN; count],
            postorder: Vec::with_capacity(count),
            is_upward: vec![false; graph.edges.len()],
            spanned: Vec::with_capacity(graph.edges.len()),
        };
        let never_entered = (0..count).filter(|&vertex| graph.incoming[vertex].is_empty());
        let mut clock = 0;
        let mut path = Vec::with_capacity(count);
        for root in [0]
            .into_iter()
            .chain(never_entered)
            .chain(0..graph.node_count)
        {
            if clock == count {
                break;
            }
            if search.discovered[root] != UNSEEN {
                continue;
            }
            search.roots.push(root);
            let mut entering = Some(root);
            loop {
                if let Some(vertex) = entering.take() {
                    search.discovered[vertex] = clock;
                    clock += 1;
                    path.push((vertex, graph.outgoing[vertex].iter()));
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
                    search.spanned.push((*vertex, edge));
                    entering = Some(target);
                    continue;
                }
                let older = path.partition_point(|(open, _)| search.discovered[*open] <= time);
                let ancestor = older.checked_sub(1).map(|depth| path[depth].0);
                search.is_upward[edge] = ancestor.is_none_or(|ancestor| ancestor == target);
                if let Some(ancestor) = ancestor {
                    search.spanned.push((ancestor, edge));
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
    pub exits: Lists,
    pub is_header: Vec<bool>,
}

impl Loops {
    /// Collapses each loop into its header, from the inside out.
    #[inline(never)]
    pub fn new(graph: &Graph, search: &Search) -> Self {
        let count = graph.vertices.len();
        let (mut enclosing, mut is_header) = (vec![None; count], vec![false; count]);
        let spanned = Lists::group(count, search.spanned.iter().copied());
        let mut collapsed = Collapsed((0..count).collect());
        // Linked lists of the edges that enter each vertex or collapsed loop. An edge joins one only
        // once both its ends descend from the header at hand.
        let (mut last_entering, mut previous) = (vec![None; count], vec![None; graph.edges.len()]);
        let (mut members, mut reaching, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        for &header in &search.postorder {
            for &edge in &spanned[header] {
                if search.is_upward[edge] {
                    is_header[header] = true;
                    reaching.push(collapsed.find(graph.edges[edge].from));
                } else {
                    previous[edge] =
                        last_entering[collapsed.find(graph.edges[edge].to)].replace(edge);
                }
            }
            while let Some(member) = reaching.pop() {
                if member == header || enclosing[member].is_some() {
                    continue;
                }
                enclosing[member] = Some(header);
                members.push(member);
                for edge in successors(last_entering[member].take(), |&edge| previous[edge]) {
                    let source = collapsed.find(graph.edges[edge].from);
                    if source != header && is_header[source] {
                        exits.push((source, edge));
                    }
                    reaching.push(source);
                }
            }
            while let Some(member) = members.pop() {
                collapsed.0[member] = header;
            }
        }
        for last in last_entering {
            for edge in successors(last, |&edge| previous[edge]) {
                let source = collapsed.find(graph.edges[edge].from);
                if is_header[source] {
                    exits.push((source, edge));
                }
            }
        }
        exits.sort_unstable_by_key(|&(_, edge)| (search.discovered[graph.edges[edge].from], edge));
        Loops {
            enclosing,
            exits: Lists::group(count, exits.iter().copied()),
            is_header,
        }
    }
}

/// A union-find from each vertex to the header of the outermost loop found around it so far.
struct Collapsed(Vec<usize>);

impl Collapsed {
    #[inline(always)]
    fn find(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }
}
