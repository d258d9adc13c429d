//! One row for each instruction. The parser, printer, verifier, passes and editor all read it.

mod flag;
mod rows;
pub mod syntax;

pub use flag::Flag;
pub use rows::Opcode;

/// What an operand does to its value's lifetime. The names are Swift's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandOwnership {
    /// Does not need the value to be alive.
    NonUse,
    /// The value must have no ownership.
    TrivialUse,
    /// Needs an owned or guaranteed value, for this instruction only.
    InstantaneousUse,
    /// As `InstantaneousUse`, and an unowned value will do.
    UnownedInstantaneousUse,
    /// Makes an unowned value from it.
    ForwardingUnowned,
    /// Lets out a pointer whose uses the text does not tie to the value.
    PointerEscape,
    /// Reads its bits, which do not keep anything alive.
    BitwiseEscape,
    /// Opens a scope, for all of which the value must be alive.
    Borrow,
    DestroyingConsume,
    /// Moves an owned value into the result.
    ForwardingConsume,
    /// Makes an address inside a guaranteed value.
    InteriorPointer,
    /// As `InteriorPointer`, and an owned value will do.
    AnyInteriorPointer,
    /// Makes a guaranteed value in the same borrow scope.
    GuaranteedForwarding,
    EndBorrow,
    /// Ends a borrow scope by passing it to a block argument.
    Reborrow,
    /// An instruction that the table lacks, or a value whose ownership the text does not give.
    Unknown,
}

impl OperandOwnership {
    pub fn is_consuming(self) -> bool {
        matches!(self, Self::DestroyingConsume | Self::ForwardingConsume)
    }

    pub fn ends_lifetime(self) -> bool {
        self.is_consuming() || matches!(self, Self::EndBorrow | Self::Reborrow)
    }
}

/// How to find an operand's ownership.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseRule {
    Is(OperandOwnership),
    /// Consumes an owned value, and passes a guaranteed one on.
    Forwards,
    /// By the callee's type, the function's own, or the target block's argument.
    ByConvention,
}

/// How to find the results' types. An index counts the instruction's operands, or its written types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeRule {
    NoResult,
    /// The last type written.
    Written,
    FirstWritten,
    AddressOfWritten,
    AddressOfFirstWritten,
    Operand(usize),
    /// What the first operand points to.
    Pointee,
    Fixed(&'static str),
    /// The named field or payload of the first operand.
    Member,
    MemberAddress,
    /// The numbered element of the first operand.
    Element,
    ElementAddress,
    /// One result for each field of the first operand.
    Fields,
    /// The first operand's type with this attribute put on, or taken off.
    Wrapped(&'static str),
    Unwrapped(&'static str),
    /// Worked out by opcode.
    Special,
}

/// How to find the ownership of a result that is not trivial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultRule {
    NoOwnership,
    Owned,
    Guaranteed,
    Unowned,
    /// That of the forwarded operands.
    Forwarded,
    /// Worked out from flags or conventions.
    Derived,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Pure,
    Reads,
    Writes,
    /// Anything, short of running a deinit.
    SideEffects,
    /// Anything, and it may release an object.
    Releases,
}

/// When an instruction can tell that an object has been deinitialized without using that object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    Never,
    /// Where it accesses memory behind a raw pointer or in a global.
    ThroughPointer,
    /// Where the callee or the builtin may be one.
    ByCallee,
    ReadsWeakReference,
    Synchronizes,
    /// Nothing is known of the instruction.
    Assumed,
}

pub struct Description {
    pub name: &'static str,
    /// In the notation of [`syntax`].
    pub syntax: &'static str,
    pub names_blocks: bool,
    pub may_name_globals: bool,
    /// The last rule also serves any further operands.
    pub uses: &'static [UseRule],
    pub result_type: TypeRule,
    pub result: ResultRule,
    pub memory: Memory,
    pub barrier: Barrier,
    pub summary: &'static str,
}

impl Opcode {
    pub fn name(self) -> &'static str {
        self.description().name
    }

    pub fn use_rule(self, operand: usize) -> UseRule {
        let rules = self.description().uses;
        rules
            .get(operand)
            .or(rules.last())
            .copied()
            .unwrap_or(UseRule::Is(OperandOwnership::TrivialUse))
    }

    /// Whether its results take their ownership from its operands.
    pub fn forwards(self) -> bool {
        self.description().uses.contains(&UseRule::Forwards)
    }

    pub fn leaves_function(self) -> bool {
        matches!(
            self,
            Opcode::Return
                | Opcode::ReturnBorrow
                | Opcode::Throw
                | Opcode::ThrowAddr
                | Opcode::Unwind
        )
    }

    pub fn is_terminator(self) -> bool {
        self.leaves_function() || self == Opcode::Unreachable || self.description().names_blocks
    }

    /// `apply`, `try_apply` and `begin_apply`: the callee runs.
    pub fn is_full_apply(self) -> bool {
        matches!(self, Opcode::Apply | Opcode::TryApply | Opcode::BeginApply)
    }

    pub fn is_apply(self) -> bool {
        self.is_full_apply() || self == Opcode::PartialApply
    }

    /// The instruction whose name is nearest to a misspelt one.
    pub fn nearest(name: &str) -> Option<Opcode> {
        let allowed = if name.len() > 8 { 2 } else { 1 };
        let distances =
            Opcode::known().map(|opcode| (strsim::osa_distance(name, opcode.name()), opcode));
        distances
            .min_by_key(|&(distance, _)| distance)
            .filter(|&(distance, _)| distance <= allowed)
            .map(|(_, found)| found)
    }
}
