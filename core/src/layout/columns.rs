//! Strings items into columns. What forks from a column lower down stands nearer to it, so nested
//! branches do not cross.

use std::ops::Range;

use super::dominance::Continuation;
use super::graph::Graph;
use super::lists::Lists;
use super::loops::{Loops, Search};
use super::order::Order;

pub struct Tree<'a> {
    pub graph: &'a Graph,
    pub search: &'a Search,
    pub loops: &'a Loops,
    pub continuations: Vec<Continuation>,
    /// For each item, in source order. Sequels are nobody's children.
    pub children: Lists,
}

#[inline(never)]
pub fn add(order: &mut Order, tree: &Tree) {
    enum Task {
        Grow(usize),
        Emit(Range<usize>),
    }
    let (&entry, unreachable) = tree.search.roots.split_first().expect("there is an entry");
    let mut builder = Builder {
        is_taken: vec![false; order.items.len()],
        order,
        tree,
        left: Vec::new(),
        right: Vec::new(),
        sequels: unreachable.iter().rev().copied().collect(),
    };
    let mut tasks = vec![Task::Grow(entry)];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Grow(top) if builder.is_taken[top] => {}
            Task::Grow(top) => {
                let items = builder.grow(top, top == entry);
                tasks.extend(builder.right.iter().copied().map(Task::Grow));
                tasks.push(Task::Emit(items));
                tasks.extend(builder.left.iter().rev().copied().map(Task::Grow));
            }
            Task::Emit(items) => {
                if builder.order.strung[items.start] == entry {
                    builder.order.main_column = builder.order.columns.len();
                }
                builder.order.columns.push(items);
            }
        }
    }
}

struct Builder<'a> {
    order: &'a mut Order,
    tree: &'a Tree<'a>,
    is_taken: Vec<bool>,
    /// The tops of the columns that fork off the growing one, outermost first.
    left: Vec<usize>,
    right: Vec<usize>,
    /// Where the growing column has yet to resume, highest last.
    sequels: Vec<usize>,
}

impl Builder<'_> {
    fn grow(&mut self, top: usize, is_main: bool) -> Range<usize> {
        let start = self.order.strung.len();
        self.left.clear();
        self.right.clear();
        let mut next = Some(top);
        while let Some(item) = next {
            self.order.strung.push(item);
            self.is_taken[item] = true;
            let continuation = self
                .tree
                .continuations
                .get(item)
                .copied()
                .unwrap_or_default();
            self.fork_upward_lane(item);
            if let Some(sequel) = continuation.sequel {
                if self.can_take(sequel) {
                    self.sequels.push(sequel);
                } else {
                    self.right.push(sequel);
                }
            }
            next = self.fork_children(item, continuation.branch);
            if next.is_none() {
                // Rather than stand empty, the main column takes a join from the side.
                let join = self
                    .targets(item)
                    .find(|&(_, join)| is_main && self.can_take(join));
                next = join.map(|(_, join)| join).or_else(|| self.sequels.pop());
                if let Some(lane) = next.and_then(|next| self.direct_lane(item, next)) {
                    self.order.strung.push(lane);
                }
            }
        }
        start..self.order.strung.len()
    }

    /// The downward edges of a vertex, each with its target. A lane has none.
    fn targets(&self, item: usize) -> impl Iterator<Item = (usize, usize)> {
        let Tree { graph, search, .. } = self.tree;
        let outgoing = if item < graph.vertices.len() {
            &graph.outgoing[item]
        } else {
            &[]
        };
        search
            .downward(outgoing)
            .map(|edge| (edge, graph.edges[edge].to))
    }

    #[inline(always)]
    fn can_take(&self, item: usize) -> bool {
        let rows = |item: usize| &self.order.items[item].rows;
        !self.is_taken[item]
            && self
                .sequels
                .last()
                .is_none_or(|&sequel| rows(item).end <= rows(sequel).start)
    }

    /// A loop's lane goes on the left, unless the way out of the loop would then cross it.
    fn fork_upward_lane(&mut self, item: usize) {
        let Tree {
            graph,
            search,
            loops,
            ..
        } = self.tree;
        if item >= graph.vertices.len() {
            return;
        }
        let Some(&upward) = graph.incoming[item]
            .iter()
            .find(|&&edge| search.is_upward[edge])
        else {
            return;
        };
        let is_first_branch = |&exit: &usize| graph.outgoing[graph.edges[exit].from][0] == exit;
        if loops.exits[item].first().is_some_and(is_first_branch) {
            self.right.extend(self.order.lanes[upward]);
        } else {
            self.left.extend(self.order.lanes[upward]);
        }
    }

    /// Returns the child that stays in the column. Earlier ones go left and later ones right.
    fn fork_children(&mut self, item: usize, preferred: Option<usize>) -> Option<usize> {
        let children = &self.tree.children[item];
        let rank = |child: usize| {
            (
                Some(child) != preferred,
                child >= self.tree.graph.vertices.len(),
            )
        };
        if let [only] = *children
            && self.can_take(only)
        {
            return Some(only);
        }
        let mut straight: Option<usize> = None;
        for (index, &child) in children.iter().enumerate() {
            if self.can_take(child)
                && straight.is_none_or(|best| rank(child) < rank(children[best]))
            {
                straight = Some(index);
            }
        }
        for &child in &children[..straight.unwrap_or(0)] {
            self.left.push(child);
        }
        for &child in children[straight.map_or(0, |index| index + 1)..]
            .iter()
            .rev()
        {
            self.right.push(child);
        }
        straight.map(|index| children[index])
    }

    /// Lets a long edge run straight down the column instead of out to its shared lane and back.
    fn direct_lane(&mut self, from: usize, to: usize) -> Option<usize> {
        let (edge, _) = self.targets(from).find(|&(_, target)| target == to)?;
        let shared = self.order.lanes[edge]?;
        let skipped = self.order.items[from].rows.end..self.order.items[to].rows.start;
        if self.order.items[shared].rows == skipped && !self.is_taken[shared] {
            self.is_taken[shared] = true;
            return Some(shared);
        }
        Some(self.order.add_lane(skipped, [edge]))
    }
}
