use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use ossa::ir::{Block, Inst, Row};
use ossa::view::{BlockView, Place, RowEdit, Slot};

/// The rows of every block at one moment. Clones share the blocks that no edit touches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    blocks: Vec<Rc<Vec<Slot>>>,
    homes: SecondaryMap<Inst, Option<Block>>,
}

impl Listing {
    pub fn new(blocks: &[BlockView]) -> Listing {
        let mut listing = Listing::default();
        for (block, view) in (0..).map(Block::from_u32).zip(blocks) {
            listing.blocks.push(Rc::new(view.rows.clone()));
            view.rows
                .iter()
                .for_each(|slot| listing.set_home(slot.row, Some(block)));
        }
        listing
    }

    pub(super) fn inst_capacity(&self) -> u32 {
        self.homes.values().len() as u32
    }

    /// The blocks that are there.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        (0..self.blocks.len() as u32)
            .map(Block::from_u32)
            .filter(|&block| !self.rows(block).is_empty())
    }

    pub fn rows(&self, block: Block) -> &[Slot] {
        self.blocks
            .get(block.as_u32() as usize)
            .map_or(&[], |rows| rows)
    }

    pub fn slot(&self, place: Place) -> Option<Slot> {
        self.rows(place.block).get(place.index as usize).copied()
    }

    /// The row at a place, or the last of its block if the place is past the end.
    pub fn row_near(&self, place: Place) -> Row {
        let slot = self.slot(place).or(self.rows(place.block).last().copied());
        slot.map_or(Row::Label(place.block), |slot| slot.row)
    }

    pub fn block_of(&self, row: Row) -> Option<Block> {
        match row {
            Row::Label(block) => (!self.rows(block).is_empty()).then_some(block),
            Row::Inst(inst) => self.homes[inst],
        }
    }

    pub fn place(&self, row: Row) -> Option<Place> {
        let block = self.block_of(row)?;
        let index = self.rows(block).iter().position(|slot| slot.row == row)? as u32;
        Some(Place { block, index })
    }

    /// Returns the slot that the edit acted on.
    pub fn apply(&mut self, edit: RowEdit) -> Slot {
        match edit {
            RowEdit::Insert { slot, at, .. } => self.insert(at, slot),
            RowEdit::Remove { at, .. } => self.remove(at),
            RowEdit::Move { from, to } => {
                let slot = self.remove(from);
                self.insert(to, slot)
            }
            RowEdit::Retext { at, new, .. } => {
                let slot = &mut self.rows_mut(at.block)[at.index as usize];
                slot.line = new;
                *slot
            }
        }
    }

    fn insert(&mut self, at: Place, slot: Slot) -> Slot {
        self.rows_mut(at.block).insert(at.index as usize, slot);
        self.set_home(slot.row, Some(at.block));
        slot
    }

    fn remove(&mut self, at: Place) -> Slot {
        let slot = self.rows_mut(at.block).remove(at.index as usize);
        self.set_home(slot.row, None);
        slot
    }

    fn rows_mut(&mut self, block: Block) -> &mut Vec<Slot> {
        Rc::make_mut(&mut self.blocks[block.as_u32() as usize])
    }

    fn set_home(&mut self, row: Row, home: Option<Block>) {
        if let Row::Inst(inst) = row {
            self.homes[inst] = home;
        }
    }
}

pub(super) fn inverse(edit: RowEdit) -> RowEdit {
    match edit {
        RowEdit::Insert { slot, at, twin } => RowEdit::Remove { slot, at, twin },
        RowEdit::Remove { slot, at, twin } => RowEdit::Insert { slot, at, twin },
        RowEdit::Move { from, to } => RowEdit::Move { from: to, to: from },
        RowEdit::Retext { at, old, new } => RowEdit::Retext {
            at,
            old: new,
            new: old,
        },
    }
}

pub fn destination(edit: RowEdit) -> Place {
    match edit {
        RowEdit::Insert { at, .. } | RowEdit::Remove { at, .. } | RowEdit::Retext { at, .. } => at,
        RowEdit::Move { to, .. } => to,
    }
}
