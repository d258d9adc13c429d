//! The notation for an instruction's syntax. The parser and the printer both walk it.
//!
//! | Written | Stands for |
//! | --- | --- |
//! | `%` | an operand, with its type in the 6.0 dialect |
//! | `~` | an operand that never has its type |
//! | `=` | an operand whose type counts as its own only if a second type follows |
//! | `!` | one operand, or any number in parentheses |
//! | `$`, `&` | a SIL type; a Swift type |
//! | `#`, `'` | a member such as `#S.x`; a member's Swift signature |
//! | `@`, `^`, `?` | a global name; a block; one word, number or string |
//! | `*` | anything, with its operands and types found |
//! | `[]`, `[init]` | any flags; that one flag, which `[]` then leaves out |
//! | `x..` | any number of `x`, between commas |
//! | `{…}`, `{…}+` | optional; repeated |

use std::str::Chars;
use std::sync::LazyLock;

use super::{Flag, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Operand,
    BareOperand,
    OperandBeforeType,
    SilType,
    SwiftType,
    Member,
    MemberSignature,
    Global,
    Block,
    Token,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Words and punctuation, spaced as they are printed.
    Literal(&'static str),
    One(Slot),
    List(Slot),
    Yielded,
    FreeForm,
    Flags,
    OnlyFlag(Flag),
    Group {
        pieces: Vec<Piece>,
        repeats: bool,
    },
}

pub(super) const fn has_sign(notation: &str, sign: u8) -> bool {
    let mut rest = notation.as_bytes();
    while let [first, others @ ..] = rest
        && *first != sign
    {
        rest = others;
    }
    !rest.is_empty()
}

pub fn of(opcode: Opcode) -> &'static [Piece] {
    static ALL: LazyLock<Vec<Vec<Piece>>> = LazyLock::new(|| {
        let compile = |opcode: &Opcode| pieces(&mut opcode.description().syntax.chars());
        Opcode::ALL.iter().map(compile).collect()
    });
    &ALL[opcode as usize]
}

fn slot(sigil: char) -> Option<Slot> {
    Some(match sigil {
        '%' => Slot::Operand,
        '~' => Slot::BareOperand,
        '=' => Slot::OperandBeforeType,
        '$' => Slot::SilType,
        '&' => Slot::SwiftType,
        '#' => Slot::Member,
        '\'' => Slot::MemberSignature,
        '@' => Slot::Global,
        '^' => Slot::Block,
        '?' => Slot::Token,
        _ => return None,
    })
}

fn pieces(notation: &mut Chars<'static>) -> Vec<Piece> {
    let mut found = Vec::new();
    let eat = |notation: &mut Chars<'static>, text: &str| {
        notation
            .as_str()
            .strip_prefix(text)
            .map(|rest| *notation = rest.chars())
            .is_some()
    };
    loop {
        let rest = notation.as_str();
        let piece = if eat(notation, "[]") {
            Piece::Flags
        } else if eat(notation, "[init]") {
            Piece::OnlyFlag(Flag::Init)
        } else {
            match notation.next() {
                None | Some('}') => return found,
                Some('{') => Piece::Group {
                    pieces: pieces(notation),
                    repeats: eat(notation, "+"),
                },
                Some('!') => Piece::Yielded,
                // Between spaces it is the multiplication sign of `[tail_elems $T * %n]`.
                Some('*') if !rest.starts_with("* ") => Piece::FreeForm,
                Some(sigil) => match slot(sigil) {
                    Some(slot) if eat(notation, "..") => Piece::List(slot),
                    Some(slot) => Piece::One(slot),
                    None => Piece::Literal(literal(rest, notation)),
                },
            }
        };
        found.push(piece);
    }
}

fn literal(rest: &'static str, notation: &mut Chars<'static>) -> &'static str {
    let starts_piece = |&(at, sigil): &(usize, char)| {
        let here = &rest[at..];
        slot(sigil).is_some()
            || "{}!".contains(sigil)
            || (sigil == '*' && !here.starts_with("* "))
            || here.starts_with("[]")
            || here.starts_with("[init]")
    };
    let end = rest
        .char_indices()
        .skip(1)
        .find(starts_piece)
        .map_or(rest.len(), |(at, _)| at);
    *notation = rest[end..].chars();
    &rest[..end]
}
