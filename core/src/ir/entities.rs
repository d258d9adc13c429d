//! Stable identities. They survive moves and removal, so traces and diffs can follow them.

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};

macro_rules! entities {
    ($($name:ident $prefix:literal,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    FuncId "function",
    Block "block",
    Inst "inst",
    Value "value",
}

/// One line of a function's listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Row {
    /// A block's label, with its arguments.
    Label(Block),
    Inst(Inst),
}

impl From<Inst> for Row {
    fn from(inst: Inst) -> Row {
        Row::Inst(inst)
    }
}

/// Who must end a value's lifetime.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub enum Ownership {
    Owned,
    Guaranteed,
    Unowned,
    /// Trivial values, addresses, and everything in a function without ownership.
    None,
    /// The text does not say whether the value's type is trivial.
    #[default]
    Unknown,
}
