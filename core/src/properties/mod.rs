//! What holds for any input at all, for each of the four readers.
//!
//! Each function panics where a property fails. The tests try them briefly, and `./x fuzz` at length.

mod mutant;
pub mod pipeline;
#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::rc::Rc;

use fastrand::Rng;
pub use mutant::mutate;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::Diagnostic;
use crate::import::log::{Index, Indexer};
use crate::import::timeline::Timelines;
use crate::import::{Extracted, NotSil, extract};
use crate::interpreter::{Bounds, check};
use crate::ir::{Module, Ownership};
use crate::permalink::{Permalink, pack};
use crate::settings::{OptMode, Settings};
use crate::syntax::{parse, print_module};
use crate::verify::examine;
use crate::view::log::{Comparison, Snapshot};
use crate::view::{Query, Workspace};
use crate::{lesson, passes};

const BRIEF_CHECK: Bounds = Bounds {
    runs: 2,
    fuel: 500,
    total_fuel: 1000,
};

/// The choices made for a text follow from the text, so that a failure can be repeated.
fn choices(text: &str) -> Rng {
    Rng::with_seed(FxBuildHasher.hash_one(text))
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Standing {
    Unreadable,
    Invalid,
    /// Valid as far as the verifier can tell, but it may hide a fault that a pass brings to light.
    Doubtful,
    Sound,
}

/// Every problem must point into the text.
fn read(text: &str) -> (Module, Standing) {
    let mut parsed = parse(text);
    let (is_readable, module, mut has_doubts) = (parsed.is_readable(), parsed.module, false);
    for id in module.definitions().filter(|_| is_readable) {
        let (func, (problems, doubts_a_type)) = (module.func(id), examine(&module, id));
        let is_unknown = |value| func.ownership(value) == Ownership::Unknown;
        has_doubts |= doubts_a_type || func.all_values().any(is_unknown);
        parsed.diagnostics.extend(problems);
    }
    for label in parsed.diagnostics.iter().flat_map(|each| &each.labels) {
        assert!(label.span.is_none_or(|at| text.get(at.range()).is_some()));
    }
    let standing = match parsed.diagnostics.iter().any(Diagnostic::is_error) {
        _ if !is_readable => Standing::Unreadable,
        true => Standing::Invalid,
        false if has_doubts || !parsed.diagnostics.is_empty() => Standing::Doubtful,
        false => Standing::Sound,
    };
    (module, standing)
}

fn assert_reads_back(module: &Module, at_least: Standing) {
    let printed = print_module(module);
    let (again, standing) = read(&printed);
    assert!(
        standing >= at_least,
        "the output is {standing:?}:\n{printed}"
    );
    let reprinted = print_module(&again);
    assert!(
        printed.split_whitespace().eq(reprinted.split_whitespace()),
        "printing again changes it:\n{printed}\n{reprinted}"
    );
}

/// What can be read prints, reads back, is optimized, runs and is shown. From the standing
/// `trusted` up, passes keep it valid.
pub fn sil(text: &str, trusted: Standing) -> Standing {
    let (module, standing) = read(text);
    if standing == Standing::Unreadable {
        return standing;
    }
    assert_reads_back(&module, standing);
    let mut random = choices(text);
    let sequence = pipeline::random_pipeline(&mut random);
    let (mut optimized, stays_valid) = (module.clone(), standing >= trusted);
    let alone = passes::all().map(|pass| Settings {
        passes: vec![pass.flag.into()],
        opt_mode: OptMode::Speed,
        ..Settings::default()
    });
    let pipelines = alone.chain([sequence.clone()]);
    for settings in pipelines.filter(|_| standing > Standing::Invalid) {
        let steps;
        (optimized, steps) = pipeline::run_expecting(module.clone(), &settings, stays_valid);
        if steps.iter().any(|step| !step.edits.is_empty()) {
            let at_least = if stays_valid {
                Standing::Doubtful
            } else {
                Standing::Invalid
            };
            assert_reads_back(&optimized, at_least);
        }
    }
    let (before, after) = (Rc::new(module), Rc::new(optimized));
    let chosen = random.choice(before.definitions().collect::<Vec<_>>());
    let name = chosen.map(|id| before.func(id).name());
    if let Some(name) = name {
        check(&before, &after, name, BRIEF_CHECK);
    }
    let query = Query {
        stage: random.usize(..sequence.passes.len()),
        settings: sequence,
        function: name.map(Into::into),
        whole_instructions: random.bool(),
    };
    show(text, &query, |names, steps| {
        (random.choice(names), random.usize(..=steps))
    });
    standing
}

/// Asks what the page would. `select` picks among the values' names, and a step up to the given one.
fn show(
    text: &str,
    query: &Query,
    select: impl FnOnce(Vec<String>, usize) -> (Option<String>, usize),
) {
    let mut workspace = Workspace::default();
    workspace.set_source(text);
    if let Some(view) = workspace.stage(query) {
        let names = view.values.into_iter().map(|value| value.name).collect();
        let (name, step) = select(names, view.steps.len());
        workspace.inspect(&name.unwrap_or_default(), step);
    }
}

/// Extracts, and checks that every offset and line number still holds.
pub fn extracted(text: &str) -> Extracted<'_> {
    let extracted = extract(text);
    if extracted.not_sil != Some(NotSil::CompilerLog) {
        assert_eq!(extracted.sil.len(), text.len());
        assert!(
            extracted
                .sil
                .match_indices('\n')
                .eq(text.match_indices('\n'))
        );
    }
    let marks = extracted
        .complaints
        .iter()
        .flat_map(|complaint| &complaint.marks);
    let set_aside = extracted.notices.iter().flat_map(|notice| &notice.spans);
    for span in marks.map(|mark| &mark.span).chain(set_aside) {
        assert!(text.get(span.clone()).is_some());
    }
    extracted
}

/// The index does not depend on where chunks end, and a function's snapshots can be compared.
pub fn log(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    extracted(&text);
    let (index, mut indexer) = (Index::of(bytes), Indexer::default());
    (bytes.chunks(choices(&text).usize(1..200))).for_each(|chunk| indexer.feed(chunk));
    assert_eq!(indexer.finish(), index);
    let timelines = Timelines::from(index);
    for timeline in &timelines.functions {
        let read = |version: usize| {
            let excerpt = timelines.excerpt(&timeline.snapshots[version]);
            let printed = String::from_utf8_lossy(&bytes[excerpt.range.clone()]);
            Snapshot::read(&excerpt.to_sil(&printed)).ok()
        };
        for (old, new) in timeline.versions().zip(timeline.versions().skip(1)) {
            if let Some((before, after)) = read(old).zip(read(new)) {
                Comparison::new(before, after).stage(false);
            }
        }
    }
}

/// Takes the bytes as a fragment and as a link's content. What opens can be shown and shared again.
pub fn link(bytes: &[u8]) {
    let fragments = [
        String::from_utf8_lossy(bytes).into(),
        format!("v1={}", pack(bytes)),
    ];
    let opened = fragments.map(|fragment: String| Permalink::from_fragment(&fragment));
    for link in opened.into_iter().flatten().flatten() {
        let shared = link.to_fragment().expect("it is within the limits");
        assert_eq!(Permalink::from_fragment(&shared), Some(Ok(link.clone())));
        let query = Query {
            settings: link.pipeline.settings,
            function: link.function,
            stage: link.pipeline.stage,
            whole_instructions: link.whole_instructions,
        };
        show(&link.text, &query, |_, steps| {
            (link.selection, link.pipeline.step.unwrap_or(steps))
        });
    }
}

/// A lesson is refused in a sentence, or else each of its exercises can be asked and judged.
pub fn lesson(text: &str) {
    match lesson::parse(text) {
        Ok(lesson) => drop(lesson::audit(&lesson)),
        Err(refusal) => assert!(refusal.ends_with('.'), "{refusal}"),
    }
}
