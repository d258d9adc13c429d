use ossa::ir::Inst;
use ossa::settings::Settings;
use ossa::view::Query;
use ossa::view::overlays::{Analysis, Overlay};
use ossa::view::survey::Fate;
use serde::{Deserialize, Serialize};

use crate::worker::{Handler, Packed, Request, Session, handler};

pub const HANDLERS: &[Handler] = &[
    handler::<GetOverlay>(),
    handler::<GetChanges>(),
    handler::<GetFate>(),
];

/// An overlay before the pass, and after some of its steps.
#[derive(Serialize, Deserialize)]
pub struct GetOverlay {
    pub query: Query,
    pub analysis: Analysis,
    pub steps_done: usize,
}

impl Request for GetOverlay {
    const NAME: &'static str = "overlay";
    type Answer = Packed<[Overlay; 2]>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let workspace = session.staged_at(self.query);
        Packed([0, self.steps_done].map(|steps_done| {
            workspace
                .overlay(self.analysis, steps_done)
                .unwrap_or_default()
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetChanges(pub Settings);

impl Request for GetChanges {
    const NAME: &'static str = "changes";
    type Answer = Packed<Vec<Vec<bool>>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.workspace.changes_by_function(&self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetFate(pub Query, pub Inst);

impl Request for GetFate {
    const NAME: &'static str = "fate";
    type Answer = Packed<Option<Fate>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.workspace.fate(&self.0, self.1))
    }
}
