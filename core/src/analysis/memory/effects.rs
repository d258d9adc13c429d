//! What an instruction may do to memory, wherever that memory is.

use std::ops::BitOr;

use crate::ir::{Flag, Func, Inst, Opcode};
use crate::table::Memory;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub reads: bool,
    /// Taking a value out counts, and so does any side effect that must keep its place.
    pub writes: bool,
    /// It may drop a reference, and so run a deinit.
    pub releases: bool,
}

impl Effects {
    pub const NONE: Effects = Effects::new(false, false, false);
    pub const READ: Effects = Effects::new(true, false, false);
    pub const WRITE: Effects = Effects::new(false, true, false);
    pub const READ_WRITE: Effects = Effects::new(true, true, false);
    pub const ALL: Effects = Effects::new(true, true, true);

    const fn new(reads: bool, writes: bool, releases: bool) -> Effects {
        Effects {
            reads,
            writes,
            releases,
        }
    }

    pub fn touches_memory(self) -> bool {
        self.reads || self.writes
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects::new(
            self.reads || other.reads,
            self.writes || other.writes,
            self.releases || other.releases,
        )
    }
}

impl FromIterator<Effects> for Effects {
    fn from_iter<I: IntoIterator<Item = Effects>>(each: I) -> Effects {
        each.into_iter().fold(Effects::NONE, BitOr::bitor)
    }
}

impl Func<'_> {
    /// By the instruction alone: of a callee, only `[readnone]` counts. See also `call_effects`.
    pub fn effects(self, inst: Inst) -> Effects {
        let data = &self[inst];
        match data.opcode {
            Opcode::Load if data.has(Flag::Take) || data.has(Flag::Copy) => Effects::READ_WRITE,
            // A retain touches no memory that a program can see.
            Opcode::CopyValue => Effects::NONE,
            Opcode::Store if data.has(Flag::Assign) => Effects::ALL,
            Opcode::CopyAddr | Opcode::ExplicitCopyAddr if data.has(Flag::Init) => {
                Effects::READ_WRITE
            }
            Opcode::Builtin => {
                let name = self.builtin_name(inst).unwrap_or_default();
                builtin_effects(name, !data.operands.is_empty())
            }
            opcode if opcode.is_full_apply() && self.calls_readnone(inst) => Effects {
                releases: true,
                ..Effects::NONE
            },
            opcode => match opcode.description().memory {
                Memory::Pure => Effects::NONE,
                Memory::Reads => Effects::READ,
                Memory::Writes => Effects::WRITE,
                Memory::SideEffects => Effects::READ_WRITE,
                Memory::Releases => Effects::ALL,
            },
        }
    }

    /// What the callee of a call, `end_apply` or `abort_apply` may do, by its effects lines or attributes.
    pub fn call_effects(self, inst: Inst) -> Effects {
        let call = self.running_call(inst);
        let callee = call.and_then(|call| self.known_callee(self[call].operand(0)));
        callee.map_or(Effects::ALL, Func::total_effects)
    }

    /// Whether it writes, has a side effect or may trap, so that it can be neither dropped nor moved freely.
    pub fn has_side_effects(self, inst: Inst) -> bool {
        self.effects(inst).writes || self.opcode(inst) == Opcode::UnconditionalCheckedCast
    }

    fn calls_readnone(self, call: Inst) -> bool {
        let callee = self.referenced_function(self[call].operand(0));
        callee.is_some_and(|callee| self.module.func(callee).has_attribute("readnone"))
    }
}

/// A builtin's name is an operation followed by its operands' types, as in `sadd_with_overflow_Int64`.
fn builtin_effects(name: &str, has_operands: bool) -> Effects {
    let mut words = name.split('_');
    match words.next().unwrap_or_default() {
        "zeroInitializer" | "prepareInitialization" if has_operands => Effects::WRITE,
        "copyArray" => Effects::READ_WRITE,
        "int" => match words.next().unwrap_or_default() {
            "memcpy" | "memmove" | "memset" => Effects::READ_WRITE,
            intrinsic if is_pure_intrinsic(intrinsic) => Effects::NONE,
            _ => Effects::ALL,
        },
        operation if is_pure_operation(operation) => Effects::NONE,
        _ => Effects::ALL,
    }
}

#[rustfmt::skip]
fn is_pure_operation(word: &str) -> bool {
    matches!(
        word,
        // Arithmetic and comparison
        "add" | "sub" | "mul" | "sdiv" | "udiv" | "srem" | "urem" | "and" | "or" | "xor" | "shl" | "lshr" | "ashr"
        | "sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" | "cmp" | "expect"
        | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp"
        // Conversions; `s` and `u` start `s_to_u_checked_trunc` and its kin
        | "trunc" | "zext" | "sext" | "truncOrBitCast" | "zextOrBitCast" | "sextOrBitCast" | "bitcast" | "s" | "u"
        | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "itofp" | "fptrunc" | "fpext" | "ptrtoint" | "inttoptr"
        // Vectors and literals
        | "extractelement" | "insertelement" | "shufflevector" | "select" | "bitWidth" | "isNegative" | "wordAtIndex"
        | "zeroInitializer" | "stringObjectOr" | "globalStringTablePointer"
        // Questions about types and the build; `is_same_metatype`, `assert_configuration`
        | "sizeof" | "strideof" | "alignof" | "ispod" | "isConcrete" | "isbitwisetakable" | "canBeClass" | "is"
        | "assert" | "targetOSVersionAtLeast" | "getObjCTypeEncoding"
        // Hints and executors
        | "assumeNonNegative" | "assumeAlignment" | "onFastPath" | "COWBufferForReading"
        | "buildDefaultActorExecutorRef" | "buildMainActorExecutorRef" | "buildOrdinarySerialExecutorRef"
        | "buildOrdinaryTaskExecutorRef" | "buildComplexEqualitySerialExecutorRef"
    )
}

#[rustfmt::skip]
fn is_pure_intrinsic(word: &str) -> bool {
    matches!(
        word,
        "expect" | "ctpop" | "ctlz" | "cttz" | "bswap" | "bitreverse" | "fshl" | "fshr" | "abs" | "vector"
        | "sadd" | "uadd" | "ssub" | "usub" | "smul" | "umul" | "smin" | "smax" | "umin" | "umax"
        | "sqrt" | "fabs" | "fma" | "fmuladd" | "copysign" | "minnum" | "maxnum" | "pow" | "powi"
        | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round"
        | "sin" | "cos" | "exp" | "exp2" | "log" | "log2" | "log10"
    )
}
