//! A function's instructions, in chunks that its copies share until one of them changes.
//!
//! Instructions are most of a function's memory, and the page keeps a copy for each pass.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use cranelift_entity::EntityRef;

use super::{Inst, InstData, Opcode};

const CHUNK: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct InstTable {
    /// The last one is filled up with blanks.
    chunks: Vec<Rc<[InstData; CHUNK]>>,
    len: usize,
}

impl InstTable {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn next_key(&self) -> Inst {
        Inst::new(self.len)
    }

    pub fn push(&mut self, data: InstData) -> Inst {
        let inst = self.next_key();
        if self.len.is_multiple_of(CHUNK) {
            let blanks = std::array::from_fn(|_| InstData::new(Opcode::Unknown));
            self.chunks.push(Rc::new(blanks));
        }
        self.len += 1;
        self[inst] = data;
        inst
    }

    pub fn values(&self) -> impl Iterator<Item = &InstData> {
        self.chunks.iter().flat_map(|chunk| &**chunk).take(self.len)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut InstData> {
        self.chunks.iter_mut().flat_map(Rc::make_mut).take(self.len)
    }
}

impl Index<Inst> for InstTable {
    type Output = InstData;

    #[inline]
    fn index(&self, inst: Inst) -> &InstData {
        debug_assert!(inst.index() < self.len);
        &self.chunks[inst.index() / CHUNK][inst.index() % CHUNK]
    }
}

impl IndexMut<Inst> for InstTable {
    fn index_mut(&mut self, inst: Inst) -> &mut InstData {
        &mut Rc::make_mut(&mut self.chunks[inst.index() / CHUNK])[inst.index() % CHUNK]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_does_not_see_later_changes() {
        let mut table = InstTable::default();
        let insts = [(); CHUNK + 3].map(|()| table.push(InstData::new(Opcode::Tuple)));
        let copy = table.clone();
        table[insts[1]].opcode = Opcode::Struct;
        table.push(InstData::new(Opcode::Enum));
        assert!(
            copy.values()
                .map(|data| data.opcode)
                .eq(insts.map(|_| Opcode::Tuple))
        );
        let changed = table.values().filter(|data| data.opcode != Opcode::Tuple);
        assert_eq!(changed.count(), 2);
    }
}
