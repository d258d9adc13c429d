//! A map from blocks that keeps their order of arrival, and costs by its own size, not the function's.

use cranelift_entity::EntityRef;

use crate::ir::Block;

/// Up to this many blocks are searched one by one.
const FEW: usize = 8;
const PAGE: usize = 64;

#[derive(Clone, Default)]
pub struct BlockMap<T> {
    entries: Vec<(Block, T)>,
    /// For each run of `PAGE` blocks, its index in `pages`. The first page stays empty.
    directory: Vec<u32>,
    /// One more than each block's index in `entries`, or zero.
    pages: Vec<[u32; PAGE]>,
}

impl<T: Default> BlockMap<T> {
    pub fn entries(&self) -> &[(Block, T)] {
        &self.entries
    }

    #[inline]
    pub fn index_of(&self, block: Block) -> Option<usize> {
        match self.directory.get(block.index() / PAGE) {
            Some(&page) => {
                (self.pages[page as usize][block.index() % PAGE] as usize).checked_sub(1)
            }
            None if self.entries.len() > FEW => None,
            None => self.entries.iter().position(|entry| entry.0 == block),
        }
    }

    pub fn get(&self, block: Block) -> Option<&T> {
        Some(&self.entries[self.index_of(block)?].1)
    }

    /// Adds the block if it is new.
    #[inline]
    pub fn entry(&mut self, block: Block) -> &mut T {
        let index = self.index_of(block).unwrap_or_else(|| self.push(block));
        &mut self.entries[index].1
    }

    /// Gives whether the block is new.
    pub fn insert(&mut self, block: Block) -> bool {
        let known = self.entries.len();
        self.entry(block);
        self.entries.len() > known
    }

    #[inline]
    fn push(&mut self, block: Block) -> usize {
        let index = self.entries.len();
        self.entries.push((block, T::default()));
        match self.directory.get(block.index() / PAGE) {
            Some(&page @ 1..) => self.pages[page as usize][block.index() % PAGE] = index as u32 + 1,
            _ if index < FEW => {}
            _ => self.add_pages_from(if index == FEW { 0 } else { index }),
        }
        index
    }

    #[cold]
    fn add_pages_from(&mut self, first: usize) {
        for (index, (block, _)) in self.entries.iter().enumerate().skip(first) {
            let run = block.index() / PAGE;
            self.directory.resize(self.directory.len().max(run + 1), 0);
            if self.directory[run] == 0 {
                let page = self.pages.len().max(1);
                self.pages.resize(page + 1, [0; PAGE]);
                self.directory[run] = page as u32;
            }
            self.pages[self.directory[run] as usize][block.index() % PAGE] = index as u32 + 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list() {
        for seed in 0..10 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut map, mut list) = (BlockMap::<()>::default(), Vec::new());
            for round in 1..300 {
                let block = Block::new(random.usize(..round << seed));
                let index = list.iter().position(|&(each, ())| each == block);
                assert_eq!(map.index_of(block), index);
                assert_eq!(map.insert(block), index.is_none());
                list.extend(index.is_none().then_some((block, ())));
            }
            assert_eq!(map.entries(), list);
        }
    }
}
