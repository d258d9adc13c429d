//! Restores last-in, first-out order among stack allocations, by freeing the older ones later.
//!
//! ```text
//! %a = alloc_stack $A        =>  %a = alloc_stack $A
//! %b = alloc_stack $B            %b = alloc_stack $B
//! dealloc_stack %a               use %b
//! use %b                         dealloc_stack %b
//! dealloc_stack %b               dealloc_stack %a
//! ```
//!
//! Legal because freeing a slot runs no code, so keeping it longer changes nothing. A path that
//! never returns need not free anything, and may not where the paths into it disagree on the stack.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::regions::Regions;
use crate::analysis::DeadEnds;
use crate::ir::{Block, Func, Inst, Value};
use crate::trace::{Editor, Narrator, Reason, Role};

/// Each allocation must be freed exactly once on every path that leaves the function.
/// Every change is made in a step of its own phase; with nothing to repair there is no step.
pub(crate) fn repair_nesting(editor: &mut Editor) {
    let Plan { early, late, .. } = Plan::of(editor.func());
    if early.is_empty() {
        return;
    }
    editor.trace.phase("Stack nesting");
    editor.trace.turn_to(None);
    let mut spare = early;
    let mut settled = FxHashMap::default();
    for (blocker, waiting) in late {
        let mut above = blocker;
        for &slot in &waiting {
            let at = editor.func().after(above);
            above = match spare.get_mut(&slot).and_then(Vec::pop) {
                Some(dealloc) => {
                    editor.move_to(dealloc, at);
                    dealloc
                }
                None => editor.split(settled[&slot], at),
            };
            settled.insert(slot, above);
            editor.trace.mark(above, Role::Subject);
        }
        editor.trace.mark(blocker, Role::Obstacle);
        editor.step(Why::Waits { waiting, blocker });
    }
    for (slot, deallocs) in spare.into_iter().filter(|(_, left)| !left.is_empty()) {
        let blocks = deallocs
            .iter()
            .map(|&dealloc| editor.func().block_of(dealloc))
            .collect();
        let twin = settled.get(&slot).copied();
        for dealloc in deallocs {
            match twin {
                Some(twin) => editor.merge(dealloc, twin),
                None => editor.remove(dealloc),
            }
        }
        editor.step(Why::Dropped { slot, blocks });
    }
}

/// The stack at one point.
#[derive(Clone, Default, PartialEq)]
struct Stack {
    top: Option<Value>,
    /// Allocations whose deallocation has been passed while they were not on top.
    waiting: Rc<FxHashSet<Value>>,
    /// The last join, on the way here, of paths that disagreed. What is older cannot be freed.
    base: Option<Block>,
}

#[derive(Default)]
struct Plan {
    /// The deallocations that cannot stay where they are, by allocation.
    early: IndexMap<Value, Vec<Inst>, FxBuildHasher>,
    /// Each deallocation that uncovers waiting allocations, with those, newest first.
    late: Vec<(Inst, Vec<Value>)>,
    /// For each allocation, the `top` and `base` that it found.
    found: FxHashMap<Value, (Option<Value>, Option<Block>)>,
}

impl Plan {
    fn of(func: Func) -> Plan {
        let (regions, dead_ends) = (Regions::of(&func), DeadEnds::of(&func));
        let mut plan = Plan::default();
        let mut at_region = FxHashMap::<_, Stack>::default();
        let mut at_block = FxHashMap::default();
        for &block in &regions.order {
            let region = regions.number(block);
            let mut stack = (at_block.remove(&block))
                .or_else(|| at_region.remove(&region))
                .unwrap_or_default();
            for inst in func.insts(block) {
                plan.pass(func, inst, &mut stack);
            }
            for next in func.successors(block) {
                if regions.number(next) == region {
                    at_block.entry(next).or_insert_with(|| stack.clone());
                    continue;
                }
                let entering = at_region.entry(regions.number(next));
                let entering = entering.or_insert_with(|| stack.clone());
                if dead_ends.contains(next) && *entering != stack {
                    *entering = Stack {
                        base: Some(next),
                        ..Stack::default()
                    };
                }
            }
        }
        plan
    }

    fn pass(&mut self, func: Func, inst: Inst, stack: &mut Stack) {
        if let Some(slot) = func.stack_allocation(inst) {
            self.found
                .insert(slot, (stack.top.replace(slot), stack.base));
        }
        let Some((slot, &(below, base))) =
            (func.stack_deallocation(inst)).and_then(|slot| Some((slot, self.found.get(&slot)?)))
        else {
            return;
        };
        if stack.top != Some(slot) {
            self.early.entry(slot).or_default().push(inst);
            if base == stack.base {
                Rc::make_mut(&mut stack.waiting).insert(slot);
            }
            return;
        }
        stack.top = below;
        let mut uncovered = Vec::new();
        while let Some(top) = stack.top.filter(|top| stack.waiting.contains(top)) {
            Rc::make_mut(&mut stack.waiting).remove(&top);
            stack.top = self.found[&top].0;
            uncovered.push(top);
        }
        if !uncovered.is_empty() {
            self.late.push((inst, uncovered));
        }
    }
}

enum Why {
    Waits { waiting: Vec<Value>, blocker: Inst },
    Dropped { slot: Value, blocks: Vec<Block> },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        match self {
            Why::Waits { waiting, blocker } => format!(
                "The stack must be freed newest first, so freeing {} waits until after {} frees the newer {}.",
                say.list(waiting.iter().map(|&slot| say.value(slot))),
                say.inst_in_block(*blocker),
                say.value(say.func[*blocker].operand(0)),
            ),
            Why::Dropped { slot, blocks } => format!(
                "{} is not known to be the newest thing on the stack in {}, so it is not freed there: each path on from there frees it later or never returns.",
                say.value(*slot),
                say.blocks(blocks),
            ),
        }
    }
}
