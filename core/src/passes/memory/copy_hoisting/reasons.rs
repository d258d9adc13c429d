//! What the hoisting of covered destroys says at each step.

use indexmap::IndexSet;

use super::keepers::{Failure, Keeper, Keepers};
use crate::ir::{Inst, Value};

use crate::trace::{Narrator, Reason};

pub enum Why<'a> {
    NeverReturns(Value),
    MayBeLast(Value, Option<(Inst, Failure)>),
    KeptAlive(Value, &'a Keepers, &'a [Inst]),
    Escapes(Value, Inst),
}

impl Reason for Why<'_> {
    fn declines(&self) -> bool {
        !matches!(self, Why::KeptAlive(..))
    }

    fn sentence(&self, say: Narrator) -> String {
        let func = say.func;
        match *self {
            Why::NeverReturns(value) => format!(
                "The destroy of {} stays, because it is on a path that never returns.",
                say.value(value)
            ),
            Why::MayBeLast(value, failure) => {
                let why = match failure {
                    None => "no copy is known to outlive it".into(),
                    Some((inst, Failure::Overwritten(address))) => {
                        format!(
                            "{} may remove the copy that is stored in {}",
                            say.inst_in_block(inst),
                            say.value(address)
                        )
                    }
                    Some((_, Failure::TooFar(address))) => {
                        format!(
                            "the copy in {} is stored too far above to check",
                            say.value(address)
                        )
                    }
                    Some((_, Failure::NotLexical(holder))) => format!(
                        "it is lexical and the copy in {} is not, so that copy could die earlier",
                        say.value(holder)
                    ),
                };
                format!(
                    "The destroy of {} may run a deinit and stays: {why}.",
                    say.value(value)
                )
            }
            Why::KeptAlive(value, keepers, destroys) => {
                let outlives = |keeper: &&Keeper| {
                    let range = keepers.range_of(func, **keeper);
                    destroys
                        .iter()
                        .any(|&destroy| range.is_live_after(&func, destroy))
                };
                let mut holders: IndexSet<_> = keepers
                    .all
                    .iter()
                    .filter(outlives)
                    .map(|it| it.holder)
                    .collect();
                if holders.is_empty() {
                    holders.extend(keepers.all.first().map(|it| it.holder));
                }
                format!(
                    "At {}, a copy of {} is still alive in {}, so no deinit can run there, and barriers need not hold the destroy.",
                    say.list(destroys.iter().map(|&destroy| say.inst_in_block(destroy))),
                    say.value(value),
                    say.list(holders.into_iter().map(|holder| say.value(holder))),
                )
            }
            Why::Escapes(value, user) => format!(
                "The destroy of {} stays, because {} lets out a pointer whose last use cannot be seen.",
                say.value(value),
                say.inst_in_block(user)
            ),
        }
    }
}
