//! How far one use reaches: to the end of the scope that it opens, or out of sight.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::InteriorUses;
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

/// As `scope_ends`, but on through reborrows. A scope that is never closed counts as its opening alone.
pub fn last_scope_ends(func: Func, opening: Use) -> Option<Vec<Use>> {
    let is_dependence = matches!(
        func.opcode(opening.user),
        Opcode::PartialApply | Opcode::MarkDependence
    );
    let mut ends = scope_ends(func, opening)
        .map(SmallVec::into_vec)
        .or_else(|| (!is_dependence).then(|| vec![opening]))?;
    let (mut seen, mut next) = (FxHashSet::default(), 0);
    while let Some(&end) = ends.get(next) {
        if let Some(phi) = func.phi_for(end).filter(|&phi| seen.insert(phi)) {
            ends.extend(
                func.uses(func.as_used(phi))
                    .filter(|&each| func.ends_lifetime(each)),
            );
        }
        next += 1;
    }
    Some(ends)
}

/// A use that makes an address, with the uses of that address; or else one that escapes.
pub fn address_uses(func: Func, projection: Use) -> Result<Vec<Use>, Use> {
    let mut inside = InteriorUses::of(func, func[projection.user].result().ok_or(projection)?);
    inside.uses.push(projection);
    inside.escape.map_or(Ok(inside.uses), Err)
}

/// Swift counts a box's contents and an unowned reference as out of sight here.
pub fn escapes_at(func: Func, operand: Use) -> bool {
    use OperandOwnership::*;
    matches!(
        func.opcode(operand.user),
        Opcode::ProjectBox | Opcode::RefToUnowned
    ) || matches!(
        func.operand_ownership(operand),
        ForwardingUnowned | PointerEscape | Unknown
    )
}

/// A stack closure or a dependent value holds its borrow until it, or what it moves into, is destroyed.
fn dependent_ends(func: Func, dependent: Value) -> Option<SmallVec<[Use; 2]>> {
    if func.ownership(dependent) != Ownership::Owned
        || func.types().may_not_escape(func.ty(dependent))
    {
        return None;
    }
    let (mut ends, mut pending) = (SmallVec::new(), vec![dependent]);
    let mut seen = FxHashSet::default();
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
