//! Carries out the plan for an owned value, over the list of defs that the traversal left.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Propagation;
use super::defs::DefKind;
use super::owned::Plan;
use crate::analysis::LiveRange;
use crate::ir::{Func, Inst, InstData, Opcode, Row, Use, Value};
use crate::passes::values::climb::{LandingKind, climb};
use crate::trace::{Narrator, Reason, Role};

impl Plan {
    /// The consumes of one def that are not final, and so must have a copy. Each final one is claimed once.
    fn needing_copies(
        &self,
        func: Func,
        def: Value,
        claimed: &mut FxHashSet<Inst>,
    ) -> SmallVec<[Use; 2]> {
        let consumes = func.uses(def).filter(|&each| {
            func.opcode(each.user) != Opcode::DestroyValue && func.ends_lifetime(each)
        });
        consumes
            .filter(|each| !(self.finals.contains(&each.user) && claimed.insert(each.user)))
            .collect()
    }

    fn owned_defs(&self) -> impl Iterator<Item = Value> {
        self.family
            .defs
            .iter()
            .filter(|def| matches!(def.kind, DefKind::Root | DefKind::Copy))
            .map(|def| def.value)
    }

    /// The new lifetime, as far as the destroys that stay.
    fn alive(&self, func: Func) -> LiveRange {
        let mut alive = self.family.lifetime.needed.clone();
        self.finals
            .iter()
            .for_each(|&end| alive.extend_to(&func, end));
        alive
    }

    /// The `debug_value`s that the new lifetime does not reach.
    fn stranded(&self, func: Func) -> Vec<Inst> {
        let alive = std::cell::LazyCell::new(|| self.alive(func));
        self.family
            .debug_uses
            .iter()
            .copied()
            .filter(|&debug| !self.family.lifetime.needed.contains(&func, debug))
            .filter(|&debug| !alive.contains(&func, debug))
            .collect()
    }

    /// A landing right below an instruction that is about to go is then below the one above.
    /// `anchors` holds the rows that landings are below.
    fn unanchor(&mut self, func: Func, going: Inst, anchors: &mut FxHashSet<Row>) {
        if anchors.remove(&Row::Inst(going)) {
            let above = func.row_above(func.before(going));
            anchors.insert(above);
            (self.landings.iter_mut())
                .filter(|landing| landing.below == Row::Inst(going))
                .for_each(|landing| landing.below = above);
        }
    }

    pub fn changes_anything(&self, func: Func) -> bool {
        let mut claimed = FxHashSet::default();
        let copies_change = self.owned_defs().any(|def| {
            let needing = self.needing_copies(func, def, &mut claimed);
            if def == self.family.root {
                !needing.is_empty()
            } else {
                reused_for(func, def, &needing).is_none() || func.uses(def).len() > 1
            }
        });
        copies_change
            || self
                .family
                .destroys
                .iter()
                .any(|destroy| !self.finals.contains(destroy))
            || self
                .landings
                .iter()
                .any(|landing| landing.kind != LandingKind::Absorbs)
            || !self.stranded(func).is_empty()
    }
}

/// A copy stays for the first consume in its own block that needs one.
fn reused_for(func: Func, copy: Value, needing: &[Use]) -> Option<Use> {
    needing
        .iter()
        .copied()
        .find(|each| Some(func.block_of(each.user)) == func.defining_block(copy))
}

impl Propagation<'_, '_> {
    pub fn rewrite(&mut self, mut plan: Plan) {
        let (func, root) = (self.editor.func(), plan.family.root);
        self.editor.trace.phase("Owned values: rewrite");
        let mut ending: Vec<_> = plan
            .family
            .destroys
            .iter()
            .copied()
            .filter(|destroy| !plan.finals.contains(destroy))
            .collect();
        ending.sort_by_key(|&destroy| (func.block_of(destroy), func.rank(destroy)));
        let alive = plan.alive(func);
        let (early, movers): (Vec<_>, Vec<_>) = ending
            .into_iter()
            .partition(|&destroy| alive.contains(&func, destroy));
        let mut anchors = plan.landings.iter().map(|each| each.below).collect();
        for debug in plan.stranded(func) {
            plan.unanchor(self.editor.func(), debug, &mut anchors);
            self.remove_noting_dead(debug);
            self.editor.step(Rewrite::Stranded(root));
        }
        let mut claimed = FxHashSet::default();
        for def in plan.owned_defs().collect::<Vec<_>>() {
            let func = self.editor.func();
            let needing = plan.needing_copies(func, def, &mut claimed);
            if let Some(copy) = func
                .defining_inst(def)
                .filter(|_| def != root && reused_for(func, def, &needing).is_none())
            {
                plan.unanchor(func, copy, &mut anchors);
            }
            self.rewrite_def(def, root, &needing);
        }
        if !early.is_empty() {
            for &destroy in &early {
                plan.unanchor(self.editor.func(), destroy, &mut anchors);
                self.editor.remove(destroy);
            }
            self.editor.step(Rewrite::EarlyDestroys {
                root,
                count: early.len(),
            });
        }
        climb(
            self.editor,
            InstData::new(Opcode::DestroyValue).with_operand(root),
            &movers,
            &plan.landings,
        );
        self.note_if_dead(root);
    }

    fn rewrite_def(&mut self, def: Value, root: Value, needing: &[Use]) {
        let func = self.editor.func();
        let copy = func.defining_inst(def).filter(|_| def != root);
        let reused = copy.and_then(|_| reused_for(func, def, needing));
        for &consume in needing.iter().filter(|&&each| Some(each) != reused) {
            let added = self.copy_for(consume, def);
            self.editor.trace.mark(added, Role::Subject);
            self.editor.trace.mark(consume.user, Role::Obstacle);
            self.editor.step(Rewrite::NewCopy {
                root,
                consume: consume.user,
            });
        }
        let Some(copy) = copy else { return };
        let func = self.editor.func();
        let (source, others): (_, Vec<_>) = (
            func[copy].operand(0),
            func.uses(def)
                .filter(|&each| Some(each) != reused)
                .collect(),
        );
        for &operand in &others {
            self.editor.set_operand(operand, source);
            self.editor.trace.mark(operand.user, Role::Use);
        }
        match reused {
            Some(consume) => {
                self.editor.trace.mark(copy, Role::Subject);
                self.editor.trace.mark(consume.user, Role::Obstacle);
                self.editor.step(Rewrite::Keeps {
                    copy: def,
                    root,
                    consume: consume.user,
                });
            }
            None => {
                self.editor.remove(copy);
                self.editor.step(Rewrite::Removes { copy: def, source });
            }
        }
    }

    /// Gives a consume a copy of its own, made right above it.
    pub fn copy_for(&mut self, consume: Use, of: Value) -> Inst {
        let copy = self.editor.insert(
            self.editor.func().before(consume.user),
            InstData::new(Opcode::CopyValue).with_operand(of),
        );
        self.editor
            .set_operand(consume, self.editor.func()[copy].results[0]);
        copy
    }
}

enum Rewrite {
    Stranded(Value),
    NewCopy {
        root: Value,
        consume: Inst,
    },
    Keeps {
        copy: Value,
        root: Value,
        consume: Inst,
    },
    Removes {
        copy: Value,
        source: Value,
    },
    EarlyDestroys {
        root: Value,
        count: usize,
    },
}

impl Reason for Rewrite {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Rewrite::Stranded(root) => format!(
                "A `debug_value` of {} lies past the new end of its lifetime, so it goes.",
                say.value(root)
            ),
            Rewrite::NewCopy { root, consume } => {
                format!(
                    "{} is still needed after {} consumes it, so a copy is made right there.",
                    say.value(root),
                    say.inst_in_block(consume)
                )
            }
            Rewrite::Keeps {
                copy,
                root,
                consume,
            } => {
                format!(
                    "The copy {} stays for {}, because {} is still needed after that consume.",
                    say.value(copy),
                    say.inst_in_block(consume),
                    say.value(root)
                )
            }
            Rewrite::Removes { copy, source } => format!(
                "The copy {} goes, and its uses take {} instead.",
                say.value(copy),
                say.value(source)
            ),
            Rewrite::EarlyDestroys { root, count: 1 } => format!(
                "With one lifetime left, one destroy of {} comes too early, so it goes.",
                say.value(root)
            ),
            Rewrite::EarlyDestroys { root, count } => format!(
                "With one lifetime left, {count} destroys of {} come too early, so they go.",
                say.value(root)
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(self, Rewrite::Keeps { .. })
    }
}
