//! Turns a function and its trace into lines of text, and edits to those lines.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;

use super::offsets::Offsets;
use super::run::Replay;
use super::{Line, Place, RowEdit, Slot, StepView, TokenKind, Tokens};
use crate::ir::{Block, Edit, Func, Inst, Opcode, Row, Value};
use crate::syntax::{Detail, Sink};
use crate::trace::Cue;

/// Characters in a line before it is cut short.
const SHORT_WIDTH: usize = 60;
const WHOLE_WIDTH: usize = 200;

/// The most room that a block needs at any step, and every edge that ever leaves it.
#[derive(Clone, Default)]
pub struct Extent {
    pub columns: usize,
    pub rows: usize,
    pub successors: IndexMap<Block, String>,
}

pub struct Listed {
    pub lines: Vec<Line>,
    pub first_rows: SecondaryMap<Block, Vec<Slot>>,
    pub extents: SecondaryMap<Block, Extent>,
    pub steps: Vec<StepView>,
}

struct Lister<'a> {
    detail: Detail,
    offsets: &'a Offsets,
    lines: Vec<Line>,
    rows: SecondaryMap<Block, Vec<Slot>>,
    extents: SecondaryMap<Block, Extent>,
}

pub fn list(replay: &mut Replay, whole_instructions: bool, offsets: &Offsets) -> Listed {
    let detail = if whole_instructions {
        Detail::Whole
    } else {
        Detail::Short
    };
    let mut lister = Lister {
        detail,
        offsets,
        lines: Vec::new(),
        rows: SecondaryMap::new(),
        extents: SecondaryMap::new(),
    };
    replay.seek(0);
    let func = replay.func();
    for block in func.blocks() {
        for row in func.rows(block).filter(|&row| func.shown_row(row) == row) {
            let slot = lister.slot(func, row);
            lister.put(func, slot);
        }
    }
    let first_rows = lister.rows.clone();
    let Replay {
        module,
        id,
        steps,
        done,
    } = replay;
    let views = steps.iter().map(|step| {
        let mut edits = Vec::new();
        for edit in &step.edits {
            let taken = lister.take(module.func(*id), edit);
            module.function_mut(*id).body.apply(edit);
            edits.extend(lister.finish(module.func(*id), edit, taken));
        }
        let func = module.func(*id);
        StepView {
            sentence: step.sentence.clone(),
            phase: step.phase.into(),
            outcome: step.outcome,
            subject: step.subject.map(|value| func.shown_value(value)),
            edits,
            cues: step
                .cues
                .iter()
                .map(|cue| shown_cue(func, cue.clone()))
                .collect(),
        }
    });
    let views = views.collect();
    *done = steps.len();
    Listed {
        lines: lister.lines,
        first_rows,
        extents: lister.extents,
        steps: views,
    }
}

impl Lister<'_> {
    /// Where a row is, or belongs, among those listed.
    fn place(&self, func: Func, row: Row) -> Place {
        let block = func.block_of_row(row);
        Place {
            block,
            index: self.rows[block].partition_point(|slot| func.precedes(slot.row, row)) as u32,
        }
    }

    fn slot(&mut self, func: Func, row: Row) -> Slot {
        let mut cutter = Cutter {
            func,
            tokens: Tokens::roomy(),
            room: if self.detail == Detail::Short {
                SHORT_WIDTH
            } else {
                WHOLE_WIDTH
            },
        };
        func.write_row(row, self.detail, &mut cutter);
        let (span, successors, is_deinit_barrier) = match row {
            Row::Label(block) => (func[block].span, Vec::new(), false),
            Row::Inst(inst) => (
                func[inst].span,
                func[inst].successors().collect(),
                func.deinit_barrier(inst).is_some(),
            ),
        };
        self.lines.push(Line {
            tokens: cutter.tokens,
            successors,
            source: span.written().map(|span| self.offsets.range(span)),
            is_deinit_barrier,
        });
        Slot {
            row,
            line: self.lines.len() as u32 - 1,
        }
    }

    fn put(&mut self, func: Func, slot: Slot) -> Place {
        let at = self.place(func, slot.row);
        self.rows[at.block].insert(at.index as usize, slot);
        let extent = &mut self.extents[at.block];
        extent.rows = extent.rows.max(self.rows[at.block].len());
        extent.columns = extent
            .columns
            .max(self.lines[slot.line as usize].tokens.columns());
        if let Row::Inst(inst) = slot.row
            && !self.lines[slot.line as usize].successors.is_empty()
        {
            let mut labels: IndexMap<Block, String> = IndexMap::new();
            for (target, label) in func[inst].successors().zip(edge_labels(func, inst)) {
                labels
                    .entry(target)
                    .and_modify(|earlier| {
                        *earlier = format!("{}, …", earlier.trim_end_matches(", …"))
                    })
                    .or_insert(label);
            }
            extent.successors.extend(labels);
        }
        at
    }

    /// Before an edit: takes out the row that it removes, moves or rewrites.
    fn take(&mut self, func: Func, edit: &Edit) -> Option<(Slot, Place)> {
        let row = match *edit {
            Edit::Remove { inst, .. } | Edit::Move { inst, .. } | Edit::Replace { inst, .. }
                if !func[inst].is_implicit && func.is_placed(inst) =>
            {
                Row::Inst(inst)
            }
            Edit::RemoveBlock { block, .. } | Edit::SetArguments { block, .. } => Row::Label(block),
            _ => return None,
        };
        let at = self.place(func, row);
        Some((self.rows[at.block].remove(at.index as usize), at))
    }

    /// After an edit: puts in the row that it made.
    fn finish(&mut self, func: Func, edit: &Edit, taken: Option<(Slot, Place)>) -> Option<RowEdit> {
        let mut insert = |row, twin: Option<Inst>| {
            let slot = self.slot(func, row);
            RowEdit::Insert {
                slot,
                at: self.put(func, slot),
                twin: twin.map(Row::Inst),
            }
        };
        match (edit, taken) {
            (&Edit::Insert { inst, twin, .. }, _) => {
                (!func[inst].is_implicit).then(|| insert(Row::Inst(inst), twin))
            }
            (&Edit::InsertBlock { block, .. }, _) => Some(insert(Row::Label(block), None)),
            (&Edit::Remove { twin, .. }, Some((slot, at))) => Some(RowEdit::Remove {
                slot,
                at,
                twin: twin.map(Row::Inst),
            }),
            (Edit::RemoveBlock { .. }, Some((slot, at))) => Some(RowEdit::Remove {
                slot,
                at,
                twin: None,
            }),
            (Edit::Move { .. }, Some((slot, from))) => Some(RowEdit::Move {
                from,
                to: self.put(func, slot),
            }),
            (_, Some((old, _))) => {
                let new = self.slot(func, old.row);
                Some(RowEdit::Retext {
                    at: self.put(func, new),
                    old: old.line,
                    new: new.line,
                })
            }
            (_, None) => None,
        }
    }
}

struct Cutter<'a> {
    func: Func<'a>,
    tokens: Tokens,
    /// Characters left before the line is cut.
    room: usize,
}

impl Sink for Cutter<'_> {
    fn put(&mut self, text: &str, kind: TokenKind) {
        if text.is_empty() || self.room == 0 {
            return;
        }
        let kind = self.func.shown_kind(kind);
        let length = if text.is_ascii() {
            text.len()
        } else {
            text.chars().count()
        };
        if length < self.room {
            self.tokens.push(text, kind);
        } else {
            let kept = text.chars().take(self.room - 1);
            self.tokens
                .push(&kept.chain(['…']).collect::<String>(), kind);
        }
        self.room = self.room.saturating_sub(length);
    }
}

/// One for each successor, and then empty ones without end.
fn edge_labels(func: Func, terminator: Inst) -> impl Iterator<Item = String> {
    let data = &func[terminator];
    let pair = |first: &str, second: &str| vec![first.to_string(), second.to_string()];
    let (labels, rest) = match data.opcode {
        Opcode::CondBr => (pair("true", "false"), ""),
        Opcode::TryApply => (pair("normal", "error"), ""),
        Opcode::Yield => (pair("resume", "unwind"), ""),
        Opcode::AwaitAsyncContinuation => (pair("resume", "error"), ""),
        Opcode::CheckedCastBr | Opcode::CheckedCastAddrBr | Opcode::DynamicMethodBr => {
            (pair("success", "failure"), "")
        }
        Opcode::SwitchEnum | Opcode::SwitchEnumAddr => (
            data.members()
                .map(|case| format!(".{}", func.types().member_name(case)))
                .collect(),
            "default",
        ),
        Opcode::SwitchValue => (
            data.operand_values()
                .skip(1)
                .map(|case| func.value_name(case))
                .collect(),
            "default",
        ),
        _ => (Vec::new(), ""),
    };
    labels
        .into_iter()
        .chain(std::iter::repeat(rest.to_string()))
}

/// The page does not list a `borrowed … from` that the text left out: its phi stands for it.
impl Func<'_> {
    pub(super) fn shown_row(self, row: Row) -> Row {
        match row {
            Row::Inst(inst) if self[inst].is_implicit => {
                self.defining_row(self[inst].operand(0)).unwrap_or(row)
            }
            _ => row,
        }
    }

    pub(crate) fn shown_value(self, value: Value) -> Value {
        self.defined_by(value, Opcode::Borrowed)
            .filter(|data| data.is_implicit)
            .map_or(value, |data| data.operand(0))
    }

    pub(super) fn shown_kind(self, kind: TokenKind) -> TokenKind {
        match kind {
            TokenKind::Use(value) if self.defining_row(value).is_none() => TokenKind::Literal,
            TokenKind::Use(value) => TokenKind::Use(self.shown_value(value)),
            other => other,
        }
    }

    pub(super) fn show_stretch(self, stretch: &mut crate::trace::Stretch) {
        stretch.first = self.shown_row(stretch.first);
        stretch.last = stretch.last.map(|last| self.shown_row(last));
    }
}

fn shown_cue(func: Func, mut cue: Cue) -> Cue {
    match &mut cue {
        Cue::Mark { row, .. } | Cue::Pop { row, .. } => *row = func.shown_row(*row),
        Cue::Push { entry, .. } => entry.row = func.shown_row(entry.row),
        Cue::Follow { from, to } => (*from, *to) = (func.shown_row(*from), func.shown_row(*to)),
        Cue::Range { stretches, .. } => stretches
            .iter_mut()
            .for_each(|stretch| func.show_stretch(stretch)),
        Cue::Reset | Cue::Path(_) | Cue::Note { .. } | Cue::Companions(_) | Cue::Tree(_) => {}
    }
    cue
}
