//! Which instructions could run later without anything noticing.

use super::reason::Obstacle;
use crate::ir::{Flag, Func, Inst, Opcode, Value};

pub fn check(func: Func, inst: Inst) -> Result<(), Obstacle> {
    use Opcode::*;
    let data = &func[inst];
    let takes_an_address = || data.operand_values().any(|value| func.is_address(value));
    match data.opcode {
        Unknown => Err(Obstacle::Unknown),
        AllocStack | AllocPack | AllocPackMetadata => Err(Obstacle::OnStack),
        _ if data.has(Flag::Stack) || data.has(Flag::OnStack) => Err(Obstacle::OnStack),
        MarkUninitialized | MarkDependence | Borrowed => Err(Obstacle::Marker),
        UnconditionalCheckedCast => Err(Obstacle::MayTrap),
        // What these do, ownership alone accounts for.
        ExplicitCopyValue
        | UnownedCopyValue
        | WeakCopyValue
        | UncheckedOwnershipConversion
        | BeginDeallocRef => Ok(()),
        PackElementGet if is_constant_pack(func, data.operand(1)) => Ok(()),
        PartialApply | AllocExistentialBox | HasSymbol | BeginApply => Err(Obstacle::SideEffects),
        _ if func.has_side_effects(inst) => Err(Obstacle::SideEffects),
        _ if func.effects(inst).reads => Err(Obstacle::Reads),
        Apply | ValueMetatype | ExistentialMetatype if takes_an_address() => Err(Obstacle::Reads),
        _ => Ok(()),
    }
}

/// A pack that the caller passed holds the same addresses throughout.
fn is_constant_pack(func: Func, pack: Value) -> bool {
    func.is_function_argument(pack)
        && func
            .users_with(pack, Opcode::PackElementSet)
            .next()
            .is_none()
}
