//! A function's blocks, instructions and values. Order is stored apart from the things ordered.

use std::iter::successors;
use std::ops::Index;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::inst_table::InstTable;
use super::uses::UseLists;
use super::{Block, Comments, Flag, Inst, InstData, Opcode, Ownership, Row, Value};
use crate::diagnostic::Span;
use crate::types::{Symbol, Type};

/// What follows a value's `%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Number(u32),
    Text(Symbol),
    /// `undef`, or a result that the text does not name.
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Result(Inst),
    Argument(Block),
    Undef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueData {
    pub name: Name,
    /// Canonical; may be unknown in whole or in part.
    pub ty: Type,
    pub ownership: Ownership,
    pub definition: Definition,
    pub span: Span,
}

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    pub user: Inst,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub value: Value,
    /// As written, ownership included.
    pub flags: SmallVec<[Flag; 2]>,
    pub written: Type,
    /// Whether it is a reborrow, even if the text does not say `@reborrow`.
    pub is_reborrow: bool,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub name: Symbol,
    pub arguments: Vec<Argument>,
    /// Of its label.
    pub span: Span,
    pub comments: Comments,
}

/// A gap between instructions: above `before`, or else at the end of the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub block: Block,
    pub before: Option<Inst>,
}

/// Nodes are small and repeat what most walks ask for, so that a long function's stay in the cache.
#[derive(Clone, Default)]
pub(super) struct InstNode {
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Inst>,
    pub next: PackedOption<Inst>,
    /// Rises through the block, with gaps for insertions.
    pub rank: u64,
    /// While it is in a block.
    pub opcode: Option<Opcode>,
}

#[derive(Clone, Default)]
pub(super) struct BlockNode {
    pub is_placed: bool,
    pub previous: PackedOption<Block>,
    pub next: PackedOption<Block>,
    pub first: PackedOption<Inst>,
    pub last: PackedOption<Inst>,
    /// The terminators that jump here, once for each edge.
    pub incoming: SmallVec<[Inst; 2]>,
    /// The blocks that `last` names.
    pub outgoing: SmallVec<[Block; 2]>,
}

/// Removed instructions and blocks keep their data and identity; they only lose their place.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) insts: InstTable,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    pub(crate) values: PrimaryMap<Value, ValueData>,
    pub(super) inst_nodes: SecondaryMap<Inst, InstNode>,
    pub(super) block_nodes: SecondaryMap<Block, BlockNode>,
    pub(super) uses: UseLists,
    pub(super) first_block: Option<Block>,
    pub(super) last_block: Option<Block>,
    /// Above every number that the text uses for a value or an instruction, and for a block.
    pub(crate) fresh_value_number: u32,
    pub(crate) fresh_block_number: u32,
}

impl Body {
    pub fn entry(&self) -> Option<Block> {
        self.first_block
    }

    /// In the order of the text.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<'_> {
        successors(self.first_block, |&block| self.next_block(block))
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.block_nodes[block].next.expand()
    }

    pub fn last_block(&self) -> Option<Block> {
        self.last_block
    }

    /// One more than the highest block index, for sizing tables. Likewise the next two.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    pub fn inst_capacity(&self) -> usize {
        self.insts.len()
    }

    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// Grows the tables for so many more instructions at once.
    pub(crate) fn make_room(&mut self, more: usize) {
        let insts = self.insts.len() + more;
        self.values.reserve(more);
        self.inst_nodes.resize(insts);
        self.uses.make_room(insts, self.values.len() + more);
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + use<'_> {
        successors(self.first(block), |&inst| self.next(inst))
    }

    /// The label, then the instructions.
    pub fn rows(&self, block: Block) -> impl Iterator<Item = Row> + use<'_> {
        std::iter::once(Row::Label(block)).chain(self.insts(block).map(Row::Inst))
    }

    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = Inst> + use<'_> {
        successors(self.last(block), |&inst| self.previous(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + use<'_> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The functions and variables that its instructions name, once for each mention.
    pub fn globals(&self) -> impl Iterator<Item = Symbol> + use<'_> {
        self.all_insts()
            .filter(|&inst| self.opcode(inst).description().may_name_globals)
            .flat_map(|inst| self[inst].globals())
    }

    /// Arguments and results, in the order of the text.
    pub fn all_values(&self) -> impl Iterator<Item = Value> + use<'_> {
        self.blocks().flat_map(|block| self.values_in(block))
    }

    pub fn values_in(&self, block: Block) -> impl Iterator<Item = Value> + use<'_> {
        let results = self.insts(block).flat_map(|inst| &self[inst].results);
        self.arguments(block).chain(results.copied())
    }

    pub fn arguments(&self, block: Block) -> impl ExactSizeIterator<Item = Value> + use<'_> {
        self[block].arguments.iter().map(|argument| argument.value)
    }

    pub fn first(&self, block: Block) -> Option<Inst> {
        self.block_nodes[block].first.expand()
    }

    /// The terminator, in a valid function.
    pub fn last(&self, block: Block) -> Option<Inst> {
        self.block_nodes[block].last.expand()
    }

    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.inst_nodes[inst].next.expand()
    }

    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.inst_nodes[inst].previous.expand()
    }

    pub fn opcode(&self, inst: Inst) -> Opcode {
        (self.inst_nodes[inst].opcode).unwrap_or_else(|| self[inst].opcode)
    }

    pub fn is_placed(&self, inst: Inst) -> bool {
        self.inst_nodes[inst].block.is_some()
    }

    pub fn is_block_placed(&self, block: Block) -> bool {
        self.block_nodes[block].is_placed
    }

    /// Whether the value's instruction or block is in the function.
    pub fn is_defined(&self, value: Value) -> bool {
        match self[value].definition {
            Definition::Result(inst) => self.is_placed(inst) && self[inst].results.contains(&value),
            Definition::Argument(block) => {
                self.is_block_placed(block) && self.argument(value).is_some()
            }
            Definition::Undef => false,
        }
    }

    /// Panics for a removed instruction.
    pub fn block_of(&self, inst: Inst) -> Block {
        self.inst_nodes[inst]
            .block
            .expect("the instruction is in a block")
    }

    pub fn block_of_row(&self, row: Row) -> Block {
        match row {
            Row::Label(block) => block,
            Row::Inst(inst) => self.block_of(inst),
        }
    }

    /// Orders the rows of one block. It is valid until the next edit.
    pub fn rank(&self, row: impl Into<Row>) -> u64 {
        match row.into() {
            Row::Label(_) => 0,
            Row::Inst(inst) => self.inst_nodes[inst].rank,
        }
    }

    /// Whether `first` is above `second`. They must be in one block.
    pub fn precedes(&self, first: impl Into<Row>, second: impl Into<Row>) -> bool {
        self.rank(first) < self.rank(second)
    }

    /// Once for each edge, in the order of the terminator.
    pub fn successors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + Clone + use<'_> {
        self.block_nodes[block].outgoing.iter().copied()
    }

    /// Counts each edge.
    pub fn successor_count(&self, block: Block) -> u32 {
        self.block_nodes[block].outgoing.len() as u32
    }

    /// Once for each edge, the newest first, as Swift lists them.
    pub fn predecessors(
        &self,
        block: Block,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<'_> {
        self.block_nodes[block]
            .incoming
            .iter()
            .rev()
            .map(|&terminator| self.block_of(terminator))
    }

    pub fn single_predecessor(&self, block: Block) -> Option<Block> {
        self.predecessors(block)
            .next()
            .filter(|_| self.predecessors(block).len() == 1)
    }

    /// The newest first, as Swift lists them.
    pub fn uses(
        &self,
        value: Value,
    ) -> impl DoubleEndedIterator<Item = Use> + ExactSizeIterator + use<'_> {
        self.uses.of(value)
    }

    pub fn users(
        &self,
        value: Value,
    ) -> impl DoubleEndedIterator<Item = Inst> + ExactSizeIterator + use<'_> {
        self.uses(value).map(|each| each.user)
    }

    pub fn used_value(&self, operand: Use) -> Value {
        self[operand.user].operand(operand.index as usize)
    }

    pub fn operands(&self, user: Inst) -> impl DoubleEndedIterator<Item = Use> + use<> {
        (0..self[user].operands.len() as u32).map(move |index| Use { user, index })
    }

    pub fn defining_inst(&self, value: Value) -> Option<Inst> {
        match self[value].definition {
            Definition::Result(inst) => Some(inst),
            _ => None,
        }
    }

    /// `None` for `undef`.
    pub fn defining_row(&self, value: Value) -> Option<Row> {
        match self[value].definition {
            Definition::Result(inst) => Some(Row::Inst(inst)),
            Definition::Argument(block) => Some(Row::Label(block)),
            Definition::Undef => None,
        }
    }

    pub fn defining_block(&self, value: Value) -> Option<Block> {
        self.defining_row(value).map(|row| self.block_of_row(row))
    }

    /// The position and description of a block argument.
    pub fn argument(&self, value: Value) -> Option<(usize, &Argument)> {
        let Definition::Argument(block) = self[value].definition else {
            return None;
        };
        let arguments = &self[block].arguments;
        // Values are mostly numbered in the order of the text.
        let guess = value
            .as_u32()
            .wrapping_sub(arguments.first()?.value.as_u32()) as usize;
        let index = match arguments.get(guess) {
            Some(argument) if argument.value == value => guess,
            _ => arguments.iter().position(|each| each.value == value)?,
        };
        Some((index, &arguments[index]))
    }

    pub fn before(&self, inst: Inst) -> Position {
        Position {
            block: self.block_of(inst),
            before: Some(inst),
        }
    }

    /// Just below a row. Below a terminator there is no valid place for an instruction.
    pub fn after(&self, row: impl Into<Row>) -> Position {
        match row.into() {
            Row::Label(block) => self.start_of(block),
            Row::Inst(inst) => Position {
                block: self.block_of(inst),
                before: self.next(inst),
            },
        }
    }

    pub fn start_of(&self, block: Block) -> Position {
        Position {
            block,
            before: self.first(block),
        }
    }

    pub fn before_terminator(&self, block: Block) -> Position {
        Position {
            block,
            before: self.last(block),
        }
    }

    /// The row just above a position.
    pub fn row_above(&self, at: Position) -> Row {
        let above = at
            .before
            .map_or(self.last(at.block), |inst| self.previous(inst));
        above.map_or(Row::Label(at.block), Row::Inst)
    }
}

macro_rules! index_by {
    ($($id:ty => $data:ty, $table:ident;)*) => {$(
        impl Index<$id> for Body {
            type Output = $data;

            fn index(&self, id: $id) -> &$data {
                &self.$table[id]
            }
        }
    )*};
}

index_by! {
    Inst => InstData, insts;
    Block => BlockData, blocks;
    Value => ValueData, values;
}

impl ValueData {
    /// A value of which nothing is known yet.
    pub fn unnamed(definition: Definition) -> ValueData {
        ValueData {
            name: Name::Missing,
            ty: Type::UNKNOWN,
            ownership: Ownership::Unknown,
            definition,
            span: Span::default(),
        }
    }
}

impl Argument {
    /// The ownership that its flags state.
    pub fn stated_ownership(&self) -> Ownership {
        let stated = self.flags.iter().find_map(|flag| match flag {
            Flag::Owned => Some(Ownership::Owned),
            Flag::Guaranteed | Flag::Reborrow => Some(Ownership::Guaranteed),
            Flag::Unowned => Some(Ownership::Unowned),
            _ => None,
        });
        stated.unwrap_or(Ownership::None)
    }
}
