//! Turns a matching into steps that edit the earlier listing into the later one.
//!
//! Until the last step, rows keep the earlier snapshot's names, and what is new is marked with a
//! prime. The last step renumbers.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::narration::{self, Change, Kind};
use super::{Comparison, LATER, Snapshot};
use crate::ir::{Block, BlockData, Func, Inst, Row, Value};
use crate::matching::Matching;
use crate::syntax::Sink;
use crate::view::listing::{self, Extent, Listed};
use crate::view::offsets::Offsets;
use crate::view::run::Replay;
use crate::view::{
    Line, Place, RowEdit, Slot, StageView, TokenKind, Tokens, ValueInfo, ValueView, arrange,
};

type Token = (String, TokenKind);

/// Numbers for the later function's entities that do not clash with the earlier one's. A row or
/// block that both have keeps its earlier number. A value never does, for its ownership may differ.
pub struct Ids<'a> {
    old: Func<'a>,
    new: Func<'a>,
    matching: &'a Matching,
}

impl<'a> Ids<'a> {
    pub fn new(old: Func<'a>, new: Func<'a>, matching: &'a Matching) -> Ids<'a> {
        Ids { old, new, matching }
    }

    pub fn block(&self, block: Block) -> Block {
        let fresh = Block::new(self.old.block_capacity() + block.index());
        self.matching.blocks.old_of(block).unwrap_or(fresh)
    }

    pub fn row(&self, row: Row) -> Row {
        self.matching.old_row(row).unwrap_or(match row {
            Row::Label(block) => Row::Label(self.block(block)),
            Row::Inst(inst) => Row::Inst(Inst::new(self.old.inst_capacity() + inst.index())),
        })
    }

    fn value(&self, value: Value) -> Value {
        Value::new(self.old.value_capacity() + value.index())
    }

    pub fn value_view(&self, mut view: ValueView) -> ValueView {
        (view.value, view.definition) = (self.value(view.value), self.row(view.definition));
        view.uses
            .iter_mut()
            .for_each(|each| each.row = self.row(each.row));
        for ribbon in &mut view.ribbons {
            ribbon.value = self.value(ribbon.value);
            for stretch in &mut ribbon.stretches {
                (stretch.block, stretch.first) =
                    (self.block(stretch.block), self.row(stretch.first));
                stretch.last = stretch.last.map(|last| self.row(last));
            }
        }
        view
    }

    /// A token of the later function, as it reads there.
    fn final_token(&self, (text, kind): &Token) -> Token {
        let kind = match *kind {
            TokenKind::Definition(value) => TokenKind::Definition(self.value(value)),
            TokenKind::Use(value) => TokenKind::Use(self.value(value)),
            TokenKind::Block(block) => TokenKind::Block(self.block(block)),
            other => other,
        };
        (text.clone(), kind)
    }

    /// A token of the later function, in the earlier one's names.
    fn interim_token(&self, token: &Token) -> Token {
        let value = |value, kind: fn(Value) -> TokenKind| {
            self.matching
                .values
                .old_of(value)
                .map(|old| (self.old.value_name(old), kind(old)))
        };
        let earlier = match token.1 {
            _ if token.0.ends_with('…') => return self.final_token(token),
            TokenKind::Definition(new) => value(new, TokenKind::Definition),
            TokenKind::Use(new) => value(new, TokenKind::Use),
            TokenKind::Block(new) => {
                let old = self.matching.blocks.old_of(new);
                old.map(|old| (self.old.block_name(old).into(), TokenKind::Block(old)))
            }
            _ => return token.clone(),
        };
        earlier.unwrap_or_else(|| (format!("{}{LATER}", token.0), self.final_token(token).1))
    }

    /// Whether a row that both have differs in more than names and location.
    fn is_rewritten(&self, old: Row, new: Row) -> bool {
        let (was, is) = (Words::of(self.old, old), Words::of(self.new, new));
        !was.iter()
            .cloned()
            .eq(is.iter().map(|token| self.interim_token(token)))
    }
}

/// A whole row's tokens, with each name in one piece.
struct Words<'a> {
    func: Func<'a>,
    tokens: Tokens,
}

impl Words<'_> {
    fn of(func: Func, row: Row) -> Vec<Token> {
        let mut words = Words {
            func,
            tokens: Tokens::default(),
        };
        func.write_row_without_location(row, &mut words);
        words
            .tokens
            .iter()
            .map(|(text, kind)| (text.into(), kind))
            .collect()
    }
}

impl Sink for Words<'_> {
    fn put(&mut self, text: &str, kind: TokenKind) {
        self.tokens.push(text, self.func.shown_kind(kind));
    }
}

/// The listing on its way from one snapshot to the other.
struct Sheet {
    lines: Vec<Line>,
    rows: SecondaryMap<Block, Vec<Slot>>,
    extents: SecondaryMap<Block, Extent>,
    changes: Vec<Change>,
}

impl Sheet {
    fn add_line(&mut self, line: Line) -> u32 {
        self.lines.push(line);
        self.lines.len() as u32 - 1
    }

    /// Rows are sought near where the last one was found, so the search starts at `from`.
    fn find(&self, block: Block, row: Row, from: u32) -> Place {
        let rows = &self.rows[block];
        let from = (from as usize).min(rows.len());
        let index = (from..rows.len())
            .chain(0..from)
            .find(|&index| rows[index].row == row);
        Place {
            block,
            index: index.expect("a row is in its block") as u32,
        }
    }

    fn take(&mut self, at: Place) -> Slot {
        self.rows[at.block].remove(at.index as usize)
    }

    fn put(&mut self, at: Place, slot: Slot) {
        self.rows[at.block].insert(at.index as usize, slot);
        self.make_room(at.block, slot.line);
    }

    fn make_room(&mut self, block: Block, line: u32) {
        let extent = &mut self.extents[block];
        extent.rows = extent.rows.max(self.rows[block].len());
        extent.columns = extent
            .columns
            .max(self.lines[line as usize].tokens.columns());
    }

    fn retext(&mut self, at: Place, new: u32) -> RowEdit {
        let old = std::mem::replace(&mut self.rows[at.block][at.index as usize].line, new);
        self.make_room(at.block, new);
        RowEdit::Retext { at, old, new }
    }

    fn note(&mut self, kind: Kind, slot: Slot, edit: RowEdit) {
        self.changes.push(Change { kind, slot, edit });
    }

    /// Removes the rows of a block that `goes` picks, from the top.
    fn remove(&mut self, block: Block, goes: impl Fn(Row) -> bool) {
        for slot in std::mem::take(&mut self.rows[block]) {
            let at = Place {
                block,
                index: self.rows[block].len() as u32,
            };
            match goes(slot.row) {
                true => self.note(
                    Kind::Removes,
                    slot,
                    RowEdit::Remove {
                        slot,
                        at,
                        twin: None,
                    },
                ),
                false => self.rows[block].push(slot),
            }
        }
    }
}

fn list(snapshot: &Snapshot, whole_instructions: bool) -> Listed {
    let mut replay = Replay::at_end(snapshot.module.clone(), snapshot.id, Vec::new());
    listing::list(&mut replay, whole_instructions, &Offsets::of(""))
}

/// Everything but the verifier's findings.
pub fn stage(comparison: &Comparison, ids: &Ids, whole_instructions: bool) -> StageView {
    let Ids { old, new, matching } = *ids;
    let [before, after] =
        [&comparison.before, &comparison.after].map(|side| list(side, whole_instructions));
    let mut sheet = Sheet {
        lines: before.lines,
        rows: before.first_rows.clone(),
        extents: before.extents,
        changes: Vec::new(),
    };
    let later_line = |slot: &Slot, token: &dyn Fn(&Token) -> Token| {
        let line = &after.lines[slot.line as usize];
        Line {
            tokens: line
                .tokens
                .iter()
                .map(|(text, kind)| token(&(text.into(), kind)))
                .collect(),
            successors: line
                .successors
                .iter()
                .map(|&block| ids.block(block))
                .collect(),
            ..line.clone()
        }
    };

    // What goes leaves first, but for a label whose block still has rows to hand over.
    for block in old.blocks() {
        let is_emptied = old.rows(block).all(|row| matching.new_row(row).is_none());
        sheet.remove(block, |row| {
            matching.new_row(row).is_none() && (is_emptied || row != Row::Label(block))
        });
    }
    for new_block in new.blocks() {
        let block = ids.block(new_block);
        let edges = after.extents[new_block].successors.iter();
        sheet.extents[block]
            .successors
            .extend(edges.map(|(&to, label)| (ids.block(to), label.clone())));
        let mut at = Place { block, index: 0 };
        for later in &after.first_rows[new_block] {
            let interim = |sheet: &mut Sheet| {
                sheet.add_line(later_line(later, &|token| ids.interim_token(token)))
            };
            let row = ids.row(later.row);
            if matching.old_row(later.row).is_none() {
                let slot = Slot {
                    row,
                    line: interim(&mut sheet),
                };
                sheet.put(at, slot);
                sheet.note(
                    Kind::Adds,
                    slot,
                    RowEdit::Insert {
                        slot,
                        at,
                        twin: None,
                    },
                );
            } else {
                let from = sheet.find(old.block_of_row(row), row, at.index);
                if matching.has_moved(row) {
                    let slot = sheet.take(from);
                    at.index -= u32::from(from.block == block && from.index < at.index);
                    sheet.put(at, slot);
                    sheet.note(Kind::Moves, slot, RowEdit::Move { from, to: at });
                } else {
                    at = from;
                }
                if ids.is_rewritten(row, later.row) {
                    let line = interim(&mut sheet);
                    let edit = sheet.retext(at, line);
                    sheet.note(Kind::Rewrites, Slot { row, line }, edit);
                }
            }
            at.index += 1;
        }
    }
    old.blocks().for_each(|block| {
        sheet.remove(block, |row| {
            matching.blocks.new_of(block).is_none() && row == Row::Label(block)
        })
    });
    let mut renumbering = Vec::new();
    for block in new.blocks() {
        for (index, later) in (0..).zip(&after.first_rows[block]) {
            let line = sheet.add_line(later_line(later, &|token| ids.final_token(token)));
            renumbering.push(sheet.retext(
                Place {
                    block: ids.block(block),
                    index,
                },
                line,
            ));
        }
    }

    // The arrangement takes its blocks from a function, so it is given one that has them all.
    let mut union = comparison.before.module.clone();
    for block in new.body().blocks.keys() {
        let name = union
            .types
            .symbol(&format!("{}{LATER}", new.block_name(block)));
        let data = BlockData {
            name,
            arguments: Vec::new(),
            ..new[block].clone()
        };
        union
            .function_mut(comparison.before.id)
            .body
            .blocks
            .push(data);
    }
    let arranged = arrange::arrange(
        union.func(comparison.before.id),
        &sheet.extents,
        before.first_rows,
    );
    let values = |func: Func, mark: String| -> Vec<_> {
        let info = |value| ValueInfo {
            name: func.value_name(value) + &mark,
            ownership: func.ownership(value),
        };
        func.body().values.keys().map(info).collect()
    };
    StageView {
        function: old.name().into(),
        changed_by: Vec::new(),
        width: arranged.width,
        height: arranged.height,
        steps: narration::steps(
            old,
            new,
            &sheet.changes,
            &sheet.lines,
            &arranged.blocks,
            renumbering,
        ),
        blocks: arranged.blocks,
        edges: arranged.edges,
        values: [values(old, String::new()), values(new, LATER.into())].concat(),
        lines: sheet.lines,
        problems_before: Vec::new(),
        problems_after: Vec::new(),
    }
}
