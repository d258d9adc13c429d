//! A line of text in coloured pieces.
//!
//! A large function has a few hundred thousand pieces, and the page shows few of them. So a line
//! crosses from the worker as two runs of bytes, which are taken apart only when it is read.

use serde::{Deserialize, Serialize};

use crate::ir::{self, Value};
use crate::syntax::TokenKind::{self, *};

/// A piece's kind, the index that goes with it, and its length in bytes.
type Piece = [u8; 9];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    text: String,
    #[serde(with = "serde_bytes")]
    pieces: Vec<u8>,
}

impl Tokens {
    /// With room for most lines.
    pub fn roomy() -> Tokens {
        Tokens {
            text: String::with_capacity(64),
            pieces: Vec::with_capacity(6 * size_of::<Piece>()),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn columns(&self) -> usize {
        self.text.chars().count()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, TokenKind)> {
        let mut rest = self.text();
        (self.pieces.as_chunks().0.iter()).map(move |&[tag, a, b, c, d, length @ ..]: &Piece| {
            let text;
            (text, rest) = rest.split_at(u32::from_le_bytes(length) as usize);
            (text, decode(tag, u32::from_le_bytes([a, b, c, d])))
        })
    }

    /// Joins the last piece if that is of the same kind.
    pub fn push(&mut self, text: &str, kind: TokenKind) {
        let (tag, index) = encode(kind);
        let ([a, b, c, d], mut length) = (index.to_le_bytes(), text.len() as u32);
        self.text.push_str(text);
        if let Some(&[ref last @ .., e, f, g, h]) = self.pieces.last_chunk() as Option<&Piece>
            && *last == [tag, a, b, c, d]
        {
            length += u32::from_le_bytes([e, f, g, h]);
            self.pieces.truncate(self.pieces.len() - size_of::<Piece>());
        }
        let [e, f, g, h] = length.to_le_bytes();
        self.pieces
            .extend_from_slice(&[tag, a, b, c, d, e, f, g, h]);
    }
}

fn encode(kind: TokenKind) -> (u8, u32) {
    match kind {
        Plain => (0, 0),
        Opcode => (1, 0),
        UnknownOpcode => (2, 0),
        Flag => (3, 0),
        Type => (4, 0),
        Literal => (5, 0),
        Name => (6, 0),
        Block(block) => (7, block.as_u32()),
        Definition(value) => (8, value.as_u32()),
        Use(value) => (9, value.as_u32()),
    }
}

fn decode(tag: u8, index: u32) -> TokenKind {
    match tag {
        7 => Block(ir::Block::from_u32(index)),
        8 => Definition(Value::from_u32(index)),
        9 => Use(Value::from_u32(index)),
        _ => [Plain, Opcode, UnknownOpcode, Flag, Type, Literal, Name][usize::from(tag)],
    }
}

impl<Text: AsRef<str>> FromIterator<(Text, TokenKind)> for Tokens {
    fn from_iter<Pieces: IntoIterator<Item = (Text, TokenKind)>>(pieces: Pieces) -> Tokens {
        let mut tokens = Tokens::default();
        (pieces.into_iter()).for_each(|(text, kind)| tokens.push(text.as_ref(), kind));
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_come_back_and_neighbours_of_one_kind_join() {
        let [near, far] = [1, 1 << 30].map(Value::from_u32);
        let block = Block(ir::Block::from_u32(70_000));
        let kinds = [
            Plain,
            Opcode,
            UnknownOpcode,
            Flag,
            Type,
            Literal,
            Name,
            block,
            Definition(near),
            Use(near),
            Use(far),
        ];
        let long = "é".repeat(200);
        let tokens: Tokens = kinds
            .iter()
            .flat_map(|&kind| [("%", kind), (&long, kind)])
            .collect();
        let joined = format!("%{long}");
        assert!(tokens.iter().eq(kinds.map(|kind| (&*joined, kind))));
    }
}
