//! Blanks the characters that terminals, editors and web pages slip into text.

use std::borrow::Cow;
use std::iter::repeat_n;

use super::{Notice, Reason, lines, note};

const ESCAPE: u8 = 0x1b;
const BYTE_ORDER_MARK: char = '\u{feff}';

#[inline(never)]
pub fn clean<'a>(text: &'a str, notices: &mut Vec<Notice>) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    if memchr::memchr2(ESCAPE, b'\r', text.as_bytes()).is_some() {
        text = Cow::Owned(without_controls(&text, notices));
    }
    // The first bytes of all the characters that `is_invisible` accepts.
    if memchr::memchr3(0xc2, 0xe2, 0xef, text.as_bytes()).is_none() {
        return text;
    }
    let mut invisible = Vec::new();
    for (start, line) in lines::with_offsets(&text).filter(|(_, line)| !line.is_ascii()) {
        // In strings and comments they are the author's own.
        let code = lines::without_comment(line);
        for at in lines::outside_strings(code) {
            if let Some(character) = code[at..].chars().next().filter(|&c| is_invisible(c)) {
                invisible.push((start + at..start + at + character.len_utf8(), character));
            }
        }
    }
    for (span, character) in invisible {
        text.to_mut()
            .replace_range(span.clone(), &"   "[..span.len()]);
        if character != BYTE_ORDER_MARK {
            note(notices, Reason::InvisibleCharacters, span);
        }
    }
    text
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | BYTE_ORDER_MARK
    )
}

/// Blanks carriage returns and colour codes. The blank for a code inside a word goes after the
/// word, which would otherwise fall in two.
fn without_controls(text: &str, notices: &mut Vec<Notice>) -> String {
    let mut cleaned = String::with_capacity(text.len());
    let mut owed = 0;
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        if let Some(length) = colour_code_length(rest) {
            let start = text.len() - rest.len();
            note(notices, Reason::ColourCodes, start..start + length);
            owed += length;
            rest = &rest[length..];
            continue;
        }
        if owed > 0
            && (character.is_ascii_whitespace()
                || cleaned.chars().next_back().is_none_or(char::is_whitespace))
        {
            cleaned.extend(repeat_n(' ', std::mem::take(&mut owed)));
        }
        cleaned.push(if character == '\r' { ' ' } else { character });
        rest = &rest[character.len_utf8()..];
    }
    cleaned.extend(repeat_n(' ', owed));
    cleaned
}

fn colour_code_length(text: &str) -> Option<usize> {
    let parameters = text.strip_prefix("\x1b[")?;
    let after = parameters
        .trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | ':' | '?'))
        .strip_prefix(|c: char| c.is_ascii_alphabetic())?;
    Some(text.len() - after.len())
}
