//! Where the playground stands: by itself or in a lesson, and on what kind of screen. No DOM.

use std::mem::take;

use ossa::lesson::{Answer, Form};
use ossa::permalink::{Permalink, parameters};
use ossa::trace::Cue;

use crate::Shared;
use crate::lesson::Place;
use crate::state::{Action, Lane, Side, State};

#[derive(Clone, Default, PartialEq)]
pub struct Venue {
    pub mode: Mode,
    pub place: Option<Place>,
    pub showing: Showing,
    /// The learner's choice, where the question is not answered in the editor.
    pub guess: Option<Answer>,
    /// The gap that has the keyboard's focus, by its index.
    pub focused_gap: Option<usize>,
}

/// The part of a lesson whose program the playground holds.
#[derive(Clone, Default, PartialEq)]
pub struct Showing {
    pub key: String,
    pub form: Option<Shared<Form>>,
    /// Whether the question has made way for the pass that answers it.
    pub is_watching: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Playground,
    Presenter,
    Embed {
        hides_after: bool,
    },
}

pub enum VenueAction {
    /// The address has this fragment now.
    Visit(String),
    SetMode(Mode),
    ShowScene(Showing, Box<Permalink>),
    Guess(Answer),
    FocusGap(Option<usize>),
}

impl Venue {
    /// A lesson keeps its own edits and address, and an embed keeps none.
    pub fn keeps_drafts(&self) -> bool {
        self.place.is_none() && !matches!(self.mode, Mode::Embed { .. })
    }

    /// The question that is open.
    pub fn asking(&self) -> Option<&Form> {
        (self.showing.form.as_deref()).filter(|_| !self.showing.is_watching)
    }

    /// Opening another text leaves the lesson.
    pub fn after_opening(&self) -> Venue {
        Venue {
            mode: self.mode,
            ..Venue::default()
        }
    }
}

impl State {
    pub(crate) fn apply_to_venue(&mut self, action: VenueAction) {
        match action {
            VenueAction::Visit(fragment) => {
                self.venue.place = Place::from_fragment(&fragment);
                for parameter in parameters(&fragment) {
                    self.venue.mode = match parameter {
                        ("embed", kind) => Mode::Embed {
                            hides_after: kind == "ask",
                        },
                        ("present", _) => Mode::Presenter,
                        _ => continue,
                    };
                }
            }
            VenueAction::SetMode(mode) => self.venue.mode = mode,
            VenueAction::ShowScene(showing, link) => {
                let mut venue = take(&mut self.venue);
                self.apply(Action::Open(link, None));
                let old = &venue.showing;
                if (&old.key, old.form.as_deref()) != (&showing.key, showing.form.as_deref()) {
                    (venue.guess, venue.focused_gap) = (None, None);
                }
                self.venue = Venue { showing, ..venue };
            }
            VenueAction::Guess(answer) => self.venue.guess = Some(answer),
            VenueAction::FocusGap(gap) => self.venue.focused_gap = gap,
        }
    }

    fn has_passes(&self) -> bool {
        self.lanes.iter().any(|lane| lane.pass().is_some())
    }

    /// Beside a lesson there is room for the editor or for a second graph, not for both.
    pub fn has_room_for_editor(&self) -> bool {
        match (&self.venue.place, self.venue.mode, self.venue.asking()) {
            (Some(Place::Writer { .. }), ..) | (_, Mode::Embed { .. }, _) => false,
            (Some(_), _, Some(form)) => matches!(form, Form::Repair | Form::Copies { .. }),
            (place, mode, _) => mode == Mode::Playground && (place.is_none() || !self.has_passes()),
        }
    }

    /// Whether the pass shows a tree or other functions, which need a column of their own.
    fn has_wide_working(&self) -> bool {
        let players = self.lanes.iter().filter_map(|lane| lane.player.as_ref());
        let steps = players.flat_map(|player| player.frame.steps());
        (steps.flat_map(|step| &step.cues))
            .any(|cue| matches!(cue, Cue::Tree(_) | Cue::Companions(_)))
    }

    /// What the styles need to know. A `:has()` selector would cost time in every frame.
    pub fn venue_classes(&self) -> Vec<&'static str> {
        let Venue { place, mode, .. } = &self.venue;
        let is_writing = matches!(place, Some(Place::Writer { .. }));
        let has_working = |lane: &Lane| {
            let lists = (lane.player.iter()).flat_map(|player| &player.frame.recording.lists);
            !lane.pipeline.run.is_open && (lists.count() > 0 || self.has_wide_working())
        };
        let is_aside = !is_writing
            && self.sides() == [Side::After]
            && matches!(&self.lanes[..], [lane] if has_working(lane));
        let classes = [
            ("presenting", *mode == Mode::Presenter),
            ("embedded", matches!(mode, Mode::Embed { .. })),
            ("hides-after", *mode == Mode::Embed { hides_after: true }),
            ("at-contents", *place == Some(Place::Contents)),
            (
                "in-lesson",
                is_writing || matches!(place, Some(Place::Lesson { .. })),
            ),
            ("asking", place.is_some() && self.venue.asking().is_some()),
            ("no-pass", !self.has_passes()),
            ("two-lanes", self.lanes.len() > 1),
            ("working-aside", is_aside),
            ("only-lists", is_aside && !self.has_wide_working()),
        ];
        let held = classes.into_iter().filter(|&(_, holds)| holds);
        held.map(|(class, _)| class).collect()
    }

    /// The graphs that each lane shows. One that can be read is better than two that cannot.
    pub fn sides(&self) -> &'static [Side] {
        let Venue { place, mode, .. } = &self.venue;
        let is_tight = match (place, mode) {
            (Some(Place::Writer { .. }), _) | (Some(_), Mode::Presenter) => true,
            (Some(_), _) | (_, Mode::Presenter) => {
                self.venue.asking().is_some() || self.has_wide_working()
            }
            _ => false,
        };
        let is_plain = place.is_none() && *mode == Mode::Playground;
        match self.lanes.len() {
            2.. => &[Side::After],
            _ if !is_plain && !self.has_passes() => &[Side::Before],
            _ if is_tight => &[Side::After],
            _ => &[Side::Before, Side::After],
        }
    }
}
