//! Ends a borrow scope right after the last use or deinit barrier in it.

use rustc_hash::FxHashSet;

use super::{Propagation, is_or_copies};
use crate::analysis::{InteriorUses, LiveRange};
use crate::ir::{Func, Inst, InstData, Opcode, OperandOwnership, Row, Use, Value};
use crate::passes::values::climb::{Landing, LandingKind, climb};
use crate::passes::values::lifetime::{Hold, Lifetime};
use crate::trace::{Narrator, Reason, Role};

/// The uses of a borrow and of its copies, the copies themselves aside; or else one that escapes.
pub fn uses_with_copies(func: Func, borrowed: Value) -> Result<Vec<Use>, Use> {
    let (mut uses, mut pending) = (Vec::new(), vec![borrowed]);
    while let Some(value) = pending.pop() {
        let interior = InteriorUses::of(func, value);
        interior.escape.map_or(Ok(()), Err)?;
        for operand in interior.uses {
            match func.opcode(operand.user) {
                Opcode::CopyValue if func.used_value(operand) == value => {
                    pending.push(func[operand.user].results[0])
                }
                _ if func.operand_ownership(operand) == OperandOwnership::ForwardingUnowned => {
                    return Err(operand);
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
        lifetime.hold_at_first(func, &ends, |inst| match users.contains(&inst) {
            true => Some(Hold::Use(inst)),
            false => func
                .deinit_barrier(inst)
                .map(|cause| Hold::Barrier(inst, cause)),
        });
        if self.shape.has_accesses {
            lifetime.cover_open_accesses(func, &ends);
        }
        let mut copies = Vec::new();
        lifetime.walk_tail(func, &ends, |inst| {
            copies.extend(
                (func.opcode(inst) == Opcode::CopyValue
                    && is_or_copies(func, func[inst].operand(0), borrowed))
                .then_some(inst),
            );
            true
        });
        let stops = lifetime
            .stops(func, &whole)
            .into_iter()
            .filter(|stop| whole.is_live_after(&func, stop.below));
        let landings: Vec<_> = stops
            .map(|stop| Landing {
                below: stop.below,
                hold: stop.hold,
                kind: LandingKind::Stays { is_dead_end: false },
            })
            .collect();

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
