//! Decides which lines to set aside.

use std::iter::repeat_n;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Notice, Reason, lines, messages, note};

/// How much further a blanked colour code may indent one line than the next.
const COLOUR_SHIFT: usize = 5;

/// One quick pass over the text, which is all that clean SIL needs.
#[derive(Default)]
pub struct Survey {
    pub has_sil: bool,
    pub has_foreign_text: bool,
    pub has_crash: bool,
    has_fence: bool,
    log_headers: usize,
    /// What follows `RUN:` on each such line.
    pub run_lines: Vec<Range<usize>>,
}

impl Survey {
    pub fn of(text: &str) -> Self {
        let mut survey = Survey::default();
        let mut in_comment = false;
        let mut in_function = false;
        for (start, whole) in lines::with_offsets(text) {
            let line = whole.trim_ascii_start();
            if in_comment || line.starts_with("/*") {
                in_comment = !line.contains("*/");
            } else if let Some(comment) = line.strip_prefix("//") {
                if let Some(command) = comment.trim_ascii_start().strip_prefix("RUN:") {
                    let end = start + whole.len();
                    survey.run_lines.push(end - command.len()..end);
                }
            } else if line.starts_with('}') {
                in_function = false;
            } else if !(line.is_empty() || in_function && is_code(whole)) {
                survey.look_at(line, in_function);
                in_function |= lines::opened_function(line).is_some();
                if survey.is_log() {
                    break;
                }
            }
        }
        survey
    }

    /// One header with its function is read as plain SIL.
    pub fn is_log(&self) -> bool {
        self.log_headers > 1
    }

    fn look_at(&mut self, line: &str, in_function: bool) {
        self.has_sil = self.has_sil || lines::is_sil(line);
        self.has_crash |=
            messages::is_crash(line) || behind_gutter(line).is_some_and(lines::is_sil);
        self.has_fence |= messages::is_fence(line);
        self.log_headers += usize::from(messages::is_log_header(line));
        self.has_foreign_text |=
            self.has_crash || self.has_fence || is_tool_output(line, in_function);
    }
}

/// Whether the line starts as a label or an instruction does. Most lines do, and this spares them the other tests.
fn is_code(line: &str) -> bool {
    if let Some(label) = line.strip_prefix("bb") {
        let rest = label.trim_start_matches(|c: char| c.is_ascii_digit());
        return matches!(rest.as_bytes(), [b':', b' ' | b'\n', ..] | [b'(', b'%', ..]);
    }
    let is_in_opcode = |c: char| c.is_ascii_lowercase() || c == '_';
    let rest = line.trim_ascii_start().trim_start_matches(is_in_opcode);
    line.starts_with("  ")
        && matches!(
            rest.as_bytes(),
            [b'%', ..] | [b' ' | b'(', b'%', ..] | [b' ', b'b', b'b', ..]
        )
}

fn is_tool_output(line: &str, in_function: bool) -> bool {
    messages::is_diagnostic(line)
        || messages::is_chatter(line)
        || !in_function && messages::is_bare_diagnostic(line)
}

/// A stack dump quotes the function behind `|` and a tab.
fn behind_gutter(line: &str) -> Option<&str> {
    Some(line.strip_prefix('|')?.trim_ascii_start())
}

pub struct Line<'a> {
    /// With its indentation and line break.
    whole: Range<usize>,
    /// Without the space around it.
    pub text: &'a str,
    /// Where `text` starts.
    pub offset: usize,
    /// Why it is set aside, if it is.
    pub aside: Option<Reason>,
}

pub struct Sifted<'a> {
    pub lines: Vec<Line<'a>>,
}

#[cold]
pub fn sift<'a>(text: &'a str, survey: &Survey) -> Sifted<'a> {
    let mut lines: Vec<Line> = lines::with_offsets(text)
        .map(|(start, whole)| Line {
            whole: start..start + whole.len(),
            text: whole.trim_ascii(),
            offset: start + whole.len() - whole.trim_ascii_start().len(),
            aside: None,
        })
        .collect();
    mark_tool_output(&mut lines);
    if survey.has_crash {
        mark_crash_report(&mut lines);
    } else if survey.has_fence {
        mark_markdown(&mut lines);
    }
    // In a file of plain SIL, a second definition is a mistake for the parser to report.
    if survey.has_crash || survey.has_fence {
        mark_repeats(&mut lines);
    }
    Sifted { lines }
}

impl Sifted<'_> {
    pub fn has_sil(&self) -> bool {
        self.lines.iter().any(Line::is_kept_sil)
    }

    /// The text with only the kept lines showing, unless that is all of them.
    #[cold]
    pub fn blank(&self, text: &str, notices: &mut Vec<Notice>) -> Option<String> {
        let mut sil = String::with_capacity(text.len());
        for line in &self.lines {
            let whole = &text[line.whole.clone()];
            let hidden = match line.aside {
                Some(reason) if !line.text.is_empty() => {
                    note(notices, reason, line.whole.clone());
                    whole.trim_end_matches('\n').len()
                }
                _ => whole
                    .find('|')
                    .filter(|&bar| line.whole.start + bar < line.offset)
                    .map_or(0, |bar| bar + 1),
            };
            sil.extend(repeat_n(' ', hidden));
            sil.push_str(&whole[hidden..]);
        }
        (sil != text).then_some(sil)
    }
}

impl<'a> Line<'a> {
    fn is_kept_sil(&self) -> bool {
        self.aside.is_none() && lines::is_sil(self.text)
    }

    /// The function whose body it opens, unless it is set aside.
    fn opened_function(&self) -> Option<&'a str> {
        lines::opened_function(self.text).filter(|_| self.aside.is_none())
    }
}

fn set_aside(lines: &mut [Line], reason: Reason) {
    for line in lines {
        line.aside.get_or_insert(reason);
    }
}

fn mark_tool_output(lines: &mut [Line]) {
    let mut in_function = false;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let mut length = 1;
        if is_tool_output(line.text, in_function) {
            length += quotation_length(&lines[at + 1..], in_function);
            set_aside(&mut lines[at..at + length], Reason::ToolOutput);
        } else {
            in_function =
                line.opened_function().is_some() || in_function && !line.text.starts_with('}');
        }
        at += length;
    }
}

/// How many of the lines after a diagnostic quote the source, in either of Swift's styles.
fn quotation_length(after: &[Line], in_function: bool) -> usize {
    match after {
        [_, underline, rest @ ..] if messages::is_underline(underline.text) => {
            // A suggested replacement stands under the underline.
            let is_fix = |line: &Line| {
                let indent = |line: &Line| line.offset - line.whole.start;
                !in_function
                    && !lines::is_sil(line.text)
                    && indent(line) > 0
                    && indent(line) + COLOUR_SHIFT >= indent(underline)
                    && !is_tool_output(line.text, false)
            };
            2 + usize::from(rest.first().is_some_and(is_fix))
        }
        _ => after
            .iter()
            .take_while(|line| messages::is_quoted_source(line.text))
            .count(),
    }
}

/// Keeps the stretches between fences that hold SIL, or failing that the fenced ones.
fn mark_markdown(lines: &mut [Line]) {
    let has_sil = lines.iter().any(Line::is_kept_sil);
    let mut is_fenced = false;
    for stretch in lines.chunk_by_mut(|_, next| !messages::is_fence(next.text)) {
        let starts_with_fence = messages::is_fence(stretch[0].text);
        is_fenced ^= starts_with_fence;
        let is_tagged = stretch[0]
            .text
            .trim_start_matches(['`', '~', ' '])
            .eq_ignore_ascii_case("sil");
        let keep = is_tagged
            || if has_sil {
                stretch.iter().any(Line::is_kept_sil)
            } else {
                is_fenced
            };
        let length = if keep {
            usize::from(starts_with_fence)
        } else {
            stretch.len()
        };
        set_aside(&mut stretch[..length], Reason::Markdown);
    }
}

/// A crash report has no fixed form, so here only what is plainly SIL stays: functions and modules.
fn mark_crash_report(lines: &mut [Line]) {
    for line in lines.iter_mut().filter(|line| line.aside.is_none()) {
        if let Some(quoted) = behind_gutter(line.text) {
            line.offset += line.text.len() - quoted.len();
            line.text = quoted;
        }
    }
    let mut keep = vec![false; lines.len()];
    let mut in_module = false;
    for (line, keep) in lines.iter().zip(&mut keep) {
        in_module |= line.text.starts_with("sil_stage ") || line.text.starts_with("import ");
        in_module &= !ends_sil(line.text);
        *keep = in_module || lines::function_name(line.text).is_some();
    }
    for function in functions(lines) {
        keep[function.comments..function.end].fill(true);
    }
    for (line, _) in lines.iter_mut().zip(keep).filter(|(_, keep)| !keep) {
        line.aside.get_or_insert(Reason::CrashReport);
    }
}

fn ends_sil(line: &str) -> bool {
    messages::is_crash(line) || messages::is_fence(line)
}

fn mark_repeats(lines: &mut [Line]) {
    let mut seen = FxHashSet::default();
    for function in functions(lines) {
        if !seen.insert(function.name) {
            set_aside(
                &mut lines[function.comments..function.end],
                Reason::RepeatedFunction,
            );
        }
    }
}

/// A definition, by the indices of its lines.
pub struct Function<'a> {
    pub name: &'a str,
    /// The first of the comments above it.
    comments: usize,
    pub header: usize,
    pub end: usize,
}

/// The definitions that are not set aside. One that is cut off ends where other text begins.
pub fn functions<'a>(lines: &[Line<'a>]) -> Vec<Function<'a>> {
    let mut functions = Vec::new();
    for (header, line) in lines.iter().enumerate() {
        let Some(name) = line.opened_function() else {
            continue;
        };
        let above = lines[..header]
            .iter()
            .rev()
            .take_while(|line| line.text.starts_with("//"));
        let mut end = header + 1;
        while lines
            .get(end)
            .is_some_and(|line| !ends_sil(line.text) && line.opened_function().is_none())
            && !lines[end - 1].text.starts_with('}')
        {
            end += 1;
        }
        functions.push(Function {
            name,
            comments: header - above.count(),
            header,
            end,
        });
    }
    functions
}
