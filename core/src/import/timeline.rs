//! A log's snapshots by function, as the page lists them.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::log::{Event, Index, Moment, Snapshot};
use super::{extract, lines};
use crate::settings::OptMode;

#[derive(Debug, Serialize, Deserialize)]
pub struct Timelines {
    pub events: Vec<Event>,
    /// In order of first appearance.
    pub functions: Vec<Timeline>,
    /// Where a crash report begins.
    pub crash: Option<usize>,
    pub cut_off_bodies: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Timeline {
    pub name: String,
    /// The demangled name, or else `name`.
    pub title: String,
    /// At least one, in the order printed.
    pub snapshots: Vec<Snapshot>,
}

impl From<Index> for Timelines {
    fn from(index: Index) -> Timelines {
        let timeline = |(name, demangled): (String, Option<String>)| Timeline {
            title: demangled
                .filter(|title| !title.starts_with("Isolation:"))
                .unwrap_or_else(|| name.clone()),
            name,
            snapshots: Vec::new(),
        };
        let mut functions: Vec<_> = index.functions.into_iter().map(timeline).collect();
        for snapshot in index.snapshots {
            functions[snapshot.function].snapshots.push(snapshot);
        }
        Timelines {
            events: index.events,
            functions,
            crash: index.crash,
            cut_off_bodies: index.cut_off_bodies,
        }
    }
}

impl Timeline {
    /// Whether a snapshot differs from the one before it.
    pub fn changes_at(&self, index: usize) -> bool {
        index > 0 && self.snapshots[index].hash != self.snapshots[index - 1].hash
    }

    /// The first snapshot, and each that differs from the one before it.
    pub fn versions(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.snapshots.len()).filter(|&index| index == 0 || self.changes_at(index))
    }
}

/// Where a snapshot is in the log, and the SIL stage to read it in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    pub range: Range<usize>,
    pub sil_stage: String,
}

impl Timelines {
    /// Only `-O` has these stages.
    pub fn opt_mode(&self) -> OptMode {
        let optimizes = |event: &Event| {
            ["EarlyModule", "Level,", "LoopOpt"]
                .iter()
                .any(|word| event.stage.contains(word))
        };
        match self.events.iter().any(optimizes) {
            true => OptMode::Speed,
            false => OptMode::None,
        }
    }

    pub fn excerpt(&self, snapshot: &Snapshot) -> Excerpt {
        let stage = &self.events[snapshot.event].stage;
        // `sil-opt` runs its list of passes in any stage, and raw SIL has the fewest rules.
        let is_raw = ["SILGen", "Mandatory Diagnostic", "Pass List"]
            .iter()
            .any(|word| stage.contains(word));
        let sil_stage = match stage.contains("IRGen") {
            true => "lowered",
            false if is_raw => "raw",
            false => "canonical",
        };
        Excerpt {
            range: snapshot.range.clone(),
            sil_stage: sil_stage.into(),
        }
    }
}

impl Event {
    /// What a snapshot under this header is the result of. Only a header that says `after` blames a pass.
    pub fn title(&self) -> String {
        match (&self.pass, self.moment) {
            (Some(pass), Moment::After) => pass.tag.clone(),
            (Some(pass), Moment::Before) => format!("before {}", pass.tag),
            (None, Moment::Before) => "start of the stage".into(),
            (None, Moment::After) => "end of the stage".into(),
        }
    }

    /// A header that reads back as this one, for a log of one function.
    pub fn header(&self) -> String {
        let Event { moment, stage, .. } = self;
        match &self.pass {
            Some(pass) => format!(
                "*** SIL function {moment} #{}, stage {stage}, pass: {} ({})",
                pass.number, pass.name, pass.tag
            ),
            None => format!("*** SIL module {moment} {stage} ***"),
        }
    }
}

impl Excerpt {
    /// A file of the printed function, with a declaration of each function and global that it names.
    pub fn to_sil(&self, printed: &str) -> String {
        let cleaned = extract(printed).sil;
        let own_name = cleaned
            .lines()
            .find_map(|line| lines::function_name(line.trim_ascii_start()));
        let mut declarations = IndexMap::new();
        let mut demangled = None;
        for line in cleaned.lines().map(str::trim_ascii) {
            let title = std::mem::replace(&mut demangled, line.strip_prefix("// function_ref "));
            let (_, instruction) = lines::split_results(lines::without_comment(line));
            let Some((opcode, (name, ty))) = instruction
                .split_once(" @")
                .and_then(|(opcode, rest)| Some((opcode, rest.split_once(" : $")?)))
            else {
                continue;
            };
            let ty = [", loc ", ", scope ", " depends_on "]
                .iter()
                .fold(ty, |ty, tail| ty.split(tail).next().unwrap_or(ty));
            let declaration = match opcode {
                "function_ref" if Some(name) != own_name => {
                    let comment = title
                        .map(|title| format!("// {title}\n"))
                        .unwrap_or_default();
                    format!("\n{comment}sil @{name} : ${ty}\n")
                }
                "global_addr" => {
                    format!("\nsil_global @{name} : ${}\n", ty.trim_start_matches('*'))
                }
                _ => continue,
            };
            declarations.entry(name).or_insert(declaration);
        }
        let declarations: String = declarations.into_values().collect();
        format!(
            "sil_stage {}\n\nimport Builtin\nimport Swift\n\n{}\n{declarations}",
            self.sil_stage,
            cleaned.trim_ascii_end()
        )
    }
}
