//! Gives each vertex the highest row that is below its predecessors and the loops it follows.

use std::cell::LazyCell;
use std::cmp::Reverse;

use super::graph::{Graph, Indices, empty_lists};
use super::loops::{Loops, Search};

/// A loop with more exits than this keeps most of them beside its body. They are error paths, and
/// below the loop each would need its own lane and its own column.
const MOST_LOWERED_EXITS: usize = 3;

/// The row of each vertex. Unreachable parts stack up below the rest.
pub fn assign(graph: &Graph, search: &Search, loops: &Loops) -> Vec<usize> {
    // Each header has a second index, which stands for the last row of its loop.
    let count = graph.vertices.len();
    let end_of = |header: usize| count + header;
    let mut followers: Vec<Indices> = empty_lists(2 * count);
    let remaining = LazyCell::new(|| longest_paths(graph, search));
    for (vertex, data) in graph.vertices.iter().enumerate() {
        let target = |edge: usize| graph.edges[edge].to;
        followers[vertex].extend(search.downward(&data.outgoing).map(target));
        let mut last = vertex;
        if loops.is_header[vertex] {
            last = end_of(vertex);
            followers[vertex].push(last);
            let exits = loops.exits[vertex].iter().copied().map(target);
            if exits.len() <= MOST_LOWERED_EXITS {
                followers[last].extend(exits);
            } else {
                let longest = exits.clone().min_by_key(|&exit| Reverse(remaining[exit]));
                followers[last].extend(exits.take(1).chain(longest));
            }
        }
        followers[last].extend(loops.enclosing[vertex].map(end_of));
    }

    let mut waiting = vec![0u32; 2 * count];
    for &follower in followers.iter().flatten() {
        waiting[follower] += 1;
    }
    let mut rows = vec![0; 2 * count];
    let mut first_free_row = 0;
    let mut ready = Vec::new();
    for &root in &search.roots {
        rows[root] = first_free_row;
        ready.push(root);
        while let Some(current) = ready.pop() {
            first_free_row = first_free_row.max(rows[current] + 1);
            for &follower in &followers[current] {
                rows[follower] = rows[follower].max(rows[current] + usize::from(follower < count));
                waiting[follower] -= 1;
                if waiting[follower] == 0 {
                    ready.push(follower);
                }
            }
        }
    }
    rows.truncate(count);
    rows
}

/// For each vertex, the number of edges on the longest way down from it.
fn longest_paths(graph: &Graph, search: &Search) -> Vec<usize> {
    let mut lengths = vec![0; graph.vertices.len()];
    for &vertex in &search.postorder {
        for edge in search.downward(&graph.vertices[vertex].outgoing) {
            lengths[vertex] = lengths[vertex].max(lengths[graph.edges[edge].to] + 1);
        }
    }
    lengths
}
