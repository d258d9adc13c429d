//! Gathers edits and cues into steps.

use std::cell::{Cell, RefCell};
use std::mem::take;

use super::{Cue, Narrator, Outcome, Reason, Role};
use crate::ir::{Edit, Func, Row, Value};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Step {
    pub sentence: String,
    pub phase: &'static str,
    pub outcome: Outcome,
    pub subject: Option<Value>,
    pub edits: Vec<Edit>,
    pub cues: Vec<Cue>,
}

/// Takes `&self` throughout, so that an analysis can narrate while it reads the function.
#[derive(Default)]
pub struct Recorder {
    is_on: bool,
    phase: Cell<&'static str>,
    subject: Cell<Option<Value>>,
    edits: RefCell<Vec<Edit>>,
    cues: RefCell<Vec<Cue>>,
    steps: RefCell<Vec<Step>>,
}

impl Recorder {
    pub fn on() -> Recorder {
        Recorder {
            is_on: true,
            ..Recorder::default()
        }
    }

    /// Whether cues and sentences are wanted. No decision may depend on this.
    pub fn is_narrating(&self) -> bool {
        self.is_on && self.steps.borrow().len() < limits::TRACE_STEPS
    }

    /// Names the part of the pass that the next steps belong to.
    pub fn phase(&self, name: &'static str) {
        self.phase.set(name);
    }

    /// Turns to a new candidate, and clears what the last one left on show.
    pub fn turn_to(&self, subject: Option<Value>) {
        self.subject.set(subject);
        if self.is_narrating() {
            *self.cues.borrow_mut() = vec![Cue::Reset];
        }
    }

    /// Adds to what the open step shows.
    pub fn show<C: IntoIterator<Item = Cue>>(&self, cues: impl FnOnce() -> C) {
        if self.is_narrating() {
            let cues: Vec<_> = cues().into_iter().collect();
            self.cues.borrow_mut().extend(cues);
        }
    }

    pub fn mark(&self, row: impl Into<Row>, role: Role) {
        self.show(|| {
            [Cue::Mark {
                row: row.into(),
                role,
            }]
        });
    }

    /// Closes the open step, which takes the edits and cues since the last one.
    pub fn step(&self, func: Func, reason: impl Reason) {
        if self.is_narrating() {
            let outcome = Outcome::of(&reason, !self.edits.borrow().is_empty());
            self.close(reason.sentence(Narrator { func }), outcome);
        }
    }

    /// Calling the result forgets all that has been recorded since.
    pub(super) fn bookmark(&self) -> impl FnOnce() {
        let (count, subject) = (self.steps.borrow().len(), self.subject.get());
        let (edits, cues) = (self.edits.clone(), self.cues.clone());
        let phase = self.phase.get();
        move || {
            self.steps.borrow_mut().truncate(count);
            self.edits.swap(&edits);
            self.cues.swap(&cues);
            self.subject.set(subject);
            self.phase.set(phase);
        }
    }

    pub(super) fn record(&self, edit: Edit) {
        if self.is_on {
            self.edits.borrow_mut().push(edit);
        }
    }

    fn close(&self, mut sentence: String, outcome: Outcome) {
        if let Some(first) = sentence.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        let (edits, cues) = (
            take(&mut *self.edits.borrow_mut()),
            take(&mut *self.cues.borrow_mut()),
        );
        self.steps.borrow_mut().push(Step {
            sentence,
            phase: self.phase.get(),
            outcome,
            subject: self.subject.get(),
            edits,
            cues,
        });
    }

    pub fn finish(self) -> Vec<Step> {
        if !self.edits.borrow().is_empty() {
            debug_assert!(!self.is_narrating(), "a pass left edits outside any step");
            let limit = limits::TRACE_STEPS;
            self.close(format!("The trace has reached its limit of {limit} steps, so the remaining changes come at once."), Outcome::Rewrites);
        }
        self.steps.into_inner()
    }
}
