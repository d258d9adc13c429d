//! The words of a narration that the glossary explains.

use super::prose::name_for;

/// Each is the title of a part of the glossary, and is also found in the plural.
pub const TERMS: [&str; 20] = [
    "access scope",
    "block argument",
    "borrow scope",
    "box",
    "dead end",
    "def",
    "deinit barrier",
    "dominator",
    "eager-move",
    "enclosing value",
    "forwarding",
    "guaranteed",
    "lexical",
    "liveness",
    "owned",
    "phi",
    "reborrow",
    "stack slot",
    "trivial",
    "worklist",
];

/// Cuts plain text into pieces, each with the name of its glossary entry if it is a term.
pub fn find_terms(text: &str) -> Vec<(&str, Option<String>)> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '-';
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (start, _) in text.char_indices() {
        if start < done || text[..start].ends_with(is_in_word) {
            continue;
        }
        let found = TERMS.iter().find_map(|term| {
            let rest = text[start..].strip_prefix(term)?;
            let rest = rest.strip_prefix('s').unwrap_or(rest);
            (!rest.starts_with(is_in_word)).then_some((term, text.len() - rest.len()))
        });
        if let Some((term, end)) = found {
            pieces.extend([
                (&text[done..start], None),
                (&text[start..end], Some(name_for(term))),
            ]);
            done = end;
        }
    }
    pieces.push((&text[done..], None));
    pieces
}
