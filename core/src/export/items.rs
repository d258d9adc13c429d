//! Cuts a module into top-level items, each with the name that makes it needed.

use crate::import::lines;
use crate::ir::{self, FuncId, Module};

pub struct Item<'a> {
    pub text: &'a str,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// The stage and the imports.
    Preamble,
    Declares(Name<'a>),
    /// A vtable or a witness table, by the type that it is for.
    Table(Name<'a>),
    Function(FuncId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    /// A type, function or global.
    Word(&'a str),
    Scope(&'a str),
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().map(lines::without_comment);
    let words =
        code.flat_map(|line| line.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')));
    // A `$` may start a type or a mangled name, and the name is known without it.
    words
        .map(|word| word.trim_start_matches('$'))
        .filter(|word| !word.is_empty())
}

/// Everything that `text` may refer to.
pub fn names(text: &str) -> impl Iterator<Item = Name<'_>> {
    let mut previous = "";
    words(text).map(move |word| match std::mem::replace(&mut previous, word) {
        "scope" | "sil_scope" | "parent" | "inlined_at"
            if word.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            Name::Scope(word)
        }
        _ => Name::Word(word),
    })
}

pub fn of(module: &Module) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for &item in &module.items {
        match item {
            ir::Item::Function(id) => items.push(Item {
                text: module.text(module.func(id).function.span),
                kind: Kind::Function(id),
            }),
            ir::Item::Text(span) => split(module.text(span), &mut items),
        }
    }
    items
}

/// An item ends with the line that closes its brackets. Comments between items are left out.
fn split<'a>(text: &'a str, items: &mut Vec<Item<'a>>) {
    let (mut start, mut depth, mut in_comment) = (None, 0, false);
    let mut code = lines::with_offsets(text)
        .map(|(at, line)| (at, lines::without_comment(line)))
        .filter(|(_, line)| !line.is_empty())
        .peekable();
    while let Some((at, line)) = code.next() {
        if in_comment || line.trim_ascii_start().starts_with("/*") {
            in_comment = !line.contains("*/");
            continue;
        }
        let first = *start.get_or_insert(at);
        for at in lines::outside_strings(line) {
            match line.as_bytes()[at] {
                b'{' | b'(' => depth += 1,
                b'}' | b')' => depth -= 1,
                _ => {}
            }
        }
        let goes_on = code.peek().is_some_and(|(_, next)| {
            ["{", ":", "where ", "->"]
                .iter()
                .any(|start| next.trim_ascii_start().starts_with(start))
        });
        let text = &text[first..at + line.len()];
        // A line of attributes alone belongs to the declaration under it.
        if depth <= 0
            && !goes_on
            && let Some(kind) = kind(text)
        {
            items.push(Item { text, kind });
            (start, depth) = (None, 0);
        }
    }
}

fn kind(text: &str) -> Option<Kind<'_>> {
    const DECLARERS: [&str; 12] = [
        "class",
        "struct",
        "enum",
        "protocol",
        "actor",
        "typealias",
        "extension",
        "func",
        "var",
        "let",
        "operator",
        "precedencegroup",
    ];
    let first_name = |text| names(text).next().unwrap_or(Name::Word(""));
    let keyword = words(text).next()?;
    // After the linkage, the attributes and any generic parameters comes the type.
    let subject = || {
        let head = text.split(['{', '\n']).next().unwrap_or(text);
        let head = head
            .rsplit_once(": ")
            .filter(|_| keyword.contains("witness"))
            .map_or(head, |(subject, _)| subject);
        let head = head.trim_ascii_end();
        let unspecialized = head
            .rsplit_once('<')
            .filter(|_| head.ends_with('>'))
            .map_or(head, |(name, _)| name);
        names(unspecialized).last().unwrap_or(Name::Word(""))
    };
    Some(match keyword {
        "sil_stage" => Kind::Preamble,
        "sil_scope" => Kind::Declares(names(text).nth(1)?),
        "sil_global" => Kind::Declares(first_name(text.split_once('@')?.1)),
        "sil_moveonlydeinit" => Kind::Declares(subject()),
        _ if keyword.starts_with("sil_") => Kind::Table(subject()),
        _ if text.trim_ascii_start().starts_with('#') => Kind::Preamble,
        _ => {
            let mut rest =
                words(text).skip_while(|word| *word != "import" && !DECLARERS.contains(word));
            match rest.next()? {
                "import" => Kind::Preamble,
                _ => Kind::Declares(Name::Word(rest.next().unwrap_or_default())),
            }
        }
    })
}
