use ossa::ir::{Inst, Row};
use ossa::permalink::{MAX_PASSES, Pipeline, Run};
use ossa::settings::{OptMode, Rules, Settings};
use ossa::view::{StageView, TextRange, ValueView};
use serde::{Deserialize, Serialize};

use super::{Player, PlayerAction, Walk};
use crate::Shared;

/// One pipeline, and what the core said about it. Two lanes compare two pipelines.
#[derive(Clone, Default, PartialEq)]
pub struct Lane {
    pub pipeline: Pipeline,
    /// The last answer; it stays while a newer one is on its way.
    pub player: Option<Player>,
    /// Whether `player` answers an earlier question.
    pub waiting: bool,
    pub inspection: Shared<Inspection>,
    pub walk: Option<Walk>,
    /// The row that the user asked to be shown.
    pub spot: Option<Shared<Row>>,
    /// The instruction that the user asked about.
    pub asked: Option<Inst>,
    /// The document that `player` shows.
    pub document: u32,
    /// The text of the instruction that the Run view has lit.
    pub run_line: Option<TextRange>,
}

/// The selected value on either side, where it exists.
#[derive(Default, Serialize, Deserialize)]
pub struct Inspection {
    /// The name that the worker was asked about, and after how many steps.
    pub of: Option<(String, usize)>,
    pub before: Option<ValueView>,
    pub after: Option<ValueView>,
}

impl Inspection {
    /// The value as it is now, or as it was if the pass has removed it.
    pub fn shown(&self) -> Option<&ValueView> {
        self.after.as_ref().or(self.before.as_ref())
    }

    /// The value as it was, before the pass shortened its life, or as it is if the pass made it.
    pub fn widest(&self) -> Option<&ValueView> {
        self.before.as_ref().or(self.after.as_ref())
    }
}

pub enum LaneAction {
    AddPass(String),
    RemovePass(usize),
    MovePass { from: usize, to: usize },
    ShowPass(usize),
    ShowStep { stage: usize, steps_done: usize },
    ShowRow(Row),
    Ask(Option<Inst>),
    SetOptMode(OptMode),
    SetRules(Rules),
    SetSettings(Settings),
    Play(PlayerAction),
    Walk(Option<Walk>),
    SetRun(Run),
    LightLine(Option<TextRange>),
    ReceiveStage(Option<Box<StageView>>, Box<Inspection>),
    ReceiveInspection(Box<Inspection>),
}

impl Lane {
    pub fn new(mut pipeline: Pipeline) -> Lane {
        pipeline.stage = pipeline
            .stage
            .min(pipeline.settings.passes.len().saturating_sub(1));
        Lane {
            pipeline,
            waiting: true,
            ..Lane::default()
        }
    }

    /// The flag of the pass in view.
    pub fn pass(&self) -> Option<&str> {
        self.pipeline
            .settings
            .passes
            .get(self.pipeline.stage)
            .map(String::as_str)
    }

    /// The function that the last answer shows.
    pub fn function(&self) -> Option<&str> {
        Some(&self.player.as_ref()?.frame.recording.view.function)
    }

    /// The old steps no longer apply: the next answer is shown at its result.
    pub(super) fn invalidate(&mut self) {
        self.pipeline.step = None;
        self.waiting = true;
        (self.walk, self.spot) = (None, None);
        if let Some(player) = &mut self.player {
            player.playing = false;
        }
    }

    pub(super) fn apply(&mut self, action: LaneAction) {
        let question = (self.pipeline.settings.clone(), self.pipeline.stage);
        let Pipeline {
            settings,
            stage,
            step,
            run,
        } = &mut self.pipeline;
        let count = settings.passes.len();
        match action {
            LaneAction::AddPass(flag) if count < MAX_PASSES => {
                settings.passes.push(flag);
                *stage = count;
            }
            LaneAction::RemovePass(index) if index < count => {
                settings.passes.remove(index);
                *stage -= usize::from(index < *stage);
            }
            LaneAction::MovePass { from, to } if from.max(to) < count => {
                let flag = settings.passes.remove(from);
                settings.passes.insert(to, flag);
                *stage = to;
            }
            LaneAction::AddPass(_) | LaneAction::RemovePass(_) | LaneAction::MovePass { .. } => {}
            LaneAction::ShowPass(index) => *stage = index,
            LaneAction::ShowStep { stage, steps_done } => {
                self.apply(LaneAction::ShowPass(stage));
                self.pipeline.step = Some(steps_done);
                if !self.waiting {
                    self.apply(LaneAction::Play(PlayerAction::GoToStep(steps_done)));
                }
                return;
            }
            LaneAction::ShowRow(row) => self.spot = Some(Shared::new(row)),
            LaneAction::Ask(inst) => {
                (self.asked, self.spot) = (inst, inst.map(|inst| Shared::new(inst.into())))
            }
            LaneAction::SetOptMode(mode) => settings.opt_mode = mode,
            LaneAction::SetRules(rules) => settings.rules = rules,
            LaneAction::SetSettings(new) => {
                let shown = settings.passes.get(*stage);
                *stage = new
                    .passes
                    .iter()
                    .position(|pass| Some(pass) == shown)
                    .unwrap_or(0);
                *settings = new;
            }
            LaneAction::Play(action) => {
                if let Some(player) = &mut self.player {
                    player.apply(action);
                    *step = player.frame.step;
                }
                (self.walk, self.spot) = (None, None);
            }
            LaneAction::Walk(walk) => (self.walk, run.is_open) = (walk, false),
            LaneAction::SetRun(new) => *run = new,
            LaneAction::LightLine(line) => self.run_line = line,
            LaneAction::ReceiveStage(view, inspection) => {
                let speed = self.player.as_ref().map_or(100, |player| player.speed);
                self.player = view.map(|view| Player {
                    speed,
                    ..Player::new(*view, *step)
                });
                self.inspection = Shared::new(*inspection);
                self.waiting = false;
            }
            LaneAction::ReceiveInspection(inspection) => self.inspection = Shared::new(*inspection),
        }
        *stage = (*stage).min(settings.passes.len().saturating_sub(1));
        if (&*settings, *stage) != (&question.0, question.1) {
            self.invalidate();
        }
    }
}
