//! Located messages, from the parser and the verifier.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::ir::{Block, FuncId, Row};

/// Bytes of the source text. What a pass made has the empty default span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span {
            start: start as u32,
            end: end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// `None` for what is not in the text.
    pub fn written(self) -> Option<Span> {
        (self != Span::default()).then_some(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Severity {
    Error,
    Warning,
}

/// Messages and labels put code between backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is the place of the problem itself.
    pub labels: Vec<Label>,
    pub function: Option<FuncId>,
    /// One way through the graph that shows the problem.
    pub path: Vec<Block>,
    pub repair: Option<Repair>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub text: String,
    pub span: Option<Span>,
    pub row: Option<Row>,
}

/// Replacements in the source text that remove a problem. They do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub title: String,
    pub changes: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity,
            message: message.into(),
            labels: Vec::new(),
            function: None,
            path: Vec::new(),
            repair: None,
        }
    }

    pub fn error_at(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message).with_label(span, "")
    }

    pub fn with_label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push(Label {
            text: text.into(),
            span: Some(span),
            row: None,
        });
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
