//! A lesson as plain data, which crosses from the worker to the page.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ir::Row;
use crate::permalink::{Permalink, Pipeline};
use crate::settings::Settings;

macro_rules! lesson_data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

lesson_data! {
    pub struct Lesson {
        pub title: String,
        /// What stands between the title and the first part.
        pub summary: Vec<Node>,
        pub parts: Vec<Part>,
    }

    /// One screen of a lesson.
    #[derive(Default)]
    pub struct Part {
        pub title: String,
        /// Made from the title. Links and stored progress use it.
        pub name: String,
        /// Of its heading, from 1.
        pub line: usize,
        pub prose: Vec<Node>,
        pub scene: Option<Scene>,
        pub exercise: Option<Exercise>,
        pub claims: Vec<Claim>,
    }

    pub enum Node {
        Text(String),
        Code(String),
        Listing { language: String, text: String },
        Element(Element, Vec<Node>),
    }

    pub enum Element {
        Paragraph,
        Heading,
        Quote,
        Bullets,
        Numbers,
        Item,
        Emphasis,
        Strong,
        Table,
        Row,
        HeadCell,
        Cell,
        /// Only its content is shown: an image, or a link that is not allowed.
        Plain,
        /// An `https:` address.
        Link(String),
        /// A fragment that leads to a lesson or an example.
        LocalLink(String),
        /// The name of a part of the glossary.
        Term(String),
    }

    /// What the playground shows.
    #[derive(Default)]
    pub struct Scene {
        pub text: String,
        pub settings: Settings,
        pub versus: Option<Settings>,
        pub function: Option<String>,
        pub selection: Option<String>,
        pub mark_barriers: bool,
        pub step: Option<usize>,
    }

    pub struct Exercise {
        pub task: Task,
        pub hints: Vec<String>,
        /// Shown once it is solved.
        pub why: Option<String>,
    }

    pub enum Task {
        Repair { solution: String },
        Copies,
        Land { value: String },
        Worklist(Turn),
    }

    pub struct Turn {
        /// The value that starts the worklist.
        pub root: String,
        /// Which def to leave is asked for, from 1.
        pub pop: usize,
        /// The playground stops as this one leaves; by default, just before `pop` does.
        pub stop: Option<usize>,
    }

    /// Something the prose says about a function, which [`audit`](super::audit) checks.
    pub struct Claim {
        pub about: Version,
        pub fact: Fact,
    }

    #[derive(Copy)]
    pub enum Version {
        Before,
        After,
        /// After the `versus` pipeline.
        Beside,
    }

    pub enum Fact {
        Invalid,
        Unchanged,
        /// So many runs of consecutive rows contain these texts.
        Count(usize, Vec<String>),
    }

    pub struct Question {
        pub form: Form,
        /// The playground while the question is open. It does not give the answer away.
        pub scene: Scene,
        pub solution: Answer,
    }

    pub enum Form {
        Repair,
        Copies { start: usize, goal: usize },
        /// `destroys` are the value's, where they stand before the passes.
        Land { value: String, gaps: Vec<Gap>, destroys: Vec<Row> },
        Worklist { values: Vec<String> },
    }

    /// A place where a destroy can land.
    pub struct Gap {
        pub below: Row,
        /// Says where it is to someone who cannot see the graph.
        pub words: String,
    }

    pub enum Answer {
        Text(String),
        /// The rows that get a destroy below them.
        Rows(BTreeSet<Row>),
        Value(String),
    }

    /// Sentences mark code with backticks.
    #[derive(Default)]
    pub struct Feedback {
        pub is_correct: bool,
        pub message: String,
        pub details: Vec<String>,
        /// The events of one run, as they should be and as they are.
        pub runs: Option<[Vec<String>; 2]>,
    }
}

impl Scene {
    /// Stands at the last pass.
    pub fn link(&self) -> Permalink {
        let pipeline = |settings: &Settings| Pipeline {
            stage: settings.passes.len().saturating_sub(1),
            settings: settings.clone(),
            step: self.step,
            ..Pipeline::default()
        };
        Permalink {
            text: self.text.clone(),
            function: self.function.clone(),
            pipeline: pipeline(&self.settings),
            versus: self.versus.as_ref().map(pipeline),
            selection: self.selection.clone(),
            mark_barriers: self.mark_barriers,
            ..Permalink::default()
        }
    }

    pub(super) fn without_passes(&self) -> Scene {
        let mut scene = self.clone();
        scene.settings.passes.clear();
        scene.versus = None;
        scene
    }
}

impl Feedback {
    pub(super) fn right(message: impl Into<String>) -> Feedback {
        Feedback {
            is_correct: true,
            ..Feedback::wrong(message)
        }
    }

    pub(super) fn wrong(message: impl Into<String>) -> Feedback {
        Feedback {
            message: message.into(),
            ..Feedback::default()
        }
    }

    pub(super) fn introduced_by(mut self, words: &str) -> Feedback {
        self.message = format!("{words} {}", self.message);
        self
    }
}
