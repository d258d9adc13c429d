//! Carries out a plan, in steps that each leave the function valid.

use super::landings::Plan;
use super::reasons::Why;
use super::storage::Storage;
use crate::ir::{Block, Flag, Inst, InstData, Opcode, Use, Value};
use crate::passes::values::climb::{Landing, LandingKind, climb};
use crate::trace::{Editor, Role};

pub fn rewrite(editor: &mut Editor, storage: &Storage, plan: &Plan) {
    let root = storage.root;
    let destroy = InstData::new(Opcode::DestroyAddr).with_operand(root);
    for &debug in &plan.dead_debug_values {
        let address = editor.func()[debug].operand(0);
        editor.remove(debug);
        remove_if_unused(editor, address);
        editor.step(Why::DropsDebugValue(root));
    }
    let climbers: Vec<_> = plan
        .climbers
        .iter()
        .map(|&site| make_explicit(editor, site, &destroy))
        .collect();
    let kind = LandingKind::Stays { is_dead_end: false };
    let landings: Vec<_> = plan
        .landings
        .iter()
        .map(|(&below, &hold)| Landing { below, hold, kind })
        .collect();
    climb(editor, destroy, &climbers, &landings);

    editor.trace.phase("Fold and merge");
    for (stop, copies) in &plan.folds {
        let Some(landed) = editor.func().next(*stop) else {
            continue;
        };
        for &copy in copies {
            editor.update(copy, |data| {
                data.with_flag(Flag::Copy, false)
                    .with_flag(Flag::Take, true)
            });
            editor.trace.mark(copy, Role::Subject);
        }
        editor.merge(landed, copies.first().copied().unwrap_or(*stop));
        editor.step(Why::Folds(root, copies));
    }
    plan.joins
        .iter()
        .for_each(|&join| merge_at(editor, storage, join));
}

/// Gives a `destroy_addr` of the variable itself, which can leave the scope of any other name for it.
fn make_explicit(editor: &mut Editor, site: Inst, destroy: &InstData) -> Inst {
    let (func, root) = (editor.func(), destroy.operand(0));
    if func.opcode(site) != Opcode::DestroyAddr {
        let explicit = editor.insert(func.before(site), destroy.clone());
        editor.update(site, |data| {
            data.with_flag(Flag::Assign, false)
                .with_flag(Flag::Init, true)
        });
        editor.trace.mark(explicit, Role::Subject);
        editor.step(Why::SplitsAssignment(root, site));
        return explicit;
    }
    let alias = func[site].operand(0);
    if alias != root {
        editor.set_operand(
            Use {
                user: site,
                index: 0,
            },
            root,
        );
        remove_if_unused(editor, alias);
        editor.trace.mark(site, Role::Subject);
        editor.step(Why::NamesVariable(root, alias));
    }
    site
}

fn merge_at(editor: &mut Editor, storage: &Storage, join: Block) {
    let func = editor.func();
    let last_destroy = |block| {
        func.previous(func.last(block)?)
            .filter(|&it| storage.is_destroy_of_root(func, it))
    };
    let destroys: Option<Vec<_>> = func.predecessors(join).map(last_destroy).collect();
    if let Some([first, others @ ..]) = destroys.as_deref().filter(|all| all.len() > 1) {
        editor.move_to(*first, func.start_of(join));
        others.iter().for_each(|&other| editor.merge(other, *first));
        editor.trace.mark(*first, Role::Subject);
        editor.step(Why::Merges(storage.root, join));
    }
}

/// Removes the projections behind an address that has just lost a use, as far as nothing else needs them.
fn remove_if_unused(editor: &mut Editor, mut address: Value) {
    loop {
        let func = editor.func();
        let is_dead = |&inst: &Inst| {
            func.opcode(inst).stays_in_storage()
                && !func.has_side_effects(inst)
                && func.uses(address).next().is_none()
        };
        let Some(projection) = func.defining_inst(address).filter(is_dead) else {
            return;
        };
        address = func[projection].operand(0);
        editor.remove(projection);
    }
}
