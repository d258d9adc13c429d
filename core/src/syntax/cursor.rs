//! A place in the text, and the smallest things that can be read there.
//!
//! As in Swift's own parser, line breaks are spaces: readers skip them, and comments, first.

use std::borrow::Cow;
use std::cell::Cell;

use crate::diagnostic::{Diagnostic, Span};

/// The text was not what the reader wanted. The cursor keeps the reason.
#[derive(Clone, Copy, Debug)]
pub struct Miss;

pub type Parse<T> = Result<T, Miss>;

#[derive(Clone)]
enum Reason {
    Expected(&'static str),
    ExpectedText(&'static str),
    Other(Cow<'static, str>),
}

#[derive(Clone)]
pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Of all misses since the last report, the one that got furthest explains best.
    furthest: Option<(usize, Reason)>,
    /// The latest stretch of spaces and comments: many readers look past the end of one line.
    trivia: Cell<(usize, usize)>,
}

pub fn is_word_byte(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IS_WORD[byte as usize]
}

fn starts_token(byte: u8) -> bool {
    byte > b' ' && byte != b'/'
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor {
            text,
            at: 0,
            furthest: None,
            trivia: Cell::default(),
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The byte right here, or 0 at the end.
    pub fn byte(&self) -> u8 {
        self.byte_at(self.at)
    }

    pub fn byte_at(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.at)
    }

    pub fn line_end(&self, from: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[from..])
            .map_or(self.text.len(), |length| from + length)
    }

    /// Where the next token starts.
    #[inline]
    pub fn next_token(&self) -> usize {
        match self.byte() {
            byte if starts_token(byte) => self.at,
            b' ' if starts_token(self.byte_at(self.at + 1)) => self.at + 1,
            _ => self.trivia_end(),
        }
    }

    fn trivia_end(&self) -> usize {
        let (start, end) = self.trivia.get();
        if start == self.at && end > start {
            return end;
        }
        let mut at = self.at;
        loop {
            at = self.end_of_spaces(at);
            match (self.byte_at(at), self.byte_at(at + 1)) {
                (b'\n', _) => at += 1,
                (b'/', b'/') => at = self.line_end(at),
                (b'/', b'*') => at = self.block_comment_end(at),
                _ => break,
            }
        }
        self.trivia.set((self.at, at));
        at
    }

    /// Where the wanted bytes that start at `from` end.
    #[inline]
    pub fn end_of_run(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let (bytes, mut at) = (self.text.as_bytes(), from);
        while at < bytes.len() && wanted(bytes[at]) {
            at += 1;
        }
        at
    }

    /// As in Swift, these comments nest.
    #[cold]
    fn block_comment_end(&self, start: usize) -> usize {
        let (mut at, mut depth) = (start + 2, 1);
        while depth > 0 && at < self.text.len() {
            match (self.byte_at(at), self.byte_at(at + 1)) {
                (b'/', b'*') => (at, depth) = (at + 2, depth + 1),
                (b'*', b'/') => (at, depth) = (at + 2, depth - 1),
                _ => at += 1,
            }
        }
        at
    }

    pub fn skip_trivia(&mut self) -> usize {
        self.at = self.next_token();
        self.at
    }

    pub fn is_at_end(&self) -> bool {
        self.next_token() == self.text.len()
    }

    pub fn peek(&self) -> u8 {
        self.byte_at(self.next_token())
    }

    /// Most lines are padded out to a comment, so this takes eight spaces at a time.
    #[inline]
    fn end_of_spaces(&self, mut at: usize) -> usize {
        const SPACES: u64 = u64::from_le_bytes([b' '; 8]);
        while let Some(&eight) = self.text.as_bytes().get(at..).and_then(<[u8]>::first_chunk) {
            let count = (u64::from_le_bytes(eight) ^ SPACES).trailing_zeros() as usize / 8;
            at += count;
            if count < 8 {
                break;
            }
        }
        self.end_of_run(at, |byte| matches!(byte, b' ' | b'\t' | b'\r'))
    }

    /// A cursor at the same place, to look ahead with.
    pub fn scout(&self) -> Cursor<'a> {
        Cursor {
            at: self.at,
            ..Cursor::new(self.text)
        }
    }

    /// The first byte of the next token if it is on this line, or else a line break.
    #[inline]
    pub fn peek_on_line(&self) -> u8 {
        match self.byte() {
            byte if starts_token(byte) => byte,
            _ => self.peek_past_spaces(),
        }
    }

    fn peek_past_spaces(&self) -> u8 {
        let at = self.end_of_spaces(self.at);
        match (self.byte_at(at), self.byte_at(at + 1)) {
            (b'/', b'/' | b'*') => b'\n',
            _ if at == self.text.len() => b'\n',
            (byte, _) => byte,
        }
    }

    /// Takes the comment that ends this line, if there is one.
    pub fn trailing_comment(&mut self) -> Span {
        let start = self.end_of_spaces(self.at);
        if !self.text[start..].starts_with("//") {
            return Span::default();
        }
        let next_token = self.trivia_end();
        self.at = self.line_end(start);
        self.trivia.set((self.at, next_token));
        Span::new(
            start,
            start + self.text[start..self.at].trim_ascii_end().len(),
        )
    }

    /// Punctuation or a whole word; never nothing.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let start = self.next_token();
        let end = start + token.len();
        let found = self.byte_at(start) == token.as_bytes()[0]
            && (token.len() == 1 || self.text.as_bytes().get(start..end) == Some(token.as_bytes()))
            && !(is_word_byte(self.byte_at(end - 1)) && is_word_byte(self.byte_at(end)));
        if found {
            self.at = end;
        }
        found
    }

    /// Punctuation with no space before it.
    pub fn eat_adjacent(&mut self, token: &str) -> bool {
        self.byte() == token.as_bytes()[0] && self.eat(token)
    }

    pub fn expect(&mut self, token: &'static str) -> Parse<()> {
        if self.eat(token) {
            Ok(())
        } else {
            self.miss(Reason::ExpectedText(token))
        }
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at = self.end_of_run(start, wanted);
        &self.text[start..self.at]
    }

    /// The next word, which may be in backticks, or nothing.
    pub fn peek_word(&self) -> &'a str {
        let start = self.next_token();
        if self.byte_at(start) != b'`' {
            return &self.text[start..self.end_of_run(start, is_word_byte)];
        }
        let end = self.end_of_run(start + 1, |byte| byte != b'`' && byte != b'\n');
        if self.byte_at(end) == b'`' {
            &self.text[start..=end]
        } else {
            ""
        }
    }

    pub fn word(&mut self, what: &'static str) -> Parse<&'a str> {
        match self.peek_word() {
            "" => self.expected(what),
            word => {
                self.at = self.next_token() + word.len();
                Ok(word)
            }
        }
    }

    /// A string that starts right here, with its quotes.
    pub fn string(&mut self) -> Parse<&'a str> {
        let start = self.at;
        if self.rest().starts_with("\"\"\"") {
            let Some(length) = self.rest()[3..].find("\"\"\"") else {
                return self.fail("this string is never closed");
            };
            self.at += length + 6;
            return Ok(&self.text[start..self.at]);
        }
        let mut at = start + 1;
        loop {
            match self.byte_at(at) {
                b'"' => break,
                b'\\' if self.byte_at(at + 1) != b'\n' => at += 2,
                byte if byte == b'\n' || at >= self.text.len() => {
                    return self.fail("this string is never closed");
                }
                _ => at += 1,
            }
        }
        self.at = at + 1;
        Ok(&self.text[start..self.at])
    }

    /// From the bracket right here to its partner. Gives what is between them, without the spaces
    /// and comments at its ends.
    pub fn bracketed(&mut self) -> Parse<&'a str> {
        let (start, open) = (self.at, self.byte());
        let close = if open == b'(' { b')' } else { open + 2 };
        self.at += 1;
        let (first, mut depth) = (self.skip_trivia(), 0usize);
        loop {
            let last = self.at;
            self.skip_trivia();
            match self.byte() {
                _ if self.at == self.text.len() => break,
                b'"' if self.string().is_ok() => continue,
                // A function starts here, so the partner is missing.
                b's' if self.text.as_bytes()[self.at - 1..].starts_with(b"\nsil ") => break,
                byte if byte == open => depth += 1,
                byte if byte == close && depth == 0 => {
                    self.at += 1;
                    return Ok(&self.text[first..last]);
                }
                byte if byte == close => depth -= 1,
                _ => {}
            }
            self.at += 1;
        }
        self.at = start;
        self.furthest = None;
        self.fail(format!("this `{}` is never closed", open as char))
    }

    /// Runs `read`, and goes back to here if it misses.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parse<T>) -> Option<T> {
        let start = self.at;
        read(self).inspect_err(|_| self.at = start).ok()
    }

    pub fn expected<T>(&mut self, what: &'static str) -> Parse<T> {
        self.miss(Reason::Expected(what))
    }

    pub fn fail<T>(&mut self, message: impl Into<Cow<'static, str>>) -> Parse<T> {
        self.miss(Reason::Other(message.into()))
    }

    fn miss<T>(&mut self, reason: Reason) -> Parse<T> {
        let is_better = |(at, known): &(usize, Reason)| {
            *at < self.at || (*at == self.at && !matches!(known, Reason::Other(_)))
        };
        if self.furthest.as_ref().is_none_or(is_better) {
            self.furthest = Some((self.at, reason));
        }
        Err(Miss)
    }

    pub fn forget_misses(&mut self) {
        self.furthest = None;
    }

    /// Describes the furthest miss, and moves there.
    pub fn report(&mut self) -> Diagnostic {
        let (at, reason) = self
            .furthest
            .take()
            .unwrap_or((self.at, Reason::Expected("something else")));
        self.at = at;
        let (span, found) = if self.peek_on_line() == b'\n' {
            // What is missing belongs at the end of this line, not at the start of the next.
            let last = self.text[..at]
                .char_indices()
                .next_back()
                .map_or(0, |(start, _)| start);
            (
                Span::new(last, at),
                if self.is_at_end() {
                    "the end of the text".into()
                } else {
                    "the end of the line".into()
                },
            )
        } else {
            let start = self.next_token();
            let first = self.text[start..].chars().next().map_or(0, char::len_utf8);
            let word = self.text[start + first..]
                .bytes()
                .take_while(|&byte| is_word_byte(byte))
                .count();
            let token = &self.text[start..start + first + word];
            (
                Span::new(start, start + token.len()),
                format!("`{}`", token.chars().take(40).collect::<String>()),
            )
        };
        Diagnostic::error_at(
            span,
            match reason {
                Reason::Expected(what) => format!("expected {what}, found {found}"),
                Reason::ExpectedText(token) => format!("expected `{token}`, found {found}"),
                Reason::Other(message) => message.into_owned(),
            },
        )
    }
}
