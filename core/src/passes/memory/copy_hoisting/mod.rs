//! Moves a `destroy_value` up to the value's last use, where a copy keeps the object alive anyway.
//!
//! ```text
//! %copy = copy_value %0      =>   %copy = copy_value %0
//! apply %use(%0)                  apply %use(%0)
//!                                 destroy_value %0
//! apply %barrier()                apply %barrier()
//! destroy_value %0
//! return %copy                    return %copy
//! ```
//!
//! Legal even across deinit barriers, because this destroy could not have been the object's last.

mod keepers;
mod reasons;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::rows_after;
use crate::analysis::{DeadEnds, Dominators, InteriorUses, LiveRange};
use crate::ir::{Func, Inst, InstData, Opcode, Ownership, Row, Value};
use crate::passes::values::climb::{Landing, LandingKind, climb};
use crate::passes::values::lifetime::Hold;

use crate::trace::{Cue, Editor, Role};
use keepers::Keepers;
use reasons::Why;

/// What is known of the control flow, which this pass does not change.
#[derive(Default)]
struct Graph {
    dead_ends: OnceCell<DeadEnds>,
    dominators: OnceCell<Dominators>,
}

impl Graph {
    fn dead_ends(&self, func: Func) -> &DeadEnds {
        self.dead_ends.get_or_init(|| DeadEnds::of(&func))
    }

    fn dominators(&self, func: Func) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::of(&func))
    }
}

pub fn run(editor: &mut Editor) {
    let func = editor.func();
    let has = |value, opcode| func.users_with(value, opcode).next().is_some();
    let candidates: Vec<_> = (func.all_values())
        .filter(|&value| func.ownership(value) == Ownership::Owned)
        .filter(|&value| has(value, Opcode::CopyValue) && has(value, Opcode::DestroyValue))
        .collect();
    let graph = Graph::default();
    for value in candidates {
        editor.trace.turn_to(Some(value));
        hoist(editor, value, &graph);
    }
}

fn hoist(editor: &mut Editor, value: Value, graph: &Graph) {
    let (func, trace) = (editor.func(), editor.trace);
    let Some(definition) = func.defining_row(value) else {
        return;
    };
    let may_return = |block| !graph.dead_ends(func).contains(block);

    trace.phase("Follow the copies");
    let mut destroys: Vec<_> = func.users_with(value, Opcode::DestroyValue).rev().collect();
    destroys.retain(|&destroy| may_return(func.block_of(destroy)));
    if destroys.is_empty() {
        return editor.step(Why::NeverReturns(value));
    }

    let keepers = Keepers::of(func, value, definition, &destroys, graph);
    keepers.show(func, trace);
    (destroys.iter()).for_each(|&destroy| trace.mark(destroy, Role::Subject));
    destroys.retain(|&destroy| keepers.outlive(func, destroy));
    if destroys.is_empty() {
        keepers
            .failure
            .inspect(|&(inst, _)| trace.mark(inst, Role::Obstacle));
        return editor.step(Why::MayBeLast(value, keepers.failure));
    }
    editor.step(Why::KeptAlive(value, &keepers, &destroys));

    trace.phase("Hoist");
    let interior = InteriorUses::of(func, value);
    if let Some(escape) = interior.escape {
        trace.mark(escape.user, Role::Obstacle);
        return editor.step(Why::Escapes(value, escape.user));
    }
    let leaving: FxHashSet<_> = destroys.iter().copied().collect();
    let users = interior.uses.iter().map(|each| each.user);
    let needed = LiveRange::of(
        &func,
        definition,
        users.filter(|user| !leaving.contains(user)),
    );
    trace.show(|| {
        let name = format!("{} is needed", func.value_name(value)).into();
        [Cue::Range {
            name,
            stretches: needed.stretches(),
        }]
    });
    let mut landings = landings(func, value, &needed);
    landings.retain(|landing| may_return(func.block_of_row(landing.below)));
    let destroy = InstData::new(Opcode::DestroyValue).with_operand(value);
    climb(editor, destroy, &destroys, &landings);
}

/// Where the value is no longer needed, and has not been consumed.
fn landings(func: Func, value: Value, needed: &LiveRange) -> Vec<Landing> {
    let last_users = needed.ends().filter_map(|end| match end {
        Row::Inst(user) if !func.ends_lifetime_of(user, value) => Some(user),
        _ => None,
    });
    let after_uses = last_users.flat_map(|user| {
        rows_after(func, user)
            .into_iter()
            .map(move |row| (row, Hold::Use(user)))
    });
    let on_exits = needed
        .exits(&func)
        .filter_map(|(from, to)| Some((Row::Label(to), Hold::OtherBranch(func.last(from)?))));
    let kind = LandingKind::Stays { is_dead_end: false };
    after_uses
        .chain(on_exits)
        .map(|(below, hold)| Landing { below, hold, kind })
        .collect()
}

impl Func<'_> {
    fn ends_lifetime_of(self, user: Inst, value: Value) -> bool {
        (self.operands(user)).any(|it| self.used_value(it) == value && self.ends_lifetime(it))
    }
}
