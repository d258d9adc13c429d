//! The course's questions to the worker, which also holds its lessons.

use ossa::lesson::{self, Answer, Feedback, Lesson, Node, Question};
use ossa::permalink::unpack;
use serde::{Deserialize, Serialize};

use super::Source;
use crate::worker::{Handler, Packed, Request, Session, handler};

pub const HANDLERS: &[Handler] = &[
    handler::<GetContents>(),
    handler::<GetLesson>(),
    handler::<Judge>(),
];

pub const GLOSSARY: &str = "glossary";

macro_rules! lessons {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../../static/lessons/", $name, ".md")))),*]
    };
}

/// In the order that they are taught.
const LESSONS: &[(&str, &str)] = lessons!(
    "ssa" "owned" "borrowing" "forwarding" "reborrows" "addresses" "liveness" "copy-propagation"
    "lexical" "hoisting" "boxes" "inlining" "sinking" "glossary"
);

fn read(source: &Source) -> Result<Lesson, String> {
    match source {
        Source::Named(name) => {
            let found = LESSONS.iter().find(|(known, _)| known == name);
            lesson::parse(
                found
                    .ok_or_else(|| format!("There is no lesson named `{name}`."))?
                    .1,
            )
        }
        Source::Packed(text) => {
            let bytes = unpack(text).map_err(|error| error.to_string())?;
            lesson::parse(&String::from_utf8_lossy(&bytes))
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetContents;

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub title: String,
    pub summary: Vec<Node>,
    /// The names of the parts that have one.
    pub exercises: Vec<String>,
}

impl Request for GetContents {
    const NAME: &'static str = "lessons";
    type Answer = Packed<Vec<Listed>>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let listed = |&(name, text): &(&str, &str)| {
            let Lesson {
                title,
                summary,
                parts,
            } = lesson::parse(text).ok()?;
            let exercises = parts
                .into_iter()
                .filter_map(|part| part.exercise.map(|_| part.name));
            Some(Listed {
                name: name.into(),
                title,
                summary,
                exercises: exercises.collect(),
            })
        };
        Packed(LESSONS.iter().filter_map(listed).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetLesson {
    pub source: Source,
    pub with_audit: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Prepared {
    pub source: Source,
    pub lesson: Lesson,
    /// One for each part.
    pub questions: Vec<Result<Option<Question>, String>>,
    pub faults: Vec<String>,
    /// The name of the lesson that follows it in the course.
    pub next: Option<String>,
}

impl Request for GetLesson {
    const NAME: &'static str = "lesson";
    type Answer = Packed<Result<Prepared, String>>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let names = LESSONS
            .iter()
            .map(|&(name, _)| name.to_owned())
            .filter(|name| name != GLOSSARY);
        let next = names
            .skip_while(|name| Source::Named(name.clone()) != self.source)
            .nth(1);
        Packed(read(&self.source).map(|lesson| Prepared {
            questions: lesson.parts.iter().map(|part| part.question()).collect(),
            faults: if self.with_audit {
                lesson::audit(&lesson)
            } else {
                Vec::new()
            },
            source: self.source,
            lesson,
            next,
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Judge {
    pub source: Source,
    pub part: usize,
    pub answer: Answer,
}

impl Request for Judge {
    const NAME: &'static str = "judge";
    type Answer = Packed<Result<Feedback, String>>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let judge = |lesson: Lesson| {
            lesson
                .parts
                .get(self.part)
                .ok_or("There is no such part.")?
                .judge(&self.answer)
        };
        Packed(read(&self.source).and_then(judge))
    }
}
