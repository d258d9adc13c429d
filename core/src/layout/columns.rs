//! Strings items into columns. What forks from a column lower down stands nearer to it, so nested
//! branches do not cross.

use super::dominance::Continuation;
use super::graph::{Graph, Indices};
use super::loops::{Loops, Search};
use super::order::Order;

pub struct Tree<'a> {
    pub graph: &'a Graph,
    pub search: &'a Search,
    pub loops: &'a Loops,
    pub continuations: Vec<Continuation>,
    /// For each item, in source order. Sequels are nobody's children.
    pub children: Vec<Indices>,
}

pub fn add(order: &mut Order, tree: &Tree) {
    enum Task {
        Grow(usize),
        Emit(Indices),
    }
    let (&entry, unreachable) = tree.search.roots.split_first().expect("there is an entry");
    let mut builder = Builder {
        is_taken: vec![false; tree.children.len()],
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
                tasks.extend(builder.right.drain(..).map(Task::Grow));
                tasks.push(Task::Emit(items));
                tasks.extend(builder.left.drain(..).rev().map(Task::Grow));
            }
            Task::Emit(items) => {
                if items[0] == entry {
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
    fn grow(&mut self, top: usize, is_main: bool) -> Indices {
        let mut items = Indices::new();
        let mut next = Some(top);
        while let Some(item) = next {
            items.push(item);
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
                items.extend(next.and_then(|next| self.direct_lane(item, next)));
            }
        }
        items
    }

    /// The downward edges of a vertex, each with its target. A lane has none.
    fn targets(&self, item: usize) -> impl Iterator<Item = (usize, usize)> {
        let Tree { graph, search, .. } = self.tree;
        let outgoing = graph
            .vertices
            .get(item)
            .map_or(&[][..], |vertex| &vertex.outgoing);
        search
            .downward(outgoing)
            .map(|edge| (edge, graph.edges[edge].to))
    }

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
        let Some(vertex) = graph.vertices.get(item) else {
            return;
        };
        let Some(&upward) = vertex.incoming.iter().find(|&&edge| search.is_upward[edge]) else {
            return;
        };
        let is_first_branch =
            |&exit: &usize| graph.vertices[graph.edges[exit].from].outgoing[0] == exit;
        if loops.exits[item].first().is_some_and(is_first_branch) {
            self.right.extend(self.order.lanes[upward]);
        } else {
            self.left.extend(self.order.lanes[upward]);
        }
    }

    /// Returns the child that stays in the column. Earlier ones go left and later ones right.
    fn fork_children(&mut self, item: usize, preferred: Option<usize>) -> Option<usize> {
        let children = &self.tree.children[item];
        let is_lane = |child: usize| child >= self.tree.graph.vertices.len();
        let straight = (0..children.len())
            .filter(|&index| self.can_take(children[index]))
            .min_by_key(|&index| (Some(children[index]) != preferred, is_lane(children[index])));
        let first_on_right = straight.map_or(0, |index| index + 1);
        self.left.extend(&children[..straight.unwrap_or(0)]);
        self.right.extend(children[first_on_right..].iter().rev());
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
