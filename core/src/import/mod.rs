//! Finds the SIL in whatever people paste, and indexes compiler logs.
//!
//! Text is set aside only on positive evidence that it is something else. A line that is merely
//! not valid SIL stays, so that the parser can report it.

mod characters;
mod complaint;
pub(crate) mod lines;
mod lit;
pub mod log;
mod messages;
mod sift;
#[cfg(test)]
mod tests;
pub mod timeline;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

pub use complaint::{Complaint, Mark};
pub use lit::Run;

/// Every span is in bytes, and holds for the input and for `sil` alike.
#[derive(Clone, Debug, Default)]
pub struct Extracted<'a> {
    /// The input with spaces in place of what was set aside. Clean SIL is borrowed.
    pub sil: Cow<'a, str>,
    /// If this is set, there is no SIL to parse.
    pub not_sil: Option<NotSil>,
    /// At most one for each reason.
    pub notices: Vec<Notice>,
    /// One for each lit `RUN` line that gives `sil-opt` a pass.
    pub runs: Vec<Run>,
    pub complaints: Vec<Complaint>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotSil {
    #[error("This is Swift source, not SIL. Save it as `example.swift` and run `{command}`")]
    SwiftSource { command: &'static str },
    #[error(
        "This crash dump does not hold the function. To print it, run swiftc again with \
         `-Xllvm -sil-print-on-error` (or sil-opt with `-sil-print-on-error`)."
    )]
    CrashWithoutFunction,
    /// Read it with [`log::Indexer`].
    #[error("This is a compiler log, with many snapshots of each function.")]
    CompilerLog,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub reason: Reason,
    /// In order. Whole lines, unless the reason is a kind of character.
    pub spans: Vec<Range<usize>>,
    /// How many lines or characters that is.
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    ColourCodes,
    InvisibleCharacters,
    ToolOutput,
    Markdown,
    CrashReport,
    RepeatedFunction,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (unit, rest) = match self.reason {
            Reason::ColourCodes => ("terminal colour code", ""),
            Reason::InvisibleCharacters => {
                ("invisible character", ", such as a non-breaking space")
            }
            Reason::ToolOutput => ("line", " of compiler messages and commands"),
            Reason::Markdown => ("line", " of Markdown around the SIL"),
            Reason::CrashReport => ("line", " of the crash report"),
            Reason::RepeatedFunction => ("line", " in which a function is printed again"),
        };
        let plural = if self.count == 1 { "" } else { "s" };
        write!(f, "Set aside {} {unit}{plural}{rest}.", self.count)
    }
}

pub fn extract(text: &str) -> Extracted<'_> {
    let mut extracted = Extracted::default();
    // A log may be huge, so it is best recognized before it is cleaned.
    let mut survey = sift::Survey::of(text);
    if !survey.is_log() {
        extracted.sil = characters::clean(text, &mut extracted.notices);
    }
    if let Cow::Owned(cleaned) = &extracted.sil
        && !cleaned.is_empty()
    {
        survey = sift::Survey::of(cleaned);
    }
    if survey.is_log() {
        return Extracted {
            not_sil: Some(NotSil::CompilerLog),
            ..Extracted::default()
        };
    }
    extracted.runs = lit::runs(
        survey
            .run_lines
            .iter()
            .map(|span| &extracted.sil[span.clone()]),
    );

    let mut has_sil = survey.has_sil;
    if survey.has_foreign_text {
        let sifted = sift::sift(&extracted.sil, &survey);
        extracted.complaints = complaint::find(&sifted.lines);
        has_sil = sifted.has_sil();
        if let Some(sil) = sifted.blank(&extracted.sil, &mut extracted.notices) {
            extracted.sil = Cow::Owned(sil);
        }
    }
    if !has_sil {
        extracted.not_sil = if survey.has_crash {
            Some(NotSil::CrashWithoutFunction)
        } else {
            swift_source(&extracted.sil)
        };
    }
    extracted
}

/// SIL declares types and functions in Swift's syntax, so only code that runs tells them apart.
#[cold]
fn swift_source(text: &str) -> Option<NotSil> {
    let mut code = text.lines().map(|line| lines::without_comment(line).trim());
    let has_code = code.clone().any(|line| {
        let has = |text: &str, keywords: &[&str]| {
            text.split([' ', '(']).any(|word| keywords.contains(&word))
        };
        let before = |delimiter| line.rsplit_once(delimiter).map_or("", |(before, _)| before);
        has(before("{"), &["func", "init", "deinit", "if", "for"])
            || has(before(" = "), &["let", "var"])
            || has(line, &["print", "return"])
    });
    has_code.then(|| NotSil::SwiftSource {
        command: if code.any(|line| line.starts_with("@main")) {
            "swiftc -emit-silgen -parse-as-library example.swift"
        } else {
            "swiftc -emit-silgen example.swift"
        },
    })
}

fn note(notices: &mut Vec<Notice>, reason: Reason, span: Range<usize>) {
    let Some(notice) = notices.iter_mut().find(|notice| notice.reason == reason) else {
        notices.push(Notice {
            reason,
            spans: vec![span],
            count: 1,
        });
        return;
    };
    notice.count += 1;
    let start = notice
        .spans
        .pop_if(|last| last.end == span.start)
        .map_or(span.start, |last| last.start);
    notice.spans.push(start..span.end);
}
