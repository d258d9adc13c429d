//! The questions the page asks, and the answers.

use serde::{Deserialize, Serialize};

pub use super::tokens::Tokens;
pub use crate::diagnostic::Severity;
use crate::ir::{Block, Ownership, Row, Value};
use crate::layout::{Rect, Route};
use crate::settings::{OptMode, Rules, Settings};
pub use crate::syntax::TokenKind;
use crate::trace::{Cue, Outcome, Stretch, Title};

/// Box sizes come from character counts, so the page must draw with these measures, in pixels.
pub mod metrics {
    pub const CHAR_WIDTH: f64 = 7.8;
    pub const ROW_HEIGHT: i32 = 20;
    /// Left of the text, for ribbons and change marks.
    pub const GUTTER: i32 = 34;
    /// Right of the text.
    pub const PADDING_RIGHT: i32 = 12;
    /// Below the last row.
    pub const PADDING_BOTTOM: i32 = 6;
    pub const EDGE_LABEL_CHAR_WIDTH: f64 = 6.6;
}

/// Gives each listed item the traits that let it cross from the worker.
macro_rules! view_data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

view_data! {
    /// Offsets into the editor's text, in UTF-16 units.
    #[derive(Copy, Eq)]
    pub struct TextRange {
        pub from: u32,
        pub to: u32,
    }

    /// What does not depend on the user's text.
    pub struct Catalog {
        pub passes: Vec<PassInfo>,
        pub presets: Vec<Preset>,
        pub rules: Vec<RulesInfo>,
        pub opcodes: Vec<OpcodeInfo>,
    }

    pub struct PassInfo {
        /// As in `Settings::passes`.
        pub flag: String,
        pub summary: String,
    }

    /// One of Swift's pipelines as it stood under `rules`.
    pub struct Preset {
        pub name: String,
        pub rules: Rules,
        pub opt_mode: OptMode,
        pub passes: Vec<String>,
    }

    pub struct RulesInfo {
        pub rules: Rules,
        pub summary: String,
    }

    pub struct OpcodeInfo {
        pub name: String,
        pub summary: String,
    }

    /// The text as a whole.
    pub struct SourceView {
        /// False while syntax errors keep the text from being read.
        pub readable: bool,
        /// Those with a body, in source order.
        pub functions: Vec<FunctionInfo>,
        pub problems: Vec<Problem>,
        /// Sentences about the text, such as what was set aside.
        pub notices: Vec<String>,
        pub pasted: super::Pasted,
    }

    pub struct FunctionInfo {
        pub name: String,
        /// The demangled name from the comment above it, or else `name`.
        pub title: String,
        pub blocks: u32,
        pub instructions: u32,
        pub range: TextRange,
    }

    /// A syntax error, or a finding of the verifier. Sentences mark code with backticks.
    pub struct Problem {
        pub severity: Severity,
        pub message: String,
        /// The first is the place of the problem itself.
        pub labels: Vec<ProblemLabel>,
        pub function: Option<String>,
        /// One way through the graph that shows the problem.
        pub path: Vec<Block>,
        pub repair: Option<Repair>,
    }

    pub struct ProblemLabel {
        pub text: String,
        /// `None` for an instruction that a pass made.
        pub range: Option<TextRange>,
        pub row: Option<Row>,
    }

    pub struct Repair {
        pub title: String,
        /// Replacements in the text as it is now; they do not overlap.
        pub changes: Vec<(TextRange, String)>,
    }

    /// Which function and pass to show.
    pub struct Query {
        pub settings: Settings,
        /// `None`, or a name that is not there, leaves the choice to the core.
        pub function: Option<String>,
        /// An index into `settings.passes`. With no passes, the view has no steps.
        pub stage: usize,
        /// Instructions with their types and locations.
        pub whole_instructions: bool,
    }

    /// One function going through one pass.
    pub struct StageView {
        pub function: String,
        /// For each pass of the pipeline, whether it changes this function.
        pub changed_by: Vec<bool>,
        pub width: i32,
        pub height: i32,
        /// Indexed by `Block`: every block of any step, in the arrangement that all steps share.
        pub blocks: Vec<BlockView>,
        pub edges: Vec<EdgeView>,
        /// Indexed by `Value`.
        pub values: Vec<ValueInfo>,
        /// Every text that a row has at some step.
        pub lines: Vec<Line>,
        pub steps: Vec<StepView>,
        /// What the verifier finds in the function going in, and coming out.
        pub problems_before: Vec<Problem>,
        pub problems_after: Vec<Problem>,
    }

    pub struct BlockView {
        pub name: String,
        /// Large enough for the block at every step.
        pub rect: Rect,
        /// The rows before the pass, label first. A block with no rows is not there.
        pub rows: Vec<Slot>,
    }

    /// A row, and the index in `StageView::lines` of its present text.
    #[derive(Copy, Eq)]
    pub struct Slot {
        pub row: Row,
        pub line: u32,
    }

    /// There while the last line of `from` lists `to` among its successors.
    pub struct EdgeView {
        pub from: Block,
        pub to: Block,
        /// Its case or condition; may be empty.
        pub label: String,
        pub route: Route,
    }

    pub struct ValueInfo {
        /// With its `%`.
        pub name: String,
        pub ownership: Ownership,
    }

    pub struct Line {
        pub tokens: Tokens,
        pub successors: Vec<Block>,
        pub source: Option<TextRange>,
        pub is_deinit_barrier: bool,
    }

    pub struct StepView {
        /// One sentence, with code between backticks.
        pub sentence: String,
        pub phase: Title,
        pub outcome: Outcome,
        /// The value that the pass is working on.
        pub subject: Option<Value>,
        pub edits: Vec<RowEdit>,
        pub cues: Vec<Cue>,
    }

    /// An index among a block's rows; the label is row 0.
    #[derive(Copy, Eq)]
    pub struct Place {
        pub block: Block,
        pub index: u32,
    }

    /// A reversible change to the listing.
    #[derive(Copy, Eq)]
    pub enum RowEdit {
        /// `twin` is the row that the new one splits off from.
        Insert { slot: Slot, at: Place, twin: Option<Row> },
        /// `twin` is the row that the old one merges into.
        Remove { slot: Slot, at: Place, twin: Option<Row> },
        /// `to` counts rows with the moving one already taken out.
        Move { from: Place, to: Place },
        Retext { at: Place, old: u32, new: u32 },
    }

    /// A selected value, after some number of steps.
    pub struct ValueView {
        pub value: Value,
        pub name: String,
        pub ty: Option<String>,
        pub ownership: Ownership,
        /// A sentence each.
        pub why_ownership: String,
        pub why_lexical: String,
        pub is_lexical: Option<bool>,
        pub definition: Row,
        pub definition_text: String,
        pub source: Option<TextRange>,
        /// The function that it refers to, or whose call it comes from.
        pub callee: Option<Callee>,
        pub uses: Vec<UseView>,
        /// Its live range at depth 0, then the borrow scopes inside.
        pub ribbons: Vec<Ribbon>,
    }

    pub struct Callee {
        pub name: String,
        pub title: String,
        pub range: TextRange,
        pub has_body: bool,
    }

    pub struct UseView {
        pub row: Row,
        pub text: String,
        pub kind: UseKind,
        pub source: Option<TextRange>,
    }

    #[derive(Copy, Eq)]
    pub enum UseKind {
        Consuming,
        Forwarding,
        Borrowing,
        EndsBorrow,
        Escaping,
        Reading,
        Unknown,
    }

    pub struct Ribbon {
        pub value: Value,
        pub ownership: Ownership,
        pub depth: u32,
        pub stretches: Vec<Stretch>,
    }

    /// Where a value is named in the text, for colouring and selecting in the editor.
    #[derive(Copy, Eq)]
    pub struct Mention {
        pub range: TextRange,
        pub ownership: Ownership,
        /// An index into `SourceView::functions`.
        pub function: u32,
        pub is_definition: bool,
    }
}
