//! The playground's questions.

use ossa::view::{Catalog, Mention, Query, SourceView, StageView, TextRange, ValueView, Workspace};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::opening::Rehearse;
use super::{Handler, Packed, Request, Session, handler};

/// So many bytes are read in about a millisecond.
const BRIEF_TEXT: usize = 20_000;

pub const HANDLERS: &[Handler] = &[
    handler::<GetCatalog>(),
    handler::<SetSource>(),
    handler::<GetStage>(),
    handler::<Inspect>(),
    handler::<GetMentions>(),
    handler::<Rehearse>(),
];

#[derive(Serialize, Deserialize)]
pub struct GetCatalog;

impl Request for GetCatalog {
    const NAME: &'static str = "catalog";
    type Answer = Packed<Catalog>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        Packed(ossa::view::catalog())
    }
}

#[derive(Serialize, Deserialize)]
pub struct SetSource {
    /// While a text is broken, an earlier version of the same document stands in for it.
    document: u32,
    /// As UTF-8, which both sides can copy without converting.
    text: ByteBuf,
}

impl SetSource {
    pub fn new(document: u32, text: &str) -> SetSource {
        let text = ByteBuf::from(text.as_bytes());
        SetSource { document, text }
    }
}

impl Request for SetSource {
    const NAME: &'static str = "source";
    const LASTING: bool = true;
    type Answer = Packed<SourceView>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        if session.document != self.document {
            (session.document, session.workspace) = (self.document, Workspace::default());
        }
        session.staged = None;
        let text = str::from_utf8(&self.text).expect("it was a string");
        Packed(session.workspace.set_source(text))
    }

    fn is_brief(&self) -> bool {
        self.text.len() <= BRIEF_TEXT
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetStage(pub Query);

impl Request for GetStage {
    const NAME: &'static str = "stage";
    type Answer = Packed<Option<StageView>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.workspace.stage(session.staged.insert(self.0)))
    }
}

/// A value before the pass, and after some of its steps.
#[derive(Serialize, Deserialize)]
pub struct Inspect {
    pub query: Query,
    pub value: String,
    pub steps_done: usize,
}

impl Request for Inspect {
    const NAME: &'static str = "inspect";
    type Answer = Packed<[Option<ValueView>; 2]>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let workspace = session.staged_at(self.query);
        Packed([0, self.steps_done].map(|steps_done| workspace.inspect(&self.value, steps_done)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetMentions(pub TextRange);

impl Request for GetMentions {
    const NAME: &'static str = "mentions";
    type Answer = Packed<Vec<Mention>>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(session.workspace.mentions(self.0))
    }
}
