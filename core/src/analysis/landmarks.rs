//! The instructions of one kind in each block, so that a search can skip all the others.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::ir::{Block, Func, Inst, Opcode};

/// For a pass that adds no block and moves no landmark. It may remove them, and add some if it
/// calls [`Landmarks::catch_up`] before the next search.
pub struct Landmarks {
    picks: fn(Func, Inst) -> bool,
    /// Each block's, from the top, once a search has come there.
    by_block: Vec<OnceCell<SmallVec<[Inst; 4]>>>,
    known_insts: usize,
}

impl Landmarks {
    pub fn new(func: Func, picks: fn(Func, Inst) -> bool) -> Landmarks {
        Landmarks {
            picks,
            by_block: vec![OnceCell::new(); func.block_capacity()],
            known_insts: func.inst_capacity(),
        }
    }

    /// What begins or ends an access; `None` if none ends in the function.
    pub fn of_accesses(func: Func) -> Option<Landmarks> {
        fn ends_access(func: Func, inst: Inst) -> bool {
            matches!(
                func.opcode(inst),
                Opcode::EndAccess | Opcode::EndUnpairedAccess
            )
        }
        let picks =
            |func: Func, inst| func.opcode(inst) == Opcode::BeginAccess || ends_access(func, inst);
        (func.all_insts().any(|inst| ends_access(func, inst))).then(|| Landmarks::new(func, picks))
    }

    pub fn catch_up(&mut self, func: Func) {
        for inst in (self.known_insts..func.inst_capacity()).map(Inst::new) {
            if func.is_placed(inst)
                && (self.picks)(func, inst)
                && let Some(list) = self.by_block[func.block_of(inst).index()].get_mut()
            {
                list.insert(count_up_to(func, list, func.rank(inst)), inst);
            }
        }
        self.known_insts = func.inst_capacity();
    }

    /// The block's landmarks as far down as `rank`, and the rest.
    fn split(&self, func: Func, block: Block, rank: u64) -> (&[Inst], &[Inst]) {
        let list = self.by_block[block.index()].get_or_init(|| {
            let insts = func.body().insts(block);
            insts.filter(|&inst| (self.picks)(func, inst)).collect()
        });
        list.split_at(count_up_to(func, list, rank))
    }

    /// From `inst` itself to the top of its block.
    pub fn upwards(&self, func: Func, inst: Inst) -> impl Iterator<Item = Inst> {
        let (above, _) = self.split(func, func.block_of(inst), func.rank(inst));
        let above = above.iter().rev().copied();
        above.filter(move |&each| func.is_placed(each))
    }

    pub fn next_below(&self, func: Func, inst: Inst) -> Option<Inst> {
        let (_, below) = self.split(func, func.block_of(inst), func.rank(inst));
        below.iter().copied().find(|&each| func.is_placed(each))
    }
}

/// Some instructions by their place. An edit to the function outdates it.
pub struct Places(SmallVec<[(Block, u64, Inst); 4]>);

impl Places {
    pub fn of(func: Func, insts: impl Iterator<Item = Inst>) -> Places {
        let place = |inst| (func.block_of(inst), func.rank(inst), inst);
        let mut places: SmallVec<_> = insts.map(place).collect();
        places.sort_unstable();
        Places(places)
    }

    /// From `inst` itself to the top of its block.
    pub fn upwards(&self, func: Func, inst: Inst) -> impl Iterator<Item = Inst> {
        let (block, rank) = (func.block_of(inst), func.rank(inst));
        let count = (self.0).partition_point(|each| (each.0, each.1) <= (block, rank));
        let above = self.0[..count].iter().rev();
        above.map_while(move |each| (each.0 == block).then_some(each.2))
    }
}

/// A binary search that steps over removed instructions, which have no rank.
fn count_up_to(func: Func, list: &[Inst], rank: u64) -> usize {
    let (mut low, mut high) = (0, list.len());
    while low < high {
        let middle = low.midpoint(high);
        match (middle..high).find(|&index| func.is_placed(list[index])) {
            Some(index) if func.rank(list[index]) <= rank => low = index + 1,
            _ => high = middle,
        }
    }
    low
}
