//! SIL text to a module, and back.
//!
//! Broken input is ordinary: the parser reports an error, picks up again at the next line that it
//! can trust, and always returns a module. Every loop consumes text or exits.

mod body;
mod cursor;
mod declarations;
mod file;
mod instruction;
mod names;
mod print;
mod print_inst;
mod signatures;
mod tables;
#[cfg(test)]
mod tests;
mod types;

pub use print::{print_function, print_module, write_module};
pub use print_inst::{Detail, Sink, TokenKind};

use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{self, Module};
use crate::limits;

/// A module with errors is incomplete, and only fit to be thrown away.
pub struct Parsed {
    pub module: Module,
    pub diagnostics: Vec<Diagnostic>,
}

impl Parsed {
    pub fn is_readable(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn parse(text: &str) -> Parsed {
    parse_shared(&Rc::new(text.into()))
}

/// The module keeps its text, and this spares it a copy.
pub fn parse_shared(text: &Rc<String>) -> Parsed {
    if let Err(message) = limits::check_source_size(text.len()) {
        return Parsed {
            diagnostics: vec![Diagnostic::error_at(Span::default(), message)],
            ..file::parse(&Rc::default())
        };
    }
    let mut parsed = file::parse(text);
    if parsed.is_readable() {
        ir::infer_module(&mut parsed.module);
    }
    parsed
}
