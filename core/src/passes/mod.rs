//! The optimizer's passes, under `sil-opt`'s names.

mod boxes;
mod inlining;
mod memory;
mod pipeline;
mod presets;
mod sinking;
#[cfg(test)]
pub(crate) mod testing;
pub mod values;

pub use pipeline::Optimizer;
pub use presets::presets;

use crate::trace::Editor;

pub struct Pass {
    /// Its `sil-opt` flag, without the dash.
    pub flag: &'static str,
    pub summary: &'static str,
    pub reach: Reach,
    /// Runs on one valid function that has a body.
    pub run: fn(&mut Editor),
}

/// What a pass reads and changes, which fixes the order in which it visits functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One body. Of other functions it reads only types and effects.
    OwnBody,
    /// It reads or clones other bodies, and visits functions in the order of the text.
    SourceOrder,
    /// It reads or clones other bodies, and visits functions from the end of the text.
    ReverseOrder,
    /// It reads or clones other bodies, and visits callees before their callers.
    CalleesFirst,
}

impl Reach {
    /// At `-O`, `sil-opt` keeps function passes away from `[Onone]` functions, but not module passes.
    fn respects_opt_out(self) -> bool {
        matches!(self, Reach::OwnBody | Reach::CalleesFirst)
    }
}

pub fn all() -> impl Iterator<Item = &'static Pass> + Clone {
    [
        values::PASSES,
        memory::PASSES,
        boxes::PASSES,
        inlining::PASSES,
        sinking::PASSES,
    ]
    .into_iter()
    .flatten()
}

pub fn find(flag: &str) -> Option<&'static Pass> {
    all().find(|pass| pass.flag == flag)
}
