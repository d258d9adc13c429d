//! Where the playground stands: by itself or in a lesson, and on what kind of screen. No DOM.

use std::mem::take;

use ossa::permalink::{Permalink, parameters};

use crate::lesson::Place;
use crate::state::{Action, Side, State};

#[derive(Clone, Default, PartialEq)]
pub struct Venue {
    pub mode: Mode,
    pub place: Option<Place>,
    /// The key of the lesson's program that the playground holds.
    pub scene: String,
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
    /// Opens a lesson's program, under its key.
    ShowScene(String, Box<Permalink>),
}

impl Venue {
    /// A lesson keeps its own edits and address, and an embed keeps none.
    pub fn keeps_drafts(&self) -> bool {
        self.place.is_none() && !matches!(self.mode, Mode::Embed { .. })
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
            VenueAction::ShowScene(scene, link) => {
                let venue = take(&mut self.venue);
                self.apply(Action::Open(link, None));
                self.venue = Venue { scene, ..venue };
            }
        }
    }

    fn has_passes(&self) -> bool {
        self.lanes.iter().any(|lane| lane.pass().is_some())
    }

    /// Beside a lesson there is room for the editor or for a second graph, not for both.
    pub fn has_room_for_editor(&self) -> bool {
        match (&self.venue.place, self.venue.mode) {
            (Some(Place::Writer { .. }), _) | (_, Mode::Embed { .. }) => false,
            (Some(_), _) => !self.has_passes(),
            (None, mode) => mode == Mode::Playground,
        }
    }

    /// The graphs that each lane shows.
    pub fn sides(&self) -> &'static [Side] {
        let is_plain = self.venue.place.is_none() && self.venue.mode == Mode::Playground;
        let is_tight = match &self.venue.place {
            Some(Place::Writer { .. }) => true,
            place => place.is_some() && self.venue.mode == Mode::Presenter,
        };
        match self.lanes.len() {
            2.. => &[Side::After],
            _ if !is_plain && !self.has_passes() => &[Side::Before],
            _ if is_tight => &[Side::After],
            _ => &[Side::Before, Side::After],
        }
    }
}
