//! Where the user is in a log, and the one function that changes it. No DOM.

use ossa::import::log::Event;
use ossa::import::timeline::{Excerpt, Timeline, Timelines};
use ossa::ir::Row;
use ossa::view::log::LATER;
use ossa::view::{StageView, ValueView};

use super::requests::Verdict;
use crate::Shared;
use crate::replay::Frame;
use crate::state::{Inspection, Player, PlayerAction, Walk};
use crate::widgets::counted;

/// A value is followed through at most this many snapshots on a long jump.
const MAX_HOPS: usize = 12;
/// Bytes of snapshots verified between two reports of progress.
const BATCH_BYTES: usize = 200_000;

#[derive(Clone, PartialEq)]
pub struct Browsing {
    pub log: Shared<Timelines>,
    pub function: usize,
    /// The snapshot in After.
    pub position: usize,
    /// The snapshot in Before, if it is not just the one before `position`.
    pub pinned: Option<usize>,
    pub query: String,
    pub hides_unchanged: bool,
    /// A value's name in the snapshot where it was last seen.
    pub selection: Option<(usize, String)>,
    /// The last answer; it stays while a newer one is on its way.
    pub player: Option<Player>,
    /// The function and the snapshots that `player` shows.
    pub shown: Option<(usize, [usize; 2])>,
    /// The selected value in the rows of `player`.
    pub inspection: Shared<Inspection>,
    /// The last word on the selected value, which stays while a newer one is on its way.
    pub described: Option<Shared<Inspection>>,
    /// A row for the camera to go to.
    pub spot: Option<Shared<Row>>,
    pub walk: Option<Walk>,
    pub failure: Option<String>,
    pub search: Option<Search>,
    /// What the last search found, in a sentence.
    pub verdict: Option<String>,
}

/// A search for the first invalid snapshot.
#[derive(Clone, PartialEq)]
pub struct Search {
    /// Functions and positions: those of the function in view, then all others as they were printed.
    pub order: Shared<Vec<(usize, usize)>>,
    pub done: usize,
    unreadable: usize,
}

pub enum LogAction {
    PickFunction(usize),
    GoTo(usize),
    Next,
    Previous,
    /// Pins a snapshot as Before, or lets it go.
    TogglePin(usize),
    SetQuery(String),
    ToggleUnchanged,
    Select(Option<String>),
    ShowRow(Row),
    Play(PlayerAction),
    Walk(Option<Walk>),
    ToggleSearch,
    ReceiveStage(Result<Box<StageView>, String>),
    ReceiveValue(Box<[Option<ValueView>; 2]>),
    ReceiveVerdicts(Result<Vec<Verdict>, String>),
}

impl Browsing {
    /// Opens on the function that changes most.
    pub fn new(log: Shared<Timelines>) -> Browsing {
        let busiest = (0..log.functions.len())
            .rev()
            .max_by_key(|&index| log.functions[index].versions().count());
        let mut browsing = Browsing {
            log,
            function: 0,
            position: 0,
            pinned: None,
            query: String::new(),
            hides_unchanged: true,
            selection: None,
            player: None,
            shown: None,
            inspection: Shared::default(),
            described: None,
            spot: None,
            walk: None,
            failure: None,
            search: None,
            verdict: None,
        };
        browsing.pick(busiest.unwrap_or(0));
        browsing
    }

    pub fn timeline(&self) -> &Timeline {
        &self.log.functions[self.function]
    }

    pub fn event(&self, position: usize) -> &Event {
        &self.log.events[self.timeline().snapshots[position].event]
    }

    pub fn excerpt(&self, position: usize) -> Excerpt {
        self.log.excerpt(&self.timeline().snapshots[position])
    }

    /// The positions in Before and in After.
    pub fn sides(&self) -> [usize; 2] {
        [
            self.pinned.unwrap_or(self.position.saturating_sub(1)),
            self.position,
        ]
    }

    pub fn is_waiting(&self) -> bool {
        self.shown != Some((self.function, self.sides()))
    }

    /// The positions that pass the filters. A search also finds what changed nothing.
    pub fn listed(&self) -> Vec<usize> {
        let (timeline, query) = (self.timeline(), self.query.trim().to_lowercase());
        let is_listed = |&position: &usize| {
            let event = self.event(position);
            if query.is_empty() {
                let is_in_view = position == self.position || Some(position) == self.pinned;
                return !self.hides_unchanged
                    || position == 0
                    || timeline.changes_at(position)
                    || is_in_view;
            }
            event.pass.iter().any(|pass| {
                format!("#{} {} {}", pass.number, pass.tag, pass.name)
                    .to_lowercase()
                    .contains(&query)
            }) || (event.pass.is_none() && event.stage.to_lowercase().contains(&query))
        };
        (0..timeline.snapshots.len()).filter(is_listed).collect()
    }

    /// The snapshots through which the selected value is followed, ending at the nearer side.
    pub fn way_of_selection(&self) -> Option<Vec<usize>> {
        let &(from, _) = self.selection.as_ref()?;
        let to = self
            .sides()
            .into_iter()
            .min_by_key(|side| side.abs_diff(from))?;
        let mut between: Vec<_> = self
            .timeline()
            .versions()
            .filter(|&each| from.min(to) < each && each < from.max(to))
            .collect();
        if from > to {
            between.reverse();
        }
        let stride = between.len() / MAX_HOPS + 1;
        let mut way: Vec<_> = [from]
            .into_iter()
            .chain(between.into_iter().step_by(stride))
            .chain([to])
            .collect();
        way.dedup();
        Some(way)
    }

    /// The snapshots that the search looks at next.
    pub fn batch(&self) -> Option<Vec<Excerpt>> {
        let (search, mut bytes) = (self.search.as_ref()?, 0);
        let rest = search.order[search.done..].iter();
        let excerpts = rest.map(|&(function, position)| {
            self.log
                .excerpt(&self.log.functions[function].snapshots[position])
        });
        let has_room = |excerpt: &Excerpt| {
            let before = bytes;
            bytes += excerpt.range.len();
            before < BATCH_BYTES
        };
        Some(excerpts.take_while(has_room).collect())
    }

    pub fn apply(&mut self, action: LogAction) {
        let question = (self.function, self.sides());
        match action {
            LogAction::PickFunction(function) => self.pick(function),
            LogAction::GoTo(position) => self.position = position,
            LogAction::Next => {
                self.position = self
                    .listed()
                    .into_iter()
                    .find(|&each| each > self.position)
                    .unwrap_or(self.position)
            }
            LogAction::Previous => {
                self.position = self
                    .listed()
                    .into_iter()
                    .rfind(|&each| each < self.position)
                    .unwrap_or(self.position)
            }
            LogAction::TogglePin(position) => {
                self.pinned = Some(position).filter(|_| self.pinned != Some(position))
            }
            LogAction::SetQuery(query) => self.query = query,
            LogAction::ToggleUnchanged => self.hides_unchanged ^= true,
            LogAction::Select(_) if self.is_waiting() => {}
            LogAction::Select(name) => {
                let [before, after] = self.sides();
                self.selection = name.map(|name| {
                    name.strip_suffix(LATER)
                        .map_or((before, name.clone()), |name| (after, name.into()))
                });
            }
            LogAction::ShowRow(row) => self.spot = Some(Shared::new(row)),
            LogAction::Play(action) => {
                self.player
                    .iter_mut()
                    .for_each(|player| player.apply(action));
                self.walk = None;
            }
            LogAction::Walk(walk) => self.walk = walk,
            LogAction::ToggleSearch => {
                self.search = self.search.is_none().then(|| self.new_search());
                self.verdict = None;
            }
            LogAction::ReceiveStage(answer) => {
                let speed = self.player.as_ref().map_or(100, |player| player.speed);
                self.failure = answer.as_ref().err().cloned();
                self.player = answer.ok().map(|view| Player {
                    frame: Shared::new(Frame::arriving(*view)),
                    playing: false,
                    speed,
                });
                (self.shown, self.inspection) = (Some(question), Shared::default());
            }
            LogAction::ReceiveValue(views) => {
                let seen = self
                    .sides()
                    .into_iter()
                    .zip(&*views)
                    .rev()
                    .find_map(|(side, view)| Some((side, view.as_ref()?.name.clone())));
                self.selection = seen.or(self.selection.take());
                let [before, after] = *views;
                self.inspection = Shared::new(Inspection {
                    before,
                    after,
                    of: None,
                });
                self.described = Some(self.inspection.clone());
            }
            LogAction::ReceiveVerdicts(Ok(verdicts)) => self.continue_search(&verdicts),
            LogAction::ReceiveVerdicts(Err(reason)) => {
                (self.search, self.verdict) = (None, Some(reason))
            }
        }
        if self.selection.is_none() && self.described.take().is_some() {
            self.inspection = Shared::default();
        }
        if question != (self.function, self.sides()) {
            (self.walk, self.spot) = (None, None);
            // With no motion left over, that of the next answer starts afresh.
            if let Some(player) = &mut self.player {
                (player.frame, player.playing) =
                    (Shared::new(player.frame.go_to(player.frame.step)), false);
            }
        }
    }

    fn pick(&mut self, function: usize) {
        (self.function, self.pinned, self.selection) = (function, None, None);
        self.position = self.log.functions[function].versions().nth(1).unwrap_or(0);
    }

    fn new_search(&self) -> Search {
        let functions = self.log.functions.iter().enumerate();
        let mut order: Vec<_> = functions
            .flat_map(|(function, timeline)| {
                timeline
                    .versions()
                    .map(move |position| (function, position))
            })
            .collect();
        order.sort_by_key(|&(function, position)| {
            (
                function != self.function,
                self.log.functions[function].snapshots[position].range.start,
            )
        });
        Search {
            order: Shared::new(order),
            done: 0,
            unreadable: 0,
        }
    }

    fn continue_search(&mut self, verdicts: &[Verdict]) {
        let Some(mut search) = self.search.take() else {
            return;
        };
        let invalid = verdicts
            .iter()
            .position(|&verdict| verdict == Verdict::Invalid);
        let passed = &verdicts[..invalid.unwrap_or(verdicts.len())];
        search.unreadable += passed
            .iter()
            .filter(|&&verdict| verdict == Verdict::Unreadable)
            .count();
        search.done += passed.len();
        let found = match search.order.get(search.done) {
            Some(_) if invalid.is_none() => return self.search = Some(search),
            Some(&(function, position)) => {
                if function != self.function {
                    self.pick(function);
                }
                (self.position, self.pinned, self.query) = (position, None, String::new());
                match function == search.order[0].0 {
                    true => format!(
                        "`{}` is the first snapshot of this function that fails verification.",
                        self.label(position)
                    ),
                    false => format!(
                        "The function you were in verifies. The first snapshot that fails is `{}` of this one.",
                        self.label(position)
                    ),
                }
            }
            None => format!(
                "No snapshot fails verification: {} checked, in every function.",
                search.done - search.unreadable
            ),
        };
        self.verdict = Some(match search.unreadable {
            0 => found,
            count => format!("{found} {} could not be read.", counted(count, "snapshot")),
        });
    }

    /// As in `#56 copy-propagation`.
    pub fn label(&self, position: usize) -> String {
        let event = self.event(position);
        event.pass.as_ref().map_or_else(
            || format!("{}: {}", event.title(), event.stage),
            |pass| format!("#{} {}", pass.number, event.title()),
        )
    }
}
