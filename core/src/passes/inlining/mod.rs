//! Puts the body of an always-inline function in the place of each direct call to it.
//!
//! ```text
//! %1 = apply %make()          =>  %1 = apply %make()
//! %2 = function_ref @show         %3 = begin_borrow [lexical] %1
//! apply %2(%1)                    apply %print(%3)
//!                                 end_borrow %3
//! destroy_value %1                destroy_value %1
//! ```
//!
//! A call promises more than its body says: each argument lives until the callee is done with it.
//! That promise goes with the call, so lexical marks take its place; see [`arguments`].

mod arguments;
mod calls;
mod casts;
mod cloner;
mod dead_code;
mod debug_info;
mod eligibility;
mod lowering;
mod reason;
mod splice;
mod substitution;
#[cfg(test)]
mod tests;
mod tidy;

use std::rc::Rc;

use super::boxes::clone::companion;
use super::{Pass, Reach};
use crate::ir::{Func, Function, Inst, Opcode};

use crate::trace::{Cue, Editor, Role};
use calls::MarkedCalls;
use dead_code::DeadCode;
use eligibility::Judge;
use reason::{Inlining, Refusal};
use substitution::Substitution;

pub const PASSES: &[Pass] = &[Pass {
    flag: "always-inline",
    summary: "Replaces each direct call to an always-inline function with that function's body.",
    reach: Reach::CalleesFirst,
    run,
}];

/// Inlining can turn an indirect call into a direct one, without end. Swift gives up as early.
const ROUNDS: usize = 20;

/// A call that is about to be inlined.
struct Site {
    call: Inst,
    callee: Rc<Function>,
    /// Of the callee, in instructions.
    size: usize,
    substitution: Substitution,
}

impl Site {
    fn callee<'a>(&'a self, caller: Func<'a>) -> Func<'a> {
        Func {
            module: caller.module,
            function: &self.callee,
        }
    }
}

fn run(editor: &mut Editor) {
    let (mut marked, mut judge) = (MarkedCalls::default(), Judge::default());
    let mut refused = rustc_hash::FxHashSet::default();
    for round in 0..=ROUNDS {
        let mut calls = marked.find(editor.func());
        calls.retain(|(call, _)| !refused.contains(call));
        let (mut dead_code, mut inlined, mut disturbs_stack) = (DeadCode::default(), false, false);
        for (call, callee) in calls {
            let func = editor.func();
            editor.trace.turn_to(None);
            editor.trace.phase("Choose a call");
            editor.trace.mark(call, Role::Subject);
            let verdict = match round {
                _ if !editor.optimizes() => Err(Refusal::NotOptimizing),
                ROUNDS => Err(Refusal::TooManyRounds),
                _ => judge.admit(func, call, callee),
            };
            match verdict {
                Ok(site) => {
                    disturbs_stack |= func.opcode(call) == Opcode::BeginApply
                        || site.callee.has_ownership != func.function.has_ownership;
                    inlined = true;
                    inline(editor, site, &mut dead_code);
                }
                Err(refusal) => {
                    refused.insert(call);
                    editor.step(Inlining::Refuses { call, refusal });
                }
            }
        }
        if !inlined {
            return;
        }
        editor.trace.turn_to(None);
        editor.trace.phase("Tidy up");
        dead_code.remove(editor);
        tidy::merge_blocks(editor);
        let unreachable = editor.remove_unreachable_blocks();
        if !unreachable.is_empty() {
            editor.step(Inlining::RemovesBlocks(&unreachable));
        }
        if disturbs_stack {
            super::boxes::repair_nesting(editor);
        }
    }
}

fn inline(editor: &mut Editor, site: Site, dead_code: &mut DeadCode) {
    let callee = site.callee(editor.func());
    editor
        .trace
        .show(|| [Cue::Companions(vec![companion(callee, "Callee")])]);
    editor.step(Inlining::Chooses(&site));
    editor.count_inlined(site.size);
    dead_code.suspect_operands(editor.func(), site.call);
    if editor.func().function.has_ownership {
        editor.trace.phase("Keep the arguments alive");
        arguments::protect(editor, &site);
    }
    editor.trace.phase("Splice the body in");
    let spliced = splice::splice(editor, &site);
    dead_code.spare(spliced.returned);
    editor.step(Inlining::Splices(&site));
    for inst in spliced.added {
        casts::cast_by_value(editor, inst);
    }
}
