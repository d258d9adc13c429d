//! Says what differs between two snapshots. The log does not say why, so neither does this.

use crate::ir::{Block, Func};
use crate::trace::{Cue, Outcome, Role};
use crate::types::Symbol;
use crate::view::{BlockView, Line, RowEdit, Slot, StepView};

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Kind {
    Removes,
    Adds,
    Moves,
    Rewrites,
}

pub struct Change {
    pub kind: Kind,
    pub slot: Slot,
    pub edit: RowEdit,
}

impl Change {
    /// The block that it leaves, and the one that it ends in.
    fn blocks(&self) -> (Block, Block) {
        match self.edit {
            RowEdit::Insert { at, .. }
            | RowEdit::Remove { at, .. }
            | RowEdit::Retext { at, .. } => (at.block, at.block),
            RowEdit::Move { from, to } => (from.block, to.block),
        }
    }

    /// Whether `next` does the same to the row just below.
    fn continues_with(&self, next: &Change) -> bool {
        let is_adjacent = match (self.edit, next.edit) {
            (RowEdit::Remove { at, .. }, RowEdit::Remove { at: next, .. }) => {
                next.index == at.index
            }
            (RowEdit::Insert { at, .. }, RowEdit::Insert { at: next, .. })
            | (RowEdit::Retext { at, .. }, RowEdit::Retext { at: next, .. }) => {
                next.index == at.index + 1
            }
            (RowEdit::Move { to, .. }, RowEdit::Move { to: next, .. }) => {
                (to.index..=to.index + 1).contains(&next.index)
            }
            _ => false,
        };
        is_adjacent && self.blocks() == next.blocks()
    }
}

/// One step for each run of like changes, and a last one that renumbers.
pub fn steps(
    old: Func,
    new: Func,
    changes: &[Change],
    lines: &[Line],
    blocks: &[BlockView],
    renumbering: Vec<RowEdit>,
) -> Vec<StepView> {
    let step = |outcome, sentence, edits, cues| StepView {
        sentence,
        phase: "in the log".into(),
        outcome,
        subject: None,
        edits,
        cues,
    };
    let runs = changes.chunk_by(Change::continues_with).map(|run| {
        let cues = run.iter().map(|change| Cue::Mark {
            row: change.slot.row,
            role: Role::Subject,
        });
        step(
            Outcome::Rewrites,
            sentence(run, lines, blocks),
            run.iter().map(|change| change.edit).collect(),
            cues.collect(),
        )
    });
    let mut steps: Vec<_> = runs.collect();
    let last = match (steps.is_empty(), heading_change(old, new)) {
        (true, None) => "The instructions are the same in both snapshots.".into(),
        (true, Some(heading)) => format!("The instructions are the same. {heading}"),
        (false, heading) => format!(
            "Values and blocks take the numbers of the later snapshot. {}",
            heading.unwrap_or_default()
        ),
    };
    steps.push(step(
        Outcome::Explores,
        last.trim_end().into(),
        renumbering,
        Vec::new(),
    ));
    steps
}

fn sentence(run: &[Change], lines: &[Line], blocks: &[BlockView]) -> String {
    // A backtick in a string literal would end the code in the sentence.
    let code = |line: u32| format!("`{}`", lines[line as usize].tokens.text().replace('`', "'"));
    let name = |block: Block| &blocks[block.as_u32() as usize].name;
    let (first, (from, to)) = (&run[0], run[0].blocks());
    let rest = match run.len() {
        1 => String::new(),
        2 => " and the line after it".into(),
        count => format!(" and the {} lines after it", count - 1),
    };
    let (subject, place) = match first.edit {
        RowEdit::Retext { old, new, .. } if run.len() == 1 => (old, format!("to {}", code(new))),
        RowEdit::Move {
            from: start,
            to: end,
        } if from == to => (
            first.slot.line,
            format!(
                "{} in `{}`",
                if end.index < start.index {
                    "up"
                } else {
                    "down"
                },
                name(to)
            ),
        ),
        RowEdit::Move { .. } => (
            first.slot.line,
            format!("from `{}` to `{}`", name(from), name(to)),
        ),
        RowEdit::Retext { old, .. } => (old, format!("in `{}`", name(to))),
        RowEdit::Insert { .. } | RowEdit::Remove { .. } => {
            (first.slot.line, format!("in `{}`", name(to)))
        }
    };
    format!("{} {}{rest} {place}.", first.kind, code(subject))
}

/// What changed above the first block: linkage, attributes, type and effects.
fn heading_change(old: Func, new: Func) -> Option<String> {
    let parts = |func: Func| -> Vec<String> {
        let (function, text) = (func.function, |&symbol: &Symbol| func.types().text(symbol));
        let bracketed = function
            .attributes
            .iter()
            .chain(&function.effects)
            .map(|symbol| format!("`[{}]`", text(symbol)));
        let linkage = function
            .linkage
            .iter()
            .map(|symbol| format!("`{}`", text(symbol)));
        linkage
            .chain(bracketed)
            .chain([format!("`${}`", func.types().display(function.ty))])
            .collect()
    };
    let (was, is) = (parts(old), parts(new));
    let only_in = |verb: &str, these: &[String], others: &[String]| {
        let only: Vec<_> = these
            .iter()
            .filter(|part| !others.contains(part))
            .cloned()
            .collect();
        (!only.is_empty()).then(|| format!("{verb} {}", only.join(", ")))
    };
    let changes: Vec<_> = [only_in("loses", &was, &is), only_in("gains", &is, &was)]
        .into_iter()
        .flatten()
        .collect();
    (!changes.is_empty()).then(|| format!("The function {}.", changes.join(" and ")))
}
