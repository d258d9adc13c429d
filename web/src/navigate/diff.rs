//! Before and After as one text, with what left and what came marked.

use ossa::ir::Block;
use ossa::view::Slot;
use yew::prelude::*;

use crate::graph::token_class;
use crate::replay::Frame;
use crate::widgets::counted;

const CONTEXT: usize = 3;
const MAX_LINES: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Same,
    Removed,
    Added,
}

/// Rows keep their identity, so no matching is needed: the unchanged ones are in the same order on both sides.
fn compare(frame: &Frame) -> Vec<(Kind, Slot)> {
    let mut lines = Vec::new();
    let is_changed = |slot: &&Slot| frame.change(slot.row).is_some();
    for block in (0..frame.recording.view.blocks.len() as u32).map(Block::from_u32) {
        let mut before = frame.recording.before.rows(block).iter().peekable();
        let mut after = frame.listing.rows(block).iter().peekable();
        while before.peek().or(after.peek()).is_some() {
            lines.extend(
                std::iter::from_fn(|| before.next_if(is_changed))
                    .map(|&slot| (Kind::Removed, slot)),
            );
            lines.extend(
                std::iter::from_fn(|| after.next_if(is_changed)).map(|&slot| (Kind::Added, slot)),
            );
            lines.extend(
                before
                    .next()
                    .and(after.next())
                    .map(|&slot| (Kind::Same, slot)),
            );
        }
    }
    lines
}

pub fn view(frame: &Frame) -> Html {
    let lines = compare(frame);
    let is_near_change = |index: usize| {
        lines[index.saturating_sub(CONTEXT)..lines.len().min(index + CONTEXT + 1)]
            .iter()
            .any(|(kind, _)| *kind != Kind::Same)
    };
    let skipped = |count: usize| html!(if count > 0 { <div class="skipped">{format!("… {}", counted(count, "line"))}</div> });
    let (mut shown, mut next) = (Vec::new(), 0);
    for index in (0..lines.len())
        .filter(|&index| is_near_change(index))
        .take(MAX_LINES)
    {
        let (kind, slot) = lines[index];
        let (class, sign) = match kind {
            Kind::Same => (None, " "),
            Kind::Removed => (Some("removed"), "-"),
            Kind::Added => (Some("added"), "+"),
        };
        let indent = if matches!(slot.row, ossa::ir::Row::Label(_)) {
            " "
        } else {
            "   "
        };
        let tokens = frame.recording.line(slot).tokens.iter();
        let tokens = tokens.map(
            |(text, kind)| html!(<span class={token_class(&frame.recording, kind)}>{text}</span>),
        );
        shown.push(html!(<>{skipped(index - next)}<div {class}><b>{sign}</b>{indent}<>{for tokens}</></div></>));
        next = index + 1;
    }
    html! {
        <section class="text-diff" aria-label="Text diff" tabindex="0">
            if shown.is_empty() { <div class="skipped">{"Nothing differs."}</div> } else { {shown}{skipped(lines.len() - next)} }
        </section>
    }
}

#[test]
fn the_diff_holds_both_listings_in_order() {
    let frame = Frame::new(crate::replay::tests::join(), None);
    for (listing, left_out) in [
        (&frame.recording.before, Kind::Added),
        (&frame.listing, Kind::Removed),
    ] {
        let side: Vec<Slot> = compare(&frame)
            .into_iter()
            .filter(|(kind, _)| *kind != left_out)
            .map(|(_, slot)| slot)
            .collect();
        assert_eq!(
            side,
            listing
                .blocks()
                .flat_map(|block| listing.rows(block))
                .copied()
                .collect::<Vec<_>>()
        );
    }
}
