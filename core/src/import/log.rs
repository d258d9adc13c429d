//! Indexes the output of `-sil-print-all` and its relatives, without parsing or keeping any SIL.

use std::hash::Hasher;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHasher};
use serde::{Deserialize, Serialize};

use super::{lines, messages};

/// A log copied from a web page is indented with non-breaking spaces.
const INDENTATION: [char; 4] = [' ', '\t', '\u{a0}', '\u{feff}'];

/// How many lines of `text` are headers, counting no further than it takes to know a log.
pub fn headers_in(text: &str) -> usize {
    let starts_line = |&at: &usize| {
        let before = text[..at].trim_end_matches(INDENTATION);
        before.is_empty() || before.ends_with('\n')
    };
    memchr::memmem::find_iter(text.as_bytes(), "*** SIL ")
        .filter(starts_line)
        .take(2)
        .count()
}

/// Ranges and offsets count bytes from the start of the log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub events: Vec<Event>,
    /// Each function's name, in order of first appearance, with its demangled name if the log has it.
    pub functions: IndexMap<String, Option<String>, FxBuildHasher>,
    /// In the order printed.
    pub snapshots: Vec<Snapshot>,
    /// Where a crash report begins. [`super::extract`] reads the text from there on.
    pub crash: Option<usize>,
    /// Bodies that break off before their `}`. They have no snapshot.
    pub cut_off_bodies: usize,
}

/// A `*** SIL …` header, and what was printed under it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub moment: Moment,
    pub stage: String,
    /// The header of a whole stage names no pass.
    pub pass: Option<Pass>,
    pub is_module: bool,
    /// The text under the header. For a module, that includes its declarations.
    pub range: Range<usize>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum Moment {
    Before,
    After,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// As in `copy-propagation`.
    pub tag: String,
    /// As in `CopyPropagation`.
    pub name: String,
    /// How many passes ran before it, as `-sil-opt-pass-count` counts them.
    pub number: u32,
}

/// One body of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// An index into [`Index::events`].
    pub event: usize,
    /// An index into [`Index::functions`].
    pub function: usize,
    /// From the comments above the function through its closing line.
    pub range: Range<usize>,
    /// Equal for bodies that differ at most in comments and indentation.
    pub hash: u64,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub instructions: u32,
    /// Retains included, so that the figure carries on once ownership is lowered.
    pub copies: u32,
    /// Releases included.
    pub destroys: u32,
    pub heap_allocations: u32,
    pub stack_allocations: u32,
}

impl Index {
    pub fn of(log: &[u8]) -> Self {
        let mut indexer = Indexer::default();
        indexer.feed(log);
        indexer.finish()
    }

    pub fn function_name(&self, snapshot: &Snapshot) -> &str {
        self.functions
            .get_index(snapshot.function)
            .map_or("", |(name, _)| name)
    }

    /// `before|after PASS-TAG FUNCTION` for each body printed around a pass.
    pub fn listing(&self) -> impl Iterator<Item = String> {
        self.snapshots.iter().filter_map(|snapshot| {
            let Event { moment, pass, .. } = &self.events[snapshot.event];
            Some(format!(
                "{moment} {} {}",
                pass.as_ref()?.tag,
                self.function_name(snapshot)
            ))
        })
    }
}

/// Builds an [`Index`] from chunks, which may end anywhere. To cancel, drop it.
#[derive(Default)]
pub struct Indexer {
    index: Index,
    /// The part of a line that earlier chunks held.
    partial_line: Vec<u8>,
    /// Where the current line starts.
    offset: usize,
    /// Whether what comes next belongs to the last event.
    in_event: bool,
    /// Where the comments just above began, and the first of them.
    comments: Option<(usize, String)>,
    body: Option<Body>,
}

struct Body {
    name: String,
    demangled: Option<String>,
    start: usize,
    hasher: FxHasher,
    counts: Counts,
}

impl Indexer {
    pub fn feed(&mut self, chunk: &[u8]) {
        let mut start = 0;
        for newline in memchr::memchr_iter(b'\n', chunk) {
            let line = &chunk[start..=newline];
            if self.partial_line.is_empty() {
                self.read_line(line);
            } else {
                self.partial_line.extend_from_slice(line);
                self.read_partial_line();
            }
            start = newline + 1;
        }
        self.partial_line.extend_from_slice(&chunk[start..]);
    }

    pub fn finish(mut self) -> Index {
        self.read_partial_line();
        self.end_event();
        self.index
    }

    fn read_partial_line(&mut self) {
        let line = std::mem::take(&mut self.partial_line);
        self.read_line(&line);
    }

    fn read_line(&mut self, bytes: &[u8]) {
        let end = self.offset + bytes.len();
        let text = String::from_utf8_lossy(bytes.trim_ascii());
        let line = text.trim_start_matches(INDENTATION);
        if let Some(body) = &mut self.body
            && line.starts_with('%')
        {
            body.read(line);
        } else if messages::is_log_header(line) {
            self.read_header(line, end);
        } else if messages::is_crash(line) {
            self.index.crash.get_or_insert(self.offset);
            self.end_event();
        } else if let Some(body) = &mut self.body {
            body.read(line);
            if line.starts_with('}') {
                self.end_body(end);
            }
        } else if self.in_event {
            self.read_between_bodies(line);
        }
        if let Some(event) = self.index.events.last_mut().filter(|_| self.in_event) {
            event.range.end = end;
            self.in_event = event.is_module
                || self
                    .index
                    .snapshots
                    .last()
                    .is_none_or(|last| last.range.end != end);
        }
        self.offset = end;
    }

    fn read_header(&mut self, line: &str, end: usize) {
        self.end_event();
        if let Some(event) = parse_header(line, end) {
            self.index.events.push(event);
            self.in_event = true;
        }
    }

    fn read_between_bodies(&mut self, line: &str) {
        if let Some(comment) = line.strip_prefix("//") {
            self.comments
                .get_or_insert_with(|| (self.offset, comment.trim().to_owned()));
            return;
        }
        let comments = self.comments.take();
        if let Some(name) = lines::opened_function(line) {
            let (start, demangled) = comments.unzip();
            let body = self.body.insert(Body {
                name: name.to_owned(),
                demangled,
                start: start.unwrap_or(self.offset),
                hasher: FxHasher::default(),
                counts: Counts::default(),
            });
            body.hasher.write(lines::without_comment(line).as_bytes());
        } else if line.starts_with("sil_stage ") {
            // A module begins with this line, so a later one begins the compiler's final output.
            let event = self.index.events.len() - 1;
            self.in_event = self
                .index
                .snapshots
                .last()
                .is_none_or(|last| last.event != event);
        }
    }

    fn end_body(&mut self, end: usize) {
        let Some(body) = self.body.take() else { return };
        let entry = self.index.functions.entry(body.name);
        self.index.snapshots.push(Snapshot {
            event: self.index.events.len() - 1,
            function: entry.index(),
            range: body.start..end,
            hash: body.hasher.finish(),
            counts: body.counts,
        });
        entry.or_insert(body.demangled);
    }

    fn end_event(&mut self) {
        self.index.cut_off_bodies += usize::from(self.body.take().is_some());
        self.comments = None;
        self.in_event = false;
    }
}

impl Body {
    fn read(&mut self, line: &str) {
        let code = lines::without_comment(line);
        if code.is_empty() {
            return;
        }
        self.hasher.write(code.as_bytes());
        if code.ends_with(':') || code.starts_with(['[', '}']) {
            return;
        }
        let (_, instruction) = lines::split_results(code);
        let (opcode, rest) = instruction.split_once(' ').unwrap_or((instruction, ""));
        let counts = &mut self.counts;
        counts.instructions += 1;
        *match opcode {
            "copy_value" | "explicit_copy_value" | "strong_retain" | "retain_value" => {
                &mut counts.copies
            }
            "copy_addr" | "explicit_copy_addr" if !rest.starts_with("[take]") => &mut counts.copies,
            "load" if rest.starts_with("[copy]") => &mut counts.copies,
            "destroy_value" | "destroy_addr" | "strong_release" | "release_value" => {
                &mut counts.destroys
            }
            "alloc_stack" => &mut counts.stack_allocations,
            "alloc_ref"
            | "alloc_ref_dynamic"
            | "alloc_box"
            | "alloc_existential_box"
            | "partial_apply" => {
                if rest.contains("[stack]") || rest.contains("[on_stack]") {
                    &mut counts.stack_allocations
                } else {
                    &mut counts.heap_allocations
                }
            }
            _ => return,
        } += 1;
    }
}

/// Reads `*** SIL function after  #38, stage S, pass 3: Name (tag)` or `*** SIL module before S ***`.
fn parse_header(line: &str, end: usize) -> Option<Event> {
    let (scope, rest) = line.strip_prefix("*** SIL ")?.split_once(' ')?;
    let (moment, rest) = rest.split_once(' ')?;
    let (stage, pass) = match rest.trim_start().strip_prefix('#') {
        Some(rest) => {
            let (number, rest) = rest.split_once(", stage ")?;
            let (stage, rest) = rest.rsplit_once(", pass")?;
            let (name, rest) = rest.split_once(": ")?.1.rsplit_once(" (")?;
            let (tag, _) = rest.split_once(')')?;
            (
                stage,
                Some(Pass {
                    tag: tag.to_owned(),
                    name: name.to_owned(),
                    number: number.parse().ok()?,
                }),
            )
        }
        None => (rest.trim_matches(['*', ' ']), None),
    };
    Some(Event {
        moment: moment.parse().ok()?,
        stage: stage.to_owned(),
        pass,
        is_module: scope == "module",
        range: end..end,
    })
}
