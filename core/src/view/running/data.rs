//! What the Run view asks, and the answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::interpreter::{Ending, EventKind, FieldView, ObjectView};
use crate::ir::{FuncId, Ownership, Row};
use crate::view::{Query, StageView};

macro_rules! run_data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

run_data! {
    #[derive(Copy, Default, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum Version {
        Before,
        #[default]
        After,
    }

    /// What Before and After stand for.
    #[derive(Copy, Default, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum Against {
        /// The module going into the pass in view, and coming out.
        #[default]
        Pass,
        /// The text, and what the last pass makes of it.
        Pipeline,
        /// Another text, and this one. No pass runs.
        Text,
    }

    /// An option taken at a choice. It names the choice in words, so that links keep their meaning.
    #[derive(Eq)]
    pub struct Pick {
        pub subject: String,
        /// How many earlier choices of the run have the same subject.
        pub nth: usize,
        pub option: usize,
    }

    /// Which two versions of which function.
    pub struct Pairing {
        pub query: Query,
        pub against: Against,
        /// The other text, for `Against::Text`.
        pub original: Option<Arc<str>>,
    }

    pub struct RunQuery {
        pub pairing: Pairing,
        pub picks: Vec<Pick>,
    }

    /// Whole runs of one function, under one set of choices.
    pub struct RunView {
        /// `None` where there is only one version.
        pub before: Option<Course>,
        pub after: Course,
        /// The made-up arguments that no choice decides, by name.
        pub arguments: Vec<(String, String)>,
        pub choices: Vec<ChoiceView>,
        pub hidden_choices: usize,
        /// Of the timelines, which share them.
        pub columns: usize,
        /// A row of the timelines may hold several objects, one after another.
        pub shares_rows: bool,
        /// The timelines leave out later events, or some objects.
        pub is_abridged: bool,
    }

    pub struct ChoiceView {
        pub taken: Pick,
        pub options: Vec<String>,
    }

    /// One version's run.
    pub struct Course {
        pub steps: u64,
        pub ending: Ending,
        pub message: String,
        /// In the order of their columns.
        pub cells: Vec<Cell>,
        pub lifetimes: Vec<Lifetime>,
    }

    /// An event on a timeline.
    pub struct Cell {
        pub column: usize,
        pub step: u64,
        /// `None` for the end of a run that did not finish.
        pub kind: Option<EventKind>,
        pub label: String,
        pub in_deinit: bool,
        /// An index into `Course::lifetimes`; `None` for the row of calls.
        pub lifetime: Option<usize>,
        /// The other version does not do this here.
        pub differs: bool,
    }

    /// In columns.
    pub struct Lifetime {
        pub name: String,
        pub row: usize,
        pub from: usize,
        /// `None` if it outlives the run.
        pub to: Option<usize>,
        /// In After: where it ended in Before, if that is another column.
        pub moved_from: Option<usize>,
    }

    /// A run after some of its steps.
    pub struct Moment {
        pub step: u64,
        /// What the last step did, with code between backticks.
        pub sentence: String,
        /// The instruction of that step, or the entry's label before the first.
        pub at: Spot,
        /// At the end of a run that did not finish.
        pub ending: Option<Ending>,
        /// Other places that explain the ending.
        pub related: Vec<(String, Spot)>,
        /// The outermost first.
        pub frames: Vec<StackFrame>,
        /// Includes what the step freed, and freed objects that something still refers to.
        pub objects: Vec<HeapObject>,
        pub hidden_frames: usize,
        pub hidden_objects: usize,
    }

    #[derive(Copy)]
    pub struct Spot {
        pub function: FuncId,
        pub row: Row,
    }

    pub struct StackFrame {
        pub title: String,
        pub at: Spot,
        /// Those still to be used, and the arguments that the caller lends.
        pub values: Vec<(Ownership, FieldView)>,
        pub hidden_values: usize,
    }

    pub struct HeapObject {
        pub view: ObjectView,
        /// The last step made it, freed it, or changed its count or a field.
        pub is_touched: bool,
    }

    pub struct MomentQuery {
        pub run: RunQuery,
        pub version: Version,
        pub step: u64,
        /// The function to draw; by default, the one that the step is in.
        pub function: Option<FuncId>,
        /// The function whose graph the page has already.
        pub drawn: Option<FuncId>,
    }

    pub struct MomentView {
        pub moment: Moment,
        pub function: FuncId,
        pub title: String,
        /// `None` if the page has it already.
        pub graph: Option<StageView>,
    }

    pub struct CheckView {
        pub answer: Answer,
        /// What was run, or why nothing could be.
        pub coverage: String,
        /// Each moved deinit, or the counterexample.
        pub findings: Vec<Finding>,
    }

    #[derive(Copy)]
    pub enum Answer {
        Same,
        DeinitsMoved,
        Different,
        NotChecked,
    }

    /// A sentence, and the step of After that shows it.
    pub struct Finding {
        pub sentence: String,
        pub picks: Vec<Pick>,
        pub step: u64,
    }
}

impl RunView {
    pub fn course(&self, version: Version) -> &Course {
        match (version, &self.before) {
            (Version::Before, Some(before)) => before,
            _ => &self.after,
        }
    }
}
