//! The playground's questions.

use ossa::view::{Catalog, Mention, Query, SourceView, StageView, TextRange, Workspace};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::opening::Rehearse;
use super::{Handler, Packed, Request, Session, handler};
use crate::Shared;
use crate::state::{Inspection, State};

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
    #[serde(serialize_with = "to_utf8", deserialize_with = "from_utf8")]
    text: Shared<String>,
}

/// Both sides can copy bytes without converting them.
fn to_utf8<S: Serializer>(text: &Shared<String>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(text.as_bytes())
}

fn from_utf8<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Shared<String>, D::Error> {
    let text = String::from_utf8(serde_bytes::deserialize(deserializer)?);
    text.map(Shared::new).map_err(D::Error::custom)
}

impl SetSource {
    pub fn of(state: &State) -> SetSource {
        let (document, text) = (state.document, state.text.clone());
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
        Packed(session.workspace.set_source(&self.text))
    }

    fn is_brief(&self) -> bool {
        self.text.len() <= BRIEF_TEXT
    }
}

/// The selected value at the result comes with the stage, so that an edit does not make it blink.
#[derive(Serialize, Deserialize)]
pub struct GetStage {
    pub query: Query,
    pub selection: Option<String>,
}

impl Request for GetStage {
    const NAME: &'static str = "stage";
    type Answer = Packed<(Option<StageView>, Inspection)>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        let view = session.workspace.stage(session.staged.insert(self.query));
        let inspection = (self.selection.zip(view.as_ref()))
            .map(|(value, view)| inspect(&mut session.workspace, value, view.steps.len()));
        Packed((view, inspection.unwrap_or_default()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Inspect {
    pub query: Query,
    pub value: String,
    pub steps_done: usize,
}

impl Request for Inspect {
    const NAME: &'static str = "inspect";
    type Answer = Packed<Inspection>;

    fn answer(self, session: &mut Session) -> Self::Answer {
        Packed(inspect(
            session.staged_at(self.query),
            self.value,
            self.steps_done,
        ))
    }
}

fn inspect(workspace: &mut Workspace, value: String, steps_done: usize) -> Inspection {
    Inspection {
        before: workspace.inspect(&value, 0),
        after: workspace.inspect(&value, steps_done),
        of: Some((value, steps_done)),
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
