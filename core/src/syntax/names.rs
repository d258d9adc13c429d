//! Reads the names and attributes that SIL adds to Swift's grammar.

use super::cursor::{Parse, is_word_byte};
use super::types::Reader;
use crate::ir::Name;
use crate::types::Symbol;

const LINKAGES: &[&str] = &[
    "public",
    "hidden",
    "shared",
    "private",
    "package",
    "non_abi",
    "package_non_abi",
    "public_external",
    "hidden_external",
    "shared_external",
    "private_external",
    "package_external",
];

impl<'a> Reader<'a> {
    pub fn linkage(&mut self) -> Option<Symbol> {
        let word = self.peek_word();
        (LINKAGES.contains(&word) && self.eat(word)).then(|| self.types.symbol(word))
    }

    /// What stands in each of a run of square brackets.
    pub fn bracketed_attributes(&mut self) -> Parse<Vec<Symbol>> {
        let mut attributes = Vec::new();
        while self.peek() == b'[' {
            self.skip_trivia();
            let inside = self.bracketed()?;
            // Swift prints an empty list of effects as `[global: ]`.
            attributes.push(match inside.ends_with(':') {
                true => self.types.symbol(&format!("{inside} ")),
                false => self.types.symbol(inside),
            });
        }
        Ok(attributes)
    }

    /// `@name`, without its `@`.
    pub fn global_name(&mut self) -> Parse<Symbol> {
        if !self.eat("@") {
            return self.expected("a name that starts with `@`");
        }
        self.take_while(|byte| byte == b' ');
        let name = match self.byte() {
            b'"' => self.string()?,
            _ => self.take_while(|byte| is_word_byte(byte) || byte == b'$' || byte == b'.'),
        };
        if name.is_empty() {
            self.expected("a name")
        } else {
            Ok(self.types.symbol(name))
        }
    }

    /// `%name`
    pub fn value_name(&mut self) -> Parse<Name> {
        let start = self.next_token();
        if self.byte_at(start) != b'%' || !is_word_byte(self.byte_at(start + 1)) {
            return self.expected("a value, such as `%0`");
        }
        self.at = start + 1;
        let name = self.take_while(|byte| is_word_byte(byte) || byte == b'$');
        let digits = name.as_bytes();
        // Nine digits leave room for the numbers that passes add.
        let is_number = digits.len() <= 9 && (digits.len() == 1 || digits[0] != b'0');
        let number = digits.iter().try_fold(0, |number: u32, digit| {
            (is_number && digit.is_ascii_digit()).then(|| number * 10 + u32::from(digit - b'0'))
        });
        Ok(number.map_or_else(|| Name::Text(self.types.symbol(name)), Name::Number))
    }

    /// `#Type.member!kind`, without its `#`.
    pub fn member(&mut self) -> Parse<Symbol> {
        if !self.eat("#") {
            return self.expected("a member, such as `#S.x`");
        }
        let start = self.at;
        loop {
            match self.byte() {
                b'"' => drop(self.string()?),
                b'`' => drop(self.word("a name")?),
                _ if self
                    .take_while(|byte| is_word_byte(byte) || b".!$".contains(&byte))
                    .is_empty() =>
                {
                    break;
                }
                _ => {}
            }
        }
        if self.at == start {
            self.expected("a member's name")
        } else {
            Ok(self.types.symbol(&self.text[start..self.at]))
        }
    }

    /// A member's Swift type, kept as text: it only tells overloads apart.
    pub fn member_signature(&mut self) -> Parse<Symbol> {
        if matches!(self.peek(), b'$' | b'%') {
            return self.expected("the member's type");
        }
        let start = self.skip_trivia();
        let mut depth = 0usize;
        while self.peek_on_line() != b'\n' {
            match self.peek_on_line() {
                b',' | b':' if depth == 0 => break,
                b'(' | b'<' | b'[' => depth += 1,
                b')' | b'>' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if !self.eat("->") {
                self.skip_trivia();
                self.at += self.rest().chars().next().map_or(0, char::len_utf8);
            }
        }
        Ok(self.types.symbol(&self.text[start..self.at]))
    }

    /// One word, number or string.
    pub fn token(&mut self) -> Parse<Symbol> {
        let start = self.next_token();
        if self.byte_at(start) == b'"' {
            self.at = start;
            self.string()?;
        } else if is_word_byte(self.byte_at(start)) || self.byte_at(start) == b'-' {
            self.at = start + 1;
            while !self.text.is_char_boundary(self.at) {
                self.at += 1;
            }
            self.take_while(is_word_byte);
        } else {
            return self.expected("a number, word or string");
        }
        Ok(self.types.symbol(&self.text[start..self.at]))
    }
}
