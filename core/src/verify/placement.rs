//! What may stand in a function with or without ownership, at which stage, and on which value.

use super::Verifier;
use crate::ir::{Flag, Inst, Opcode, Ownership, Stage, Value};

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_placement(&self, inst: Inst) {
        self.check_dialect(inst);
        self.check_copyable(inst);
        match self.func.opcode(inst) {
            Opcode::Load | Opcode::Store => self.check_qualifier(inst),
            Opcode::CopyValue | Opcode::DestroyValue => self.check_not_trivial(inst),
            Opcode::BeginBorrow if self.func[inst].has(Flag::Lexical) => {
                self.check_box_borrow(inst)
            }
            Opcode::ExtendLifetime => self.check_extension(inst),
            _ => self.check_closed_scope(inst),
        }
    }

    fn check_dialect(&self, inst: Inst) {
        use Opcode::*;
        let has_ownership = self.func.function.has_ownership;
        let is_raw = self.func.module.stage == Stage::Raw;
        let rule = match self.func.opcode(inst) {
            CopyValue
            | DestroyValue
            | BeginBorrow
            | EndBorrow
            | LoadBorrow
            | StoreBorrow
            | Borrowed
            | EndLifetime
            | ExtendLifetime
            | UncheckedOwnershipConversion
                if !has_ownership =>
            {
                "needs a function marked `[ossa]`"
            }
            StrongRetain | StrongRelease | RetainValue | ReleaseValue | RetainValueAddr
            | ReleaseValueAddr | UnownedRetain | UnownedRelease | StrongRetainUnowned
                if has_ownership =>
            {
                "cannot be in an `[ossa]` function, which copies and destroys values instead"
            }
            Assign | AssignByWrapper | AssignOrInit | MarkUninitialized | MarkFunctionEscape
                if !is_raw =>
            {
                "can only be in raw SIL"
            }
            BeginAccess if !is_raw && self.func[inst].has(Flag::Unknown) => {
                "can only be `[unknown]` in raw SIL"
            }
            _ => return,
        };
        self.reject(inst, format!("{} {rule}", self.opcode(inst)));
    }

    fn check_qualifier(&self, inst: Inst) {
        let (func, data) = (self.func, &self.func[inst]);
        let is_load = data.opcode == Opcode::Load;
        let (choices, usual) = match is_load {
            true => ("`[copy]`, `[take]` or `[trivial]`", Flag::Copy),
            false => ("`[init]`, `[assign]` or `[trivial]`", Flag::Init),
        };
        let allowed = [
            usual,
            if is_load { Flag::Take } else { Flag::Assign },
            Flag::Trivial,
        ];
        let qualifier = allowed.into_iter().find(|&flag| data.has(flag));
        let subject = data.operand(0);
        let trivial = func.facts(func.ty(subject)).trivial;
        let (rule, better) = match (func.function.has_ownership, qualifier) {
            (false, None) => return,
            (false, Some(_)) => (
                "takes a qualifier only in an `[ossa]` function".into(),
                None,
            ),
            (true, None) => (format!("needs {choices} in an `[ossa]` function"), None),
            (true, Some(Flag::Trivial)) => match is_load {
                true if trivial == Some(false) => (
                    "cannot be `[trivial]`, since the type is not".into(),
                    Some(usual),
                ),
                false if func.ownership(subject) == Ownership::Owned && trivial == Some(false) => (
                    format!(
                        "cannot be `[trivial]`, since {} is owned",
                        self.name(subject)
                    ),
                    None,
                ),
                _ => return,
            },
            (true, Some(_)) if trivial == Some(true) => (
                "must be `[trivial]`, since the type is".into(),
                Some(Flag::Trivial),
            ),
            (true, Some(_)) => return,
        };
        self.error(format!("this {} {rule}", self.opcode(inst)))
            .at(inst, "")
            .repaired_by(
                qualifier
                    .zip(better)
                    .and_then(|(old, new)| self.change_flag(inst, old, new)),
            )
            .report();
    }

    fn check_not_trivial(&self, inst: Inst) {
        let value = self.func[inst].operand(0);
        let facts = self.func.facts(self.func.ty(value));
        let rule = match self.func.opcode(inst) {
            _ if self.func.is_address(value) => return,
            Opcode::CopyValue if facts.trivial == Some(true) => "is trivial, so it needs no copy",
            Opcode::DestroyValue if facts.trivial == Some(true) => {
                "is trivial, so it needs no destroy"
            }
            _ => return,
        };
        let is_destroy = self.func.opcode(inst) == Opcode::DestroyValue;
        self.error(format!("{} {rule}", self.name(value)))
            .at(inst, "")
            .at_definition(value, "defined here")
            .repaired_by(is_destroy.then(|| self.remove(inst)).flatten())
            .report();
    }

    /// The checks of noncopyable values remove the copies that raw SIL still has.
    fn check_copyable(&self, inst: Inst) {
        let (func, data) = (self.func, &self.func[inst]);
        let copies = match data.opcode {
            Opcode::CopyValue => true,
            Opcode::Load => data.has(Flag::Copy),
            Opcode::CopyAddr => !data.has(Flag::Take),
            _ => false,
        };
        if copies
            && func.module.stage != Stage::Raw
            && func.facts(func.ty(data.operand(0))).copyable == Some(false)
        {
            self.error(format!(
                "{} is noncopyable, so only raw SIL may copy it",
                self.name(data.operand(0))
            ))
            .at(inst, "copied here")
            .at_definition(data.operand(0), "defined here")
            .report();
        }
    }

    /// A lexical borrow stands for a variable, and passes find that variable by walking this chain.
    fn check_box_borrow(&self, borrow: Inst) {
        let func = self.func;
        let borrowed = func[borrow].operand(0);
        if !func.types().is_box(func.ty(borrowed))
            || !self.dominators.is_reachable(func.block_of(borrow))
        {
            return;
        }
        let step = |&value: &Value| {
            let data = &func[func.defining_inst(value)?];
            match data.opcode {
                // That borrow answers for the rest of the chain.
                Opcode::BeginBorrow if data.has(Flag::Lexical) => None,
                Opcode::BeginBorrow
                | Opcode::CopyValue
                | Opcode::MarkUninitialized
                | Opcode::MarkUnresolvedReferenceBinding => Some(data.operand(0)),
                _ => None,
            }
        };
        let source = std::iter::successors(Some(borrowed), step)
            .last()
            .unwrap_or(borrowed);
        let opcode = func.defining_inst(source).map(|inst| func.opcode(inst));
        if !func.is_function_argument(source)
            && !matches!(
                opcode,
                Some(Opcode::AllocBox | Opcode::BeginBorrow | Opcode::Unknown)
            )
        {
            self.error(
                "a lexical borrow of a box must come from an `alloc_box` or a function argument",
            )
            .at(borrow, "borrowed here")
            .at_definition(source, "the box comes from here")
            .report();
        }
    }

    fn check_extension(&self, inst: Inst) {
        if self.func.module.stage != Stage::Raw && !self.is_in_dead_end(inst) {
            self.error(
                "outside raw SIL, `extend_lifetime` belongs only where the function cannot return",
            )
            .at(inst, "the function can return from here")
            .repaired_by(self.remove(inst))
            .report();
        }
    }

    /// An instruction that closes a scope takes what opened it.
    fn check_closed_scope(&self, inst: Inst) {
        let (func, data) = (self.func, &self.func[inst]);
        let opener = match data.opcode {
            Opcode::EndAccess => Opcode::BeginAccess,
            Opcode::EndApply | Opcode::AbortApply => Opcode::BeginApply,
            Opcode::EndBorrow if func.is_address(data.operand(0)) => Opcode::StoreBorrow,
            _ => return,
        };
        let value = data.operand(0);
        let fits = func
            .defining_inst(value)
            .is_some_and(|defining| match func.opcode(defining) {
                Opcode::BeginApply if opener == Opcode::BeginApply => {
                    func.coroutine_token(defining) == Some(value)
                }
                opcode => opcode == opener || opcode == Opcode::Unknown,
            });
        if !fits {
            let (opcode, name) = (self.opcode(inst), self.name(value));
            self.error(format!(
                "{opcode} needs the scope of a `{}`, and {name} is not one",
                opener.name()
            ))
            .at(inst, "")
            .at_definition(value, "defined here")
            .report();
        }
    }
}
