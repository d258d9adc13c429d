//! The core counts bytes; the editor counts UTF-16 units.

use super::TextRange;
use crate::diagnostic::Span;

const CHUNK: usize = 128;

pub struct Offsets {
    /// After each character that is not ASCII: the offset in bytes, and in UTF-16 units.
    marks: Vec<(u32, u32)>,
}

impl Offsets {
    pub fn of(text: &str) -> Offsets {
        let mut surplus = 0;
        // Nearly all of a text is ASCII, which is quickest told a chunk at a time.
        let chunks = (0..).step_by(CHUNK).zip(text.as_bytes().chunks(CHUNK));
        let wide = chunks
            .filter(|(_, chunk)| !chunk.is_ascii())
            .flat_map(|(start, chunk)| start..start + chunk.len())
            .filter(|&at| text.as_bytes()[at] >= 0xC0)
            .filter_map(|at| Some((at, text[at..].chars().next()?)));
        let marks = wide.map(|(at, character)| {
            surplus += character.len_utf8() - character.len_utf16();
            let end = at + character.len_utf8();
            (end as u32, (end - surplus) as u32)
        });
        Offsets {
            marks: marks.collect(),
        }
    }

    pub fn range(&self, span: Span) -> TextRange {
        let convert = |byte: u32| match self
            .marks
            .partition_point(|&(end, _)| end <= byte)
            .checked_sub(1)
        {
            Some(index) => self.marks[index].1 + (byte - self.marks[index].0),
            None => byte,
        };
        TextRange {
            from: convert(span.start),
            to: convert(span.end),
        }
    }
}
