//! Builds one diagnostic: its labels, its path and its repair.

use rustc_hash::FxHashMap;

use super::Verifier;
use crate::diagnostic::{Diagnostic, Label, Repair, Severity, Span};
use crate::ir::{Block, Inst, Name, Row, Use, Value};
use crate::limits::VERIFIER_PROBLEMS;

#[must_use = "a finding counts once it is reported"]
pub(super) struct Finding<'v> {
    verifier: &'v Verifier<'v>,
    diagnostic: Diagnostic,
}

impl Verifier<'_> {
    #[cold]
    pub(super) fn finding(&self, severity: Severity, message: impl Into<String>) -> Finding<'_> {
        Finding {
            verifier: self,
            diagnostic: Diagnostic {
                function: Some(self.id),
                ..Diagnostic::new(severity, message)
            },
        }
    }

    #[cold]
    pub(super) fn error(&self, message: impl Into<String>) -> Finding<'_> {
        self.finding(Severity::Error, message)
    }

    /// An error that its message and its place explain.
    #[cold]
    pub(super) fn reject(&self, row: impl Into<Row>, message: impl Into<String>) {
        self.error(message).at(row, "").report();
    }

    /// Warnings have their own allowance, so that they never crowd out an error.
    pub(super) fn has_room_for(&self, severity: Severity) -> bool {
        let found = self.found.borrow();
        let alike = found.iter().filter(|each| each.severity == severity);
        alike.count() < VERIFIER_PROBLEMS
    }

    /// A value's name between backticks.
    pub(super) fn name(&self, value: Value) -> String {
        match self.func.defining_inst(value) {
            Some(inst) if self.func[value].name == Name::Missing => {
                format!("the result of {}", self.opcode(inst))
            }
            _ => format!("`{}`", self.func.value_name(value)),
        }
    }

    pub(super) fn opcode(&self, inst: Inst) -> String {
        format!("`{}`", self.func.opcode_name(inst))
    }

    pub(super) fn block(&self, block: Block) -> String {
        format!("`{}`", self.func.block_name(block))
    }

    /// A shortest path from the entry to `target` that keeps out of `avoided`.
    pub(super) fn path_from_entry(&self, target: Block, avoided: Option<Block>) -> Vec<Block> {
        let mut search = Search::from(target);
        while let Some(block) = search.next_block() {
            if Some(block) == self.func.entry() {
                return search.path(block);
            }
            let predecessors = self.func.predecessors(block);
            search.reach(block, predecessors.filter(|&from| Some(from) != avoided));
        }
        Vec::new()
    }
}

/// A breadth-first search against the edges, which remembers the way back.
pub(super) struct Search {
    target: Block,
    queue: std::collections::VecDeque<Block>,
    leads_to: FxHashMap<Block, Block>,
}

impl Search {
    pub fn from(target: Block) -> Search {
        Search {
            target,
            queue: [target].into(),
            leads_to: FxHashMap::default(),
        }
    }

    /// The target comes first, and once more if it lies on a cycle.
    pub fn next_block(&mut self) -> Option<Block> {
        self.queue.pop_front()
    }

    pub fn reach(&mut self, block: Block, predecessors: impl Iterator<Item = Block>) {
        for predecessor in predecessors {
            self.leads_to.entry(predecessor).or_insert_with(|| {
                self.queue.push_back(predecessor);
                block
            });
        }
    }

    /// From a block that was reached to the target.
    pub fn path(&self, from: Block) -> Vec<Block> {
        let mut path = vec![from];
        path.extend(self.leads_to.get(&from));
        while let Some(&last) = path.last().filter(|&&last| last != self.target) {
            path.push(self.leads_to[&last]);
        }
        path
    }
}

impl Finding<'_> {
    /// The first label is the place of the problem itself.
    pub fn at(self, row: impl Into<Row>, text: impl Into<String>) -> Self {
        self.label(row.into(), Span::default(), text.into())
    }

    pub fn at_use(self, operand: Use, text: impl Into<String>) -> Self {
        let span = self.verifier.func[operand.user].operands[operand.index as usize].span;
        self.label(operand.user.into(), span, text.into())
    }

    pub fn at_definition(self, value: Value, text: impl Into<String>) -> Self {
        let func = self.verifier.func;
        match func.defining_row(value).filter(|_| func.is_defined(value)) {
            Some(row) => self.label(row, func[value].span, text.into()),
            None => self,
        }
    }

    fn label(mut self, row: Row, part: Span, text: String) -> Self {
        let func = self.verifier.func;
        let row = match row {
            Row::Inst(inst) if func[inst].is_implicit => Row::Label(func.block_of(inst)),
            _ => row,
        };
        let whole = match row {
            Row::Label(block) => func[block].span,
            Row::Inst(inst) => func[inst].span,
        };
        self.diagnostic.labels.push(Label {
            text,
            span: whole.written().map(|whole| part.written().unwrap_or(whole)),
            row: Some(row),
        });
        self
    }

    pub fn along(mut self, path: Vec<Block>) -> Self {
        self.diagnostic.path = path;
        self
    }

    /// Once a pass has run, the text no longer is the function, so nothing is offered.
    pub fn repaired_by(mut self, repair: Option<Repair>) -> Self {
        self.diagnostic.repair = repair.filter(|_| !self.verifier.func.function.is_changed());
        self
    }

    /// Without a path of its own, it gets one from the entry to the problem.
    pub fn report(mut self) {
        let verifier = self.verifier;
        if !verifier.has_room_for(self.diagnostic.severity) {
            return;
        }
        let place = self.diagnostic.labels.first().and_then(|label| label.row);
        if let (true, Some(row)) = (self.diagnostic.path.is_empty(), place) {
            self.diagnostic.path = verifier.path_from_entry(verifier.func.block_of_row(row), None);
        }
        verifier.found.borrow_mut().push(self.diagnostic);
    }
}

/// "1 argument", "2 arguments".
pub(super) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

/// Swift's verdict decides between an error and a warning.
pub(super) fn severity(swift_rejects: bool) -> Severity {
    if swift_rejects {
        Severity::Error
    } else {
        Severity::Warning
    }
}
