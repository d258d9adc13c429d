//! Removes the copies that a value does not need, and ends lifetimes as early as they may end.
//!
//! ```text
//! %1 = apply %make()          %1 = apply %make()
//! %2 = copy_value %1     =>   apply %use(%1)
//! apply %use(%2)              apply %take(%1)
//! apply %take(%2)
//! destroy_value %1
//! ```
//!
//! Legal because a value and its copies are one object: it is enough that one of them is alive at
//! each use, and at each deinit barrier that one of them was alive at.
//!
//! The phases come in Swift's order, which the result depends on.

mod borrowed;
mod dead;
mod defs;
mod enclosing;
mod fold;
mod fragments;
mod moves;
mod owned;
mod reach;
mod rewrite;
mod scopes;
mod settled;
mod shrink;
#[cfg(test)]
mod tests;

use cranelift_entity::EntitySet;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::{DeadEnds, Dominators, Landmarks, Lexical};
use crate::ir::{Func, Inst, Opcode, Ownership, Value};
use crate::trace::Editor;

/// The most uses that a borrowed value may have and still be looked at again after each borrow.
const EAGER_USES: usize = 200;

pub fn run(editor: &mut Editor) {
    let func = editor.func();
    if !func.function.has_ownership {
        return editor.step(super::NoOwnership);
    }
    let (revision, insts): (_, Vec<_>) = (func.function.revision, func.all_insts().collect());
    let with = |opcode| {
        insts
            .iter()
            .copied()
            .filter(|&inst| func.opcode(inst) == opcode)
            .collect::<Vec<_>>()
    };
    let [borrows, moves] = [Opcode::BeginBorrow, Opcode::MoveValue].map(with);
    let arguments: Vec<_> = func
        .entry()
        .into_iter()
        .flat_map(|entry| func.body().arguments(entry))
        .collect();
    let mut pass = Propagation::new(editor, &insts);

    borrows
        .into_iter()
        .for_each(|borrow| pass.tighten_borrow(borrow));
    moves
        .into_iter()
        .for_each(|each| pass.remove_redundant_move(each));
    for argument in arguments {
        pass.canonicalize_owned(argument);
    }
    pass.remove_dead();
    while let Some(argument) = pass.borrowed_arguments.pop() {
        pass.remove_copies_of_borrowed(argument);
        pass.remove_dead();
    }
    while let Some(root) = pass.owned_roots.pop() {
        if pass.editor.func().is_defined(root) && pass.canonicalize_owned(root) {
            pass.note_if_dead(root);
        }
    }
    pass.remove_dead();
    if editor.func().function.revision != revision {
        enclosing::update(editor);
    }
}

/// What the phases share. None of them changes the control-flow graph.
struct Propagation<'p, 'e> {
    editor: &'p mut Editor<'e>,
    shape: Shape,
    /// Owned values whose copies and destroys are yet to be looked at, the newest first.
    owned_roots: IndexSet<Value, FxBuildHasher>,
    borrowed_arguments: IndexSet<Value, FxBuildHasher>,
    dead: IndexSet<Inst, FxBuildHasher>,
    /// Values whose turn the trace has shown; a later turn that changes nothing is left out.
    narrated: FxHashSet<Value>,
    settled: FxHashMap<Value, settled::Settled>,
}

struct Shape {
    dead_ends: DeadEnds,
    has_dead_ends: bool,
    /// `None` if the function has no access.
    accesses: Option<Landmarks>,
    barriers: Landmarks,
    /// What is not slight.
    weighty: Landmarks,
    dominators: std::cell::OnceCell<Dominators>,
}

impl<'p, 'e> Propagation<'p, 'e> {
    fn new(editor: &'p mut Editor<'e>, insts: &[Inst]) -> Self {
        let func = editor.func();
        let dead_ends = DeadEnds::of(&func);
        let shape = Shape {
            has_dead_ends: func.blocks().any(|block| dead_ends.contains(block)),
            dead_ends,
            accesses: Landmarks::of_accesses(func),
            barriers: Landmarks::new(func, |func, inst| func.may_be_barrier(inst)),
            weighty: Landmarks::new(func, |func, inst| !is_slight(func.opcode(inst))),
            dominators: Default::default(),
        };
        let mut pass = Propagation {
            editor,
            shape,
            owned_roots: Default::default(),
            borrowed_arguments: Default::default(),
            dead: Default::default(),
            narrated: Default::default(),
            settled: Default::default(),
        };
        let mut followed = EntitySet::new();
        for &inst in insts {
            let func = pass.editor.func();
            let value = match func.opcode(inst) {
                Opcode::CopyValue => func[inst].results[0],
                Opcode::DestroyValue => func[inst].operand(0),
                _ => continue,
            };
            pass.queue_while(value, &mut |value| followed.insert(value));
        }
        pass
    }

    /// Gives a turn to the value that `value` is a copy of.
    fn queue(&mut self, value: Value) {
        self.queue_while(value, &mut |_| true);
    }

    /// Goes up a chain of copies only as far as `is_new` holds.
    fn queue_while(&mut self, mut value: Value, is_new: &mut dyn FnMut(Value) -> bool) {
        let func = self.editor.func();
        if func.ownership(value) != Ownership::Owned || !is_new(value) {
            return;
        }
        while let Some(source) = copied_from(func, value) {
            if func.ownership(source) != Ownership::Owned {
                if let Some(argument) = borrowed::argument_behind(func, source) {
                    self.borrowed_arguments.insert(argument);
                    return;
                }
                break;
            }
            // Where a lexical root cannot be looked at, Swift still gives its copies a turn.
            if func.lexical(source) != Lexical::No {
                self.owned_roots.insert(value);
            }
            if !is_new(source) {
                return;
            }
            value = source;
        }
        self.owned_roots.insert(value);
    }

    /// Shrinks a borrow scope, then what it borrows from, for as long as folding makes room for more.
    fn tighten_borrow(&mut self, borrow: Inst) {
        for round in 0.. {
            if !self.editor.func().is_placed(borrow) {
                return;
            }
            let shrank = self.shrink_scope(borrow);
            let owner = self.editor.func()[borrow].operand(0);
            if (round > 0 && !shrank) || self.editor.func().ownership(owner) != Ownership::Owned {
                return;
            }
            // Each turn visits all of the owner's uses, so one with very many borrows waits for its own turn.
            if self.editor.func().uses(owner).len() > EAGER_USES {
                return self.queue(owner);
            }
            if !self.canonicalize_owned(owner) && round > 0 {
                return;
            }
            let Some(moved) = self.fold_destroys(borrow) else {
                return;
            };
            self.canonicalize_owned(self.editor.func()[moved].results[0]);
            self.remove_redundant_move(moved);
        }
    }
}

fn copied_from(func: Func, value: Value) -> Option<Value> {
    func.defined_by(value, Opcode::CopyValue)
        .map(|copy| copy.operand(0))
}

/// Whether `value` is `original`, or a copy of it at any remove.
fn is_or_copies(func: Func, value: Value, original: Value) -> bool {
    std::iter::successors(Some(value), |&each| copied_from(func, each)).any(|each| each == original)
}

/// Instructions that do too little to be worth moving a destroy past.
fn is_slight(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        DebugValue
            | DestroyValue
            | CopyValue
            | BeginBorrow
            | EndBorrow
            | FunctionRef
            | Enum
            | Struct
    )
}
