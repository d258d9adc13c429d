//! Lays out every block and edge of any step at once, so that nothing shifts while a trace plays.

use cranelift_entity::SecondaryMap;

use super::listing::Extent;
use super::metrics::*;
use super::{BlockView, EdgeView, Slot};
use crate::ir::{Block, Func};
use crate::layout::{self, Node, Successor};

pub struct Arranged {
    pub width: i32,
    pub height: i32,
    pub blocks: Vec<BlockView>,
    pub edges: Vec<EdgeView>,
}

pub fn arrange(
    func: Func,
    extents: &SecondaryMap<Block, Extent>,
    mut first_rows: SecondaryMap<Block, Vec<Slot>>,
) -> Arranged {
    // The entry block comes first, since it is the first that a text names.
    let shown: Vec<_> = func
        .body()
        .blocks
        .keys()
        .filter(|&block| extents[block].rows > 0)
        .collect();
    let node_of = |block: &Block| shown.binary_search(block).ok();
    let edges_of = |block: Block| {
        extents[block]
            .successors
            .iter()
            .filter_map(|(to, label)| Some((node_of(to)?, label)))
    };
    let nodes = shown.iter().map(|&block| Node {
        width: GUTTER + (extents[block].columns as f64 * CHAR_WIDTH).ceil() as i32 + PADDING_RIGHT,
        height: extents[block].rows as i32 * ROW_HEIGHT + PADDING_BOTTOM,
        successors: edges_of(block)
            .map(|(node, label)| Successor {
                node,
                label_width: (label.chars().count() as f64 * EDGE_LABEL_CHAR_WIDTH).ceil() as i32,
            })
            .collect(),
    });
    let placed = layout::layout(&nodes.collect::<Vec<_>>());
    let blocks = func.body().blocks.keys().map(|block| BlockView {
        name: func.block_name(block).into(),
        rect: node_of(&block)
            .map(|node| placed.boxes[node])
            .unwrap_or_default(),
        rows: std::mem::take(&mut first_rows[block]),
    });
    let blocks = blocks.collect();
    let edges = (shown.iter()).flat_map(|&from| edges_of(from).map(move |edge| (from, edge)));
    let edges = edges
        .zip(placed.routes)
        .map(|((from, (to, label)), route)| EdgeView {
            from,
            to: shown[to],
            label: label.clone(),
            route,
        });
    Arranged {
        width: placed.width,
        height: placed.height,
        blocks,
        edges: edges.collect(),
    }
}
