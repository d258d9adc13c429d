//! Whether the source can stand in for the temporary for as long as that holds its value.

use rustc_hash::FxHashSet;

use super::Temporary;
use super::reasons::Obstacle;
use crate::analysis::memory::Location;
use crate::ir::{Flag, Func, Inst, Opcode};

/// The instructions below `first`, down to and including `last`, or else to the end of the block.
fn down_to<'a>(func: Func<'a>, first: Inst, last: Option<Inst>) -> impl Iterator<Item = Inst> + 'a {
    let next = move |&inst: &Inst| func.next(inst).filter(|_| Some(inst) != last);
    std::iter::successors(Some(first), next).skip(1)
}

pub struct Overlap<'a> {
    func: Func<'a>,
    temporary: Temporary,
    last_read: Inst,
    source: Location<'a>,
}

impl<'a> Overlap<'a> {
    pub fn of(func: Func<'a>, temporary: Temporary, last_read: Inst) -> Overlap<'a> {
        let source = Location::of(func, temporary.source);
        Overlap {
            func,
            temporary,
            last_read,
            source,
        }
    }

    /// The first instruction that may change the source while the temporary is still needed.
    pub fn first_change(&self) -> Option<Inst> {
        let Overlap {
            func,
            temporary,
            last_read,
            ..
        } = *self;
        // An instruction reads before it writes, but a callee may do either first. And where the value
        // is moved, the source must still hold it after the last read, to be destroyed there.
        let last_counts = match func.opcode(last_read) {
            _ if last_read == temporary.fill => false,
            Opcode::DestroyAddr => false,
            opcode => opcode.is_full_apply() || opcode == Opcode::Yield || temporary.takes,
        };
        down_to(func, temporary.read, Some(last_read))
            .filter(|&inst| inst != last_read || last_counts)
            .find(|&inst| self.source.may_be_written_by(inst))
    }

    /// Those of the temporary's debug values that come after the source may have changed.
    pub fn stale(&self, debug_values: &[Inst]) -> Vec<Inst> {
        let func = self.func;
        let last = debug_values.iter().copied().max_by_key(|&it| func.rank(it));
        let mut watched = last
            .into_iter()
            .flat_map(|last| down_to(func, self.temporary.read, Some(last)));
        let change = watched.find(|&inst| self.source.may_be_written_by(inst));
        let is_stale = |&it: &Inst| change.is_some_and(|change| func.precedes(change, it));
        debug_values.iter().copied().filter(is_stale).collect()
    }

    fn destroys(&self) -> Vec<Inst> {
        (self
            .func
            .users_with(self.temporary.slot, Opcode::DestroyAddr))
        .collect()
    }

    /// The instructions between the last read and any of `pending`.
    fn above(&self, mut pending: Vec<Inst>) -> Vec<Inst> {
        let func = self.func;
        let (mut tail, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(below) = pending.pop() {
            let start = func
                .previous(below)
                .is_none()
                .then(|| func.predecessors(func.block_of(below)));
            let above = func
                .previous(below)
                .into_iter()
                .chain(start.into_iter().flatten().filter_map(|it| func.last(it)));
            for inst in above.filter(|&inst| inst != self.last_read && seen.insert(inst)) {
                tail.push(inst);
                pending.push(inst);
            }
        }
        tail
    }

    /// A lexical copy keeps its value alive past barriers even after the source has let go of it.
    pub fn check_lexical_tail(&self) -> Result<(), Obstacle> {
        let (func, slot) = (self.func, self.temporary.slot);
        if self.temporary.takes || func.is_marked_lexical(slot) != Some(true) {
            return Ok(());
        }
        let mut barriers = self.above(self.destroys());
        barriers.retain(|&inst| func.deinit_barrier(inst).is_some());
        let mut spanned = self.above(barriers.clone()).into_iter().chain(barriers);
        let change = spanned.find(|&inst| self.source.may_be_written_by(inst));
        change.map_or(Ok(()), |inst| Err(Obstacle::OutlivesSource(inst)))
    }

    /// What reuses the source before a value that was moved out of it is destroyed.
    /// The destroy must then move up to the last read.
    pub fn reuse_before_destroy(&self) -> Result<Option<Inst>, Obstacle> {
        let Overlap {
            func,
            temporary,
            last_read,
            ..
        } = *self;
        if !temporary.takes || func.opcode(last_read) == Opcode::DestroyAddr {
            return Ok(None);
        }
        let tail = self.above(self.destroys());
        let Some(&reuse) = tail
            .iter()
            .rfind(|&&inst| self.source.may_be_written_by(inst))
        else {
            return Ok(None);
        };
        if func.facts(func.ty(temporary.slot)).copyable != Some(true) {
            return Err(Obstacle::FixedDeinit(reuse));
        }
        let barrier = tail
            .iter()
            .find_map(|&inst| Some((inst, func.deinit_barrier(inst)?)));
        barrier.map_or(Ok(Some(reuse)), |(barrier, cause)| {
            Err(Obstacle::Barrier {
                reuse,
                barrier,
                cause,
            })
        })
    }

    /// The `end_access` of the source that comes before the last read, if it can move below that.
    ///
    /// Like Swift, this starts at the `store` of a pair, so an access that ends between the `load` and the
    /// `store` stays as it is. Where nothing reads the temporary, Swift checks the whole rest of the block.
    pub fn access_to_extend(&self) -> Result<Option<Inst>, Obstacle> {
        let Overlap {
            func,
            temporary,
            last_read,
            ..
        } = *self;
        let last = Some(last_read).filter(|&it| it != temporary.fill);
        let mut extended: Option<(Inst, Location)> = None;
        for inst in down_to(func, temporary.fill, last).take(if last.is_some() {
            usize::MAX
        } else {
            FURTHEST_AFTER_UNREAD
        }) {
            let opcode = func.opcode(inst);
            if let Some((end, accessed)) = &extended {
                let is_marker = matches!(
                    opcode,
                    Opcode::BeginAccess | Opcode::EndAccess | Opcode::BeginUnpairedAccess
                );
                let ends_block = Some(inst) == last && func[inst].is_terminator();
                if is_marker || ends_block || accessed.may_be_written_by(inst) {
                    return Err(Obstacle::AccessEnds {
                        end: *end,
                        blocker: inst,
                        is_read: last.is_some(),
                    });
                }
            } else if opcode == Opcode::EndAccess
                && Some(inst) != last
                && let Some(begin) = func.defined_by(func[inst].operand(0), Opcode::BeginAccess)
                && begin.has(Flag::Read)
                && self.source.may_alias(begin.operand(0))
            {
                extended = Some((inst, Location::of(func, begin.operand(0))));
            }
        }
        Ok(last.and(extended).map(|(end, _)| end))
    }
}

/// Keeps that check, which protects nothing, from making a long block quadratic.
const FURTHEST_AFTER_UNREAD: usize = 500;
