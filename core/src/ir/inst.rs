//! One instruction, apart from its place in a function.

use smallvec::SmallVec;

use super::{Block, Flag, Opcode, Ownership, Value};
use crate::diagnostic::Span;
use crate::types::{Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub value: Value,
    /// The type after its name, if the text gives one.
    pub written: Option<Type>,
    pub span: Span,
}

/// What fills the slots of an instruction's syntax, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// The next of the operands.
    Operand,
    Type(Type),
    /// A type written without `$`, such as a generic argument.
    SwiftType(Type),
    /// Without its `#`.
    Member(Symbol),
    /// Without its `@`.
    Global(Symbol),
    Block(Block),
    /// A word, number, string or member signature, as written.
    Token(Symbol),
    /// Part of a free-form tail, with its spacing.
    Text(Symbol),
}

impl Field {
    pub fn block(&self) -> Option<Block> {
        match *self {
            Field::Block(block) => Some(block),
            _ => None,
        }
    }
}

/// The comment lines above something, and the comment after it on its own line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Comments {
    pub above: Span,
    pub after: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstData {
    pub opcode: Opcode,
    pub flags: SmallVec<[Flag; 2]>,
    pub operands: SmallVec<[Operand; 2]>,
    pub fields: SmallVec<[Field; 4]>,
    /// Leave empty in a new instruction: inserting it makes them.
    pub results: SmallVec<[Value; 2]>,
    /// `forwarding: @owned`, where it is not the operands' ownership.
    pub forwarding: Option<Ownership>,
    /// `, loc "a.swift":1:2, scope 3`
    pub location: Option<Symbol>,
    pub span: Span,
    pub comments: Comments,
    /// A `borrowed … from` that the text left out. It is never printed.
    pub is_implicit: bool,
}

impl InstData {
    /// Add operands, types and so on in the order of the opcode's syntax.
    pub fn new(opcode: Opcode) -> InstData {
        InstData {
            opcode,
            flags: SmallVec::new(),
            operands: SmallVec::new(),
            fields: SmallVec::new(),
            results: SmallVec::new(),
            forwarding: None,
            location: None,
            span: Span::default(),
            comments: Comments::default(),
            is_implicit: false,
        }
    }

    pub fn with_operand(mut self, value: Value) -> InstData {
        self.operands.push(Operand {
            value,
            written: None,
            span: Span::default(),
        });
        self.with(Field::Operand)
    }

    pub fn with_operands(self, values: impl IntoIterator<Item = Value>) -> InstData {
        values.into_iter().fold(self, InstData::with_operand)
    }

    pub fn with(mut self, field: Field) -> InstData {
        self.fields.push(field);
        self
    }

    /// Puts the flag where Swift prints it, or takes it away.
    pub fn with_flag(mut self, flag: Flag, present: bool) -> InstData {
        self.flags.retain(|other| *other != flag);
        if present {
            let at = self.flags.iter().position(|&other| other > flag);
            self.flags.insert(at.unwrap_or(self.flags.len()), flag);
        }
        self
    }

    /// A copy to insert elsewhere: without its results, comments and place in the text.
    pub fn duplicate(&self) -> InstData {
        let mut copy = InstData {
            results: SmallVec::new(),
            span: Span::default(),
            comments: Comments::default(),
            ..self.clone()
        };
        copy.operands
            .iter_mut()
            .for_each(|operand| operand.span = Span::default());
        copy
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn operand(&self, index: usize) -> Value {
        self.operands[index].value
    }

    pub fn operand_values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        self.operands.iter().map(|operand| operand.value)
    }

    /// The only result, or the first.
    pub fn result(&self) -> Option<Value> {
        self.results.first().copied()
    }

    /// The types written with `$`, operands' types aside. They are not canonical.
    pub fn types(&self) -> impl DoubleEndedIterator<Item = Type> {
        self.fields.iter().filter_map(|field| {
            if let Field::Type(ty) = *field {
                Some(ty)
            } else {
                None
            }
        })
    }

    /// A call's generic arguments, or the types of a cast. They are not canonical.
    pub fn swift_types(&self) -> impl DoubleEndedIterator<Item = Type> {
        self.fields.iter().filter_map(|field| {
            if let Field::SwiftType(ty) = *field {
                Some(ty)
            } else {
                None
            }
        })
    }

    pub fn members(&self) -> impl Iterator<Item = Symbol> {
        self.fields.iter().filter_map(|field| {
            if let Field::Member(name) = *field {
                Some(name)
            } else {
                None
            }
        })
    }

    pub fn globals(&self) -> impl Iterator<Item = Symbol> {
        self.fields.iter().filter_map(|field| {
            if let Field::Global(name) = *field {
                Some(name)
            } else {
                None
            }
        })
    }

    pub fn tokens(&self) -> impl Iterator<Item = Symbol> {
        self.fields.iter().filter_map(|field| {
            if let Field::Token(text) = *field {
                Some(text)
            } else {
                None
            }
        })
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.fields.iter().filter_map(Field::block)
    }

    /// An unknown instruction is a terminator if it names blocks.
    pub fn is_terminator(&self) -> bool {
        match self.opcode {
            Opcode::Unknown => self.successors().next().is_some(),
            opcode => opcode.is_terminator(),
        }
    }

    /// Each successor of a switch on an enum, with its case; `None` for the default.
    pub fn cases(&self) -> impl Iterator<Item = (Option<Symbol>, Block)> {
        self.successors().scan(self.members(), |members, block| {
            Some((members.next(), block))
        })
    }

    /// For `br` and `cond_br`: each operand that is passed on, as (operand, target, argument index).
    pub fn branch_arguments(&self) -> impl Iterator<Item = (usize, Block, usize)> {
        let is_branch = matches!(self.opcode, Opcode::Br | Opcode::CondBr);
        let (mut operands, mut target) = (0, None);
        self.fields
            .iter()
            .take_while(move |_| is_branch)
            .filter_map(move |field| match *field {
                Field::Block(block) => {
                    target = Some((block, operands));
                    None
                }
                Field::Operand => {
                    operands += 1;
                    target.map(|(block, first)| (operands - 1, block, operands - 1 - first))
                }
                _ => None,
            })
    }
}
