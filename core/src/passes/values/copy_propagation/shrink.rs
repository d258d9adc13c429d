//! Ends a borrow scope right after the last use or deinit barrier in it.

use rustc_hash::FxHashSet;

use super::scopes::{address_uses, escapes_at, last_scope_ends};
use super::{Propagation, is_or_copies};
use crate::analysis::LiveRange;
use crate::ir::{Func, Inst, InstData, Opcode, OperandOwnership, Row, Use, Value};
use crate::passes::values::climb::{Landing, climb};
use crate::passes::values::lifetime::{Hold, Lifetime};
use crate::trace::{Narrator, Reason, Role};

/// What needs a borrow, its projections or their copies; or else a use that escapes.
/// A copy of the borrow itself needs nothing, since it could as well copy the owner.
pub fn uses_with_copies(func: Func, borrowed: Value) -> Result<Vec<Use>, Use> {
    use OperandOwnership::*;
    let (mut uses, mut pending) = (Vec::new(), vec![(borrowed, true)]);
    let mut seen = FxHashSet::default();
    while let Some((value, is_whole)) = pending.pop() {
        for operand in func.uses(value) {
            let data = &func[operand.user];
            match (data.opcode, func.operand_ownership(operand)) {
                (Opcode::CopyValue, _) => {
                    pending.push((data.results[0], is_whole));
                    uses.extend((!is_whole).then_some(operand));
                }
                _ if escapes_at(func, operand) => return Err(operand),
                (Opcode::Br, _) => return Err(operand),
                (_, NonUse) => {}
                (_, Borrow) => uses.extend(last_scope_ends(func, operand).ok_or(operand)?),
                (_, InteriorPointer | AnyInteriorPointer) => {
                    uses.extend(address_uses(func, operand)?)
                }
                (_, GuaranteedForwarding) => {
                    pending.extend(
                        func.forwarded_results(operand)
                            .into_iter()
                            .filter(|&part| seen.insert(part))
                            .map(|part| (part, false)),
                    );
                    uses.push(operand);
                }
                _ => uses.push(operand),
            }
        }
    }
    Ok(uses)
}

impl Propagation<'_, '_> {
    /// Gives whether anything changed.
    pub fn shrink_scope(&mut self, borrow: Inst) -> bool {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        let (owner, borrowed) = (func[borrow].operand(0), func[borrow].results[0]);
        let ends: Vec<_> = func
            .uses(borrowed)
            .rev()
            .filter(|&each| func.operand_ownership(each).ends_lifetime())
            .map(|each| each.user)
            .collect();
        trace.turn_to(Some(borrowed));
        trace.phase("Shrink borrow scopes");
        let users = match ends
            .iter()
            .find(|&&end| func.opcode(end) != Opcode::EndBorrow)
        {
            Some(&branch) => Err((branch, Why::Reborrowed(borrowed, branch))),
            None => uses_with_copies(func, borrowed)
                .map_err(|escape| (escape.user, Why::Escapes(borrowed, escape.user))),
        };
        let users: FxHashSet<_> = match users {
            Ok(uses) => uses.into_iter().map(|each| each.user).collect(),
            Err((obstacle, why)) => {
                trace.mark(obstacle, Role::Obstacle);
                self.editor.step(why);
                return false;
            }
        };

        let whole = LiveRange::of(&func, Row::Inst(borrow), ends.iter().copied());
        let mut lifetime = Lifetime::new(func, Row::Inst(borrow));
        // A path that leaves the scope open still needs it where that path branches off.
        for last in whole.exits(&func).filter_map(|(from, _)| func.last(from)) {
            lifetime.hold(func, last, Hold::OtherBranch(last));
        }
        lifetime.hold_at_first(func, &ends, None, |inst| match users.contains(&inst) {
            true => Some(Hold::Use(inst)),
            false => func
                .deinit_barrier(inst)
                .map(|cause| Hold::Barrier(inst, cause)),
        });
        if let Some(accesses) = &self.shape.accesses {
            lifetime.cover_open_accesses(func, &ends, accesses);
        }
        let mut copies = Vec::new();
        lifetime.walk_tail(func, &ends, None, &mut |inst| {
            copies.extend(
                (func.opcode(inst) == Opcode::CopyValue
                    && is_or_copies(func, func[inst].operand(0), borrowed))
                .then_some(inst),
            );
            true
        });
        let mut landings = Landing::all(func, &lifetime, &whole);
        // Passing only copies gains nothing, so such an `end_borrow` stays.
        let (is_copy, is_end): (FxHashSet<_>, FxHashSet<_>) =
            (copies.iter().collect(), ends.iter().collect());
        for landing in &mut landings {
            let mut following =
                std::iter::successors(func.after(landing.below).before, |&inst| func.next(inst));
            if let Some(end) = following
                .find(|inst| !is_copy.contains(inst))
                .filter(|inst| is_end.contains(inst))
            {
                landing.below = func.row_above(func.before(end));
            }
        }

        trace.show(|| [lifetime.cue()]);
        for &copy in &copies {
            self.editor.set_operand(
                Use {
                    user: copy,
                    index: 0,
                },
                owner,
            );
            let copied = self.editor.func()[copy].results[0];
            self.queue(copied);
            trace.mark(copy, Role::Subject);
            self.editor.step(Why::CopiesOwner { copied, owner });
        }
        let changed = climb(
            self.editor,
            InstData::new(Opcode::EndBorrow).with_operand(borrowed),
            &ends,
            &landings,
        );

        if changed {
            self.note_if_dead(borrowed);
        }
        changed || !copies.is_empty()
    }
}

enum Why {
    Reborrowed(Value, Inst),
    Escapes(Value, Inst),
    CopiesOwner { copied: Value, owner: Value },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Why::Reborrowed(borrowed, branch) => format!(
                "{} is reborrowed by {}, so its scope stays as it is.",
                say.value(borrowed),
                say.inst_in_block(branch)
            ),
            Why::Escapes(borrowed, user) => {
                format!(
                    "{} may leave something depending on {} that the pass cannot follow, so its scope stays.",
                    say.inst_in_block(user),
                    say.value(borrowed)
                )
            }
            Why::CopiesOwner { copied, owner } => format!(
                "{} can copy {} directly, so the borrow need not last until then.",
                say.value(copied),
                say.value(owner)
            ),
        }
    }

    fn declines(&self) -> bool {
        !matches!(self, Why::CopiesOwner { .. })
    }
}
