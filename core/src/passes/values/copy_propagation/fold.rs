//! Hands a variable's value to the call that comes last in its scope, instead of a copy.
//!
//! ```text
//! %b = begin_borrow [lexical] %v        %m = move_value [lexical] %v
//! %c = copy_value %b               =>   %b = begin_borrow [lexical] %m
//! apply %take(%c)                       end_borrow %b
//! end_borrow %b                         apply %take(%m)
//! destroy_value %v
//! ```
//!
//! Legal because the callee's argument is lexical too, and nothing happens between the call and the destroy.

use rustc_hash::FxHashSet;

use super::scopes::scope_ends;
use super::shrink::uses_with_copies;
use super::{Propagation, copied_from, is_or_copies, is_slight};
use crate::analysis::{Dominators, LiveRange};
use crate::ir::{Flag, Func, Inst, InstData, Opcode, OperandOwnership, Row, Use};
use crate::trace::{Narrator, Reason, Role};
use crate::types::Convention;

/// One way out of the scope: an `end_borrow`, and the owner's destroy soon after it.
struct Exit {
    end: Inst,
    destroy: Inst,
    /// The arguments of the call just above that are copies of the borrow; none if it cannot take the value.
    arguments: Vec<Use>,
}

impl Propagation<'_, '_> {
    /// Gives the new `move_value`.
    pub fn fold_destroys(&mut self, borrow: Inst) -> Option<Inst> {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        let (owner, borrowed) = (func[borrow].operand(0), func[borrow].results[0]);
        let exits = func[borrow]
            .has(Flag::Lexical)
            .then(|| plan(func, borrow))??;
        if !self
            .shape
            .dominators
            .get_or_init(|| Dominators::of(&func))
            .is_reachable(func.block_of(borrow))
        {
            return None;
        }
        trace.turn_to(Some(borrowed));
        trace.phase("Fold lexical destroys");
        let move_value = InstData::new(Opcode::MoveValue)
            .with_flag(Flag::Lexical, true)
            .with_operand(owner);
        let moved_by = self.editor.insert(func.before(borrow), move_value);
        let moved = self.editor.func()[moved_by].results[0];
        self.editor.set_operand(
            Use {
                user: borrow,
                index: 0,
            },
            moved,
        );
        let mut calls = Vec::new();
        for Exit {
            end,
            destroy,
            arguments,
        } in exits
        {
            let Some((&first, others)) = arguments.split_first() else {
                self.editor.set_operand(
                    Use {
                        user: destroy,
                        index: 0,
                    },
                    moved,
                );
                continue;
            };
            let copy = self.editor.func().used_value(first);
            self.editor.set_operand(first, moved);
            if !self.remove_if_dead(copy) {
                self.editor.insert(
                    self.editor.func().before(first.user),
                    InstData::new(Opcode::DestroyValue).with_operand(copy),
                );
            }
            for &other in others {
                let copy = self
                    .editor
                    .func()
                    .defining_inst(self.editor.func().used_value(other));
                copy.into_iter()
                    .for_each(|user| self.editor.set_operand(Use { user, index: 0 }, moved));
            }
            self.editor
                .move_to(end, self.editor.func().before(first.user));
            self.editor.merge(destroy, first.user);
            trace.mark(first.user, Role::Subject);
            calls.push(first.user);
        }

        self.note_if_dead(borrowed);
        self.editor.step(Folded {
            borrow,
            calls: &calls,
        });
        Some(moved_by)
    }
}

fn plan(func: Func, borrow: Inst) -> Option<Vec<Exit>> {
    let (owner, borrowed) = (func[borrow].operand(0), func[borrow].results[0]);
    let mut exits = Vec::new();
    for end in func
        .uses(borrowed)
        .filter(|&each| func.ends_lifetime(each))
        .map(|each| each.user)
    {
        let mut following = std::iter::successors(func.next(end), |&inst| func.next(inst))
            .take_while(|&inst| is_slight(func.opcode(inst)));
        let destroy = following.find(|&inst| {
            func.opcode(inst) == Opcode::DestroyValue && func[inst].operand(0) == owner
        })?;
        exits.push(Exit {
            end,
            destroy,
            arguments: Vec::new(),
        });
    }
    let call_above = |exit: &Exit| {
        func.previous(exit.end)
            .filter(|&above| func.opcode(above) == Opcode::Apply)
    };
    exits.iter().find_map(call_above)?;

    // The owner is about to be moved, so nothing else may need it from the borrow to the destroys.
    let held = LiveRange::of(
        &func,
        Row::Inst(borrow),
        exits.iter().map(|exit| exit.destroy),
    );
    let destroys: FxHashSet<_> = exits.iter().map(|exit| exit.destroy).collect();
    let is_held = |user: Inst| !destroys.contains(&user) && held.contains(&func, user);
    let left_open: FxHashSet<_> =
        crate::analysis::postorder_from(held.exits(&func).map(|(_, to)| to), |block| {
            func.body().successors(block)
        })
        .into_iter()
        .collect();
    for operand in func.uses(owner).filter(|each| each.user != borrow) {
        let ends = match func.operand_ownership(operand) {
            OperandOwnership::PointerEscape | OperandOwnership::Unknown => return None,
            OperandOwnership::Borrow => scope_ends(func, operand)?,
            _ => Default::default(),
        };
        let conflicts = |each: Use| {
            is_held(each.user)
                || left_open.contains(&func.block_of(each.user))
                || func.operand_ownership(each) == OperandOwnership::Reborrow
        };
        if ends.into_iter().chain([operand]).any(conflicts) {
            return None;
        }
    }

    let uses: FxHashSet<_> = uses_with_copies(func, borrowed).ok()?.into_iter().collect();
    for exit in &mut exits {
        let arguments: Vec<_> = call_above(exit)
            .into_iter()
            .flat_map(|call| func.operands(call))
            .filter(|each| uses.contains(each))
            .collect();
        let takes_copy = |&each: &Use| {
            let value = func.used_value(each);
            copied_from(func, value).is_some()
                && is_or_copies(func, value, borrowed)
                && func
                    .passed_by(each)
                    .is_some_and(|passed| passed.convention == Convention::Owned)
        };
        if arguments.iter().all(takes_copy) {
            exit.arguments = arguments;
        }
    }
    exits
        .iter()
        .any(|exit| !exit.arguments.is_empty())
        .then_some(exits)
}

struct Folded<'a> {
    borrow: Inst,
    calls: &'a [Inst],
}

impl Reason for Folded<'_> {
    fn sentence(&self, say: Narrator) -> String {
        let calls = say.list(self.calls.iter().map(|&call| say.inst_in_block(call)));
        let borrowed = say.value(say.func[self.borrow].results[0]);
        format!(
            "The variable {borrowed} dies right after {calls} takes a copy of it, so the call takes the value itself, and the copy and the destroy go."
        )
    }
}
