//! Keeps the rewrite only if it verifies. Swift's verifier checks that a slot is initialized when it should
//! be, and not that a box is, so a careless but valid function could otherwise become invalid.

use rustc_hash::FxHashMap;

use super::Candidate;
use super::callees::Clones;
use super::reason::Why;
use super::rewrite::move_all;
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Row, Value};
use crate::trace::{Editor, Role};
use crate::verify::verify_function;

/// On failure it leaves the function as it was, and drops the candidates at fault, or on the last try all.
pub fn succeeds(
    editor: &mut Editor,
    clones: &Clones,
    candidates: &mut Vec<Candidate>,
    is_last_try: bool,
) -> bool {
    let mut by_memory = FxHashMap::default();
    let Err(errors) = editor.attempt(|editor| {
        move_all(editor, clones, candidates);
        let mut errors = verify_function(editor.func().module, editor.id);
        errors.retain(Diagnostic::is_error);
        for (index, error) in errors.iter().enumerate() {
            for root in memory_in(editor.func(), error) {
                by_memory.entry(root).or_insert(index);
            }
        }
        if errors.is_empty() {
            Ok(())
        } else {
            Err(errors)
        }
    }) else {
        return true;
    };
    editor.trace.phase("Move to the stack");
    candidates.retain(|&Candidate { boxed, .. }| {
        let Some(index) = by_memory.get(&boxed).copied().or(is_last_try.then_some(0)) else {
            return true;
        };
        let error = errors[index].clone();
        editor.trace.turn_to(Some(boxed));
        let row = error.labels.first().and_then(|label| label.row);
        if let Some(Row::Inst(inst)) = row
            && editor.func().is_placed(inst)
        {
            editor.trace.mark(inst, Role::Obstacle);
        }
        editor.step(Why::InvalidSlot { boxed, error });
        false
    });
    false
}

/// Where the addresses come from that the rows of an error make or use.
fn memory_in(func: Func, error: &Diagnostic) -> Vec<Value> {
    let insts = error.labels.iter().filter_map(|label| match label.row? {
        Row::Inst(inst) => Some(&func[inst]),
        Row::Label(_) => None,
    });
    let values = insts.flat_map(|data| data.operand_values().chain(data.result()));
    let source = |&address: &Value| {
        let first = func[func.defining_inst(address)?].operand_values().next();
        first.filter(|&operand| func.is_address(operand))
    };
    let addresses = values.filter(|&value| func.is_address(value));
    (addresses.filter_map(|address| std::iter::successors(Some(address), source).last())).collect()
}
