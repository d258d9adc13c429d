use ossa::trace::Outcome;
use ossa::view::StageView;

use crate::Shared;
use crate::replay::Frame;

/// How long a row takes to travel at normal speed.
const TRAVEL_MILLISECONDS: u32 = 800;

/// A stage and the position in it.
#[derive(Clone, PartialEq)]
pub struct Player {
    pub frame: Shared<Frame>,
    pub playing: bool,
    /// In percent of the normal speed.
    pub speed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayerAction {
    PlayOrPause,
    /// The playback timer ran out.
    Tick,
    Next,
    Previous,
    GoToStep(usize),
    ShowResult,
    SetSpeed(u32),
}

impl Player {
    pub fn new(view: StageView, step: Option<usize>) -> Player {
        Player {
            frame: Shared::new(Frame::new(view, step)),
            playing: false,
            speed: 100,
        }
    }

    pub fn apply(&mut self, action: PlayerAction) {
        let last = self.frame.steps().len();
        let was_playing = std::mem::take(&mut self.playing);
        match action {
            PlayerAction::PlayOrPause | PlayerAction::Tick => {
                let starts = action == PlayerAction::PlayOrPause;
                if starts != was_playing {
                    self.advance(self.frame.steps_done() == last);
                    self.playing = self.frame.steps_done() < last;
                }
            }
            PlayerAction::Next => self.advance(self.frame.step.is_none()),
            PlayerAction::Previous => self.go_to(Some(
                self.frame.step.map_or(last, |step| step.saturating_sub(1)),
            )),
            PlayerAction::GoToStep(step) => self.go_to(Some(step)),
            PlayerAction::ShowResult => self.go_to(None),
            PlayerAction::SetSpeed(speed) => (self.speed, self.playing) = (speed, was_playing),
        }
    }

    pub fn travel_milliseconds(&self) -> u32 {
        TRAVEL_MILLISECONDS * 100 / self.speed
    }

    /// How long playback rests on this step: longest where there is most to take in.
    pub fn dwell_milliseconds(&self) -> u32 {
        let explores = self
            .frame
            .current()
            .is_none_or(|step| step.outcome == Outcome::Explores);
        self.travel_milliseconds() * if explores { 3 } else { 5 } / 2
    }

    fn advance(&mut self, from_start: bool) {
        if from_start {
            self.go_to(Some(0));
        }
        self.go_to(Some(
            (self.frame.steps_done() + 1).min(self.frame.steps().len()),
        ));
    }

    fn go_to(&mut self, step: Option<usize>) {
        if step != self.frame.step {
            self.frame = Shared::new(self.frame.go_to(step));
        }
    }
}
