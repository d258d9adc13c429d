//! The part of the dominator tree that a step shows.

use std::collections::HashMap;

use ossa::ir::Block;
use ossa::trace::{Cue, TreeNode};
use yew::prelude::*;

use crate::replay::Frame;

const MAX_NODES: usize = 120;
const COLUMN: i32 = 104;
const LEVEL: i32 = 66;
/// Room for a name and a note of two lines.
const NODE_HEIGHT: i32 = 48;
const NOTE_LINE_CHARACTERS: usize = 17;

/// The middle of each node's top edge. Leaves take a column each, and parents sit over their children.
fn arrange(nodes: &[TreeNode]) -> Vec<(i32, i32)> {
    let indices: HashMap<Block, usize> = nodes
        .iter()
        .enumerate()
        .map(|(index, node)| (node.block, index))
        .collect();
    let parent = |index: usize| {
        nodes[index]
            .parent
            .and_then(|parent| indices.get(&parent).copied())
    };
    let mut columns = vec![0; nodes.len()];
    for index in (0..nodes.len()).rev() {
        columns[index] = columns[index].max(1);
        if let Some(parent) = parent(index) {
            columns[parent] += columns[index];
        }
    }
    let (mut next_free, mut next_root) = (vec![0; nodes.len()], 0);
    let mut places = vec![(0, 0); nodes.len()];
    for index in 0..nodes.len() {
        let free = parent(index).map_or(&mut next_root, |parent| &mut next_free[parent]);
        let left = std::mem::replace(free, *free + columns[index]);
        next_free[index] = left;
        places[index] = (
            left * COLUMN + columns[index] * COLUMN / 2,
            parent(index).map_or(2, |parent| places[parent].1 + LEVEL),
        );
    }
    places
}

/// Breaks a note at its first comma, or else at the last space that fits.
fn two_lines(note: &str) -> [&str; 2] {
    let mut spaces = note
        .match_indices(' ')
        .map(|(index, _)| index)
        .filter(|_| note.len() > NOTE_LINE_CHARACTERS);
    let (first, second) = note.split_at(
        note.find(", ")
            .or_else(|| spaces.rfind(|&index| index <= NOTE_LINE_CHARACTERS))
            .unwrap_or(note.len()),
    );
    [first, second.trim_start_matches([',', ' '])]
}

pub(super) fn view(frame: &Frame) -> Html {
    let nodes = &frame.board.tree[..frame.board.tree.len().min(MAX_NODES)];
    let places = arrange(nodes);
    let (width, height) = places.iter().fold((0, 0), |(width, height), &(x, y)| {
        (width.max(x + COLUMN / 2), height.max(y + NODE_HEIGHT + 2))
    });
    let cues = frame.current().map_or(&[][..], |step| &step.cues);
    let is_lit = |block: Block| {
        cues.iter().any(|cue| match cue {
            Cue::Path(blocks) => blocks.contains(&block),
            Cue::Mark { row, .. } => frame.listing.block_of(*row) == Some(block),
            _ => false,
        })
    };
    let branches: String = nodes
        .iter()
        .zip(&places)
        .filter_map(|(node, (x, y))| {
            let (above_x, above_y) = places[nodes
                .iter()
                .position(|other| Some(other.block) == node.parent)?];
            Some(format!("M{above_x} {}L{x} {y}", above_y + NODE_HEIGHT))
        })
        .collect();
    html! {
        <div class="list tree">
            <h3>{"Dominator tree"}
                if nodes.len() < frame.board.tree.len() { <span>{format!("first {MAX_NODES}")}</span> }
            </h3>
            <svg viewBox={format!("0 0 {width} {height}")} width={width.to_string()}>
                <path d={branches}/>
                for (node, (x, y)) in nodes.iter().zip(&places) {
                    <g class={classes!(is_lit(node.block).then_some("lit"))} transform={format!("translate({x} {y})")}>
                        <rect x="-49" width="98" height={NODE_HEIGHT.to_string()} rx="6"/>
                        <text y={if node.note.is_empty() { "28" } else { "15" }}>{&frame.recording.block(node.block).name}</text>
                        for (y, line) in ["29", "41"].into_iter().zip(two_lines(&node.note)) { <text class="tree-note" {y}>{line}</text> }
                    </g>
                }
            </svg>
        </div>
    }
}

#[test]
fn a_parent_sits_over_the_middle_of_its_subtrees() {
    let node = |block, parent: Option<u32>| TreeNode {
        block: Block::from_u32(block),
        parent: parent.map(Block::from_u32),
        note: String::new(),
    };
    let places = arrange(&[
        node(0, None),
        node(1, Some(0)),
        node(2, Some(0)),
        node(3, Some(1)),
        node(4, Some(1)),
    ]);
    let in_half_columns: Vec<_> = places
        .iter()
        .map(|(x, y)| (x * 2 / COLUMN, y / LEVEL))
        .collect();
    assert_eq!(in_half_columns, [(3, 0), (2, 1), (5, 1), (1, 2), (3, 2)]);
}
