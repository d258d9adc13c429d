//! What is drawn over a graph: a step's cues, a selected value, a problem.

use std::collections::{HashMap, HashSet};

use ossa::ir::{Block, Row, Value};
use ossa::trace::{Cue, Role, Title};
use ossa::view::overlays::Overlay;
use ossa::view::{Problem, UseKind, ValueView};

use crate::Shared;
use crate::replay::{Frame, Stretches};
use crate::state::{Inspection, Side};
use crate::widgets::ownership_class;

#[derive(Clone, Default)]
pub struct Decor {
    pub marks: HashMap<Row, Mark>,
    /// Def-use edges.
    pub arrows: Vec<(Row, Row)>,
    pub path: Vec<Block>,
    pub path_is_problem: bool,
    pub ribbons: Vec<RibbonDecor>,
    pub notes: HashMap<Block, Title>,
    /// The value whose every mention stands out.
    pub value: Option<Value>,
    pub barriers: bool,
    /// From a block to one that it dominates.
    pub links: Vec<(Block, Block)>,
    pub shades: HashMap<Block, u32>,
    /// `None` where blocks cannot be folded.
    pub loop_headers: Option<Shared<HashSet<Block>>>,
}

/// A row that lights up, with a word beside it so that colour is never the only sign.
#[derive(Clone)]
pub struct Mark {
    pub class: &'static str,
    pub tag: Title,
}

#[derive(Clone)]
pub struct RibbonDecor {
    /// For the key above the graph.
    pub name: Option<Title>,
    pub class: Title,
    /// Its position in the gutter, from the left.
    pub track: usize,
    pub stretches: Stretches,
}

pub fn use_verb(kind: UseKind) -> &'static str {
    match kind {
        UseKind::Consuming => "consumes",
        UseKind::Forwarding => "forwards",
        UseKind::Borrowing => "borrows",
        UseKind::EndsBorrow => "ends borrow",
        UseKind::Escaping => "escapes",
        UseKind::Reading => "uses",
        UseKind::Unknown => "may use",
    }
}

impl Decor {
    /// The selected value and the step's cues, on one side.
    pub fn of(frame: &Frame, side: Side, inspection: &Inspection, barriers: bool) -> Decor {
        let mut decor = Decor {
            barriers,
            ..Decor::default()
        };
        let selected = match side {
            Side::Before => &inspection.before,
            Side::After => &inspection.after,
        };
        selected
            .iter()
            .for_each(|selected| decor.add_selection(selected));
        if side == Side::After {
            decor.add_step(frame);
        }
        decor
    }

    pub fn add_step(&mut self, frame: &Frame) {
        let first_track = self
            .ribbons
            .iter()
            .map(|ribbon| ribbon.track + 1)
            .max()
            .unwrap_or(0);
        let ranges = frame.recording.ranges.iter().enumerate();
        let drawn = ranges
            .filter_map(|(index, name)| Some((index, name, frame.board.ranges.get(name)?.clone())));
        for (track, (index, name, stretches)) in (first_track..).zip(drawn) {
            self.ribbons.push(RibbonDecor {
                name: Some(name.clone()),
                class: format!("range-{}", index % 4).into(),
                track,
                stretches,
            });
        }
        self.notes.clone_from(&frame.board.notes);
        let Some(step) = frame.current() else { return };
        self.value = self.value.or(step.subject);
        for cue in &step.cues {
            match cue {
                Cue::Mark { row, role } => {
                    let (class, tag) = match role {
                        Role::Subject => ("subject", ""),
                        Role::Definition => ("definition", "def"),
                        Role::Use => ("use", "use"),
                        Role::Obstacle => ("obstacle", "holds it"),
                    };
                    self.marks.insert(
                        *row,
                        Mark {
                            class,
                            tag: tag.into(),
                        },
                    );
                }
                Cue::Follow { from, to } => self.arrows.push((*from, *to)),
                Cue::Path(blocks) => self.path.clone_from(blocks),
                _ => {}
            }
        }
    }

    pub fn add_selection(&mut self, selected: &ValueView) {
        self.value = Some(selected.value);
        self.marks.insert(
            selected.definition,
            Mark {
                class: "selected",
                tag: "defines".into(),
            },
        );
        for user in &selected.uses {
            self.marks.insert(
                user.row,
                Mark {
                    class: "selected",
                    tag: use_verb(user.kind).into(),
                },
            );
        }
        for ribbon in &selected.ribbons {
            let mut stretches = Stretches::default();
            stretches.add(&ribbon.stretches);
            let name = (ribbon.value == selected.value).then(|| selected.name.clone().into());
            self.ribbons.push(RibbonDecor {
                name,
                class: ownership_class(ribbon.ownership).into(),
                track: ribbon.depth as usize,
                stretches,
            });
        }
    }

    pub fn add_overlay(&mut self, overlay: &Overlay) {
        self.notes.extend(
            overlay
                .notes
                .iter()
                .map(|(block, note)| (*block, note.clone().into())),
        );
        self.links.clone_from(&overlay.links);
        self.shades.extend(overlay.shades.iter().copied());
    }

    /// Numbers the problem's labels, and draws its path as far as `position`.
    pub fn add_problem(&mut self, problem: &Problem, position: Option<usize>) {
        for (index, label) in problem.labels.iter().enumerate().rev() {
            let class = if index == 0 { "problem" } else { "witness" };
            self.marks.extend(label.row.map(|row| {
                (
                    row,
                    Mark {
                        class,
                        tag: (index + 1).to_string().into(),
                    },
                )
            }));
        }
        self.path = problem
            .path
            .iter()
            .copied()
            .take(position.map_or(usize::MAX, |position| position + 1))
            .collect();
        self.path_is_problem = true;
    }
}
