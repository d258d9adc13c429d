//! Writes one row by walking its syntax in the table, as a stream of classified tokens.

use serde::{Deserialize, Serialize};

use crate::ir::{Block, Definition, Field, Flag, Func, Inst, InstData, Opcode, Row, Value};
use crate::table::syntax::{self, Piece, Slot};
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TokenKind {
    Plain,
    Opcode,
    /// An instruction that the table lacks; its effects are assumed the worst.
    UnknownOpcode,
    Flag,
    Type,
    Literal,
    /// A function, global or member.
    Name,
    Block(Block),
    Definition(Value),
    Use(Value),
}

pub trait Sink {
    fn put(&mut self, text: &str, kind: TokenKind);

    /// Whether a use of `value` must say its type in any dialect, its definition being further down.
    fn is_forward_reference(&self, _value: Value) -> bool {
        false
    }
}

impl Sink for String {
    fn put(&mut self, text: &str, _: TokenKind) {
        self.push_str(text);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Real SIL.
    Whole,
    /// For reading: no operand types, function types or locations, and demangled names.
    Short,
}

impl Func<'_> {
    pub fn write_row(self, row: Row, detail: Detail, sink: &mut impl Sink) {
        let mut writer = Writer {
            func: self,
            detail,
            sink,
            field: 0,
            operand: 0,
        };
        match row {
            Row::Label(block) => writer.label(block),
            Row::Inst(inst) => writer.inst(&self[inst]),
        }
    }

    pub fn row_text(self, row: impl Into<Row>, detail: Detail) -> String {
        let mut text = String::new();
        self.write_row(row.into(), detail, &mut text);
        text
    }

    /// The name of an instruction, as written if the table lacks it.
    pub fn opcode_name(&self, inst: Inst) -> &str {
        let opcode = self.opcode(inst);
        let written = (opcode == Opcode::Unknown).then(|| self[inst].tokens().next());
        (written.flatten()).map_or(opcode.name(), |name| self.types().text(name))
    }
}

struct Writer<'a, S> {
    func: Func<'a>,
    detail: Detail,
    sink: &'a mut S,
    /// The next field and operand to write.
    field: usize,
    operand: usize,
}

fn fits(slot: Slot, field: Option<&Field>) -> bool {
    matches!(
        (slot, field),
        (
            Slot::Operand | Slot::BareOperand | Slot::OperandBeforeType,
            Some(Field::Operand)
        ) | (Slot::SilType, Some(Field::Type(_)))
            | (Slot::SwiftType, Some(Field::SwiftType(_)))
            | (Slot::Member, Some(Field::Member(_)))
            | (Slot::MemberSignature | Slot::Token, Some(Field::Token(_)))
            | (Slot::Global, Some(Field::Global(_)))
            | (Slot::Block, Some(Field::Block(_)))
    )
}

impl<S: Sink> Writer<'_, S> {
    fn plain(&mut self, text: &str) {
        self.sink.put(text, TokenKind::Plain);
    }

    fn value(&mut self, value: Value, kind: TokenKind) {
        match self.func[value].name {
            crate::ir::Name::Number(number) => {
                self.sink.put("%", kind);
                self.sink.put(itoa::Buffer::new().format(number), kind);
            }
            _ => self.sink.put(&self.func.value_name(value), kind),
        }
    }

    fn sil_type(&mut self, ty: Type) {
        self.sink.put("$", TokenKind::Type);
        self.sink
            .put(self.func.types().display(ty), TokenKind::Type);
    }

    fn flag(&mut self, [open, close]: [&str; 2], flag: Flag) {
        for text in [open, flag.text(self.func.types()), close] {
            self.sink.put(text, TokenKind::Flag);
        }
        self.plain(" ");
    }

    fn label(&mut self, block: Block) {
        let func = self.func;
        self.sink
            .put(func.block_name(block), TokenKind::Block(block));
        for (index, argument) in func[block].arguments.iter().enumerate() {
            self.plain(if index == 0 { "(" } else { ", " });
            self.value(argument.value, TokenKind::Definition(argument.value));
            self.plain(" : ");
            argument
                .flags
                .iter()
                .for_each(|&flag| self.flag(["@", ""], flag));
            self.sil_type(argument.written);
        }
        self.plain(if func[block].arguments.is_empty() {
            ":"
        } else {
            "):"
        });
    }

    fn inst(&mut self, data: &InstData) {
        if data
            .results
            .iter()
            .any(|&result| self.func[result].name != crate::ir::Name::Missing)
        {
            let is_list = data.results.len() > 1;
            for (index, &result) in data.results.iter().enumerate() {
                if is_list {
                    self.plain(if index > 0 { ", " } else { "(" });
                }
                self.value(result, TokenKind::Definition(result));
            }
            self.plain(if is_list { ") = " } else { " = " });
        }
        let pieces = syntax::of(data.opcode);
        if let (Opcode::Unknown, Some(name)) = (data.opcode, data.tokens().next()) {
            self.sink
                .put(self.func.types().text(name), TokenKind::UnknownOpcode);
            self.field = 1;
        } else {
            self.sink.put(data.opcode.name(), TokenKind::Opcode);
            // A free-form tail brings its own first space.
            self.plain(if matches!(pieces.first(), None | Some(Piece::FreeForm)) {
                ""
            } else {
                " "
            });
        }
        self.pieces(pieces, data);
        if let Some(ownership) = data.forwarding {
            self.plain(", forwarding: @");
            self.plain(ownership.into());
        }
        if let (Some(location), Detail::Whole) = (data.location, self.detail) {
            self.plain(self.func.types().text(location));
        }
    }

    fn pieces(&mut self, pieces: &[Piece], data: &InstData) {
        let mut pieces = pieces.iter().peekable();
        while let Some(piece) = pieces.next() {
            match *piece {
                Piece::Literal(text) => {
                    match pieces.next_if(|next| self.is_left_out(text, next, data)) {
                        Some(_) => {
                            self.plain(
                                text.trim_end_matches([' ', ':', ','])
                                    .trim_end_matches(" to"),
                            );
                            self.field += 1;
                        }
                        None => self.plain(text),
                    }
                }
                Piece::One(slot) => self.field(slot, data),
                Piece::List(slot) => self.list(slot, data),
                Piece::Yielded if data.operands.len() == 1 => self.field(Slot::Operand, data),
                Piece::Yielded => {
                    self.plain("(");
                    self.list(Slot::Operand, data);
                    self.plain(")");
                }
                Piece::FreeForm => {
                    // In a switch it holds only one case's profile count.
                    let in_switch =
                        matches!(data.opcode, Opcode::SwitchEnum | Opcode::SwitchEnumAddr);
                    while data
                        .fields
                        .get(self.field)
                        .is_some_and(|field| !in_switch || matches!(field, Field::Text(_)))
                    {
                        self.field(Slot::Operand, data);
                    }
                }
                Piece::Flags => {
                    let all = syntax::of(data.opcode);
                    let here = data
                        .flags
                        .iter()
                        .filter(|&&flag| !all.contains(&Piece::OnlyFlag(flag)));
                    here.for_each(|&flag| self.flag(["[", "]"], flag));
                }
                Piece::OnlyFlag(flag) if data.has(flag) => self.flag(["[", "]"], flag),
                Piece::OnlyFlag(_) => {}
                Piece::Group {
                    ref pieces,
                    repeats,
                } => {
                    while self.has_fields_for(pieces, data) {
                        self.pieces(pieces, data);
                        if !repeats {
                            break;
                        }
                    }
                }
            }
        }
    }

    /// Short rows leave out the types that only repeat what a name already says.
    fn is_left_out(&self, before: &str, piece: &Piece, data: &InstData) -> bool {
        self.detail == Detail::Short
            && match (piece, data.fields.get(self.field)) {
                (Piece::One(Slot::MemberSignature), _) => true,
                (Piece::One(Slot::SilType), Some(&Field::Type(ty))) => {
                    before.ends_with(" : ") || self.func.types().as_function(ty).is_some()
                }
                _ => false,
            }
    }

    fn has_fields_for(&self, group: &[Piece], data: &InstData) -> bool {
        let slots = group.iter().filter_map(|piece| match *piece {
            Piece::One(slot) | Piece::List(slot) => Some(slot),
            _ => None,
        });
        slots
            .enumerate()
            .all(|(offset, slot)| fits(slot, data.fields.get(self.field + offset)))
    }

    fn list(&mut self, slot: Slot, data: &InstData) {
        let first = self.field;
        while fits(slot, data.fields.get(self.field)) {
            if self.field != first {
                self.plain(", ");
            }
            self.field(slot, data);
        }
    }

    fn field(&mut self, slot: Slot, data: &InstData) {
        let (func, types) = (self.func, self.func.types());
        let Some(&field) = data.fields.get(self.field) else {
            return;
        };
        self.field += 1;
        match field {
            Field::Operand => self.operand(slot, data),
            Field::Type(ty) => self.sil_type(ty),
            Field::SwiftType(ty) => self.sink.put(types.display(ty), TokenKind::Type),
            Field::Member(name) => {
                let name = types.text(name);
                self.sink.put("#", TokenKind::Name);
                self.sink.put(
                    if self.detail == Detail::Short {
                        name.trim_end_matches("!enumelt")
                    } else {
                        name
                    },
                    TokenKind::Name,
                );
            }
            Field::Global(name) => {
                let function = func
                    .module
                    .function_with(name)
                    .filter(|_| self.detail == Detail::Short);
                self.sink.put("@", TokenKind::Name);
                self.sink.put(
                    function.map_or(types.text(name), |id| func.module.func(id).title()),
                    TokenKind::Name,
                );
            }
            Field::Block(block) => self
                .sink
                .put(func.block_name(block), TokenKind::Block(block)),
            Field::Token(text) => self.sink.put(types.text(text), TokenKind::Literal),
            Field::Text(text) => self.plain(types.text(text)),
        }
    }

    fn operand(&mut self, slot: Slot, data: &InstData) {
        let operand = data.operands[self.operand];
        self.operand += 1;
        self.value(operand.value, TokenKind::Use(operand.value));
        if self.detail == Detail::Short || slot == Slot::BareOperand {
            return;
        }
        let inferred = || {
            let needs_type = self.sink.is_forward_reference(operand.value)
                || (operand.span.is_empty()
                    && (self.func.function.prints_operand_types
                        || self.func[operand.value].definition == Definition::Undef));
            Some(self.func.ty(operand.value))
                .filter(|&ty| needs_type && self.func.types().is_known(ty))
        };
        if let Some(ty) = operand.written.or_else(inferred) {
            self.plain(" : ");
            self.sil_type(ty);
        }
    }
}
