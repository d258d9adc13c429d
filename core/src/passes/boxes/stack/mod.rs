//! Moves a variable from a heap box to the stack, where the box does not outlive its function.
//!
//! ```text
//! %box = alloc_box ${ var C }          =>  %slot = alloc_stack [lexical] $C
//! %borrow = begin_borrow [lexical] %box
//! %field = project_box %borrow, 0
//! store %c to [init] %field                store %c to [init] %slot
//! apply %local(%borrow)                    apply %clone(%slot)
//! end_borrow %borrow                       destroy_addr %slot
//! destroy_value %box                       dealloc_stack %slot
//! ```
//!
//! Legal where every reference to the box, and every closure that holds one, can be followed to its
//! end. The last of those ends is where the box would have destroyed its contents.

mod attempt;
mod callees;
mod escape;
mod lifetime;
mod reason;
mod rewrite;
#[cfg(test)]
mod tests;

use super::family::allocated_boxes;
use crate::ir::Value;
use crate::trace::Editor;
use callees::Clones;
use escape::Walk;
use lifetime::{Lifetime, Terrain};

/// A box that can move to the stack.
struct Candidate {
    boxed: Value,
    walk: Walk,
    lifetime: Lifetime,
}

pub fn run(editor: &mut Editor) {
    promote_boxes(editor, false);
}

pub fn run_mandatory(editor: &mut Editor) {
    promote_boxes(editor, true);
}

fn promote_boxes(editor: &mut Editor, is_mandatory: bool) {
    let (func, trace) = (editor.func(), editor.trace);
    let terrain = std::cell::LazyCell::new(|| Terrain::of(&func));
    let mut candidates = Vec::new();
    for boxed in allocated_boxes(func) {
        trace.turn_to(Some(boxed));
        trace.phase("Escape walk");
        let Some(walk) = escape::walk(editor, boxed) else {
            continue;
        };
        trace.phase("Lifetime");
        if let Some(lifetime) = Lifetime::of(func, trace, &terrain, boxed) {
            candidates.push(Candidate {
                boxed,
                walk,
                lifetime,
            });
        }
    }
    for is_last_try in [false, true] {
        let specializations = callees::settle(editor, &mut candidates);
        if candidates.is_empty() {
            return;
        }
        let clones = Clones::make(editor, specializations, is_mandatory);
        if attempt::succeeds(editor, &clones, &mut candidates, is_last_try) {
            if is_mandatory {
                editor.superseded.extend(clones.originals());
            }
            return;
        }
        editor.superseded.extend(clones.new);
    }
}
