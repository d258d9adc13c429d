//! Gives each vertex the highest row that is below its predecessors and the loops it follows.

use std::cell::LazyCell;
use std::cmp::Reverse;

use super::graph::Graph;
use super::lists::Lists;
use super::loops::{Loops, Search};

/// A loop with more exits than this keeps most of them beside its body. They are error paths, and
/// below the loop each would need its own lane and its own column.
const MOST_LOWERED_EXITS: usize = 3;

/// The row of each vertex. Unreachable parts stack up below the rest.
#[inline(never)]
pub fn assign(graph: &Graph, search: &Search, loops: &Loops) -> Vec<usize> {
    // Each header has a second index, which stands for the last row of its loop.
    let count = graph.vertices.len();
    let end_of = |header: usize| count + header;
    let mut waiting = vec![0u32; 2 * count];
    let mut pairs = Vec::with_capacity(graph.edges.len() + 2 * count);
    let mut follow = |leader: usize, follower: usize| {
        waiting[follower] += 1;
        pairs.push((leader, follower));
    };
    let remaining = LazyCell::new(|| longest_paths(graph, search));
    for (edge, &is_upward) in graph.edges.iter().zip(&search.is_upward) {
        if !is_upward {
            follow(edge.from, edge.to);
        }
    }
    for vertex in 0..count {
        let mut last = vertex;
        if loops.is_header[vertex] {
            last = end_of(vertex);
            follow(vertex, last);
            let exits = loops.exits[vertex].iter().map(|&edge| graph.edges[edge].to);
            let longest = (exits.len() > MOST_LOWERED_EXITS)
                .then(|| exits.clone().min_by_key(|&exit| Reverse(remaining[exit])));
            for (index, exit) in exits.enumerate() {
                if index == 0 || longest.is_none_or(|longest| longest == Some(exit)) {
                    follow(last, exit);
                }
            }
        }
        if let Some(header) = loops.enclosing[vertex] {
            follow(last, end_of(header));
        }
    }

    let followers = Lists::group(2 * count, pairs.iter().copied());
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
        for edge in search.downward(&graph.outgoing[vertex]) {
            lengths[vertex] = lengths[vertex].max(lengths[graph.edges[edge].to] + 1);
        }
    }
    lengths
}
