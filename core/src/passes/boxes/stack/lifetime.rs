//! Where a box dies: after the last release of itself, its copies and the closures that hold it.

use super::reason::Why;
use crate::analysis::{DeadEnds, LiveRange};
use crate::ir::{Block, Body, Flag, Func, Inst, Opcode, Row, Use, Value};
use crate::passes::boxes::family::{renames, uses_through};
use crate::passes::boxes::regions::Regions;
use crate::trace::{Cue, Recorder, Role};
use crate::types::Convention;
use rustc_hash::FxHashSet;

/// What all the boxes of a function share.
pub struct Terrain {
    dead_ends: DeadEnds,
    regions: Regions,
}

impl Terrain {
    pub fn of(body: &Body) -> Terrain {
        Terrain {
            dead_ends: DeadEnds::of(body),
            regions: Regions::of(body),
        }
    }

    /// On the way to a trap, references may leak, so what looks like the last release need not be.
    /// An endless loop is the exception: leaking there would take memory without bound.
    fn may_leak_in(&self, body: &Body, block: Block) -> bool {
        self.dead_ends.contains(block) && !self.regions.is_in_cycle(body, block)
    }

    /// Whether a path from `block` returns, or comes round to allocate in `home` again.
    fn must_free(&self, body: &Body, home: Block, block: Block) -> bool {
        let region = self.regions.number(block);
        let comes_round =
            region == self.regions.number(home) && self.regions.is_in_cycle(body, block);
        region.is_some() && (comes_round || !self.dead_ends.contains(block))
    }
}

/// A row below which the slot is done with.
pub struct End {
    pub row: Row,
    pub destroys_contents: bool,
}

pub struct Lifetime {
    pub ends: Vec<End>,
}

impl Lifetime {
    /// `None` where a path leaves the function and does not release the box.
    pub fn of(func: Func, trace: &Recorder, terrain: &Terrain, boxed: Value) -> Option<Lifetime> {
        let (users, releases) = users_and_releases(func, boxed);
        let range = LiveRange::of(&func, func.defining_row(boxed)?, users);
        trace.show(|| {
            let (name, stretches) = ("Life of the box".into(), range.stretches());
            [Cue::Range { name, stretches }]
        });
        let (mut ends, mut lasts) = (Vec::new(), Vec::new());
        let mut leaks: Vec<_> = range.exits(&func).map(|(_, to)| to).collect();
        for row in range.ends() {
            let last = match row {
                Row::Inst(last) if releases.contains(&last) => last,
                _ => {
                    leaks.push(func.block_of_row(row));
                    continue;
                }
            };
            let is_empty = func.opcode(last) == Opcode::DeallocBox;
            let is_skipped = match is_empty {
                true => func[last].has(Flag::DeadEnd),
                false => terrain.may_leak_in(&func, func.block_of(last)),
            };
            if is_skipped && terrain.dead_ends.contains(func.block_of(last)) {
                continue;
            }
            let rows = match func[last].is_terminator() {
                true => func[last].successors().map(Row::Label).collect(),
                false => vec![row],
            };
            for row in rows {
                if matches!(row, Row::Label(next) if func.single_predecessor(next).is_none()) {
                    leaks.push(func.block_of_row(row));
                }
                let destroys_contents = !is_empty;
                ends.push(End {
                    row,
                    destroys_contents,
                });
            }
            trace.mark(last, Role::Use);
            lasts.push(last);
        }
        let home = func.block_of_row(range.definition());
        if let Some(block) =
            (leaks.into_iter()).find(|&block| terrain.must_free(&func, home, block))
        {
            trace.mark(Row::Label(block), Role::Obstacle);
            trace.step(func, Why::NoLastRelease { boxed, block });
            return None;
        }
        trace.step(func, Why::Ends { boxed, lasts });
        Some(Lifetime { ends })
    }
}

/// Everything that needs the box alive, and those of them that give up a reference.
fn users_and_releases(func: Func, boxed: Value) -> (Vec<Inst>, FxHashSet<Inst>) {
    let (mut users, mut releases) = (Vec::new(), FxHashSet::default());
    let holds = |opcode| renames(opcode) || opcode == Opcode::PartialApply;
    for operand in uses_through(func, boxed, holds) {
        let first = users.len();
        // A coroutine holds its arguments until it finishes.
        match func.coroutine_token(operand.user) {
            Some(token) => users.extend(func.users(token)),
            None => users.push(operand.user),
        }
        if is_release(func, operand) {
            releases.extend(&users[first..]);
        }
        users.push(operand.user);
    }
    (users, releases)
}

fn is_release(func: Func, operand: Use) -> bool {
    match func.opcode(operand.user) {
        Opcode::DestroyValue | Opcode::StrongRelease | Opcode::DeallocBox => true,
        opcode if opcode.is_full_apply() => match func.passed_by(operand) {
            Some(passed) => passed.convention == Convention::Owned,
            None => func.operand_ownership(operand).is_consuming(),
        },
        _ => false,
    }
}
