//! A smaller view of a stage: folded blocks and loops, or one value's lifetime. It has the same
//! steps and identities, fewer rows, and a layout of its own. Nothing here reads the SIL.

use std::collections::{HashMap, HashSet};

use ossa::ir::{Block, Inst, Row, Value};
use ossa::layout::{self, Node, Successor};
use ossa::view::metrics::{
    EDGE_LABEL_CHAR_WIDTH, GUTTER, PADDING_BOTTOM, PADDING_RIGHT, ROW_HEIGHT,
};
use ossa::view::{
    BlockView, EdgeView, Line, Place, RowEdit, Slot, StageView, StepView, TokenKind, Tokens,
    ValueView,
};

use crate::replay::{Recording, line_width};
use crate::widgets::counted;

#[derive(Clone, Default, PartialEq)]
pub struct Folding {
    pub blocks: HashSet<Block>,
    /// By their headers.
    pub loops: HashSet<Block>,
}

/// What a focus view keeps.
pub struct Lifetime {
    start: Option<Block>,
    values: HashSet<Value>,
    rows: HashSet<Row>,
    blocks: HashSet<Block>,
}

impl Lifetime {
    pub fn of(value: &ValueView) -> Lifetime {
        let stretches = || value.ribbons.iter().flat_map(|ribbon| &ribbon.stretches);
        Lifetime {
            start: stretches()
                .find(|stretch| stretch.first == value.definition)
                .map(|stretch| stretch.block),
            values: value
                .ribbons
                .iter()
                .map(|ribbon| ribbon.value)
                .chain([value.value])
                .collect(),
            rows: stretches()
                .flat_map(|stretch| [Some(stretch.first), stretch.last])
                .flatten()
                .collect(),
            blocks: stretches().map(|stretch| stretch.block).collect(),
        }
    }

    fn keeps(&self, slot: Slot, line: &Line) -> bool {
        let names_one = |(_, kind)| {
            crate::graph::value_of(kind).is_some_and(|value| self.values.contains(&value))
        };
        matches!(slot.row, Row::Label(_))
            || self.rows.contains(&slot.row)
            || !line.successors.is_empty()
            || line.tokens.iter().any(names_one)
    }
}

/// The blocks that back edges enter.
pub fn loop_headers(view: &StageView) -> HashSet<Block> {
    view.edges
        .iter()
        .filter(|edge| edge.route.is_back_edge)
        .map(|edge| edge.to)
        .collect()
}

/// For each block inside a folded loop, the header of the outermost one around it.
fn loop_owners(view: &StageView, headers: &HashSet<Block>) -> HashMap<Block, Block> {
    let mut entering: HashMap<Block, Vec<&EdgeView>> = HashMap::new();
    view.edges
        .iter()
        .for_each(|edge| entering.entry(edge.to).or_default().push(edge));
    let top = |block: Block| view.blocks[block.as_u32() as usize].rect.y;
    let mut outer_first: Vec<Block> = headers.iter().copied().collect();
    outer_first.sort_unstable_by_key(|&header| (top(header), header));
    let mut owners = HashMap::new();
    for header in outer_first {
        if owners.contains_key(&header) {
            continue;
        }
        owners.insert(header, header);
        let sources = |block: Block| entering.get(&block).into_iter().flatten();
        let mut pending: Vec<Block> = sources(header)
            .filter(|edge| edge.route.is_back_edge)
            .map(|edge| edge.from)
            .collect();
        while let Some(block) = pending.pop() {
            // A second way into an irreducible loop comes from above its header, and stays outside.
            if top(block) > top(header) && !owners.contains_key(&block) {
                owners.insert(block, header);
                pending.extend(sources(block).map(|edge| edge.from));
            }
        }
    }
    owners
}

struct Folder<'a> {
    recording: &'a Recording,
    lifetime: Option<&'a Lifetime>,
    /// The folded block or loop that stands for a block.
    owners: HashMap<Block, Block>,
    /// The row that says what each of those hides.
    summaries: HashMap<Block, Slot>,
}

pub fn fold(recording: &Recording, folding: &Folding, lifetime: Option<&Lifetime>) -> StageView {
    let view = &recording.view;
    let mut owners = loop_owners(view, &folding.loops);
    folding
        .blocks
        .iter()
        .for_each(|&block| _ = owners.entry(block).or_insert(block));
    let mut folder = Folder {
        recording,
        lifetime,
        owners,
        summaries: HashMap::new(),
    };
    let edges = folder.edges();
    let mut lines = view.lines.clone();
    folder.summarize(&edges, &mut lines);
    let blocks = (0..)
        .map(Block::from_u32)
        .zip(&view.blocks)
        .map(|(block, old)| BlockView {
            name: old.name.clone(),
            rect: layout::Rect::default(),
            rows: old
                .rows
                .iter()
                .flat_map(|&slot| folder.shown(slot, block))
                .collect(),
        });
    let mut folded = StageView {
        function: view.function.clone(),
        changed_by: Vec::new(),
        width: 0,
        height: 0,
        blocks: blocks.collect(),
        edges,
        values: view.values.clone(),
        lines,
        steps: folder.steps(),
        problems_before: Vec::new(),
        problems_after: Vec::new(),
    };
    arrange(
        &mut folded,
        lifetime
            .and_then(|lifetime| lifetime.start)
            .map(|start| folder.owner(start)),
    );
    folded
}

impl Folder<'_> {
    fn owner(&self, block: Block) -> Block {
        self.owners.get(&block).copied().unwrap_or(block)
    }

    fn has_block(&self, block: Block) -> bool {
        self.owner(block) == block
            && self
                .lifetime
                .is_none_or(|lifetime| lifetime.blocks.contains(&block))
    }

    /// The rows that stand for a row of the full view.
    fn shown(&self, slot: Slot, block: Block) -> impl Iterator<Item = Slot> + use<> {
        let is_kept = self.has_block(block)
            && if self.owners.contains_key(&block) {
                slot.row == Row::Label(block)
            } else {
                self.lifetime
                    .is_none_or(|lifetime| lifetime.keeps(slot, self.recording.line(slot)))
            };
        is_kept
            .then(|| [Some(slot), self.summaries.get(&block).copied()])
            .into_iter()
            .flatten()
            .flatten()
    }

    fn edges(&self) -> Vec<EdgeView> {
        let mut seen = HashSet::new();
        let edges = self.recording.view.edges.iter().filter_map(|edge| {
            let (from, to) = (self.owner(edge.from), self.owner(edge.to));
            let is_inside = from == to && self.owners.contains_key(&from);
            (!is_inside && self.has_block(from) && self.has_block(to) && seen.insert((from, to)))
                .then(|| EdgeView {
                    from,
                    to,
                    ..edge.clone()
                })
        });
        edges.collect()
    }

    fn summarize(&mut self, edges: &[EdgeView], lines: &mut Vec<Line>) {
        let mut hidden: HashMap<Block, (usize, usize, Vec<Block>)> = HashMap::new();
        for (&block, &owner) in &self.owners {
            let (blocks, instructions, _) = hidden.entry(owner).or_default();
            *blocks += 1;
            *instructions += self.recording.before.rows(block).len().saturating_sub(1);
        }
        for edge in edges {
            hidden
                .entry(edge.from)
                .and_modify(|(.., successors)| successors.push(edge.to));
        }
        // A terminator that led into a folded loop now leads to its header.
        lines
            .iter_mut()
            .flat_map(|line| &mut line.successors)
            .for_each(|block| *block = self.owner(*block));
        for (index, (owner, (blocks, instructions, successors))) in
            (self.recording.unused_inst..).zip(hidden)
        {
            let what = if blocks > 1 {
                format!("a loop of {blocks} blocks")
            } else {
                counted(instructions, "instruction")
            };
            self.summaries.insert(
                owner,
                Slot {
                    row: Row::Inst(Inst::from_u32(index)),
                    line: lines.len() as u32,
                },
            );
            lines.push(Line {
                tokens: Tokens::from_iter([(format!("… {what}"), TokenKind::Type)]),
                successors,
                source: None,
                is_deinit_barrier: false,
            });
        }
    }

    fn steps(&self) -> Vec<StepView> {
        let mut listing = self.recording.before.clone();
        let mut narrow = |edit: RowEdit| {
            let (leaves, enters, twin) = match edit {
                RowEdit::Insert { at, twin, .. } => (None, Some(at), twin),
                RowEdit::Remove { at, twin, .. } => (Some(at), None, twin),
                RowEdit::Move { from, to } => (Some(from), Some(to), None),
                RowEdit::Retext { at, .. } => (Some(at), Some(at), None),
            };
            let locate =
                |listing: &crate::replay::Listing, place: Option<Place>| -> Vec<(Slot, Place)> {
                    let Some(Place { block, index }) = place else {
                        return Vec::new();
                    };
                    let (above, rest) = listing.rows(block).split_at(index as usize);
                    let mut shown = self.shown(rest[0], block).peekable();
                    let first = shown.peek().map_or(0, |_| {
                        above
                            .iter()
                            .flat_map(|&slot| self.shown(slot, block))
                            .count()
                    });
                    shown
                        .zip(first as u32..)
                        .map(|(slot, index)| (slot, Place { block, index }))
                        .collect()
                };
            let old = locate(&listing, leaves);
            listing.apply(edit);
            let new = locate(&listing, enters);
            match (edit, old.first(), new.first()) {
                (RowEdit::Move { .. }, Some(&(_, from)), Some(&(_, to))) => {
                    vec![RowEdit::Move { from, to }]
                }
                (RowEdit::Retext { old, new, .. }, Some(_), Some(&(_, at))) => {
                    vec![RowEdit::Retext { at, old, new }]
                }
                _ => {
                    let removals =
                        old.into_iter()
                            .rev()
                            .map(|(slot, at)| RowEdit::Remove { slot, at, twin });
                    removals
                        .chain(
                            new.into_iter()
                                .map(|(slot, at)| RowEdit::Insert { slot, at, twin }),
                        )
                        .collect()
                }
            }
        };
        let steps = self.recording.view.steps.iter();
        steps
            .map(|step| StepView {
                edits: step.edits.iter().flat_map(|&edit| narrow(edit)).collect(),
                ..step.clone()
            })
            .collect()
    }
}

/// Gives each block the room that it needs at any step, and routes the edges.
fn arrange(view: &mut StageView, entry: Option<Block>) {
    let mut nodes = vec![Node::default(); view.blocks.len()];
    let mut listing = crate::replay::Listing::new(&view.blocks);
    let mut make_room = |block: Block, slot: Slot, rows: usize| {
        let node = &mut nodes[block.as_u32() as usize];
        node.width = node
            .width
            .max(GUTTER + line_width(&view.lines[slot.line as usize]) + PADDING_RIGHT + 1);
        node.height = node.height.max(rows as i32 * ROW_HEIGHT + PADDING_BOTTOM);
    };
    for block in listing.blocks() {
        listing
            .rows(block)
            .iter()
            .for_each(|&slot| make_room(block, slot, listing.rows(block).len()));
    }
    for &edit in view.steps.iter().flat_map(|step| &step.edits) {
        let slot = listing.apply(edit);
        listing
            .block_of(slot.row)
            .into_iter()
            .for_each(|block| make_room(block, slot, listing.rows(block).len()));
    }
    let entry = entry.map(|block| block.as_u32() as usize);
    let order = entry
        .into_iter()
        .chain((0..nodes.len()).filter(|&index| Some(index) != entry));
    let order: Vec<usize> = order.filter(|&index| nodes[index].height > 0).collect();
    let positions: HashMap<Block, usize> = (0..)
        .zip(&order)
        .map(|(position, &index)| (Block::from_u32(index as u32), position))
        .collect();
    let mut nodes: Vec<Node> = order.iter().map(|&index| nodes[index].clone()).collect();
    view.edges
        .retain(|edge| positions.contains_key(&edge.from) && positions.contains_key(&edge.to));
    view.edges.sort_by_key(|edge| positions[&edge.from]);
    for edge in &view.edges {
        let label_width = (edge.label.chars().count() as f64 * EDGE_LABEL_CHAR_WIDTH).ceil() as i32;
        nodes[positions[&edge.from]].successors.push(Successor {
            node: positions[&edge.to],
            label_width,
        });
    }
    let placed = layout::layout(&nodes);
    (view.edges.iter_mut().zip(placed.routes)).for_each(|(edge, route)| edge.route = route);
    order
        .iter()
        .zip(placed.boxes)
        .for_each(|(&index, rect)| view.blocks[index].rect = rect);
    (view.width, view.height) = (placed.width, placed.height);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::Frame;
    use crate::replay::tests::join;

    #[test]
    fn blocks_that_stay_open_are_unchanged_at_every_step() {
        let blocks = [0, 1, 2].map(Block::from_u32);
        for folded in blocks {
            let folding = Folding {
                blocks: [folded].into(),
                ..Folding::default()
            };
            for step in 0..=3 {
                let full = Frame::new(join(), Some(step));
                let small = Frame::new(fold(&full.recording, &folding, None), Some(step));
                for block in blocks.into_iter().filter(|&block| block != folded) {
                    assert_eq!(small.listing.rows(block), full.listing.rows(block));
                    assert!(
                        small.recording.block_rect(&small.listing, block).height
                            <= small.recording.block(block).rect.height
                    );
                }
                assert_eq!(small.listing.rows(folded).len(), 2);
            }
        }
    }
}
