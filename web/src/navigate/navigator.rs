//! The graphs with their tools: search, folding, the focus view, overlays and the text diff.

use std::collections::HashSet;

use ossa::ir::{Block, Inst, Row};
use ossa::view::Slot;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::diff;
use super::fold::{Folding, Lifetime, fold, loop_headers};
use super::overlays::{CHOICES, Overlays};
use crate::Shared;
use crate::graph::{Decor, Graphs, Mark, Pane, Target};
use crate::player::surroundings;
use crate::replay::Frame;
use crate::state::{Inspection, Side};
use crate::widgets::{Select, icon_button, icons};

const FOLDS: [&str; 5] = [
    "Fold…",
    "Fold unchanged blocks",
    "Fold loops",
    "Fold all blocks",
    "Unfold all",
];

#[derive(PartialEq, Properties)]
pub struct NavigatorProps {
    pub frame: Shared<Frame>,
    pub panes: Vec<Pane>,
    pub document: u32,
    /// The camera goes here whenever it changes.
    pub focus: Option<(Side, Row)>,
    /// And here whenever it is a new one.
    pub spot: Option<Shared<Row>>,
    pub inspection: Shared<Inspection>,
    pub overlays: Option<Overlays>,
    pub on_select: Callback<Option<String>>,
    pub on_ask: Callback<Inst>,
}

pub enum Message {
    Point(Target),
    FoldMany(usize),
    Search(String),
    /// Goes this many matches on, or back.
    Cycle(isize),
    ToggleLifetime,
    ToggleDiff,
}

#[derive(Default)]
pub struct Navigator {
    folding: Folding,
    only_lifetime: bool,
    shows_diff: bool,
    search: String,
    matches: Vec<(Side, Row)>,
    match_index: usize,
    /// The frame as folded, if anything is.
    folded: Option<Shared<Frame>>,
    headers: Shared<HashSet<Block>>,
    focus: Option<(Side, Row)>,
}

impl Navigator {
    fn refold(&mut self, props: &NavigatorProps) {
        let lifetime = props
            .inspection
            .widest()
            .filter(|_| self.only_lifetime)
            .map(Lifetime::of);
        self.folded = (lifetime.is_some() || self.folding != Folding::default()).then(|| {
            Shared::new(Frame::new(
                fold(&props.frame.recording, &self.folding, lifetime.as_ref()),
                props.frame.step,
            ))
        });
    }

    /// Rows of After, and those of Before that the pass removed, in the order of the text.
    fn find(&mut self, props: &NavigatorProps) {
        let (frame, wanted) = (&props.frame, self.search.trim().to_lowercase());
        let mut text = String::new();
        let mut holds = |slot: &Slot| {
            text.clear();
            text.push_str(frame.recording.line(*slot).tokens.text());
            text.make_ascii_lowercase();
            text.contains(&wanted)
        };
        self.matches.clear();
        for block in (0..frame.recording.view.blocks.len() as u32)
            .map(Block::from_u32)
            .filter(|_| !wanted.is_empty())
        {
            let gone = frame
                .recording
                .before
                .rows(block)
                .iter()
                .filter(|slot| frame.listing.block_of(slot.row).is_none());
            let rows = frame
                .listing
                .rows(block)
                .iter()
                .map(|slot| (Side::After, slot))
                .chain(gone.map(|slot| (Side::Before, slot)));
            self.matches.extend(
                rows.filter(|(_, slot)| holds(slot))
                    .map(|(side, slot)| (side, slot.row)),
            );
        }
        self.match_index = self.match_index.min(self.matches.len().saturating_sub(1));
    }

    /// Looks at a row, unfolding its block if need be.
    fn go_to(&mut self, props: &NavigatorProps, side: Side, row: Row) {
        self.focus = Some((side, row));
        if self
            .folded
            .as_ref()
            .is_some_and(|folded| folded.listing_on(side).block_of(row).is_none())
        {
            let block = props.frame.listing_on(side).block_of(row);
            if !block.is_some_and(|block| self.folding.blocks.remove(&block)) {
                (self.folding.loops, self.only_lifetime) = (HashSet::new(), false);
            }
            self.refold(props);
        }
    }

    fn decorate(&self, props: &NavigatorProps, pane: &Pane) -> Pane {
        let mut decor = Decor {
            loop_headers: Some(self.headers.clone()),
            ..(*pane.decor).clone()
        };
        if let Some(overlays) = props
            .overlays
            .as_ref()
            .and_then(|overlays| overlays.shown.as_ref())
        {
            decor.add_overlay(&overlays[usize::from(pane.side == Side::After)]);
        }
        for (index, &(_, row)) in self.matches.iter().enumerate() {
            decor.marks.insert(
                row,
                Mark {
                    class: if index == self.match_index {
                        "found current"
                    } else {
                        "found"
                    },
                    tag: "".into(),
                },
            );
        }
        if let Some(spot) = &props.spot {
            decor
                .marks
                .entry(**spot)
                .or_insert(Mark {
                    class: "",
                    tag: "".into(),
                })
                .class = "subject";
        }
        Pane {
            decor: Shared::new(decor),
            ..pane.clone()
        }
    }

    fn tools(&self, context: &Context<Self>) -> Html {
        let (link, props) = (context.link(), context.props());
        let on_key = link.batch_callback(|event: KeyboardEvent| {
            (event.key() == "Enter").then(|| Message::Cycle(if event.shift_key() { -1 } else { 1 }))
        });
        let overlay = props.overlays.as_ref().map(|Overlays { chosen, .. }| {
            let setter = chosen.setter();
            html! {
                <Select label="Overlay" options={CHOICES.map(|(_, name)| name.to_owned()).to_vec()}
                    selected={CHOICES.iter().position(|(analysis, _)| *analysis == **chosen)} on_select={move |index: usize| setter.set(CHOICES[index].0)}/>
            }
        });
        html! {
            <div class="graph-tools" role="group" aria-label="Graph tools">
                <input type="search" aria-label="Search the graph" placeholder="Search" value={self.search.clone()} onkeydown={on_key}
                    oninput={link.callback(|event: InputEvent| Message::Search(event.target_unchecked_into::<HtmlInputElement>().value()))}/>
                if !self.search.trim().is_empty() {
                    <span class="match-count" aria-live="polite">{format!("{} of {}", self.matches.len().min(self.match_index + 1), self.matches.len())}</span>
                    {icon_button("Previous match", icons::PREVIOUS, link.callback(|_| Message::Cycle(-1)))}
                    {icon_button("Next match", icons::NEXT, link.callback(|_| Message::Cycle(1)))}
                }
                <Select label="Fold" options={FOLDS.map(str::to_owned).to_vec()} selected={Some(0)} on_select={link.callback(Message::FoldMany)}/>
                {overlay}
                <button aria-pressed={self.shows_diff.to_string()} onclick={link.callback(|_| Message::ToggleDiff)}>{"Text diff"}</button>
                if let Some(value) = props.inspection.shown() {
                    <button aria-pressed={self.only_lifetime.to_string()} onclick={link.callback(|_| Message::ToggleLifetime)}
                        title="Show only the blocks where it is live, and the rows that name it">{format!("Only {}", value.name)}</button>
                }
            </div>
        }
    }
}

impl Component for Navigator {
    type Message = Message;
    type Properties = NavigatorProps;

    fn create(context: &Context<Self>) -> Self {
        let props = context.props();
        Navigator {
            focus: props.focus,
            headers: Shared::new(loop_headers(&props.frame.recording.view)),
            ..Navigator::default()
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        let looks_for_match = matches!(message, Message::Search(_) | Message::Cycle(_));
        let old = (self.folding.clone(), self.only_lifetime);
        let Folding { blocks, loops } = &mut self.folding;
        match message {
            Message::Point(Target::Opcode(inst)) => props.on_ask.emit(inst),
            Message::Point(target @ (Target::Fold(block) | Target::FoldLoop(block))) => {
                if !(loops.remove(&block) | blocks.remove(&block)) {
                    if target == Target::Fold(block) {
                        blocks
                    } else {
                        loops
                    }
                    .insert(block);
                }
                self.focus = Some((Side::After, Row::Label(block)));
            }
            Message::FoldMany(choice) => {
                let (frame, result) = (&props.frame, props.frame.go_to(None));
                let rows = |block| {
                    frame
                        .recording
                        .before
                        .rows(block)
                        .iter()
                        .chain(result.listing.rows(block))
                };
                let is_unchanged =
                    |&block: &Block| rows(block).all(|slot| result.change(slot.row).is_none());
                match choice {
                    1 => blocks.extend(frame.recording.before.blocks().filter(is_unchanged)),
                    2 => loops.clone_from(&self.headers),
                    3 => blocks.extend(frame.recording.before.blocks()),
                    _ => self.folding = Folding::default(),
                }
            }
            Message::Search(text) => {
                (self.search, self.match_index) = (text, 0);
                self.find(props);
            }
            Message::Cycle(by) => {
                self.match_index = (self.match_index as isize + by)
                    .rem_euclid(self.matches.len().max(1) as isize)
                    as usize
            }
            Message::ToggleLifetime => {
                self.only_lifetime ^= true;
                self.focus = props
                    .inspection
                    .shown()
                    .map(|value| (Side::After, value.definition));
            }
            Message::ToggleDiff => self.shows_diff ^= true,
        }
        if (&old.0, old.1) != (&self.folding, self.only_lifetime) {
            self.refold(props);
        }
        if let Some(&(side, row)) = self
            .matches
            .get(self.match_index)
            .filter(|_| looks_for_match)
        {
            self.go_to(props, side, row);
        }
        true
    }

    fn changed(&mut self, context: &Context<Self>, old: &NavigatorProps) -> bool {
        let props = context.props();
        let (view, old_view) = (&props.frame.recording.view, &old.frame.recording.view);
        let is_new_stage = props.frame.recording != old.frame.recording;
        if is_new_stage {
            self.headers = Shared::new(loop_headers(view));
            let has_same_blocks = view
                .blocks
                .iter()
                .map(|block| &block.name)
                .eq(old_view.blocks.iter().map(|block| &block.name));
            if !has_same_blocks
                || view.function != old_view.function
                || props.document != old.document
            {
                self.folding = Folding::default();
            }
        }
        let selected = |props: &NavigatorProps| props.inspection.shown().map(|value| value.value);
        if is_new_stage || (self.only_lifetime && selected(props) != selected(old)) {
            self.only_lifetime &= is_new_stage || selected(props).is_some();
            self.refold(props);
        } else if props.frame != old.frame {
            self.folded = self
                .folded
                .as_ref()
                .map(|folded| Shared::new(folded.go_to(props.frame.step)));
        }
        if props.frame != old.frame {
            self.find(props);
        }
        if is_new_stage || props.focus != old.focus {
            self.focus = props.focus;
        }
        if let Some(row) = props.spot.as_deref().filter(|_| props.spot != old.spot) {
            self.go_to(
                props,
                if props.frame.listing.block_of(*row).is_some() {
                    Side::After
                } else {
                    Side::Before
                },
                *row,
            );
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let props = context.props();
        let frame = self.folded.as_ref().unwrap_or(&props.frame);
        let focus = self.focus.and_then(|(side, row)| {
            let label = || props.frame.listing_on(side).block_of(row).map(Row::Label);
            let listing = frame.listing_on(side);
            Some(surroundings(
                frame,
                side,
                listing.place(row).or_else(|| listing.place(label()?))?,
            ))
        });
        html! {
            <div class="navigator">
                if self.shows_diff {
                    {diff::view(&props.frame)}
                } else {
                    <Graphs {frame} panes={props.panes.iter().map(|pane| self.decorate(props, pane)).collect::<Vec<_>>()}
                        document={props.document} {focus} on_select={&props.on_select} on_point={context.link().callback(Message::Point)}/>
                }
                {self.tools(context)}
            </div>
        }
    }
}
