//! One clone for each function that receives a promoted box, taking the box's address instead.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Candidate;
use super::escape::{Handover, Located};
use super::reason::Why;
use super::rewrite::{dissolve, hoist_noncopyable_marks};
use crate::ir::{Func, FuncId, Ownership, Value};
use crate::passes::boxes::clone::{Form, Specialization, retype_argument};
use crate::passes::boxes::family::{contents, project, renames, uses_through};
use crate::trace::{Editor, Role};
use crate::types::Convention;

pub type Specializations = IndexMap<FuncId, Specialization, FxBuildHasher>;

/// Decides which arguments of which callees become addresses, and drops the boxes that stand in the way.
pub fn settle(editor: &Editor, candidates: &mut Vec<Candidate>) -> Specializations {
    let func = editor.func();
    loop {
        let specializations = gather(candidates);
        let holders = candidates.iter().flat_map(|each| &each.walk.holders);
        let holders: FxHashSet<_> = holders.copied().collect();
        let errors: FxHashMap<_, _> = (specializations.iter())
            .filter_map(|(&id, wanted)| Some((id, wanted.obstacle(func.module)?)))
            .collect();
        let count = candidates.len();
        candidates.retain(
            |&Candidate {
                 boxed, ref walk, ..
             }| {
                let obstacle = walk.handovers.iter().find_map(|handover| {
                    let callee = handover.receiver;
                    if let Some(error) = errors.get(&callee).cloned() {
                        return Some(Why::InvalidCallee {
                            boxed,
                            callee,
                            error,
                        });
                    }
                    let other = stranded_box(func, handover, &specializations[&callee], &holders)?;
                    Some(Why::SharedClone {
                        boxed,
                        callee,
                        other,
                    })
                });
                let Some(why) = obstacle else { return true };
                editor.trace.phase("Specialize callees");
                editor.trace.turn_to(Some(boxed));
                editor.step(why);
                false
            },
        );
        if candidates.len() == count {
            return specializations;
        }
    }
}

fn gather(candidates: &[Candidate]) -> Specializations {
    let mut all = Specializations::default();
    for handover in candidates.iter().flat_map(|each| &each.walk.handovers) {
        let wanted = all.entry(handover.receiver).or_insert(Specialization {
            original: handover.receiver,
            form: Form::Address,
            boxes: Vec::new(),
        });
        if !wanted.unboxes(handover.index) {
            (wanted.boxes).push((handover.index, Convention::InoutAliasable));
        }
    }
    for wanted in all.values_mut() {
        wanted.boxes.sort_by_key(|&(index, _)| index);
    }
    all
}

/// A box that stays on the heap, but that this call would have to pass by address. That is
/// harmless where the call only borrows it; otherwise nothing would be left to own it.
fn stranded_box(
    home: Func,
    Handover { call, .. }: &Handover,
    wanted: &Specialization,
    holders: &FxHashSet<Located<Value>>,
) -> Option<Located<Value>> {
    let func = call.func(home);
    let stranded = func.operands(call.it).filter(|&operand| {
        let is_borrowed = func.opcode(call.it).is_full_apply()
            && (func.passed_by(operand)).is_some_and(|passed| !passed.convention.consumes());
        let index = func.callee_argument_index(operand);
        !is_borrowed && index.is_some_and(|index| wanted.unboxes(index))
    });
    stranded
        .map(|operand| call.beside(func.used_value(operand)))
        .find(|value| !holders.contains(value))
}

pub struct Clones {
    specializations: Specializations,
    /// By original.
    made: FxHashMap<FuncId, FuncId>,
    /// Those that did not exist before.
    pub new: Vec<FuncId>,
    pub is_mandatory: bool,
}

impl Clones {
    pub fn make(
        editor: &mut Editor,
        specializations: Specializations,
        is_mandatory: bool,
    ) -> Clones {
        // Clones can call each other, so all of them exist before any body is rewritten.
        let declared: Vec<_> = (specializations.values().map(|it| it.declare(editor))).collect();
        let made = (specializations.keys().copied()).zip(declared.iter().map(|&(clone, _)| clone));
        let clones = Clones {
            made: made.collect(),
            new: (declared
                .iter()
                .filter_map(|&(clone, is_new)| is_new.then_some(clone)))
            .collect(),
            specializations,
            is_mandatory,
        };
        for (wanted, (clone, is_new)) in clones.specializations.values().zip(declared) {
            if is_new {
                editor.edit_other(clone, |clone| clones.take_addresses(clone, wanted));
            }
        }
        clones
    }

    pub fn originals(&self) -> impl Iterator<Item = FuncId> {
        self.specializations.keys().copied()
    }

    /// Shows each function that the box reaches beside its clone.
    pub fn introduce(&self, editor: &Editor, Candidate { boxed, walk, .. }: &Candidate) {
        let mut shown = FxHashSet::default();
        for &Handover { call, receiver, .. } in &walk.handovers {
            if shown.insert(receiver) {
                self.specializations[&receiver].show(editor, self.made[&receiver]);
                if call.callee.is_none() {
                    editor.trace.mark(call.it, Role::Subject);
                }
                let (boxed, original) = (*boxed, receiver);
                editor.step(Why::Cloned { boxed, original });
            }
        }
    }

    /// Points each call that takes the box at a clone.
    pub fn redirect_calls(&self, editor: &mut Editor, boxed: Value) {
        let func = editor.func();
        let users = uses_through(func, boxed, renames)
            .into_iter()
            .map(|it| it.user);
        let calls = users.filter(|&user| func.opcode(user).is_apply());
        let calls: indexmap::IndexSet<_, FxBuildHasher> = calls.collect();
        for call in calls {
            let func = editor.func();
            let original = (func.referenced_function(func[call].operand(0)))
                .expect("the walk found the callee");
            let (wanted, clone) = (&self.specializations[&original], self.made[&original]);
            wanted.redirect(editor, call, clone, |editor, boxed| {
                let func = editor.func();
                editor.insert_value(func.before(call), project(func.types(), boxed))
            });
        }
    }

    fn take_addresses(&self, editor: &mut Editor, wanted: &Specialization) {
        for &(index, _) in &wanted.boxes {
            let func = editor.func();
            let entry = func.entry().expect("the walk entered the body");
            let argument = func[entry].arguments[index].value;
            let field = contents(func.types(), func.ty(argument)).expect("the walk checked it");
            let address = func.types().address_of(field.ty);
            self.redirect_calls(editor, argument);
            let uses = uses_through(editor.func(), argument, renames);
            retype_argument(editor, argument, address, Ownership::None);
            dissolve(editor, &uses, argument, self.is_mandatory);
            hoist_noncopyable_marks(editor, argument, field.is_mutable);
        }
    }
}
