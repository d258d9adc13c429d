//! Brings each `borrowed … from` up to date once the other phases are done.

use rustc_hash::FxHashSet;

use crate::ir::{Handovers, InstData, Opcode, Value, find_enclosing};
use crate::trace::{Editor, Narrator, Reason, Role};

/// A branch that now passes a copy leaves the original as what keeps a reborrow alive, and a
/// destroy may have landed between a phi and its `borrowed … from`.
pub fn update(editor: &mut Editor) {
    let func = editor.func();
    let arguments = func.blocks().flat_map(|block| func.body().arguments(block));
    let phis: Vec<_> = arguments
        .filter(|&phi| func.borrowed_from(phi).is_some())
        .collect();
    let enclosing = find_enclosing(func, &phis, &mut Handovers::default());
    let mut leading = FxHashSet::default();
    editor.trace.phase("Update borrowed-from");
    for phi in phis {
        let func = editor.func();
        let Some(inst) = func.borrowed_from(phi) else {
            continue;
        };
        let listed: FxHashSet<_> = func[inst]
            .operand_values()
            .skip(1)
            .map(|outer| func.through_borrowed_from(outer))
            .collect();
        let found = &enclosing[&phi];
        if let Some(&outer) = found.iter().find(|outer| !listed.contains(outer)) {
            let new = InstData::new(Opcode::Borrowed)
                .with_operand(phi)
                .with_operands(found.iter().map(|&outer| func.as_used(outer)));
            editor.update(inst, |old| InstData {
                operands: new.operands,
                fields: new.fields,
                ..old
            });
            editor.trace.turn_to(Some(phi));
            editor.trace.mark(inst, Role::Subject);
            editor.step(Update::Lists { phi, outer });
        }
        let func = editor.func();
        let upwards = std::iter::successors(Some(inst), |&each| func.previous(each));
        let run: Vec<_> = upwards
            .take_while(|each| !leading.contains(each) && func.opcode(*each) == Opcode::Borrowed)
            .collect();
        let above = run.last().and_then(|&top| func.previous(top));
        if above.is_none_or(|above| leading.contains(&above)) {
            leading.extend(run);
        } else {
            editor.move_to(inst, func.start_of(func.block_of(inst)));
            editor.trace.turn_to(Some(phi));
            editor.trace.mark(inst, Role::Subject);
            editor.step(Update::Leads(phi));
        }
    }
}

enum Update {
    Lists { phi: Value, outer: Value },
    Leads(Value),
}

impl Reason for Update {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Update::Lists { phi, outer } => format!(
                "{} now keeps {} alive, so its `borrowed … from` lists it.",
                say.value(outer),
                say.value(phi)
            ),
            Update::Leads(phi) => format!(
                "The `borrowed … from` of {} goes back to the top of its block.",
                say.value(phi)
            ),
        }
    }
}
