//! What the way a value is used shows about its type.

use crate::ir::{Flag, Func, Opcode, Ownership, Use};
use crate::types::{Convention, Evidence, Type};

/// Tells the module's types what this function shows about them.
pub(super) fn gather(func: Func) {
    let types = func.types();
    let note_trivial = |ty: Type, trivial: bool| {
        types.add_evidence(
            ty,
            if trivial {
                Evidence::Trivial
            } else {
                Evidence::NonTrivial
            },
        )
    };
    for passed in func
        .signature()
        .iter()
        .flat_map(|own| own.arguments.iter().chain(&own.direct_results))
    {
        if matches!(
            passed.convention,
            Convention::Owned | Convention::Guaranteed
        ) {
            note_trivial(passed.ty, false);
        }
    }
    for argument in func
        .entry()
        .iter()
        .flat_map(|&entry| func.body().arguments(entry))
    {
        if func.function.has_ownership && !func.is_address(argument) {
            note_trivial(
                func.ty(argument),
                func.ownership(argument) == Ownership::None,
            );
        }
    }
    for inst in func.all_insts() {
        let data = &func[inst];
        let Some(subject) = data
            .operand_values()
            .next()
            .or(data.result())
            .map(|value| func.ty(value))
        else {
            continue;
        };
        let shown = match data.opcode {
            Opcode::AllocRef => Some((
                data.result().map_or(subject, |object| func.ty(object)),
                Evidence::Class,
            )),
            Opcode::RefElementAddr
            | Opcode::RefTailAddr
            | Opcode::StrongRetain
            | Opcode::StrongRelease
            | Opcode::DeallocRef => Some((subject, Evidence::Class)),
            Opcode::CopyValue | Opcode::RetainValue => Some((subject, Evidence::Copyable)),
            Opcode::Load if data.has(Flag::Copy) => Some((subject, Evidence::Copyable)),
            Opcode::CopyAddr if !data.has(Flag::Take) => Some((subject, Evidence::Copyable)),
            _ => None,
        };
        shown
            .into_iter()
            .for_each(|(ty, evidence)| types.add_evidence(ty, evidence));
        if let Some(trivial) = func
            .operands(inst)
            .next()
            .and_then(|first| func.shown_trivial(first))
        {
            note_trivial(subject, trivial);
        }
    }
}

impl Func<'_> {
    /// Whether this use is only valid for a trivial value, or only for one that is not.
    pub(super) fn shown_trivial(self, operand: Use) -> Option<bool> {
        let data = &self[operand.user];
        match data.opcode {
            Opcode::CopyValue | Opcode::DestroyValue => Some(false),
            Opcode::Load | Opcode::Store if !data.flags.is_empty() => Some(data.has(Flag::Trivial)),
            _ => None,
        }
    }
}
