//! Moves the destroy of a variable in memory up to its last use.
//!
//! ```text
//! %x = load [copy] %slot      =>   %x = load [take] %slot
//! %n = integer_literal …           %n = integer_literal …
//! destroy_addr %slot
//! ```
//!
//! Legal because the memory belongs to this function alone and every use of it is in sight. A
//! destroy never passes a use, nor a deinit barrier unless the language lets this variable die early.
//! An assignment is a destroy followed by an initialization, and its destroy moves like any other.

mod flow;
mod fold;
mod landings;
mod reasons;
mod rewrite;
mod storage;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;

use crate::analysis::Landmarks;
use crate::ir::{Flag, Func, Opcode, Value};
use crate::passes::values::lifetime::Hold;
use crate::settings::Rules;
use crate::trace::{Editor, Role};
use crate::types::Convention;
use flow::Flow;
use landings::Plan;
use reasons::{Exemption, Why};
use storage::Storage;

pub fn run(editor: &mut Editor) {
    if editor.func().function.has_ownership {
        let landmarks = OnceCell::new();
        for root in roots(editor.func()) {
            hoist(editor, root, &landmarks);
        }
    }
}

/// From the inside out: modify accesses, stack slots, then indirect arguments.
fn roots(func: Func) -> Vec<Value> {
    let (mut accesses, mut slots) = (Vec::new(), Vec::new());
    for inst in func.all_insts() {
        match func.opcode(inst) {
            Opcode::BeginAccess if func[inst].has(Flag::Modify) => {
                accesses.extend(func[inst].result())
            }
            Opcode::AllocStack => slots.extend(func[inst].result()),
            _ => {}
        }
    }
    let arguments = func
        .entry()
        .into_iter()
        .flat_map(|entry| func.body().arguments(entry));
    let arguments = arguments.filter(|&argument| func.is_address(argument));
    accesses
        .into_iter()
        .rev()
        .chain(slots)
        .chain(arguments)
        .collect()
}

/// Why deinit barriers do not hold the destroys of `root`, if they do not.
fn exemption(func: Func, root: Value, rules: Rules) -> Option<Exemption> {
    match func.defining_inst(root).map(|inst| &func[inst]) {
        Some(access) if access.opcode == Opcode::BeginAccess => Some(Exemption::Modified),
        Some(slot) => {
            let only_lexical_slots_wait =
                rules.include(Rules::Before85334) && !rules.include(Rules::Before60478);
            (only_lexical_slots_wait && !slot.has(Flag::Lexical)).then_some(Exemption::NotLexical)
        }
        None if func.passed_as(root)?.convention == Convention::Inout => Some(Exemption::Inout),
        None => (func.is_marked_lexical(root) == Some(false)).then_some(Exemption::EagerMove),
    }
}

fn hoist(editor: &mut Editor, root: Value, landmarks: &OnceCell<Landmarks>) {
    let (func, trace) = (editor.func(), editor.trace);
    let exemption = exemption(func, root, editor.rules());
    let storage = Storage::of(func, root, exemption.is_none(), !editor.optimizes());
    if storage.destroys.is_empty() {
        return;
    }
    trace.turn_to(Some(root));
    trace.phase("Find uses");
    storage.show(func, trace);
    if let Some(refusal) = storage.refusal {
        refusal
            .culprit()
            .inspect(|&inst| trace.mark(inst, Role::Obstacle));
        return editor.step(Why::Refused(root, refusal));
    }
    let flow = Flow::of(
        func,
        &storage,
        landmarks.get_or_init(|| flow::landmarks(func)),
    );
    let plan = Plan::of(func, &storage, &flow);
    if flow.crosses_blocks() || !plan.climbers.is_empty() {
        editor.step(Why::Surveyed(&storage, exemption));
    }
    if flow.crosses_blocks() {
        trace.phase("Dataflow");
        flow.narrate(func, &storage, trace);
    }
    trace.phase("Hoist");
    for &(destroy, hold) in &plan.kept {
        trace.mark(destroy, Role::Subject);
        hold.and_then(Hold::inst)
            .inspect(|&inst| trace.mark(inst, Role::Obstacle));
        editor.step(Why::Stays(root, destroy, hold));
    }
    if !plan.climbers.is_empty() {
        rewrite::rewrite(editor, &storage, &plan);
    }
}
