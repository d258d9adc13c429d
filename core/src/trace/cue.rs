//! What a step asks the page to show. Passes write cues; the page draws them and decides nothing.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::ir::{Block, Row, Value};

pub type Title = Cow<'static, str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The pass learned something and changed nothing.
    Explores,
    Rewrites,
    /// The pass leaves a candidate as it is.
    Declines,
}

/// Why a row lights up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// What the step works on.
    Subject,
    Definition,
    Use,
    /// What holds the subject in place: a last use, a deinit barrier, an escape, a mutation.
    Obstacle,
}

/// The part of one block from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stretch {
    pub block: Block,
    /// `Row::Label` where the stretch enters from the predecessors.
    pub first: Row,
    /// `None` where it runs out of the bottom of the block.
    pub last: Option<Row>,
}

/// An item in a worklist or another list that a pass keeps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub text: String,
    /// A word or two beside it, such as "reborrow".
    pub tag: Title,
    pub row: Row,
    pub value: Option<Value>,
}

/// A function beside the one in view, such as a closure or its clone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Companion {
    pub title: String,
    pub sil: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeNode {
    pub block: Block,
    pub parent: Option<Block>,
    pub note: String,
}

/// `Mark`, `Follow` and `Path` last for their step. The others last until the next `Reset`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cue {
    /// The pass turns to a new candidate: lists, ranges, notes, companions and the tree go.
    Reset,
    Mark {
        row: Row,
        role: Role,
    },
    /// An arrow along a def-use edge.
    Follow {
        from: Row,
        to: Row,
    },
    /// Consecutive blocks of a path through the graph.
    Path(Vec<Block>),
    Push {
        list: Title,
        entry: Entry,
    },
    /// Takes the newest entry for `row` and `value` off a list.
    Pop {
        list: Title,
        row: Row,
        value: Option<Value>,
    },
    /// Adds to a named ribbon. A stretch replaces the ribbon's earlier one with the same `first`.
    Range {
        name: Title,
        stretches: Vec<Stretch>,
    },
    /// A few words on a block, such as its dataflow state. Replaces the block's earlier note.
    Note {
        block: Block,
        text: Title,
    },
    /// Shown side by side, in this order.
    Companions(Vec<Companion>),
    /// Part of the dominator tree, parents first.
    Tree(Vec<TreeNode>),
}
