//! Reads a lesson: its parts, and the `sil` and `lab` blocks that set up each one.

use rustc_hash::FxHashSet;

use super::prose::{self, Block};
use super::{Claim, Exercise, Fact, Lesson, Node, Part, Scene, Task, Turn, Version};
use crate::limits::LESSON_BYTES;
use crate::passes;
use crate::permalink::MAX_PASSES;
use crate::settings::Settings;

const PARTS: usize = 200;
const KEYS: &str = "run versus function select barriers before after beside task pop stop hint why";

/// A part whose blocks are not yet understood.
#[derive(Default)]
struct Draft {
    part: Part,
    sil: Option<String>,
    /// Line, key and value.
    fields: Vec<(usize, String, String)>,
}

fn at(line: usize, message: impl std::fmt::Display) -> String {
    format!("Line {line}: {message}.")
}

/// An error is a sentence that names its line.
pub fn parse(markdown: &str) -> Result<Lesson, String> {
    if markdown.len() > LESSON_BYTES {
        return Err(format!(
            "This lesson is too long: the limit on lesson size is {} KB.",
            LESSON_BYTES / 1024
        ));
    }
    let mut blocks = prose::blocks(markdown)?.into_iter();
    let Some((_, Block::Title(title))) = blocks.next() else {
        return Err(at(1, "a lesson begins with its title, as in `# Borrowing`"));
    };
    let (mut summary, mut drafts) = (Vec::new(), Vec::<Draft>::new());
    for (line, block) in blocks {
        let is_full = drafts.len() == PARTS;
        match (block, drafts.last_mut()) {
            (Block::Title(_), _) => {
                return Err(at(line, "a lesson has one title; a part begins with `##`"));
            }
            (Block::PartTitle(_), _) if is_full => {
                return Err(at(line, format!("the limit on parts is {PARTS}")));
            }
            (Block::PartTitle(title), _) => drafts.push(Draft {
                part: Part {
                    title,
                    line,
                    ..Part::default()
                },
                ..Draft::default()
            }),
            (Block::Prose(node), Some(draft)) => draft.add(line, node)?,
            (Block::Prose(node), None) => summary.push(node),
        }
    }
    if drafts.is_empty() {
        return Err(at(
            1,
            "a lesson needs at least one part, which begins with `##`",
        ));
    }
    let (mut parts, mut names, mut sil) = (Vec::new(), FxHashSet::default(), None);
    for mut draft in drafts {
        sil = draft.sil.take().or(sil);
        let mut part = draft.finish(sil.as_deref())?;
        part.name = prose::name_for(&part.title);
        while part.name.is_empty() || !names.insert(part.name.clone()) {
            part.name += &(parts.len() + 1).to_string();
        }
        parts.push(part);
    }
    Ok(Lesson {
        title,
        summary,
        parts,
    })
}

impl Draft {
    fn add(&mut self, line: usize, node: Node) -> Result<(), String> {
        match node {
            Node::Listing { language, text } if language == "sil" => {
                if self.sil.replace(text).is_some() {
                    return Err(at(
                        line,
                        "a part has one `sil` block; mark SIL that is only to be read `sil-excerpt`",
                    ));
                }
            }
            Node::Listing { language, text } if language == "lab" => {
                for (line, text) in (line + 1..)
                    .zip(text.lines())
                    .filter(|(_, text)| !text.trim().is_empty())
                {
                    let (key, value) = (text.split_once(':'))
                        .filter(|(key, _)| KEYS.split(' ').any(|known| known == *key))
                        .ok_or_else(|| {
                            at(
                                line,
                                format!("expected `key: value`, with one of these keys: {KEYS}"),
                            )
                        })?;
                    self.fields.push((line, key.into(), value.trim().into()));
                }
            }
            node => self.part.prose.push(node),
        }
        Ok(())
    }

    /// Reads every field with this key.
    fn all<T>(
        &self,
        key: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let fields = self.fields.iter().filter(|(_, found, _)| found == key);
        fields
            .map(|(line, _, value)| read(value).map_err(|error| at(*line, error)))
            .collect()
    }

    fn one<T>(
        &self,
        key: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        Ok(self.all(key, read)?.pop())
    }

    fn finish(self, sil: Option<&str>) -> Result<Part, String> {
        let Some(sil) = sil else {
            return match self.fields.first() {
                Some((line, ..)) => Err(at(
                    *line,
                    "a `lab` block needs a `sil` block, in this part or an earlier one",
                )),
                None => Ok(self.part),
            };
        };
        let text = |value: &str| Ok(value.to_owned());
        let scene = Scene {
            text: version(sil, '-', '+'),
            settings: self.one("run", settings)?.unwrap_or_default(),
            versus: self.one("versus", settings)?,
            function: self.one("function", text)?,
            selection: self.one("select", text)?,
            mark_barriers: self.one("barriers", |value| Ok(value == "yes"))? == Some(true),
            step: None,
        };
        let (pop, stop) = (self.one("pop", position)?, self.one("stop", position)?);
        let task = self.one("task", |task| {
            let task = match (&task.split_whitespace().collect::<Vec<_>>()[..], pop) {
                (["repair"], _) => {
                    return Ok(Task::Repair {
                        solution: version(sil, '+', '-'),
                    });
                }
                (["copies"], _) => Task::Copies,
                (&["land", value], _) => Task::Land {
                    value: value.into(),
                },
                (&["worklist", root], Some(pop)) if stop < Some(pop) => Task::Worklist(Turn {
                    root: root.into(),
                    pop,
                    stop,
                }),
                (["worklist", _], _) => {
                    return Err("this task needs a `pop`, which must be above any `stop`".into());
                }
                _ => {
                    return Err(
                        "the tasks are `repair`, `copies`, `land %value` and `worklist %root`"
                            .into(),
                    );
                }
            };
            match scene.settings.passes.is_empty() {
                true => Err("this task needs a `run` with a pass".into()),
                false => Ok(task),
            }
        })?;
        let (hints, why) = (self.all("hint", text)?, self.one("why", text)?);
        let mut claims = Vec::new();
        for (key, about) in [
            ("before", Version::Before),
            ("after", Version::After),
            ("beside", Version::Beside),
        ] {
            claims.extend(
                self.all(key, fact)?
                    .into_iter()
                    .map(|fact| Claim { about, fact }),
            );
        }
        Ok(Part {
            scene: Some(scene),
            exercise: task.map(|task| Exercise { task, hints, why }),
            claims,
            ..self.part
        })
    }
}

/// The starter or the solution. A sign stands in the place of a line's first space.
fn version(sil: &str, kept: char, dropped: char) -> String {
    let lines = sil
        .split_inclusive('\n')
        .filter(|line| !line.starts_with(dropped));
    let unsigned = |line: &str| match line.strip_prefix(kept) {
        Some(rest) if rest.starts_with(' ') => format!(" {rest}"),
        rest => rest.unwrap_or(line).to_owned(),
    };
    lines.map(unsigned).collect()
}

fn settings(flags: &str) -> Result<Settings, String> {
    let settings: Settings = flags.parse()?;
    if settings.passes.len() > MAX_PASSES {
        return Err(format!("the limit on pipeline length is {MAX_PASSES}"));
    }
    match settings
        .passes
        .iter()
        .find(|flag| passes::find(flag).is_none())
    {
        Some(flag) => Err(format!("there is no pass `-{flag}`")),
        None => Ok(settings),
    }
}

fn position(text: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|&number| number > 0);
    number.ok_or("expected a number, from 1".into())
}

fn fact(text: &str) -> Result<Fact, String> {
    let count = || {
        let (count, rows) = text.split_once(' ')?;
        let rows = rows.split(';').map(|row| row.trim().to_owned());
        Some(Fact::Count(count.parse().ok()?, rows.collect()))
    };
    match text {
        "invalid" => Ok(Fact::Invalid),
        "unchanged" => Ok(Fact::Unchanged),
        _ => count().ok_or(
            "a claim is `invalid`, `unchanged`, or a count and a text, as in `2 copy_value`".into(),
        ),
    }
}
