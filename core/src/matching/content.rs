//! What an instruction says, apart from the names that printing gave it.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHasher;

use crate::ir::{Field, Func, Inst, Opcode, Value};

pub struct Content<'a> {
    pub func: Func<'a>,
    /// Those that the text has, in its order.
    pub insts: Vec<Inst>,
    /// A hash of everything but operands, successors and location.
    pub shape: SecondaryMap<Inst, u64>,
    /// A hash of the shape, and of how each operand was computed.
    pub origin: SecondaryMap<Inst, u64>,
}

impl<'a> Content<'a> {
    pub fn of(func: Func<'a>) -> Content<'a> {
        let insts = func
            .all_insts()
            .filter(|&inst| !func[inst].is_implicit)
            .collect();
        let mut content = Content {
            func,
            insts,
            shape: SecondaryMap::new(),
            origin: SecondaryMap::new(),
        };
        let mut origins = SecondaryMap::<Value, u64>::new();
        for block in func.blocks() {
            for (index, argument) in func[block].arguments.iter().enumerate() {
                let position = func.is_function_argument(argument.value).then_some(index);
                origins[argument.value] = hash((position, func.types().display(argument.written)));
            }
        }
        for inst in func.all_insts() {
            let operands: Vec<_> = func[inst]
                .operand_values()
                .map(|value| origins[value])
                .collect();
            content.shape[inst] = shape(func, inst);
            content.origin[inst] = hash((content.shape[inst], &operands));
            // Passes add and remove these all the time, which must not disguise their users.
            let is_transparent = matches!(
                func.opcode(inst),
                Opcode::CopyValue
                    | Opcode::BeginBorrow
                    | Opcode::MoveValue
                    | Opcode::BeginAccess
                    | Opcode::Borrowed
            );
            for (index, &result) in func[inst].results.iter().enumerate() {
                origins[result] = match operands.first() {
                    Some(&source) if is_transparent => source,
                    _ => hash((content.origin[inst], index)),
                };
            }
        }
        content
    }

    pub fn has_results(&self, inst: Inst) -> bool {
        !self.func[inst].results.is_empty()
    }

    /// The same for instructions that a pass may turn into each other.
    pub fn family(&self, inst: Inst) -> u64 {
        match self.func.opcode(inst) {
            opcode if is_release(opcode) => self.shape[inst],
            // One of another variable is another instruction.
            Opcode::DebugValue => self.shape[inst],
            _ => hash(self.func.opcode_name(inst)),
        }
    }

    /// `None` stands for `undef`.
    pub fn operands(&self, inst: Inst) -> impl Iterator<Item = Option<Value>> {
        let func = self.func;
        let values = func.body()[inst].operand_values();
        values.map(move |value| func.defining_row(value).map(|_| func.shown_value(value)))
    }
}

/// Lowering ownership turns the first into the others, and it is still the same destroy.
pub fn is_release(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::DestroyValue | Opcode::StrongRelease | Opcode::ReleaseValue
    )
}

fn hash(content: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    content.hash(&mut hasher);
    hasher.finish()
}

/// Two modules intern their symbols apart, so this goes by their text.
fn shape(func: Func, inst: Inst) -> u64 {
    let (data, types) = (&func[inst], func.types());
    if is_release(data.opcode) {
        return hash(Opcode::DestroyValue.name());
    }
    let flags = data.flags.iter().map(|flag| flag.text(types));
    let fields = data.fields.iter().map(|&field| match field {
        Field::Operand | Field::Block(_) => "",
        Field::Type(ty) | Field::SwiftType(ty) => types.display(ty),
        Field::Member(text) | Field::Global(text) | Field::Token(text) | Field::Text(text) => {
            types.text(text)
        }
    });
    flags
        .chain(fields)
        .fold(hash(data.opcode.name()), |so_far, text| {
            hash((so_far, text))
        })
}
