//! What can be told about one line of SIL without parsing it. Lines come without indentation.

/// Each line with its line break, and where it starts.
pub fn with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
    let mut next = 0;
    ends.chain([text.len()]).filter_map(move |end| {
        let start = std::mem::replace(&mut next, end);
        (start < end).then(|| (start, &text[start..end]))
    })
}

/// The offset of each character that is not inside a string literal.
pub fn outside_strings(line: &str) -> impl Iterator<Item = usize> {
    let (mut in_string, mut is_escaped) = (false, false);
    line.char_indices().filter_map(move |(at, character)| {
        let was_in_string = in_string;
        in_string ^= character == '"' && !is_escaped;
        is_escaped = in_string && character == '\\' && !is_escaped;
        (!was_in_string).then_some(at)
    })
}

pub fn without_comment(line: &str) -> &str {
    let bytes = line.as_bytes();
    let end = match memchr::memchr2(b'/', b'"', bytes) {
        None => line.len(),
        Some(first) => {
            let rest = &line[first..];
            let is_comment = |at: &usize| rest[*at..].starts_with("//");
            first + outside_strings(rest).find(is_comment).unwrap_or(rest.len())
        }
    };
    line[..end].trim_ascii_end()
}

/// The name of the function that this line declares or defines.
pub fn function_name(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("sil ")?;
    let starts_type = |&at: &usize| {
        (rest[at..].strip_prefix(':'))
            .is_some_and(|after| after.trim_ascii_start().starts_with('$'))
    };
    let first = memchr::memchr2(b':', b'"', rest.as_bytes())?;
    let colon = outside_strings(&rest[first..])
        .map(|at| first + at)
        .find(starts_type)?;
    let before = rest[..colon].trim_ascii_end();
    before.rsplit([' ', '\t', ']']).next()?.strip_prefix('@')
}

/// The name of the function whose body this line opens.
pub fn opened_function(line: &str) -> Option<&str> {
    function_name(line).filter(|_| without_comment(line).ends_with('{'))
}

/// Whether the line can only be SIL, or an attempt at it.
pub fn is_sil(line: &str) -> bool {
    let starts = [
        "sil_stage ",
        "sil_global ",
        "sil_vtable ",
        "sil_witness_table ",
        "sil [",
        "sil @",
    ];
    starts
        .iter()
        .chain(&["import Builtin", "bb0:", "bb0("])
        .any(|start| line.starts_with(start))
        || line.starts_with('%') && line.contains(" = ")
        || function_name(line).is_some()
}

/// Splits an instruction into its results, which may be none, and the rest.
pub fn split_results(instruction: &str) -> (&str, &str) {
    let has_results = instruction.starts_with(['%', '(']);
    instruction
        .split_once(" = ")
        .filter(|_| has_results)
        .unwrap_or(("", instruction))
}
