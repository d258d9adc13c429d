//! The text as a whole: its functions, its problems, and where it names values.

use super::offsets::Offsets;
use super::pasted::{self, Pasted};
use super::{FunctionInfo, Mention, Problem, ProblemLabel, Repair, SourceView, TextRange};
use crate::diagnostic::{Diagnostic, Span};
use crate::import;
use crate::ir::Module;
use crate::passes::Optimizer;
use crate::syntax;

/// There is no module if the text cannot be read.
pub fn read(text: &str, offsets: &Offsets) -> (SourceView, Option<Optimizer>) {
    let extracted = import::extract(text);
    let parsed = (extracted.not_sil.is_none()).then(|| syntax::parse(&extracted.sil));
    let readable = parsed.as_ref().filter(|parsed| parsed.is_readable());
    let mut view = SourceView {
        readable: readable.is_some(),
        functions: Vec::new(),
        problems: Vec::new(),
        notices: Vec::new(),
        pasted: Pasted::default(),
    };
    let refusal = (extracted.not_sil.as_ref())
        .map(|not_sil| Diagnostic::error_at(Span::default(), not_sil.to_string()));
    let found = (refusal.iter()).chain(parsed.iter().flat_map(|parsed| &parsed.diagnostics));
    (view.problems).extend(found.map(|found| problem(found, None, offsets)));
    let module = readable.map(|parsed| &parsed.module);
    pasted::describe(&mut view, &extracted, module, offsets);
    let Some(parsed) = parsed.filter(|_| view.readable) else {
        return (view, None);
    };
    let mut optimizer = Optimizer::new(parsed.module);
    for id in optimizer.module.definitions().collect::<Vec<_>>() {
        view.problems.extend(
            optimizer
                .problems(id)
                .iter()
                .map(|found| problem(found, Some(&optimizer.module), offsets)),
        );
        let func = optimizer.module.func(id);
        view.functions.push(FunctionInfo {
            name: func.name().into(),
            title: func.title().into(),
            blocks: func.block_capacity() as u32,
            instructions: func
                .all_insts()
                .filter(|&inst| !func[inst].is_implicit)
                .count() as u32,
            range: offsets.range(func.function.span),
        });
    }
    (view, Some(optimizer))
}

pub fn problem(diagnostic: &Diagnostic, module: Option<&Module>, offsets: &Offsets) -> Problem {
    let func = module
        .zip(diagnostic.function)
        .map(|(module, id)| module.func(id));
    let labels = diagnostic.labels.iter().map(|label| ProblemLabel {
        text: label.text.clone(),
        range: label.span.map(|span| offsets.range(span)),
        row: label
            .row
            .map(|row| func.map_or(row, |func| func.shown_row(row))),
    });
    let repair = diagnostic.repair.as_ref().map(|repair| Repair {
        title: repair.title.clone(),
        changes: repair
            .changes
            .iter()
            .map(|(span, text)| (offsets.range(*span), text.clone()))
            .collect(),
    });
    Problem {
        severity: diagnostic.severity,
        message: diagnostic.message.clone(),
        labels: labels.collect(),
        function: func.map(|func| func.name().into()),
        path: diagnostic.path.clone(),
        repair,
    }
}

pub fn mentions(module: &Module, within: TextRange, offsets: &Offsets) -> Vec<Mention> {
    let overlaps = |span: Span| {
        let range = offsets.range(span);
        !span.is_empty() && range.from < within.to && within.from < range.to
    };
    let mut found = Vec::new();
    for (function, func) in (0..)
        .zip(module.definitions().map(|id| module.func(id)))
        .filter(|(_, func)| overlaps(func.function.span))
    {
        let written = func
            .all_values()
            .filter(|&value| func.shown_value(value) == value);
        let definitions = written.map(|value| (value, func[value].span, true));
        let operands = func
            .all_insts()
            .flat_map(|inst| &func.body()[inst].operands);
        let uses = operands
            .filter(|operand| func.defining_row(operand.value).is_some())
            .map(|operand| (operand.value, operand.span, false));
        found.extend(
            definitions
                .chain(uses)
                .filter(|&(_, span, _)| overlaps(span))
                .map(|(value, span, is_definition)| Mention {
                    range: offsets.range(span),
                    ownership: func.ownership(value),
                    function,
                    is_definition,
                }),
        );
    }
    found.sort_unstable_by_key(|mention| mention.range.from);
    found
}
