//! Draws the part of one graph that lies in a window.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use ossa::ir::{Block, Row};
use ossa::layout::Rect;
use ossa::view::metrics::{GUTTER, ROW_HEIGHT};
use ossa::view::{Place, Slot};
use yew::prelude::*;

use super::Decor;
use super::camera::overlap;
use super::pacing::use_waiting_rows;
use super::rows::{tag, tag_width};
use crate::Shared;
use crate::replay::{Frame, Listing, Motion, Recording};
use crate::state::Side;

/// Ribbons nested deeper than this share the last track of the gutter.
const TRACKS: usize = 4;
/// Where a label with no arguments ends, at most.
const SHORT_LABEL: i32 = 100;
/// From afar, blocks show their names and their rows as bars while at most this much of the graph's
/// height is in view. Beyond that, neither can be made out.
const MAX_DETAILED_HEIGHT: i32 = 5000;
/// Names also go when more blocks than this are in view.
const MAX_NAMED_BLOCKS: usize = 150;

#[derive(PartialEq, Properties)]
pub(crate) struct DrawingProps {
    pub frame: Shared<Frame>,
    pub side: Side,
    pub decor: Shared<Decor>,
    pub window: Rect,
    /// Whether text would be large enough to read.
    pub is_near: bool,
}

pub(super) struct Scene<'a> {
    pub frame: &'a Frame,
    pub recording: &'a Shared<Recording>,
    pub listing: &'a Listing,
    pub motion: Option<&'a Motion>,
    pub decor: &'a Decor,
    pub window: Rect,
    pub is_near: bool,
    /// Rows that are only bars so far.
    pub waiting: HashSet<Row>,
}

#[component]
pub(crate) fn Drawing(props: &DrawingProps) -> Html {
    let DrawingProps {
        frame,
        side,
        decor,
        window,
        is_near,
    } = props;
    let motion = frame.motion.as_ref().filter(|_| *side == Side::After);
    let mut scene = Scene {
        frame,
        recording: &frame.recording,
        listing: frame.listing_on(*side),
        motion,
        decor,
        window: *window,
        is_near: *is_near,
        waiting: HashSet::new(),
    };
    let blocks: Vec<Block> = scene
        .listing
        .blocks()
        .filter(|&block| overlap(scene.recording.block(block).rect, *window))
        .collect();
    let with_text = blocks.iter().filter(|_| *is_near);
    let rows = with_text.flat_map(|&block| scene.places(block));
    // What the step is about comes first.
    let is_lit = |row: &Row| {
        decor.marks.contains_key(row) || motion.is_some_and(|motion| motion.travel(*row).is_some())
    };
    let (mut rows, rest): (Vec<Row>, Vec<Row>) = rows.map(|(slot, _)| slot.row).partition(is_lit);
    rows.extend(rest);
    scene.waiting = use_waiting_rows(rows, *window != scene.recording.bounds());
    // A CSS animation runs again only under another name, so neighbouring steps use different ones.
    let beat = if frame.steps_done() % 2 == 0 {
        "even"
    } else {
        "odd"
    };
    let travellers = motion
        .iter()
        .flat_map(|motion| &motion.travels)
        .map(|travel| scene.traveller(travel));
    html! {
        <g class={classes!(beat, (!is_near).then_some("far"), decor.path_is_problem.then_some("on-problem"))}>
            {scene.edges()}
            if *is_near { {scene.blocks(&blocks)} } else { {scene.outlines(&blocks)} }
            {scene.links()}
            {scene.arrows()}
            <g><g key={frame.steps_done()}>{for travellers}</g></g>
        </g>
    }
}

/// Adds to SVG path data.
pub(super) fn add_rect(
    data: &mut String,
    Rect {
        x,
        y,
        width,
        height,
    }: Rect,
) {
    _ = write!(data, "M{x} {y}h{width}v{height}h-{width}z");
}

impl Scene<'_> {
    /// As its label has it: in a log, the two sides number their blocks differently.
    fn block_name(&self, block: Block) -> Option<String> {
        let label = self.recording.line(*self.listing.rows(block).first()?);
        Some(label.tokens.iter().next()?.0.to_string())
    }

    fn rows_in_window(&self, block: Block) -> Range<u32> {
        let (top, count) = (
            self.window.y - self.recording.block(block).rect.y,
            self.listing.rows(block).len() as i32,
        );
        let index = |y: i32| (y / ROW_HEIGHT).clamp(0, count) as u32;
        index(top)..index(top + self.window.height + ROW_HEIGHT)
    }

    fn places(&self, block: Block) -> impl Iterator<Item = (Slot, Place)> {
        self.rows_in_window(block).map(move |index| {
            (
                self.listing.rows(block)[index as usize],
                Place { block, index },
            )
        })
    }

    fn blocks(&self, blocks: &[Block]) -> Html {
        let walked: HashSet<Block> = self.decor.path.iter().copied().collect();
        let tags = blocks
            .iter()
            .flat_map(|&block| self.places(block))
            .filter_map(|(slot, place)| self.row_tag(slot, place));
        let bars: String = (blocks.iter().flat_map(|&block| self.places(block)))
            .filter(|(slot, _)| self.waiting.contains(&slot.row))
            .map(|(slot, place)| self.bar(slot, place))
            .collect();
        let notes = blocks.iter().filter_map(|&block| {
            let (note, rect) = (
                self.decor.notes.get(&block)?,
                self.recording.block(block).rect,
            );
            // In the block's head if its label leaves room, and else above it, past the edges' labels.
            let label_end = GUTTER
                + self
                    .recording
                    .text_width(*self.listing.rows(block).first()?)
                + 6;
            let x = rect.width - 14 - tag_width(note);
            let (x, y) = if label_end <= x.max(SHORT_LABEL) {
                (x.max(label_end), 0)
            } else {
                (x.max(SHORT_LABEL), -15)
            };
            Some(tag(classes!("note"), note, rect.x + x, rect.y + y))
        });
        html! {
            <>
                <g>{for blocks.iter().map(|&block| self.block(block, walked.contains(&block)))}</g>
                <g>if !bars.is_empty() { <path class="unwritten" d={bars}/> }</g>
                <g>{for notes}</g>
                <g>{for tags}</g>
            </>
        }
    }

    fn block(&self, block: Block, is_walked: bool) -> Html {
        let Rect {
            x,
            y,
            width,
            height,
        } = self.recording.block_rect(self.listing, block);
        let old_height = self
            .motion
            .map(|motion| self.recording.block_rect(&motion.previous, block).height);
        let resizing = old_height
            .filter(|&old| old != height)
            .map(|old| format!("--old-height:{old}px"));
        let is_drawn = |(slot, _): &(Slot, Place)| !self.waiting.contains(&slot.row);
        let head = format!(
            "M.5 {ROW_HEIGHT}V6.5q0-6 6-6H{}q6 0 6 6V{ROW_HEIGHT}z",
            f64::from(width) - 6.5
        );
        html! {
            <g key={block.as_u32()} class={classes!("block", is_walked.then_some("walked"))}
                data-block={self.block_name(block)} transform={format!("translate({x} {y})")}>
                <rect class={classes!("box", resizing.is_some().then_some("resizes"))} style={resizing.clone()} width={width.to_string()} height={height.to_string()} rx="6"/>
                <path class="head" d={head}/>
                if let Some(depth) = self.decor.shades.get(&block) {
                    <rect class="shade" width={width.to_string()} height={height.to_string()} rx="6" opacity={format!("{}%", 9 * depth.min(&4))}/>
                }
                <g>{for self.places(block).filter(is_drawn).map(|(slot, place)| self.row(slot, place))}</g>
                <g>{for self.ribbons(block, height)}</g>
                if let Some(headers) = &self.decor.loop_headers {
                    <g class="fold">
                        <rect data-fold={block.as_u32().to_string()} x={(width - 14).to_string()} width="14" height="20"><title>{"Fold or unfold"}</title></rect>
                        <path d={format!("M{} 8l2.5-2.5 2.5 2.5m0 4l-2.5 2.5-2.5-2.5", width - 9)}/>
                    </g>
                    if headers.contains(&block) {
                        <g class="fold">
                            <rect data-fold-loop={block.as_u32().to_string()} width="14" height="20"><title>{"Fold or unfold the loop"}</title></rect>
                            <path d="M11.5 11a4 4 0 1 1-1-4m.5-3v3H8"/>
                        </g>
                    }
                }
            </g>
        }
    }

    fn ribbons(&self, block: Block, height: i32) -> impl Iterator<Item = Html> {
        let middle = move |row| {
            self.listing
                .place(row)
                .filter(|place| place.block == block)
                .map(|place| place.index as i32 * ROW_HEIGHT + ROW_HEIGHT / 2)
        };
        self.decor.ribbons.iter().flat_map(move |ribbon| {
            ribbon.stretches.in_block(block).iter().filter_map(move |stretch| {
                let top = if stretch.first == Row::Label(block) { 1 } else { middle(stretch.first)? - 4 };
                let bottom = stretch.last.map_or(Some(height - 1), |last| Some(middle(last)? + 4))?;
                // Only as a style, not as an attribute, does its growth animate.
                let length = (bottom - top).max(0);
                let x = 14 + 5 * ribbon.track.min(TRACKS - 1);
                Some(html! {
                    <rect class={classes!("ribbon", ribbon.class.clone())} x={x.to_string()} y={top.to_string()}
                        width="3.5" height={length.to_string()} rx="1.75" style={format!("y:{top}px;height:{length}px")}/>
                })
            })
        })
    }

    /// From afar a graph is a few elements, however many blocks it has.
    fn outlines(&self, blocks: &[Block]) -> Html {
        let (mut boxes, mut changed, mut marked) = (String::new(), String::new(), String::new());
        let (mut bars, is_detailed) = (String::new(), self.window.height <= MAX_DETAILED_HEIGHT);
        for &block in blocks {
            add_rect(&mut boxes, self.recording.block_rect(self.listing, block));
            for (slot, place) in self.places(block) {
                // The block's name covers its first two rows.
                if is_detailed && place.index >= 2 {
                    bars += &self.bar(slot, place);
                }
                if self.decor.marks.contains_key(&slot.row) {
                    add_rect(&mut marked, self.recording.row_rect(place));
                } else if self.frame.change(slot.row).is_some() {
                    add_rect(&mut changed, self.recording.row_rect(place));
                }
            }
        }
        let names = blocks.iter().filter(|_| is_detailed && blocks.len() <= MAX_NAMED_BLOCKS).map(|&block| {
            let view = self.recording.block(block);
            html!(<text class="far-name" x={(view.rect.x + 10).to_string()} y={(view.rect.y + 37).to_string()}>{self.block_name(block)}</text>)
        });
        html! {
            <>
                <path class="box" d={boxes}/>
                <path class="unwritten" d={bars}/>
                <path class="far-changed" d={changed}/>
                <path class="far-marked" d={marked}/>
                <g>{for names}</g>
            </>
        }
    }
}
