//! The Run view's questions, which the worker answers.

use ossa::view::running::{self, CheckView, MomentQuery, MomentView, Pairing, RunQuery, RunView};
use serde::{Deserialize, Serialize};

use crate::worker::{Handler, Packed, Request, Session, handler};

pub const HANDLERS: &[Handler] = &[
    handler::<GetRun>(),
    handler::<GetMoment>(),
    handler::<Check>(),
];

#[derive(Serialize, Deserialize)]
pub struct GetRun(pub Packed<RunQuery>);

impl Request for GetRun {
    const NAME: &'static str = "run";
    type Answer = Packed<Result<RunView, String>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.runner.run(&mut session.workspace, &self.0.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetMoment(pub Packed<MomentQuery>);

impl Request for GetMoment {
    const NAME: &'static str = "moment";
    type Answer = Packed<Result<MomentView, String>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.runner.moment(&mut session.workspace, &self.0.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Check(pub Pairing);

impl Request for Check {
    const NAME: &'static str = "check";
    type Answer = Packed<Option<CheckView>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(running::check(&mut session.workspace, &self.0))
    }
}
