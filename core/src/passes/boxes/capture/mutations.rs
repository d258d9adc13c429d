//! Which captures of a box no write can follow.
//!
//! As in Swift, a path counts even if it runs through the `alloc_box` again and so writes a new box.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::reason::Why;
use super::scan::{Capture, Found};
use crate::ir::{Block, Func, Inst, Value};
use crate::limits;
use crate::passes::boxes::regions::Regions;
use crate::trace::{Cue, Recorder, Role};

pub fn unchanging_captures(
    func: Func,
    trace: &Recorder,
    regions: &Regions,
    boxed: Value,
    Found { captures, writes }: Found,
) -> Vec<Capture> {
    let mut later = LaterWrites::new(func, regions, &captures, &writes);
    let mut unchanging = Vec::new();
    for capture in captures {
        let closure = capture.operand.user;
        trace.mark(closure, Role::Subject);
        let Some(write) = later.after(closure) else {
            trace.step(func, Why::NoLaterWrite { boxed, closure });
            unchanging.push(capture);
            continue;
        };
        if trace.is_narrating() {
            let path = path_between(func, regions, closure, write);
            trace.mark(write, Role::Obstacle);
            trace.show(|| [Cue::Path(path.clone())]);
            let why = Why::LaterWrite {
                boxed,
                closure,
                write,
                path,
            };
            trace.step(func, why);
        }
    }
    unchanging
}

struct LaterWrites<'a> {
    func: Func<'a>,
    regions: &'a Regions,
    writes: &'a [Inst],
    /// No block in a lower region comes after a capture.
    first_region: Option<u32>,
    last_in_block: FxHashMap<Block, Inst>,
    in_region: FxHashMap<Option<u32>, Inst>,
    /// For each block with a path to a write, one such write. Worked out only if needed.
    beyond: Option<FxHashMap<Block, Inst>>,
}

impl<'a> LaterWrites<'a> {
    fn new(func: Func<'a>, regions: &'a Regions, captures: &[Capture], writes: &'a [Inst]) -> Self {
        let region = |inst| regions.number(func.block_of(inst));
        let mut last_in_block = FxHashMap::default();
        for &write in writes {
            let last = last_in_block.entry(func.block_of(write)).or_insert(write);
            if func.precedes(*last, write) {
                *last = write;
            }
        }
        let capture_regions = captures.iter().map(|each| region(each.operand.user));
        LaterWrites {
            func,
            regions,
            writes,
            first_region: capture_regions.min().flatten(),
            last_in_block,
            in_region: writes.iter().map(|&write| (region(write), write)).collect(),
            beyond: None,
        }
    }

    fn after(&mut self, closure: Inst) -> Option<Inst> {
        let (func, block) = (self.func, self.func.block_of(closure));
        let below = self.last_in_block.get(&block);
        let below = below.filter(|&&write| func.precedes(closure, write));
        let around = self.in_region.get(&self.regions.number(block));
        let around = around.filter(|_| self.regions.is_in_cycle(&func, block));
        if let Some(&write) = below.or(around) {
            return Some(write);
        }
        if self.beyond.is_none() {
            self.beyond = Some(self.walk_back());
        }
        self.beyond.as_ref()?.get(&block).copied()
    }

    fn walk_back(&self) -> FxHashMap<Block, Inst> {
        let func = self.func;
        let starts = self
            .writes
            .iter()
            .map(|&write| (func.block_of(write), write));
        let (mut pending, mut beyond) = (starts.collect::<VecDeque<_>>(), FxHashMap::default());
        while let Some((block, write)) = pending.pop_front() {
            for above in func.predecessors(block) {
                if self.regions.number(above) >= self.first_region && !beyond.contains_key(&above) {
                    beyond.insert(above, write);
                    pending.push_back((above, write));
                }
            }
        }
        beyond
    }
}

/// The fewest blocks that lead from `first` to `second`, which must be able to follow it.
/// Empty if the search is given up.
fn path_between(func: Func, regions: &Regions, first: Inst, second: Inst) -> Vec<Block> {
    let (start, goal) = (func.block_of(first), func.block_of(second));
    if start == goal && func.precedes(first, second) {
        return vec![start];
    }
    let (mut pending, mut onward) = (VecDeque::from([goal]), FxHashMap::default());
    while let Some(block) = pending.pop_front().filter(|_| !onward.contains_key(&start)) {
        if onward.len() > limits::PATH_SEARCH {
            return Vec::new();
        }
        for above in func.predecessors(block) {
            if regions.number(above) >= regions.number(start) && !onward.contains_key(&above) {
                onward.insert(above, block);
                pending.push_back(above);
            }
        }
    }
    let between = std::iter::successors(onward.get(&start), |block| onward.get(block));
    let between = between.copied().take_while(|&block| block != goal);
    [start].into_iter().chain(between).chain([goal]).collect()
}
