//! Where the scope that a borrowing use opens is closed.

use smallvec::SmallVec;

use crate::ir::{Func, Opcode, OperandOwnership, Ownership, Use, Value};

/// `None` where the scope is never closed, or depends on something that cannot be followed.
pub fn scope_ends(func: Func, opening: Use) -> Option<SmallVec<[Use; 2]>> {
    let data = &func[opening.user];
    let ends_of = |scope: Value| {
        let closes = |&each: &Use| {
            matches!(
                func.operand_ownership(each),
                OperandOwnership::EndBorrow | OperandOwnership::Reborrow
            )
        };
        func.uses(scope).filter(closes).collect()
    };
    let ends: SmallVec<_> = match data.opcode {
        Opcode::BeginApply => ends_of(func.coroutine_token(opening.user)?),
        Opcode::PartialApply | Opcode::MarkDependence => dependent_ends(func, data.result()?)?,
        _ => ends_of(data.result()?),
    };
    (!ends.is_empty()).then_some(ends)
}

/// A stack closure or a dependent value holds its borrow until it, or what it moves into, is destroyed.
fn dependent_ends(func: Func, dependent: Value) -> Option<SmallVec<[Use; 2]>> {
    if func.ownership(dependent) != Ownership::Owned
        || func.types().may_not_escape(func.ty(dependent))
    {
        return None;
    }
    let (mut ends, mut pending) = (SmallVec::new(), vec![dependent]);
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(value) = pending.pop() {
        for operand in func.uses(value) {
            let onward = match func.opcode(operand.user) {
                Opcode::CopyValue | Opcode::MoveValue => func[operand.user].results.clone(),
                _ if !func.ends_lifetime(operand) => continue,
                Opcode::PartialApply => func[operand.user].results.clone(),
                _ if func.is_forwarding(operand.user) => func.forwarded_results(operand),
                Opcode::DestroyValue => SmallVec::new(),
                _ => return None,
            };
            if onward.is_empty() {
                ends.push(operand);
            }
            pending.extend(onward.into_iter().filter(|&next| seen.insert(next)));
        }
    }
    Some(ends)
}
