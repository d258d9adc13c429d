//! The SIL editor. CodeMirror does the work, in `web/ts/editor/`; this keeps it in step with props.

mod glue;

use ossa::view::{Catalog, Mention, SourceView, TextRange};
use serde::Serialize;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::Element;
use yew::prelude::*;

use crate::Shared;
use crate::text::{edited, with_line_feeds};
use crate::widgets::ownership_class;

/// A value's name, and the text in which it means that value.
#[derive(Clone, PartialEq, Serialize)]
pub struct Selection {
    pub name: String,
    pub within: TextRange,
}

#[derive(PartialEq, Properties)]
pub struct EditorProps {
    #[prop_or(AttrValue::Static("SIL source"))]
    pub label: AttrValue,
    /// A new number discards the undo history.
    #[prop_or_default]
    pub document: u32,
    pub text: Shared<String>,
    pub on_change: Callback<Shared<String>>,
    #[prop_or_default]
    pub catalog: Option<Shared<Catalog>>,
    /// Must describe `text`. With `None`, the marks of the last one stay, and move with the edits.
    #[prop_or_default]
    pub source: Option<Shared<SourceView>>,
    /// Gives an index into the source's problems.
    #[prop_or_default]
    pub on_repair: Callback<usize>,
    /// The text in view, for which `mentions` are wanted.
    #[prop_or_default]
    pub on_viewport: Callback<TextRange>,
    #[prop_or_default]
    pub mentions: Shared<Vec<Mention>>,
    /// The user moved the caret to an offset, perhaps onto a value's name.
    #[prop_or_default]
    pub on_caret: Callback<(u32, Option<String>)>,
    #[prop_or_default]
    pub selection: Option<Selection>,
    /// The line to light up.
    #[prop_or_default]
    pub highlight: Option<TextRange>,
    /// Scrolled to whenever it is a new one.
    #[prop_or_default]
    pub reveal: Option<Shared<TextRange>>,
}

pub enum Message {
    /// Only the lines that changed, since a large text takes long to cross from JavaScript.
    Change(TextRange, String),
    Caret(u32, Option<String>),
    Viewport(TextRange),
    Repair(usize),
}

#[derive(Default)]
pub struct Editor {
    node: NodeRef,
    view: Option<(glue::View, glue::Hooks)>,
    /// The text that CodeMirror has.
    text: Shared<String>,
}

fn js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect_throw("views are plain data")
}

impl Editor {
    /// Passes on each prop that differs from `old`.
    fn push(&mut self, props: &EditorProps, old: Option<&EditorProps>) {
        let Some((view, _)) = &self.view else { return };
        let old = old.filter(|old| old.document == props.document);
        macro_rules! differs {
            ($field:ident) => {
                old.is_none_or(|old| old.$field != props.$field)
            };
        }
        if old.is_none() {
            self.text = with_line_feeds(props.text.clone());
            view.open(&self.text);
        } else if differs!(text) && self.text != props.text {
            self.text = with_line_feeds(props.text.clone());
            view.replace(&self.text);
        }
        if let Some(catalog) = props.catalog.as_ref().filter(|_| differs!(catalog)) {
            view.set_opcodes(js(&catalog.opcodes));
        }
        if let Some(source) = props.source.as_ref().filter(|_| differs!(source)) {
            view.set_problems(js(&source.problems));
        }
        if old.is_some() && differs!(mentions) {
            let looks: Vec<_> = props
                .mentions
                .iter()
                .map(|mention| (mention.range, ownership_class(mention.ownership)))
                .collect();
            view.set_mentions(js(&looks));
        }
        if differs!(selection) {
            view.set_selection(js(&props.selection));
        }
        if differs!(highlight) {
            view.set_highlight(js(&props.highlight));
        }
        if let Some(range) = props.reveal.as_ref().filter(|_| differs!(reveal)) {
            view.reveal(js(&**range));
        }
    }
}

impl Component for Editor {
    type Message = Message;
    type Properties = EditorProps;

    fn create(_: &Context<Self>) -> Self {
        Editor::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let props = context.props();
        match message {
            Message::Change(range, lines) => {
                self.text = Shared::new(edited(&self.text, range, &lines));
                props.on_change.emit(self.text.clone());
            }
            Message::Caret(offset, value) => props.on_caret.emit((offset, value)),
            Message::Viewport(range) => props.on_viewport.emit(range),
            Message::Repair(index) => props.on_repair.emit(index),
        }
        false
    }

    fn changed(&mut self, context: &Context<Self>, old: &EditorProps) -> bool {
        self.push(context.props(), Some(old));
        false
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        let Some(parent) = self.node.cast::<Element>().filter(|_| is_first) else {
            return;
        };
        let [a, b, c, d] = std::array::from_fn(|_| context.link().clone());
        let hooks = glue::Hooks {
            change: Closure::new(move |from, to, lines| {
                a.send_message(Message::Change(TextRange { from, to }, lines))
            }),
            caret: Closure::new(move |offset, value| b.send_message(Message::Caret(offset, value))),
            viewport: Closure::new(move |from, to| {
                c.send_message(Message::Viewport(TextRange { from, to }))
            }),
            repair: Closure::new(move |index| d.send_message(Message::Repair(index))),
        };
        let view = glue::View::new(
            &parent,
            &context.props().label,
            &hooks.change,
            &hooks.caret,
            &hooks.viewport,
            &hooks.repair,
        );
        self.view = Some((view, hooks));
        self.push(context.props(), None);
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.view.iter().for_each(|(view, _)| view.destroy());
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html!(<div class="editor" ref={&self.node}/>)
    }
}

#[derive(PartialEq, Properties)]
pub struct SnippetProps {
    pub sil: AttrValue,
}

/// SIL to read, coloured as in the editor.
#[component]
pub fn Snippet(props: &SnippetProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.sil.clone()), |(node, sil)| {
        node.cast::<Element>()
            .into_iter()
            .for_each(|element| glue::highlight(&element, sil));
    });
    html!(<pre class="snippet" ref={node} tabindex="0"/>)
}
