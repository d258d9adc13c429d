//! One line of a block, at rest or on its way.

use ossa::ir::{Row, Value};
use ossa::view::metrics::{CHAR_WIDTH, GUTTER, ROW_HEIGHT};
use ossa::view::{Place, Slot, TokenKind, ValueInfo};
use yew::prelude::*;

use super::drawing::Scene;
use super::edges::rounded;
use crate::Shared;
use crate::replay::{Change, Recording, Travel, TravelKind};
use crate::widgets::ownership_class;

/// Of the small type in tags and notes.
const TAG_CHAR_WIDTH: f64 = 6.6;
/// How far a tag may reach past the graph and still be in view.
const TAG_OVERHANG: i32 = 12;

struct Line {
    recording: Shared<Recording>,
    slot: Slot,
    top: i32,
    /// Set only if the line mentions it, so that other lines are not drawn again.
    value: Option<Value>,
}

/// An edit makes a new recording, in which most lines look as they did. A line that is not drawn
/// again keeps its old recording alive, so this holds for small ones only.
impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| &it.recording.line(it.slot).tokens);
        let means_the_same =
            |(_, kind)| value_info(&self.recording, kind) == value_info(&other.recording, kind);
        (self.slot.row, self.top, self.value) == (other.slot.row, other.top, other.value)
            && (std::ptr::eq(ours, theirs)
                || self.recording.is_small()
                    && other.recording.is_small()
                    && ours == theirs
                    && ours.iter().all(means_the_same))
    }
}

pub fn value_of(kind: TokenKind) -> Option<Value> {
    match kind {
        TokenKind::Definition(value) | TokenKind::Use(value) => Some(value),
        _ => None,
    }
}

fn value_info(recording: &Recording, kind: TokenKind) -> Option<&ValueInfo> {
    recording.view.values.get(value_of(kind)?.as_u32() as usize)
}

pub fn token_class(recording: &Recording, kind: TokenKind) -> Option<&'static str> {
    Some(match kind {
        TokenKind::Plain => return None,
        TokenKind::Opcode => "sil-opcode",
        TokenKind::UnknownOpcode => "sil-unknown-opcode",
        TokenKind::Flag => "sil-flag",
        TokenKind::Type => "sil-type",
        TokenKind::Literal => "sil-literal",
        TokenKind::Name => "sil-name",
        TokenKind::Block(_) => "sil-block",
        TokenKind::Definition(_) | TokenKind::Use(_) => {
            ownership_class(value_info(recording, kind)?.ownership)
        }
    })
}

/// All that a row's look depends on, so that a row is drawn again only when that changes.
#[derive(PartialEq, Properties)]
struct RowProps {
    line: Line,
    /// Of its block, if anything spans that.
    width: i32,
    change: Option<Change>,
    mark: Option<&'static str>,
    is_barrier: bool,
    motion: Option<&'static str>,
    /// How many rows it slides.
    shift: i32,
}

#[component]
fn RowView(props: &RowProps) -> Html {
    let (top, width, change) = (props.line.top, props.width, props.change.map(Change::look));
    let style = (props.shift != 0).then(|| format!("--shift:{}px", props.shift * ROW_HEIGHT));
    let band = |class: Classes| html!(<rect {class} x="1" y={top.to_string()} width={(width - 2).to_string()} height={ROW_HEIGHT.to_string()}/>);
    html! {
        <g class={classes!("row", change.map(|(class, _)| class), props.motion)} {style}>
            if let Some((_, sign)) = change {
                {band(classes!("change"))}
                <text class="sign" x="4" y={baseline(top)}>{sign}</text>
            }
            if let Some(mark) = props.mark { {band(classes!("mark", mark))} }
            if props.is_barrier { <path class="barrier" d={format!("M{GUTTER} {}.5H{}m0 0v-17.5", top + 19, width - 5)}/> }
            {line_text(&props.line)}
        </g>
    }
}

fn line_text(
    Line {
        recording,
        slot,
        top,
        value,
    }: &Line,
) -> Html {
    let (mut column, mut halos, mut spans) = (0, Vec::new(), Vec::new());
    let tokens = &recording.line(*slot).tokens;
    let first = tokens.iter().next().map(|(_, kind)| kind);
    for (text, kind) in tokens.iter() {
        let length = text.chars().count();
        if value.is_some() && value_of(kind) == *value {
            let x = f64::from(GUTTER) + column as f64 * CHAR_WIDTH - 2.0;
            let width = length as f64 * CHAR_WIDTH + 4.0;
            halos.push(html!(<rect class="halo" x={format!("{x:.1}")} y={format!("{}.5", top + 1)} width={format!("{width:.1}")} height="17" rx="4"/>));
        }
        column += length;
        // A click on a function's name selects the value that refers to it.
        let selects = value_info(
            recording,
            first.filter(|_| kind == TokenKind::Name).unwrap_or(kind),
        );
        let inst = match (kind, slot.row) {
            (TokenKind::Opcode, Row::Inst(inst)) => Some(inst.as_u32().to_string()),
            _ => None,
        };
        spans.push(match token_class(recording, kind) {
            Some(class) => html!(<tspan {class} data-value={selects.map(|info| info.name.clone())} data-opcode={inst}>{text}</tspan>),
            None => html!({ text }),
        });
    }
    html!(<>{halos}<text x={GUTTER.to_string()} y={baseline(*top)}>{spans}</text></>)
}

fn baseline(top: i32) -> String {
    format!("{}.5", top + 14)
}

pub(super) fn tag_width(text: &str) -> i32 {
    (text.chars().count() as f64 * TAG_CHAR_WIDTH) as i32 + 11
}

/// A few words in a capsule.
pub(super) fn tag(class: Classes, text: &str, x: i32, y: i32) -> Html {
    let width = tag_width(text);
    html! {
        <g class={classes!("tag", class)} transform={format!("translate({x} {y})")}>
            <rect y="2" width={width.to_string()} height="16" rx="8"/>
            <text x="5.5" y="14">{text}</text>
        </g>
    }
}

impl Change {
    /// Its class, and its sign in the gutter.
    pub fn look(self) -> (&'static str, &'static str) {
        match self {
            Change::Added => ("added", "+"),
            Change::Removed => ("removed", "−"),
            Change::Moved => ("moved", "↕"),
            Change::Rewritten => ("rewritten", "~"),
        }
    }
}

impl Scene<'_> {
    /// Path data for a line that stands for a row's text.
    pub(super) fn bar(&self, slot: Slot, place: Place) -> String {
        let corner = self.recording.corner(place);
        let (x, y) = (corner.x + GUTTER, corner.y + ROW_HEIGHT / 2);
        format!("M{x} {y}h{}", self.recording.text_width(slot))
    }

    fn line(&self, slot: Slot, top: i32) -> Line {
        let tokens = &self.recording.line(slot).tokens;
        let value = self
            .decor
            .value
            .filter(|&value| tokens.iter().any(|(_, kind)| value_of(kind) == Some(value)));
        Line {
            recording: self.recording.clone(),
            slot,
            top,
            value,
        }
    }

    pub(super) fn row(&self, slot: Slot, place: Place) -> Html {
        let change = self.frame.change(slot.row);
        let mark = self.decor.marks.get(&slot.row).map(|mark| mark.class);
        let is_barrier = self.decor.barriers && self.recording.line(slot).is_deinit_barrier;
        let is_banded = change.is_some() || mark.is_some() || is_barrier;
        let width = if is_banded {
            self.recording.block(place.block).rect.width
        } else {
            0
        };
        let shift = self
            .motion
            .map_or(0, |motion| motion.shift(slot.row, place));
        let motion = self.motion.and_then(|motion| {
            match motion.travel(slot.row).map(|travel| travel.kind) {
                Some(TravelKind::Appears) => Some("appears"),
                Some(_) => Some("awaited"),
                None if shift != 0 => Some("makes-way"),
                None => motion.retexted.contains(&slot.row).then_some("retexted"),
            }
        });
        // Not a transform: the browser goes through each of those in every frame.
        let line = self.line(slot, place.index as i32 * ROW_HEIGHT);
        let key = match slot.row {
            Row::Label(_) => u32::MAX,
            Row::Inst(inst) => inst.as_u32(),
        };
        html!(<RowView {key} {line} {width} {change} {mark} {is_barrier} {motion} {shift}/>)
    }

    /// Tags lie above all blocks, for they may reach past their own.
    pub(super) fn row_tag(&self, slot: Slot, place: Place) -> Option<Html> {
        let mark = self
            .decor
            .marks
            .get(&slot.row)
            .filter(|mark| !mark.tag.is_empty())?;
        let corner = self.recording.corner(place);
        let x = corner.x + GUTTER + self.recording.text_width(slot) + 6;
        // At the graph's right edge it steps back and up, clear of the row's text.
        let overhang = (x + tag_width(&mark.tag) - self.recording.view.width - TAG_OVERHANG).max(0);
        let y = corner.y - if overhang > 6 { 14 } else { 0 };
        Some(tag(classes!(mark.class), &mark.tag, x - overhang, y))
    }

    pub(super) fn traveller(&self, travel: &Travel) -> Html {
        let class = match travel.kind {
            TravelKind::Arrives => "arrives",
            TravelKind::Merges => "merges",
            TravelKind::Vanishes => "vanishes",
            TravelKind::Appears => return Html::default(),
        };
        let width = self.recording.text_width(travel.slot) + 16;
        html! {
            <g class={classes!("traveller", class)} style={format!("offset-path:path('{}')", rounded(&travel.path))} aria-hidden="true">
                <rect x={(GUTTER - 8).to_string()} y="-1" width={width.to_string()} height={(ROW_HEIGHT + 2).to_string()} rx="6"/>
                {line_text(&self.line(travel.slot, 0))}
            </g>
        }
    }
}
