//! Turns Markdown into [`Node`]s. Raw HTML stays text, and an image leaves only its description.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};

use super::{Element, Node};

/// Lists in quotes in lists. This bounds all recursion on nodes.
const NESTING: usize = 32;

/// What stands at the top level of a text.
pub enum Block {
    Title(String),
    PartTitle(String),
    Prose(Node),
}

/// Each block with its line, from 1.
pub fn blocks(markdown: &str) -> Result<Vec<(usize, Block)>, String> {
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', markdown.as_bytes()).collect();
    let (mut blocks, mut open) = (Vec::new(), Vec::<(Tag, Vec<Node>)>::new());
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let line = 1 + breaks.partition_point(|&offset| offset < range.start);
        let node = match event {
            Event::Start(_) if open.len() == NESTING => {
                return Err(format!(
                    "Line {line}: the limit on nesting is {NESTING} levels."
                ));
            }
            Event::Start(tag) => {
                open.push((tag, Vec::new()));
                continue;
            }
            Event::End(_) => {
                let (tag, children) = open.pop().expect("events are balanced");
                match (&tag, open.last()) {
                    (
                        Tag::Heading {
                            level: HeadingLevel::H1,
                            ..
                        },
                        None,
                    ) => {
                        blocks.push((line, Block::Title(plain(&children))));
                        continue;
                    }
                    (
                        Tag::Heading {
                            level: HeadingLevel::H2,
                            ..
                        },
                        None,
                    ) => {
                        blocks.push((line, Block::PartTitle(plain(&children))));
                        continue;
                    }
                    (_, Some((Tag::TableHead, _))) => Node::Element(Element::HeadCell, children),
                    _ => node(tag, children),
                }
            }
            Event::Code(code) => Node::Code(code.into_string()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Node::Text(text.into_string())
            }
            Event::SoftBreak | Event::HardBreak => Node::Text(" ".into()),
            _ => continue,
        };
        match open.last_mut() {
            Some((_, children)) => children.push(node),
            None => blocks.push((line, Block::Prose(node))),
        }
    }
    Ok(blocks)
}

fn node(tag: Tag, children: Vec<Node>) -> Node {
    let element = match tag {
        Tag::CodeBlock(kind) => {
            let language = match kind {
                CodeBlockKind::Fenced(language) => language.into_string(),
                CodeBlockKind::Indented => String::new(),
            };
            return Node::Listing {
                language,
                text: plain(&children),
            };
        }
        Tag::Paragraph | Tag::HtmlBlock => Element::Paragraph,
        Tag::Heading { .. } => Element::Heading,
        Tag::BlockQuote(_) => Element::Quote,
        Tag::List(None) => Element::Bullets,
        Tag::List(Some(_)) => Element::Numbers,
        Tag::Item => Element::Item,
        Tag::Emphasis => Element::Emphasis,
        Tag::Strong => Element::Strong,
        Tag::Table(_) => Element::Table,
        Tag::TableHead | Tag::TableRow => Element::Row,
        Tag::TableCell => Element::Cell,
        Tag::Link { dest_url, .. } => link(dest_url.into_string(), &children),
        _ => Element::Plain,
    };
    Node::Element(element, children)
}

fn link(address: String, words: &[Node]) -> Element {
    match address.strip_prefix("term:") {
        Some("") => Element::Term(name_for(&plain(words))),
        Some(term) => Element::Term(name_for(term)),
        None if address.starts_with("https://") => Element::Link(address),
        None if address.starts_with('#') => Element::LocalLink(address),
        None => Element::Plain,
    }
}

/// The text alone, with code between backticks.
fn plain(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) | Node::Listing { text, .. } => text.clone(),
        Node::Code(code) => format!("`{code}`"),
        Node::Element(_, children) => plain(children),
    };
    nodes.iter().map(text).collect()
}

/// "Dead end" is `dead-end`.
pub fn name_for(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}
