//! Acts on a lit test's `RUN` line and a crash dump's complaint, once, when they arrive.

use ossa::view::{Problem, SourceView};

use super::{Action, LaneAction, State};

fn complaint(source: &SourceView) -> Option<&Problem> {
    source.problems.get(source.pasted.complaint?)
}

impl State {
    pub(super) fn follow_pasted(&mut self, earlier: Option<&SourceView>) {
        let Some(source) = self.source.clone() else {
            return;
        };
        // A link or a draft has a pipeline and a function of its own.
        let is_brought = self.edited || self.file_name.is_some();
        let has_no_passes = self.lanes.first().is_some_and(|lane| lane.pass().is_none());
        if let Some(settings) = &source.pasted.settings
            && (is_brought || has_no_passes)
            && earlier.is_none_or(|earlier| earlier.pasted.settings != source.pasted.settings)
        {
            self.apply_in_lane(0, LaneAction::SetSettings(settings.clone()));
        }
        let is_news = |now: &Problem| {
            let is_same =
                |was: &Problem| (&was.function, &was.message) == (&now.function, &now.message);
            earlier.is_none_or(|earlier| !earlier.problems.iter().any(is_same))
        };
        let at_start = self
            .lanes
            .first()
            .is_some_and(|lane| lane.pipeline.stage == 0 && lane.pipeline.step.is_none());
        if let Some(problem) = complaint(&source).filter(|&problem| is_news(problem))
            && (is_brought
                || at_start && (self.function.is_none() || self.function == problem.function))
        {
            self.apply(Action::ShowSourceProblem(problem.clone()));
        }
    }
}
