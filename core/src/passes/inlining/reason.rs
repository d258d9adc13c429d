//! The sentences of inlining.

use super::{ROUNDS, Site};
use crate::ir::{Block, Inst, Opcode, Value};
use crate::limits;
use crate::trace::{Narrator, Reason};
use crate::types::{Convention, Type};

pub enum Inlining<'a> {
    Chooses(&'a Site),
    Refuses {
        call: Inst,
        refusal: Refusal,
    },
    Protects {
        site: &'a Site,
        value: Value,
        protection: Protection,
    },
    Splices(&'a Site),
    CastsByValue {
        from: Type,
        to: Type,
    },
    RemovesValues(&'a [Value]),
    Merges {
        into: Block,
        joined: &'a [Block],
    },
    RemovesBlocks(&'a [Block]),
}

#[derive(Clone)]
pub enum Refusal {
    NotOptimizing,
    CalleeNotOptimized,
    NoBody,
    WaitsForLater(String),
    Recursive,
    NotSerialized,
    NoOwnership,
    Invalid(String),
    /// The name of an instruction that cannot be copied faithfully.
    Opaque(String),
    Mismatch,
    Several(Opcode),
    TokenUsed(Inst),
    BorrowedResult,
    DynamicSelf,
    Variadic,
    TurnsTrivial,
    CalleeTooLarge,
    ModuleTooLarge,
    TooManyRounds,
}

/// What an argument needs, or why it needs nothing.
#[derive(Clone, Copy)]
pub enum Protection {
    LexicalBorrow { is_known: bool },
    LexicalMove { is_known: bool },
    LexicalSlot { slot: Inst, convention: Convention },
    Borrow,
    AlreadyLexical,
    EagerMove,
    Inout,
    EverySlotIsHeld,
}

impl Reason for Inlining<'_> {
    fn sentence(&self, say: Narrator) -> String {
        let (func, types) = (say.func, say.func.types());
        let name = |site: &Site| format!("`{}`", site.callee(func).title().replace('`', ""));
        match *self {
            Inlining::Chooses(site) => {
                let bound = site
                    .substitution
                    .bindings
                    .iter()
                    .map(|&(parameter, argument)| {
                        format!(
                            "`{}` for `{}`",
                            types.display(argument),
                            types.text(parameter)
                        )
                    });
                let with = match bound.len() {
                    0 => String::new(),
                    _ => format!(", with {}", say.list(bound)),
                };
                format!(
                    "{} is marked always-inline, so its body will replace this call{with}.",
                    name(site)
                )
            }
            Inlining::Refuses { call, ref refusal } => {
                format!(
                    "{} stays: {}.",
                    say.inst_in_block(call),
                    refusal.clause(say)
                )
            }
            Inlining::Protects {
                site,
                value,
                protection,
            } => protection.sentence(say, &say.value(value), &name(site)),
            Inlining::Splices(site) => {
                let how = match func.opcode(site.call) {
                    Opcode::TryApply => {
                        ", and branches to the caller's blocks where it returned or threw"
                    }
                    Opcode::BeginApply => ", and the caller's own code runs where it yielded",
                    _ => "",
                };
                let lowered = match site.callee.has_ownership && !func.function.has_ownership {
                    true => {
                        "; this function has no ownership, so copies become retains and destroys become releases"
                    }
                    false => "",
                };
                format!(
                    "the body of {} takes the call's place{how}{lowered}.",
                    name(site)
                )
            }
            Inlining::CastsByValue { from, to } => format!(
                "the cast is now from the class `{}` to the class `{}`, so it works on the reference and not in memory.",
                types.display(from),
                types.display(to)
            ),
            Inlining::RemovesValues(values) => format!(
                "nothing needs {} any more, so {}.",
                say.list(values.iter().map(|&value| say.value(value))),
                if values.len() == 1 {
                    "it goes"
                } else {
                    "they go"
                }
            ),
            Inlining::Merges { into, joined } => format!(
                "{} runs straight on into {}, with no other way in, so they become one block.",
                say.block(into),
                say.blocks(joined)
            ),
            Inlining::RemovesBlocks(blocks) => format!(
                "no path leads to {}, so {}.",
                say.blocks(blocks),
                if blocks.len() == 1 {
                    "it goes"
                } else {
                    "they go"
                }
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(self, Inlining::Refuses { .. })
    }
}

impl Refusal {
    fn clause(&self, say: Narrator) -> String {
        match self {
            Refusal::NotOptimizing => "this function is not being optimized, and the pass needs `-opt-mode=speed`".into(),
            Refusal::CalleeNotOptimized => "the callee is marked `[Onone]`".into(),
            Refusal::NoBody => "the callee is only declared here, so there is no body to copy".into(),
            Refusal::WaitsForLater(attribute) => format!(
                "the callee's `[{attribute}]` tells other passes about the call, so Swift inlines it only later"
            ),
            Refusal::Recursive => "the callee calls itself, so inlining it would never end".into(),
            Refusal::NotSerialized => {
                "this function is `[serialized]` for other modules, which must not see the callee's body".into()
            }
            Refusal::NoOwnership => "the callee is not in OSSA, so its body cannot join a function that is".into(),
            Refusal::Invalid(message) => format!("the callee is not valid: {}", message.trim_end_matches('.')),
            Refusal::Opaque(name) => format!("the text does not say enough to copy the callee's `{name}` faithfully"),
            Refusal::Mismatch => "its arguments or results do not match the callee's definition".into(),
            Refusal::Several(opcode) => format!(
                "there is more than one `{}`, and one copy of the body can be joined to only one",
                opcode.name()
            ),
            Refusal::TokenUsed(user) => format!("{} needs the coroutine's token", say.inst_in_block(*user)),
            Refusal::BorrowedResult => "the callee's result is borrowed, and must outlive the call".into(),
            Refusal::DynamicSelf => "the callee uses its dynamic `Self` type, which would mean another type here".into(),
            Refusal::Variadic => "the callee takes a pack of types, and OSSA Lab does not expand packs".into(),
            Refusal::TurnsTrivial => "a value that the callee owns or borrows would be trivial with these generic arguments".into(),
            Refusal::CalleeTooLarge => {
                format!("the callee is past the limit of {} instructions", limits::INLINED_CALLEE)
            }
            Refusal::ModuleTooLarge => {
                format!("inlining would go past the limit of {} added instructions in one module", limits::INLINED_MODULE)
            }
            Refusal::TooManyRounds => format!("inlining has uncovered new calls {ROUNDS} times over, which is the limit"),
        }
    }
}

impl Protection {
    pub fn tag(self) -> &'static str {
        match self {
            Protection::LexicalBorrow { .. } => "lexical borrow",
            Protection::LexicalMove { .. } => "lexical move",
            Protection::LexicalSlot { .. } => "made lexical",
            Protection::Borrow => "borrow",
            Protection::AlreadyLexical => "already lexical",
            Protection::EagerMove => "eager move",
            Protection::Inout => "inout",
            Protection::EverySlotIsHeld => "not marked",
        }
    }

    fn sentence(self, say: Narrator, value: &str, callee: &str) -> String {
        let promise = |is_known| match is_known {
            true => format!(
                "{callee} keeps its parameter alive past deinit barriers and {value} is not lexical"
            ),
            false => format!("the text does not say whether {callee} may let {value} die early"),
        };
        match self {
            Protection::LexicalBorrow { is_known } => {
                format!(
                    "{}, so a lexical borrow holds it for the whole body.",
                    promise(is_known)
                )
            }
            Protection::LexicalMove { is_known } => {
                format!(
                    "{}, so a lexical move starts the parameter's lifetime.",
                    promise(is_known)
                )
            }
            Protection::LexicalSlot { slot, convention } => format!(
                "the stack slot {} is passed `{}`, so it becomes lexical, and its value will not be destroyed before the deinit barriers in {callee}.",
                say.list(say.func[slot].result().map(|slot| say.value(slot))),
                <&str>::from(convention)
            ),
            Protection::Borrow => format!(
                "{value} is owned and {callee} expects a guaranteed value, so a borrow covers the body; it need not be lexical."
            ),
            Protection::AlreadyLexical => {
                format!("{value} is lexical already, so it needs no new mark.")
            }
            Protection::EagerMove => {
                format!(
                    "{callee} takes {value} as an eager-move parameter, which may die early, so it needs no mark."
                )
            }
            Protection::Inout => {
                format!(
                    "{value} is passed `@inout`, which promises nothing about deinit barriers, so its slot gets no mark."
                )
            }
            Protection::EverySlotIsHeld => {
                format!(
                    "under these rules deinit barriers hold every stack slot, so inlining does not mark {value}."
                )
            }
        }
    }
}
