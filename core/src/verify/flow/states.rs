//! The state of every cell at one point. Copies share what they have not changed, so a block costs
//! what it does, not what is alive across it.

use std::rc::Rc;

/// What the paths to a point leave in a cell. Neither flag: nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    pub may_be_full: bool,
    pub may_be_empty: bool,
}

const WORDS: usize = 4;
const LEAF_BITS: u32 = 8;
const FANOUT_BITS: u32 = 3;
const FANOUT: usize = 1 << FANOUT_BITS;

/// `None` is a subtree of empty cells.
type Tree = Option<Rc<Node>>;

#[derive(Clone)]
enum Node {
    /// Pairs of "may be full" and "cannot be empty", so that an empty cell is all zeros.
    Leaf([(u64, u64); WORDS]),
    Inner([Tree; FANOUT]),
}

#[derive(Clone)]
pub struct States {
    root: Tree,
    height: u32,
}

impl Node {
    fn empty(height: u32) -> Node {
        match height {
            0 => Node::Leaf(Default::default()),
            _ => Node::Inner(Default::default()),
        }
    }
}

fn child_index(cell: u32, height: u32) -> usize {
    (cell >> (LEAF_BITS + (height - 1) * FANOUT_BITS)) as usize % FANOUT
}

fn word_and_bit(cell: u32) -> (usize, u64) {
    (cell as usize / 64 % WORDS, 1 << (cell % 64))
}

impl States {
    /// All empty.
    pub fn new(cells: u32) -> States {
        let bits = u32::BITS - cells.leading_zeros();
        States {
            root: None,
            height: bits.saturating_sub(LEAF_BITS).div_ceil(FANOUT_BITS),
        }
    }

    pub fn get(&self, cell: u32) -> State {
        let (mut tree, mut height) = (&self.root, self.height);
        let (word, bit) = word_and_bit(cell);
        let (full, not_empty) = loop {
            match tree.as_deref() {
                None => break (0, 0),
                Some(Node::Leaf(words)) => break words[word],
                Some(Node::Inner(children)) => tree = &children[child_index(cell, height)],
            }
            height -= 1;
        };
        State {
            may_be_full: full & bit != 0,
            may_be_empty: not_empty & bit == 0,
        }
    }

    pub fn set(&mut self, cell: u32, state: State) {
        let (mut tree, mut height) = (&mut self.root, self.height);
        let (word, bit) = word_and_bit(cell);
        loop {
            match Rc::make_mut(tree.get_or_insert_with(|| Rc::new(Node::empty(height)))) {
                Node::Inner(children) => tree = &mut children[child_index(cell, height)],
                Node::Leaf(words) => {
                    let put = |bits: u64, on: bool| if on { bits | bit } else { bits & !bit };
                    let (full, not_empty) = words[word];
                    words[word] = (
                        put(full, state.may_be_full),
                        put(not_empty, !state.may_be_empty),
                    );
                    return;
                }
            }
            height -= 1;
        }
    }

    /// Adds the paths of `other`. Gives whether that changed anything.
    pub fn join(&mut self, other: &States) -> bool {
        let mut changed = false;
        self.root = join(&self.root, &other.root, self.height, &mut changed);
        changed
    }
}

/// Where the result equals `new` it shares with it, since the next edge is likeliest to resemble that.
fn join(old: &Tree, new: &Tree, height: u32, changed: &mut bool) -> Tree {
    if is_shared(old, new) {
        return new.clone();
    }
    let empty = Node::empty(height);
    let joined = match [old, new].map(|tree| tree.as_deref().unwrap_or(&empty)) {
        [Node::Leaf(left), Node::Leaf(right)] => {
            let words =
                std::array::from_fn(|at| (left[at].0 | right[at].0, left[at].1 & right[at].1));
            *changed |= words != *left;
            (words != *right).then_some(Node::Leaf(words))
        }
        [Node::Inner(left), Node::Inner(right)] => {
            let children: [Tree; FANOUT] =
                std::array::from_fn(|at| join(&left[at], &right[at], height - 1, changed));
            let is_new = children.iter().zip(right).all(|(a, b)| is_shared(a, b));
            (!is_new).then_some(Node::Inner(children))
        }
        _ => unreachable!("both trees have one height"),
    };
    joined.map(Rc::new).or_else(|| new.clone())
}

fn is_shared(left: &Tree, right: &Tree) -> bool {
    left.as_ref().map(Rc::as_ptr) == right.as_ref().map(Rc::as_ptr)
}
