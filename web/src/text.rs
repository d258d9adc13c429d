//! Keeps a text the same as the editor's, which counts UTF-16 units and has only line feeds.

use ossa::view::TextRange;
use str_indices::utf16::to_byte_idx;

use crate::Shared;

pub fn with_line_feeds(text: Shared<String>) -> Shared<String> {
    match text.contains('\r') {
        true => Shared::new(text.replace("\r\n", "\n").replace('\r', "\n")),
        false => text,
    }
}

pub fn edited(text: &str, range: TextRange, replacement: &str) -> String {
    let (before, rest) = text.split_at(to_byte_idx(text, range.from as usize));
    let after = &rest[to_byte_idx(rest, (range.to - range.from) as usize)..];
    [before, replacement, after].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_counts_as_the_editor_does() {
        let edit = |from, to| edited("é😀ab", TextRange { from, to }, "_");
        assert_eq!(edit(3, 4), "é😀_b");
        assert_eq!(edit(1, 3), "é_ab");
        assert_eq!(edit(5, 5), "é😀ab_");
    }
}
