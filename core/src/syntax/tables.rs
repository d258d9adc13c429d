//! Reads vtables, witness tables and the like for their meaning. They are printed as they were written.

use super::cursor::Parse;
use super::types::Reader;
use crate::ir::{Method, Tables, VTable, WitnessTable};
use crate::types::{Symbol, Type};

impl Reader<'_> {
    /// Reads any top-level `sil_…` item but a stage or a global, after its keyword.
    pub fn table(&mut self, keyword: &str, tables: &mut Tables) -> Parse<()> {
        let start = self.at;
        self.skip_declaration()?;
        // Scopes are most of a file with debug information, and say nothing that a pass needs.
        if keyword == "sil_scope" {
            return Ok(());
        }
        let end = std::mem::replace(&mut self.at, start);
        while let Some(length) = self.text.get(self.at..end).and_then(|rest| rest.find('@')) {
            self.at += length;
            tables.referenced.extend(self.global_name().ok());
            self.at = self.at.max(start + 1);
        }
        self.at = start;
        // A table that cannot be understood stays as text; calls through it then have unknown callees.
        self.understand_table(keyword, end, tables).ok();
        self.at = end;
        Ok(())
    }

    fn understand_table(&mut self, keyword: &str, end: usize, tables: &mut Tables) -> Parse<()> {
        self.linkage();
        self.bracketed_attributes()?;
        self.generics()?;
        let subject = self.swift_type()?;
        match keyword {
            "sil_vtable" => tables.vtables.push(VTable {
                class: subject,
                methods: self.rows(end)?.0,
            }),
            "sil_witness_table" => {
                self.expect(":")?;
                let protocol = self.swift_type()?;
                let (methods, associated_types) = self.rows(end)?;
                tables.witness_tables.push(WitnessTable {
                    conforming: subject,
                    protocol,
                    methods,
                    associated_types,
                });
            }
            "sil_moveonlydeinit" => {
                self.expect("{")?;
                tables.deinits.push((subject, self.global_name()?));
            }
            _ => {}
        }
        Ok(())
    }

    #[expect(
        clippy::type_complexity,
        reason = "methods, and associated types by name"
    )]
    fn rows(&mut self, end: usize) -> Parse<(Vec<Method>, Vec<(Symbol, Type)>)> {
        self.skip_value(b"{\n")?;
        self.expect("{")?;
        let (mut methods, mut associated_types) = (Vec::new(), Vec::new());
        while self.skip_trivia() < end && self.byte() != b'}' {
            let line_end = self.line_end(self.at).min(end);
            if self.eat("associated_type") {
                let name = self.symbol("an associated type")?;
                self.expect(":")?;
                associated_types.push((name, self.swift_type()?));
            } else if self.eat("method") || self.byte() == b'#' {
                methods.extend(self.method().ok());
            }
            self.at = self.at.max(line_end);
        }
        Ok((methods, associated_types))
    }

    fn method(&mut self) -> Parse<Method> {
        let member = self.member()?;
        self.expect(":")?;
        let signature = match self.peek() {
            b'(' | b'<' => Some(self.member_signature()?).filter(|_| self.eat(":")),
            _ => None,
        };
        Ok(Method {
            member,
            signature,
            function: self.global_name()?,
        })
    }
}
