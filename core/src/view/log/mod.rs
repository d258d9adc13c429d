//! Two snapshots from a compiler log, shown as if a pass of ours had turned one into the other.

mod difference;
mod narration;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::offsets::Offsets;
use super::{Problem, StageView, ValueView, inspect, source};
use crate::ir::{Func, FuncId, Module, Value};
use crate::matching::Matching;
use crate::{syntax, verify};
use difference::Ids;

/// Tells the name of a value in the later snapshot from the same name in the earlier one.
pub const LATER: char = '′';

/// One function, parsed.
pub struct Snapshot {
    module: Module,
    id: FuncId,
}

/// Why a snapshot cannot be shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}, in `{line}`")]
pub struct Unreadable {
    message: String,
    line: String,
}

impl Snapshot {
    /// Reads the first function with a body.
    pub fn read(sil: &str) -> Result<Snapshot, Unreadable> {
        let syntax::Parsed {
            module,
            diagnostics,
        } = syntax::parse(sil);
        let error = diagnostics.iter().find(|found| found.is_error());
        let id = module.definitions().next().filter(|_| error.is_none());
        id.map(|id| Snapshot { module, id }).ok_or_else(|| {
            let at = error
                .and_then(|error| error.labels.first()?.span)
                .map_or(0, |span| span.start as usize);
            let start = sil[..at].rfind('\n').map_or(0, |newline| newline + 1);
            Unreadable {
                message: error.map_or("it has no blocks".into(), |error| error.message.clone()),
                line: sil[start..]
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .chars()
                    .take(160)
                    .collect(),
            }
        })
    }

    fn func(&self) -> Func<'_> {
        self.module.func(self.id)
    }

    pub fn is_valid(&self) -> bool {
        !verify::verify_function(&self.module, self.id)
            .iter()
            .any(|found| found.is_error())
    }

    fn problems(&self) -> Vec<Problem> {
        let found = verify::verify_function(&self.module, self.id);
        found
            .iter()
            .map(|found| source::problem(found, Some(&self.module), &Offsets::of("")))
            .collect()
    }

    fn value_named(&self, name: &str) -> Option<Value> {
        self.func()
            .all_values()
            .find(|&value| self.func().value_name(value) == name)
    }

    fn inspect(&self, name: &str) -> Option<ValueView> {
        inspect::inspect(self.func(), name, &Offsets::of(""))
    }

    /// What a value of this snapshot is called in another, if it is there.
    pub fn follow(&self, name: &str, into: &Snapshot) -> Option<String> {
        let matching = Matching::between(self.func(), into.func());
        Some(
            into.func()
                .value_name(matching.values.new_of(self.value_named(name)?)?),
        )
    }
}

pub struct Comparison {
    pub before: Snapshot,
    pub after: Snapshot,
    matching: Matching,
}

impl Comparison {
    pub fn new(before: Snapshot, after: Snapshot) -> Comparison {
        let matching = Matching::between(before.func(), after.func());
        Comparison {
            before,
            after,
            matching,
        }
    }

    fn ids(&self) -> Ids<'_> {
        Ids::new(self.before.func(), self.after.func(), &self.matching)
    }

    pub fn stage(&self, whole_instructions: bool) -> StageView {
        let ids = self.ids();
        let mut problems_after = self.after.problems();
        for problem in &mut problems_after {
            problem
                .labels
                .iter_mut()
                .for_each(|label| label.row = label.row.map(|row| ids.row(row)));
            problem
                .path
                .iter_mut()
                .for_each(|block| *block = ids.block(*block));
        }
        StageView {
            problems_before: self.before.problems(),
            problems_after,
            ..difference::stage(self, &ids, whole_instructions)
        }
    }

    /// A value on each side. One of the later snapshot has [`LATER`] after its name.
    pub fn inspect(&self, name: &str) -> [Option<ValueView>; 2] {
        let (old, new, values) = (self.before.func(), self.after.func(), &self.matching.values);
        let (was, is) = match name.strip_suffix(LATER) {
            Some(name) => {
                let value = self.after.value_named(name);
                (value.and_then(|value| values.old_of(value)), value)
            }
            None => {
                let value = self.before.value_named(name);
                (value, value.and_then(|value| values.new_of(value)))
            }
        };
        let after = is.and_then(|value| self.after.inspect(&new.value_name(value)));
        [
            was.and_then(|value| self.before.inspect(&old.value_name(value))),
            after.map(|view| self.ids().value_view(view)),
        ]
    }
}
