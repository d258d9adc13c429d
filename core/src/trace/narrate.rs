//! Turns a pass's reasons into sentences that name the actual values and blocks.

use super::{Entry, Outcome, Title};
use crate::ir::{Block, Func, Inst, Opcode, Row, Value};
use crate::syntax::Detail;

/// Why a pass takes a step. Each pass has its own enum of these.
pub trait Reason {
    /// One sentence for a reader who is new to compilers. It is asked for after the step's edits.
    fn sentence(&self, say: Narrator) -> String;

    /// Whether the step leaves a candidate as it is.
    fn declines(&self) -> bool {
        false
    }
}

impl Outcome {
    pub(super) fn of(reason: &impl Reason, has_edits: bool) -> Outcome {
        match (has_edits, reason.declines()) {
            (true, _) => Outcome::Rewrites,
            (false, true) => Outcome::Declines,
            (false, false) => Outcome::Explores,
        }
    }
}

/// Names things for a sentence, with code between backticks. Removed instructions can still be named.
#[derive(Clone, Copy)]
pub struct Narrator<'a> {
    pub func: Func<'a>,
}

/// How many items of a list a sentence names.
const LISTED: usize = 4;

impl Narrator<'_> {
    /// `` `%3` ``
    pub fn value(self, value: Value) -> String {
        format!("`{}`", self.func.value_name(value))
    }

    /// `` `bb1` ``
    pub fn block(self, block: Block) -> String {
        format!("`{}`", self.func.block_name(block))
    }

    /// ``the call to `use` `` or ``the `store` ``
    pub fn inst(self, inst: Inst) -> String {
        let func = self.func;
        if !func.opcode(inst).is_full_apply() {
            return format!("the `{}`", func.opcode_name(inst));
        }
        let callee = func[inst].operand(0);
        let name = match func
            .defined_by(callee, Opcode::FunctionRef)
            .and_then(|reference| reference.globals().next())
        {
            Some(name) => func
                .module
                .function_with(name)
                .map_or(func.types().text(name), |id| func.module.func(id).title()),
            None => {
                let method = func
                    .defining_inst(callee)
                    .and_then(|lookup| func[lookup].members().next());
                match method {
                    Some(method) => func.types().text(method),
                    None => return format!("the call to {}", self.value(callee)),
                }
            }
        };
        format!("the call to `{}`", name.replace('`', ""))
    }

    /// ``the `store` in `bb1` ``, for an instruction that is still in a block.
    pub fn inst_in_block(self, inst: Inst) -> String {
        match self.func.is_placed(inst) && self.func.blocks().nth(1).is_some() {
            true => format!(
                "{} in {}",
                self.inst(inst),
                self.block(self.func.block_of(inst))
            ),
            false => self.inst(inst),
        }
    }

    /// "a, b and c", cut short where the list is long.
    pub fn list(self, items: impl IntoIterator<Item = String>) -> String {
        let mut items = items.into_iter();
        let mut named: Vec<_> = items.by_ref().take(LISTED).collect();
        match items.count() {
            0 => {}
            more => named.push(format!("{more} more")),
        }
        match named.split_last() {
            Some((last, [])) => last.clone(),
            Some((last, others)) => format!("{} and {last}", others.join(", ")),
            None => "nothing".into(),
        }
    }

    pub fn blocks(self, blocks: &[Block]) -> String {
        self.list(blocks.iter().map(|&block| self.block(block)))
    }

    /// A list entry for a value that has a definition.
    pub fn value_entry(self, value: Value, tag: impl Into<Title>) -> Option<Entry> {
        let row = self.func.defining_row(value)?;
        Some(Entry {
            text: self.func.value_name(value),
            tag: tag.into(),
            row,
            value: Some(value),
        })
    }

    /// A list entry for an instruction or a block.
    pub fn row_entry(self, row: Row, tag: impl Into<Title>) -> Entry {
        let text = match row {
            Row::Label(block) => self.func.block_name(block).into(),
            Row::Inst(_) => self.func.row_text(row, Detail::Short),
        };
        Entry {
            text,
            tag: tag.into(),
            row,
            value: None,
        }
    }
}
