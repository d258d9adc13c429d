//! Writes a row without its location, which says nothing of what it does.

use crate::ir::{Func, Row};
use crate::syntax::{Detail, Sink, TokenKind};

impl Func<'_> {
    pub(crate) fn write_row_without_location(self, row: Row, sink: &mut impl Sink) {
        let location = match row {
            Row::Label(_) => None,
            Row::Inst(inst) => self[inst].location.map(|symbol| self.types().text(symbol)),
        };
        self.write_row(row, Detail::Whole, &mut Without { sink, location });
    }
}

struct Without<'a, S> {
    sink: &'a mut S,
    location: Option<&'a str>,
}

impl<S: Sink> Sink for Without<'_, S> {
    fn put(&mut self, text: &str, kind: TokenKind) {
        if Some(text) != self.location {
            self.sink.put(text, kind);
        }
    }
}
