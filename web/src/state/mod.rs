//! Everything the page remembers, and the one function that changes it. No Yew and no DOM.

mod lane;
mod pasted;
mod player;
#[cfg(test)]
mod tests;

use ossa::permalink::Permalink;
use ossa::view::{Catalog, FunctionInfo, Problem, Query, Repair, SourceView, TextRange};

pub use lane::{Inspection, Lane, LaneAction};
pub use player::{Player, PlayerAction};

use crate::Shared;
use crate::examples::Example;
use crate::present::{Venue, VenueAction};
use crate::text::{edited, with_line_feeds};

#[derive(Clone, Default, PartialEq)]
pub struct State {
    /// Counts the texts opened, as opposed to edits of one.
    pub document: u32,
    pub example: Option<&'static Example>,
    /// The file that the text came from.
    pub file_name: Option<String>,
    pub text: Shared<String>,
    /// The text as it was opened or pasted, before any edit.
    pub opened_text: Shared<String>,
    /// Whether the user changed the text since it was opened.
    pub edited: bool,
    /// `None` leaves the choice to the core.
    pub function: Option<String>,
    pub selection: Option<String>,
    pub whole_instructions: bool,
    pub mark_barriers: bool,
    /// One, or two side by side.
    pub lanes: Vec<Lane>,
    /// Text for the editor to scroll to.
    pub reveal: Option<Shared<TextRange>>,
    pub catalog: Option<Shared<Catalog>>,
    pub source: Option<Shared<SourceView>>,
    /// Whether `source` describes `text` as it is now.
    pub source_is_current: bool,
    /// Why the worker could not answer.
    pub failure: Option<String>,
    /// Counts the times the user asked again after a failure.
    pub retries: u32,
    pub notice: Option<Notice>,
    pub venue: Venue,
}

/// Tells one sending of the text to a worker from the next: the document, its text, and the retries.
pub type Sending = (u32, Shared<String>, u32);

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// Goes away by itself.
    Done(String),
    Trouble(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// A problem that the user follows through the graph.
#[derive(Clone, PartialEq)]
pub struct Walk {
    pub problem: Shared<Problem>,
    pub side: Side,
    /// An index into the problem's path; `None` shows all of it.
    pub position: Option<usize>,
}

impl Walk {
    pub fn new(problem: &Problem, side: Side) -> Walk {
        Walk {
            problem: Shared::new(problem.clone()),
            side,
            position: None,
        }
    }
}

pub enum Action {
    Open(Box<Permalink>, Option<&'static Example>),
    NameFile(String),
    EditSource(Shared<String>),
    /// The user put the caret at `offset`; `value` is the name there, if it was aimed at.
    MoveCaret {
        offset: u32,
        value: Option<String>,
    },
    /// Applies the repair of a problem, by its index in `source`.
    Repair(usize),
    PickFunction(String),
    SelectValue(Option<String>),
    Reveal(TextRange),
    ToggleWholeInstructions,
    ToggleBarriers,
    ToggleComparison,
    InLane(usize, LaneAction),
    /// Shows a problem of the text in the editor and in the first Before graph.
    ShowSourceProblem(Problem),
    ReceiveCatalog(Catalog),
    ReceiveSource(SourceView),
    Fail(String),
    Retry,
    Notify(Option<Notice>),
    Venue(VenueAction),
}

impl State {
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Open(link, example) => self.open(*link, example),
            Action::NameFile(name) => self.file_name = Some(name),
            Action::EditSource(text) => {
                if shares_little(&self.text, &text) {
                    (self.example, self.function, self.selection) = (None, None, None);
                    self.opened_text = text.clone();
                }
                (self.text, self.edited, self.source_is_current) = (text, true, false);
                self.invalidate();
            }
            Action::MoveCaret { offset, value } => {
                let source = self.source.clone();
                let mut functions = source
                    .iter()
                    .filter(|source| source.readable)
                    .flat_map(|source| &source.functions);
                if let Some(function) = functions
                    .find(|function| (function.range.from..=function.range.to).contains(&offset))
                {
                    self.show_function(&function.name);
                    self.selection = value.or(self.selection.take());
                }
            }
            Action::Repair(index) => {
                let source = self.source.as_ref().filter(|_| self.source_is_current);
                if let Some(repair) =
                    source.and_then(|source| source.problems.get(index)?.repair.as_ref())
                {
                    self.apply(Action::EditSource(Shared::new(repaired(
                        &self.text, repair,
                    ))));
                }
            }
            Action::PickFunction(name) => {
                self.show_function(&name);
                self.reveal_function(Some(name));
            }
            Action::SelectValue(name) => self.selection = name,
            Action::Reveal(range) => self.reveal = Some(Shared::new(range)),
            Action::ToggleWholeInstructions => self.whole_instructions ^= true,
            Action::ToggleBarriers => self.mark_barriers ^= true,
            Action::ToggleComparison => match &self.lanes[..] {
                [only] => self.lanes.push(only.clone()),
                _ => self.lanes.truncate(1),
            },
            Action::InLane(index, action) => self.apply_in_lane(index, action),
            Action::ShowSourceProblem(problem) => {
                self.reveal = problem
                    .labels
                    .iter()
                    .find_map(|label| label.range)
                    .map(Shared::new);
                if let Some(function) = &problem.function {
                    self.show_function(function);
                    self.apply_in_lane(0, LaneAction::ShowPass(0));
                    self.apply_in_lane(
                        0,
                        LaneAction::Walk(Some(Walk::new(&problem, Side::Before))),
                    );
                }
            }
            Action::ReceiveCatalog(catalog) => self.catalog = Some(Shared::new(catalog)),
            Action::ReceiveSource(source) => {
                let earlier = self.source.replace(Shared::new(source));
                self.source_is_current = true;
                self.follow_pasted(earlier.as_deref());
            }
            Action::Fail(reason) => self.failure = Some(reason),
            Action::Retry => (self.failure, self.retries) = (None, self.retries + 1),
            Action::Notify(notice) => self.notice = notice,
            Action::Venue(action) => self.apply_to_venue(action),
        }
        if self.selection.is_none() {
            let inspected = self
                .lanes
                .iter_mut()
                .filter(|lane| lane.inspection.shown().is_some());
            inspected.for_each(|lane| lane.inspection = Shared::default());
        }
    }

    pub fn open(&mut self, link: Permalink, example: Option<&'static Example>) {
        let mut lanes: Vec<Lane> = [link.pipeline]
            .into_iter()
            .chain(link.versus)
            .map(Lane::new)
            .collect();
        // The old graph stays until the new one is ready, so the page does not flash.
        for (lane, old) in lanes.iter_mut().zip(&self.lanes) {
            lane.player = old.player.clone().map(|player| Player {
                playing: false,
                ..player
            });
        }
        *self = State {
            document: self.document + 1,
            example,
            text: with_line_feeds(Shared::new(link.text)),
            function: link.function,
            selection: link.selection,
            whole_instructions: link.whole_instructions,
            mark_barriers: link.mark_barriers,
            lanes,
            catalog: self.catalog.take(),
            venue: self.venue.after_opening(),
            ..State::default()
        };
        self.opened_text = self.text.clone();
    }

    fn apply_in_lane(&mut self, index: usize, action: LaneAction) {
        let old_query = self.query(index);
        let Some(lane) = self.lanes.get_mut(index) else {
            return;
        };
        // Left to choose again, the core might turn to a function that the other pass changes.
        if matches!(action, LaneAction::ShowPass(_) | LaneAction::Ask(_)) && !lane.waiting {
            self.function = lane.function().map(str::to_owned);
        }
        lane.apply(action);
        if !lane.waiting
            && std::mem::replace(&mut lane.document, self.document) != self.document
            && !self.edited
        {
            self.reveal_function(self.shown_function().map(str::to_owned));
        }
        if self.query(index) != old_query {
            self.failure.take_if(|_| self.source_is_current);
        }
    }

    fn show_function(&mut self, name: &str) {
        if self.function.as_deref().or(self.shown_function()) != Some(name) {
            self.selection = None;
            for run in self.lanes.iter_mut().map(|lane| &mut lane.pipeline.run) {
                (run.step, run.picks) = (0, Vec::new());
            }
            self.invalidate();
        }
        self.function = Some(name.to_owned());
    }

    fn reveal_function(&mut self, name: Option<String>) {
        self.reveal = name.and_then(|name| Some(Shared::new(self.function_named(&name)?.range)));
    }

    fn invalidate(&mut self) {
        self.failure = None;
        for lane in &mut self.lanes {
            lane.invalidate();
            lane.asked = None;
        }
    }

    /// Whether every lane's graphs answer the text and its pipeline as they are now.
    pub fn is_answered(&self) -> bool {
        self.lanes.iter().all(|lane| !lane.waiting)
    }

    pub fn sending(&self) -> Sending {
        (self.document, self.text.clone(), self.retries)
    }

    pub fn shown_function(&self) -> Option<&str> {
        self.lanes.first()?.function()
    }

    pub fn function_named(&self, name: &str) -> Option<&FunctionInfo> {
        self.source
            .as_ref()?
            .functions
            .iter()
            .find(|function| function.name == name)
    }

    /// Whether the graphs show an earlier text, because this one could not be read.
    pub fn is_stale(&self) -> bool {
        self.failure.is_some() || self.source.as_ref().is_some_and(|source| !source.readable)
    }

    pub fn query(&self, lane: usize) -> Option<Query> {
        let pipeline = &self.lanes.get(lane)?.pipeline;
        Some(Query {
            settings: pipeline.settings.clone(),
            function: self.function.clone(),
            stage: pipeline.stage,
            whole_instructions: self.whole_instructions,
        })
    }

    pub fn to_link(&self) -> Permalink {
        let mut pipelines = self.lanes.iter().map(|lane| lane.pipeline.clone());
        let answered = self.lanes.first().is_some_and(|lane| !lane.waiting);
        Permalink {
            text: self.text.to_string(),
            // Naming the function keeps the link true if a later release would choose another.
            function: self
                .shown_function()
                .filter(|_| answered)
                .map(str::to_owned)
                .or(self.function.clone()),
            pipeline: pipelines.next().unwrap_or_default(),
            versus: pipelines.next(),
            selection: self.selection.clone(),
            whole_instructions: self.whole_instructions,
            mark_barriers: self.mark_barriers,
        }
    }
}

/// Whether an edit replaced most of the text, as pasting over it does.
pub fn shares_little(old: &str, new: &str) -> bool {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let quarter = old.len().div_ceil(4);
    // Most edits leave one end whole, and slices compare far faster than their bytes one by one.
    if new.starts_with(&old[..quarter]) || new.ends_with(&old[old.len() - quarter..]) {
        return false;
    }
    let same = |(a, b): &(&u8, &u8)| a == b;
    let prefix = old.iter().zip(new).take_while(same).count();
    let suffix = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(same)
        .count();
    prefix + suffix < quarter
}

fn repaired(text: &str, repair: &Repair) -> String {
    let mut changes: Vec<_> = repair.changes.iter().collect();
    changes.sort_by_key(|(range, _)| range.from);
    let last_first = changes.into_iter().rev();
    last_first.fold(text.to_owned(), |text, (range, replacement)| {
        edited(&text, *range, replacement)
    })
}
