//! Recognizes lines that a tool printed around the SIL. Lines come without indentation.

const SEVERITIES: [&str; 4] = ["warning:", "error:", "note:", "remark:"];

pub const OWNERSHIP_ERROR: &str = "Begin Error in Function: ";
pub const MEMORY_ERROR: &str = "SIL memory lifetime failure in @";
pub const VERIFIER_ERROR: &str = "SIL verification failed: ";

pub fn is_crash(line: &str) -> bool {
    let starts = [
        OWNERSHIP_ERROR,
        MEMORY_ERROR,
        VERIFIER_ERROR,
        "Error#: ",
        "Found ownership error?!",
        "LLVM ERROR: ",
        "Assertion failed: ",
        "Please submit a bug report",
        "Stack dump",
        "In function:",
        "in function:",
    ];
    starts.iter().any(|start| line.starts_with(start)) || is_stack_entry(line)
}

/// As in `5.  While verifying SIL function "@f".`
fn is_stack_entry(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    after_number.len() < line.len()
        && after_number
            .strip_prefix('.')
            .is_some_and(|rest| rest.trim_ascii_start().starts_with("While "))
}

pub fn is_log_header(line: &str) -> bool {
    line.starts_with("*** SIL ") || line.starts_with("*** New SIL function")
}

pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~") && !line.contains('^')
}

/// As in `a.swift:3:7: warning: …`. The lines after it may quote the source.
pub fn is_diagnostic(line: &str) -> bool {
    let Some((place, rest)) = line.split_once(": ") else {
        return false;
    };
    let is_place = place.contains(':') && place.ends_with(|c: char| c.is_ascii_digit());
    let is_tool = ["swiftc", "swift-frontend", "sil-opt", "clang"].contains(&place);
    (is_place || is_tool)
        && !place.contains('"')
        && !place.contains("//")
        && SEVERITIES
            .iter()
            .any(|severity| rest.trim_ascii_start().starts_with(severity))
}

/// A line from the driver, the shell or Compiler Explorer.
pub fn is_chatter(line: &str) -> bool {
    let starts = [
        "Compiler returned: ",
        "ASM generation compiler returned: ",
        "Execution build compiler returned: ",
        "Program returned: ",
        "# Compilation provided by Compiler Explorer",
        "<Compilation failed>",
        // The footnote that explains a diagnostic's group.
        "[#",
    ];
    starts.iter().any(|start| line.starts_with(start)) || is_log_header(line) || is_command(line)
}

/// A diagnostic with no place. In a function, `error:` could as well be a block's label.
pub fn is_bare_diagnostic(line: &str) -> bool {
    SEVERITIES
        .iter()
        .filter_map(|severity| line.strip_prefix(severity))
        .any(|message| {
            message
                .trim_ascii_start()
                .starts_with(|c: char| c.is_alphabetic() || c == '\'')
        })
}

fn is_command(line: &str) -> bool {
    let Some(command) = ["$ ", "% ", "> "]
        .iter()
        .find_map(|prompt| line.strip_prefix(prompt))
    else {
        return false;
    };
    let tool = command
        .split([' ', '\t'])
        .next()
        .and_then(|path| path.rsplit('/').next());
    matches!(
        tool,
        Some("swiftc" | "swift" | "swift-frontend" | "xcrun" | "sil-opt" | "ossa-opt" | "cat")
    )
}

/// Source quoted behind a gutter, as in `12 | let x = 1`.
pub fn is_quoted_source(line: &str) -> bool {
    let after_number = line
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .trim_ascii_start();
    after_number.starts_with('|') || after_number == ":" || line.starts_with("+---")
}

/// The `^~~~` under a quoted line.
pub fn is_underline(line: &str) -> bool {
    line.contains('^') && line.chars().all(|c| matches!(c, '^' | '~' | ' '))
}
