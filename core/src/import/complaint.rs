//! Reads what the compiler's verifiers said in a crash dump, and finds the lines they meant.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::sift::{self, Line};
use super::{lines, messages};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    /// Without its `@`. Empty if the dump does not say.
    pub function: String,
    /// In the compiler's words.
    pub message: String,
    /// Where the dump says it.
    pub span: Range<usize>,
    /// What it names in the function's body, if the dump holds that.
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// The compiler's heading for it, such as `Consuming User`.
    pub role: String,
    /// The number of the instruction or value, as `%17`, or the label of the block.
    pub name: String,
    /// The instruction, the block argument or the block's label.
    pub span: Range<usize>,
}

/// Where each `%N` and block label of one function is defined.
type Definitions<'a> = FxHashMap<&'a str, Range<usize>>;

#[cold]
pub fn find(lines: &[Line]) -> Vec<Complaint> {
    let functions = sift::functions(lines);
    let definitions: FxHashMap<&str, Definitions> = functions
        .iter()
        .map(|function| {
            (
                function.name,
                definitions(&lines[function.header + 1..function.end]),
            )
        })
        .collect();

    let mut complaints = Vec::new();
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.aside.is_some())
    {
        let mut details = lines[index + 1..].iter().take_while(|line| {
            line.aside.is_some()
                && !messages::is_crash(line.text)
                && !line.text.contains("End Error in")
        });
        let (function, message) = if let Some((_, name)) =
            line.text.split_once(messages::OWNERSHIP_ERROR)
            && messages::is_crash(line.text)
        {
            (
                name.trim_matches('\''),
                details.next().map_or("", |line| line.text),
            )
        } else if let Some(rest) = line.text.strip_prefix(messages::MEMORY_ERROR) {
            rest.split_once(": ").unwrap_or((rest, ""))
        } else if let Some(message) = line.text.strip_prefix(messages::VERIFIER_ERROR) {
            let next = functions.get(functions.partition_point(|function| function.header < index));
            (
                next.or(functions.last())
                    .map_or("", |function| function.name),
                message,
            )
        } else {
            continue;
        };
        complaints.push(Complaint {
            function: function.to_owned(),
            message: message.to_owned(),
            span: line.offset..line.offset + line.text.len(),
            marks: definitions
                .get(function)
                .map_or(Vec::new(), |found| marks(details, found)),
        });
    }
    complaints
}

/// Details are headings, each with an instruction or a block after it or a list of them below it.
fn marks<'a>(details: impl Iterator<Item = &'a Line<'a>>, definitions: &Definitions) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut role = "";
    for line in details {
        let mut subject = line.text;
        if let Some((heading, rest)) = subject.split_once(':')
            && heading
                .chars()
                .all(|c| c.is_ascii_alphabetic() || c == ' ' || c == '-')
            && !heading.ends_with(' ')
        {
            (role, subject) = (heading, rest.trim_ascii_start());
        }
        // Around the instruction that an arrow points at, the others are only context.
        if role.starts_with("Verifying ") {
            let Some(pointed_at) = subject.strip_prefix("->") else {
                continue;
            };
            subject = pointed_at.trim_ascii_start();
        }
        let name = instruction_id(subject)
            .or_else(|| {
                value_names(lines::split_results(subject).0)
                    .next()
                    .map(|(_, name)| name)
            })
            .unwrap_or(subject);
        marks.extend(definitions.get(name).map(|span| Mark {
            role: role.to_owned(),
            name: name.to_owned(),
            span: span.clone(),
        }));
    }
    marks
}

fn definitions<'a>(body: &[Line<'a>]) -> Definitions<'a> {
    let mut definitions = Definitions::default();
    for line in body {
        let code = lines::without_comment(line.text);
        let span = |at: usize, text: &str| line.offset + at..line.offset + at + text.len();
        if code.ends_with(':') {
            let label = code.split(['(', ':']).next().unwrap_or(code);
            let names = value_names(code).chain([(0, label)]);
            definitions.extend(names.map(|(at, name)| (name, span(at, name))));
        } else {
            let results = value_names(lines::split_results(code).0).map(|(_, name)| name);
            let names = results.chain(instruction_id(line.text));
            definitions.extend(names.map(|name| (name, span(0, code))));
        }
    }
    definitions
}

/// An instruction with no result is numbered in a comment.
fn instruction_id(line: &str) -> Option<&str> {
    let (_, id) = line[lines::without_comment(line).len()..].split_once("id: ")?;
    value_names(id).next().map(|(_, name)| name)
}

fn value_names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('%').map(|(at, _)| {
        let digits = text[at + 1..]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        (at, &text[at..=at + digits])
    })
}
