//! Reads one instruction by walking its syntax in the table.

use super::body::BodyReader;
use super::cursor::{Miss, Parse, is_word_byte};
use crate::diagnostic::{Diagnostic, Repair, Severity, Span};
use crate::ir::{Definition, Field, Flag, InstData, Opcode, Operand, ValueData};
use crate::limits;
use crate::table::syntax::{self, Piece, Slot};

impl BodyReader<'_, '_> {
    /// From the opcode to the end of the line.
    pub fn instruction(&mut self, data: &mut InstData) -> Parse<()> {
        let start = self.reader.next_token();
        if self.reader.peek_on_line() == b'\n' && self.reader.text[start..].starts_with('%') {
            return self.reader.expected("an instruction");
        }
        let name = self.reader.word("an instruction")?;
        data.opcode = Opcode::from_name(name).unwrap_or(Opcode::Unknown);
        if data.opcode == Opcode::Unknown {
            self.unknown_opcode(name, self.reader.span_from(start));
            data.fields
                .push(Field::Token(self.reader.types.symbol(name)));
        }
        self.pieces(syntax::of(data.opcode), data)?;
        self.suffixes(data)?;
        match self.reader.peek_on_line() {
            b'\n' | b'}' => Ok(()),
            _ => self.reader.expected("the end of the instruction"),
        }
    }

    /// A name close to a known one is a typo; any other may be from a newer Swift.
    fn unknown_opcode(&mut self, name: &str, span: Span) {
        let message = format!(
            "unknown instruction `{name}`: it is kept as written, and assumed to do anything"
        );
        if self
            .diagnostics
            .iter()
            .any(|earlier| earlier.message == message)
        {
            return;
        }
        if let Some(nearest) = Opcode::nearest(name).map(Opcode::name) {
            let message = format!("there is no instruction `{name}`; did you mean `{nearest}`?");
            self.diagnostics.push(Diagnostic {
                repair: Some(Repair {
                    title: format!("Change to `{nearest}`"),
                    changes: vec![(span, nearest.into())],
                }),
                ..Diagnostic::error_at(span, message)
            });
        // Reading stops at the limit on messages, which warnings alone must never reach.
        } else if self.diagnostics.len() < limits::SYNTAX_ERRORS / 2 {
            self.diagnostics
                .push(Diagnostic::new(Severity::Warning, message).with_label(span, ""));
        }
    }

    fn pieces(&mut self, pieces: &[Piece], data: &mut InstData) -> Parse<()> {
        for piece in pieces {
            match *piece {
                Piece::Literal(text) => self.literal(text)?,
                Piece::One(slot) => self.slot(slot, data)?,
                Piece::List(slot) => self.slots(slot, data)?,
                Piece::Yielded if self.reader.eat("(") => {
                    self.slots(Slot::Operand, data)?;
                    self.reader.expect(")")?;
                }
                Piece::Yielded => self.slot(Slot::Operand, data)?,
                Piece::FreeForm => self.free_form(data)?,
                Piece::Flags | Piece::OnlyFlag(_) => self.flags(data)?,
                Piece::Group {
                    ref pieces,
                    repeats,
                } => while self.group(pieces, data) && repeats {},
            }
        }
        Ok(())
    }

    fn group(&mut self, pieces: &[Piece], data: &mut InstData) -> bool {
        // A parenthesis on the next line starts the results of the next instruction.
        if pieces.first() == Some(&Piece::Literal("(")) && self.reader.peek_on_line() != b'(' {
            return false;
        }
        let (at, operands, fields) = (self.reader.at, data.operands.len(), data.fields.len());
        let matched = self.pieces(pieces, data).is_ok();
        if !matched {
            self.reader.at = at;
            data.operands.truncate(operands);
            data.fields.truncate(fields);
        }
        matched
    }

    fn literal(&mut self, text: &'static str) -> Parse<()> {
        let mut rest = text.trim_ascii_start();
        while let Some(first) = rest.bytes().next() {
            let length = if is_word_byte(first) {
                rest.bytes().take_while(|&byte| is_word_byte(byte)).count()
            } else {
                1
            };
            self.reader.expect(&rest[..length])?;
            rest = rest[length..].trim_ascii_start();
        }
        Ok(())
    }

    fn slots(&mut self, slot: Slot, data: &mut InstData) -> Parse<()> {
        if matches!(self.reader.peek(), b')' | b'>') {
            return Ok(());
        }
        loop {
            self.slot(slot, data)?;
            if self.is_at_suffix() || !self.reader.eat(",") {
                return Ok(());
            }
        }
    }

    fn slot(&mut self, slot: Slot, data: &mut InstData) -> Parse<()> {
        let field = match slot {
            Slot::Operand | Slot::BareOperand | Slot::OperandBeforeType => {
                data.operands.push(self.operand(slot)?);
                Field::Operand
            }
            Slot::SilType => Field::Type(self.reader.sil_type()?),
            Slot::SwiftType => Field::SwiftType(self.reader.swift_type()?),
            Slot::Member => Field::Member(self.reader.member()?),
            Slot::MemberSignature => Field::Token(self.reader.member_signature()?),
            Slot::Global => Field::Global(self.reader.global_name()?),
            Slot::Block => Field::Block(self.block()?),
            Slot::Token => Field::Token(self.reader.token()?),
        };
        data.fields.push(field);
        Ok(())
    }

    fn operand(&mut self, slot: Slot) -> Parse<Operand> {
        let (before, start) = (self.reader.at, self.reader.next_token());
        let value = match self.reader.eat("undef") {
            true => self.body.values.push(ValueData::unnamed(Definition::Undef)),
            false => {
                let name = self.reader.value_name()?;
                self.value_named(name)
            }
        };
        let span = self.reader.span_from(start);
        if self.reader.peek_on_line() == b'=' {
            // This is the next line's result: the operand is missing.
            self.reader.at = before;
            self.reader.forget_misses();
            return self.reader.expected("a value, such as `%0`");
        }
        let end = self.reader.at;
        let mut written = None;
        if slot != Slot::BareOperand && self.reader.eat(":") {
            written = Some(self.reader.sil_type()?);
            if slot == Slot::OperandBeforeType && self.reader.peek() != b':' {
                (self.reader.at, written) = (end, None);
            }
        }
        self.saw_operand_type |= written.is_some()
            && slot == Slot::Operand
            && self.body[value].definition != Definition::Undef;
        Ok(Operand {
            value,
            written,
            span,
        })
    }

    fn flags(&mut self, data: &mut InstData) -> Parse<()> {
        // `[tail_elems …]` holds an operand, and `[Int]` is a type.
        while self.reader.peek() == b'[' {
            let start = self.reader.next_token();
            let inside = self.reader.text[start + 1..].trim_start_matches(' ');
            if inside.starts_with("tail_elems")
                || inside.starts_with(|first: char| !first.is_ascii_lowercase())
            {
                break;
            }
            self.reader.at = start;
            if !self.reader.text[start..self.reader.line_end(start)].contains(']') {
                self.reader.at += 1;
                self.reader.take_while(is_word_byte);
                return self.reader.expect("]");
            }
            let text = self.reader.bracketed()?;
            data.flags.push(Flag::from_text(text, &self.reader.types));
        }
        Ok(())
    }

    fn is_at_suffix(&self) -> bool {
        let mut ahead = self.reader.scout();
        ahead.eat(",")
            && matches!(ahead.peek(), b'l' | b's' | b'f')
            && ["loc", "scope", "forwarding"].contains(&ahead.peek_word())
    }

    /// To the end of the line, or further while a bracket is open or a comma promises more.
    fn free_form(&mut self, data: &mut InstData) -> Parse<()> {
        let in_switch = matches!(data.opcode, Opcode::SwitchEnum | Opcode::SwitchEnumAddr);
        let (mut text, mut depth) = (String::new(), 0usize);
        loop {
            let next = self.reader.peek_on_line();
            let ends_here = match next {
                b'\n' | b'}' => !text.ends_with(','),
                b',' => in_switch || self.is_at_suffix(),
                _ => false,
            };
            if ends_here && depth == 0 {
                break;
            }
            if self.reader.is_at_end()
                || (next == b'}' && depth == 0)
                || (next == b'\n' && matches!(self.reader.peek(), b'%' | b'}'))
            {
                return self.reader.expected(if depth == 0 {
                    "more after the comma"
                } else {
                    "a closing bracket"
                });
            }
            let previous_end = self.reader.at;
            if self.reader.skip_trivia() > previous_end {
                text.push(' ');
            }
            let start = self.reader.at;
            let slot = match self.reader.byte() {
                b'%' if is_word_byte(self.reader.byte_at(start + 1)) => Some(Slot::Operand),
                b'$' if !text.ends_with('%') => Some(Slot::SilType),
                b'@' => Some(Slot::Global),
                b'"' => Some(Slot::Token),
                _ if self.reader.peek_word() == "undef" => Some(Slot::Operand),
                byte if data.opcode == Opcode::Unknown && is_word_byte(byte) => Some(Slot::Token),
                _ => None,
            };
            if let Some(slot) = slot {
                self.flush(&mut text, data);
                match self.slot(slot, data) {
                    Ok(()) => continue,
                    Err(Miss) if slot == Slot::Token => return Err(Miss),
                    Err(Miss) => self.reader.at = start,
                }
            }
            match self.reader.byte() {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if self.reader.take_while(is_word_byte).is_empty() {
                self.reader.at += 1;
            }
            text.push_str(&self.reader.text[start..self.reader.at]);
        }
        self.flush(&mut text, data);
        Ok(())
    }

    fn flush(&self, text: &mut String, data: &mut InstData) {
        if !text.is_empty() {
            data.fields
                .push(Field::Text(self.reader.types.symbol(text)));
            text.clear();
        }
    }

    fn suffixes(&mut self, data: &mut InstData) -> Parse<()> {
        while self.reader.peek() == b',' && self.is_at_suffix() {
            // Swift 6.0 prints `unreachable , scope 1`, so the space is part of the location.
            let start = if self.reader.peek_on_line() == b',' {
                self.reader.at
            } else {
                self.reader.skip_trivia()
            };
            self.reader.eat(",");
            if self.reader.eat("forwarding") {
                self.literal(": @")?;
                let Ok(ownership) = self.reader.peek_word().parse() else {
                    return self.reader.expected("an ownership");
                };
                self.reader.word("an ownership")?;
                data.forwarding = Some(ownership);
            } else {
                self.reader.skip_value(b"\n}")?;
                data.location = Some(
                    self.reader
                        .types
                        .symbol(&self.reader.text[start..self.reader.at]),
                );
            }
        }
        Ok(())
    }
}
