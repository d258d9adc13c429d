//! Which instructions could run later without anything noticing.

use super::reason::Obstacle;
use crate::ir::{Flag, Func, Inst, Opcode};

pub fn check(func: Func, inst: Inst) -> Result<(), Obstacle> {
    use Opcode::*;
    let data = &func[inst];
    let takes_from_memory = |operand| {
        func.is_address(func.used_value(operand))
            && !func
                .passed_by(operand)
                .is_some_and(|passed| passed.convention.is_inout())
    };
    match data.opcode {
        Unknown => Err(Obstacle::Unknown),
        AllocStack | AllocPack | AllocPackMetadata => Err(Obstacle::OnStack),
        _ if data.has(Flag::Stack) || data.has(Flag::OnStack) => Err(Obstacle::OnStack),
        MarkUninitialized | MarkDependence | Borrowed => Err(Obstacle::Marker),
        // The retain in a copy is accounted for by ownership alone.
        CopyValue | ExplicitCopyValue | UnownedCopyValue | WeakCopyValue => Ok(()),
        UnconditionalCheckedCast => Err(Obstacle::MayTrap),
        PartialApply | Apply if func.operands(inst).any(takes_from_memory) => Err(Obstacle::Reads),
        ValueMetatype | ExistentialMetatype if func.is_address(data.operand(0)) => {
            Err(Obstacle::Reads)
        }
        _ if func.has_side_effects(inst) || data.opcode == BeginApply => Err(Obstacle::SideEffects),
        _ if func.effects(inst).reads => Err(Obstacle::Reads),
        _ => Ok(()),
    }
}
