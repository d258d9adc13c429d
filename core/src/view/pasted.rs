//! What a pasted lit test or crash dump says besides its SIL.

use serde::{Deserialize, Serialize};

use super::offsets::Offsets;
use super::{Problem, SourceView, source};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::import::{Complaint, Extracted, Run};
use crate::ir::{Func, Module, Row};
use crate::passes;
use crate::permalink::MAX_PASSES;
use crate::settings::Settings;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pasted {
    /// From the first `RUN` line that has a pass of ours.
    pub settings: Option<Settings>,
    /// The compiler's first complaint about a function that is there, as an index into the problems.
    pub complaint: Option<usize>,
}

/// There is no module if the text cannot be read.
pub(super) fn describe(
    view: &mut SourceView,
    extracted: &Extracted,
    module: Option<&Module>,
    offsets: &Offsets,
) {
    view.notices
        .extend(extracted.notices.iter().map(ToString::to_string));
    for complaint in &extracted.complaints {
        let func = module
            .and_then(|module| Some(module.func(module.function_named(&complaint.function)?)));
        view.pasted.complaint = view.pasted.complaint.or(func.map(|_| view.problems.len()));
        view.problems
            .push(compiler_problem(complaint, func, offsets));
    }
    let is_ours = |flag: &&String| passes::find(flag).is_some();
    let chosen = extracted
        .runs
        .iter()
        .find(|run| run.passes.iter().any(|flag| is_ours(&flag)));
    let Some(Run { passes, opt_mode }) = chosen.or(extracted.runs.first()) else {
        return;
    };
    let (ours, others): (Vec<_>, Vec<_>) = passes.iter().partition(is_ours);
    let listed = |flags: &[&String]| {
        flags
            .iter()
            .map(|flag| format!("`-{flag}`"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    if !ours.is_empty() {
        let which = if extracted.runs.len() > 1 {
            "first `RUN` line that OSSA Lab can follow"
        } else {
            "`RUN` line"
        };
        view.notices
            .push(format!("The {which} asks for {}.", listed(&ours)));
    }
    if !others.is_empty() {
        view.notices.push(format!(
            "OSSA Lab does not have {}, so its result may differ from the test's.",
            listed(&others)
        ));
    }
    view.pasted.settings = Some(Settings {
        passes: ours.into_iter().take(MAX_PASSES).cloned().collect(),
        opt_mode: opt_mode.unwrap_or_default(),
        ..Settings::default()
    });
}

/// What Swift's verifier said, on the rows that it named.
fn compiler_problem(complaint: &Complaint, func: Option<Func>, offsets: &Offsets) -> Problem {
    let span = |bytes: &std::ops::Range<usize>| Span::new(bytes.start, bytes.end);
    let said = Diagnostic::new(
        Severity::Warning,
        format!("Swift's verifier said: {}", complaint.message),
    );
    let mut labelled = complaint.marks.iter().fold(said, |said, mark| {
        said.with_label(span(&mark.span), mark.role.as_str())
    });
    if complaint.marks.is_empty() {
        labelled = labelled.with_label(span(&complaint.span), "its complaint");
    }
    // Rows are in the order of the text.
    let starts: Vec<(u32, Row)> = func
        .iter()
        .flat_map(|func| {
            func.blocks()
                .flat_map(|block| func.rows(block))
                .filter_map(|row| {
                    let span = match row {
                        Row::Label(block) => func[block].span,
                        Row::Inst(inst) => func[inst].span,
                    };
                    Some((span.written()?.start, row))
                })
        })
        .collect();
    for (label, mark) in labelled.labels.iter_mut().zip(&complaint.marks) {
        let after = starts.partition_point(|&(start, _)| start as usize <= mark.span.start);
        label.row = after.checked_sub(1).map(|index| starts[index].1);
    }
    Problem {
        function: func.map(|func| func.name().into()),
        ..source::problem(&labelled, None, offsets)
    }
}
