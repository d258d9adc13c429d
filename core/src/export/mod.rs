//! Takes one function out of its module: as a smaller file, or as a test for Swift's test suite.

mod filecheck;
mod items;
mod slice;
#[cfg(test)]
mod tests;

pub use filecheck::filecheck_test;
pub use slice::{Slice, slice};

use crate::ir::Module;
use crate::passes::{self, Optimizer};
use crate::settings::Settings;
use crate::{import, syntax};

/// `None` if the text cannot be read.
pub fn read(text: &str) -> Option<Module> {
    let extracted = import::extract(text);
    let parsed = syntax::parse(&extracted.sil);
    (extracted.not_sil.is_none() && parsed.is_readable()).then_some(parsed.module)
}

/// A pass that this version lacks changes nothing.
pub fn optimized(module: &Module, settings: &Settings) -> Module {
    let mut optimizer = Optimizer::new(module.clone());
    for pass in settings.passes.iter().filter_map(|flag| passes::find(flag)) {
        optimizer.run(pass, settings, |_| false);
    }
    optimizer.module
}
