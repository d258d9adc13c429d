//! The words in an instruction's square brackets, and the attributes of a block argument.

use strum::{EnumString, IntoStaticStr};

use crate::types::{Symbol, Types};

/// In the order that Swift prints them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Flag {
    #[strum(serialize = "noImplicitCopy")]
    NoImplicitCopy,
    #[strum(serialize = "_eagerMove")]
    EagerMove,
    /// On a function argument; instructions say `Lexical`.
    #[strum(serialize = "_lexical")]
    LexicalArgument,
    #[strum(serialize = "closureCapture")]
    ClosureCapture,
    #[strum(serialize = "inferredImmutable")]
    InferredImmutable,
    Reborrow,
    NonNested,
    DynamicLifetime,
    AllowsDiagnostics,
    Reflection,
    Lexical,
    PointerEscape,
    VarDecl,
    Fixed,
    MoveableValueDebuginfo,
    Owned,
    Guaranteed,
    Unowned,
    Poison,
    DeadEnd,
    Take,
    Copy,
    Trivial,
    Init,
    Assign,
    Read,
    Modify,
    Deinit,
    Static,
    Dynamic,
    Unknown,
    Unsafe,
    NoNestedConflict,
    Immutable,
    CalleeGuaranteed,
    IsolatedAny,
    OnStack,
    Bare,
    Stack,
    Nothrow,
    Nonescaping,
    Unresolved,
    Unchecked,
    /// Any other, kept as written.
    #[strum(disabled)]
    Other(Symbol),
}

impl Flag {
    pub fn from_text(text: &str, types: &Types) -> Flag {
        match text {
            // The spelling until Swift 5.7, still common in tests and articles.
            "initialization" => Flag::Init,
            _ => text
                .parse()
                .unwrap_or_else(|_| Flag::Other(types.symbol(text))),
        }
    }

    pub fn text(self, types: &Types) -> &str {
        match self {
            Flag::Other(symbol) => types.text(symbol),
            known => known.into(),
        }
    }
}
