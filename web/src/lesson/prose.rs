//! Draws a lesson's text.

use ossa::lesson::{Element, Node};
use yew::prelude::*;

use super::glossary::term_link;
use crate::editor::Snippet;

pub fn view(nodes: &[Node]) -> Html {
    nodes.iter().map(node).collect()
}

fn node(node: &Node) -> Html {
    match node {
        Node::Text(text) => html!({ text }),
        Node::Code(code) => html!(<code>{code}</code>),
        Node::Listing { language, text } if language.starts_with("sil") => {
            html!(<Snippet sil={text.trim_end().to_owned()}/>)
        }
        Node::Listing { language, text } => {
            html!(<pre class={classes!((language == "swift").then_some("swift"))}>{text.trim_end()}</pre>)
        }
        Node::Element(kind, children) => element(kind, view(children)),
    }
}

fn element(kind: &Element, content: Html) -> Html {
    let tag = match kind {
        Element::Plain => return content,
        Element::Term(name) => return term_link(name, content),
        Element::LocalLink(href) => return html!(<a href={href.clone()}>{content}</a>),
        Element::Link(href) => {
            return html!(<a href={href.clone()} title={href.clone()} target="_blank" rel="noopener noreferrer">{content}</a>);
        }
        Element::Paragraph => "p",
        Element::Heading => "h4",
        Element::Quote => "blockquote",
        Element::Bullets => "ul",
        Element::Numbers => "ol",
        Element::Item => "li",
        Element::Emphasis => "em",
        Element::Strong => "strong",
        Element::Table => "table",
        Element::Row => "tr",
        Element::HeadCell => "th",
        Element::Cell => "td",
    };
    html!(<@{tag}>{content}</@>)
}
