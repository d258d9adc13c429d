//! Lets a closure capture a variable's value instead of its box.
//!
//! ```text
//! %box = alloc_box ${ var C }        =>  %box = alloc_box ${ var C }
//! store %c to [init] %field              store %c to [init] %field
//! %copy = copy_value %box                %copy = copy_value %box
//!                                        %0 = project_box %copy, 0
//!                                        %1 = load [copy] %0
//!                                        destroy_value %copy
//! partial_apply %closure(%copy)          partial_apply %clone(%1)
//! ```
//!
//! Legal where every use of the box is known, no closure writes to it, and no path leads from the
//! `partial_apply` to a write: whenever the closure runs, it would read the value that it now holds.

mod closure;
mod loadable;
mod mutations;
mod reason;
mod rewrite;
mod scan;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::family::{allocated_boxes, renames, uses_through};
use super::regions::Regions;
use crate::ir::Opcode;
use crate::trace::Editor;
use reason::Why;

pub fn run(editor: &mut Editor) {
    let (func, trace) = (editor.func(), editor.trace);
    let regions = LazyCell::new(|| Regions::of(&func));
    let mut by_closure = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
    for boxed in allocated_boxes(func) {
        let uses = uses_through(func, boxed, renames);
        if !(uses.iter()).any(|each| func.opcode(each.user) == Opcode::PartialApply) {
            continue;
        }
        trace.turn_to(Some(boxed));
        trace.phase("Scan the uses");
        if !func.function.has_ownership {
            trace.step(func, Why::NoOwnership { boxed });
            continue;
        }
        let Some(found) = scan::scan(func, trace, boxed, &uses) else {
            continue;
        };
        trace.phase("Look for later writes");
        for capture in mutations::unchanging_captures(func, trace, &regions, boxed, found) {
            let closure = capture.operand.user;
            by_closure.entry(closure).or_default().push(capture);
        }
    }
    trace.phase("Clone the closure");
    for (closure, captures) in by_closure {
        rewrite::promote(editor, closure, &captures);
    }
}
