//! Copies the callee's blocks and instructions into the caller.

use cranelift_entity::SecondaryMap;

use super::Site;
use crate::ir::{
    Block, Definition, Field, Flag, Func, Inst, InstData, Opcode, Ownership, Position, Use, Value,
};
use crate::passes::sinking::opened_name;
use crate::trace::Editor;
use crate::types::{Symbol, Type};

pub struct Cloner<'a, 'e> {
    pub editor: &'a mut Editor<'e>,
    pub site: &'a Site,
    /// Where the next instruction goes.
    pub at: Position,
    pub values: SecondaryMap<Value, Option<Value>>,
    pub blocks: SecondaryMap<Block, Option<Block>>,
    /// The source location for the next instruction.
    location: Option<Symbol>,
}

impl<'a, 'e> Cloner<'a, 'e> {
    pub fn new(editor: &'a mut Editor<'e>, site: &'a Site) -> Cloner<'a, 'e> {
        let func = editor.func();
        let mut values = SecondaryMap::new();
        let parameters = site
            .callee
            .body
            .entry()
            .into_iter()
            .flat_map(|entry| site.callee.body.arguments(entry));
        for (parameter, argument) in parameters.zip(func[site.call].operand_values().skip(1)) {
            values[parameter] = Some(argument);
        }
        let (at, location) = (func.before(site.call), func[site.call].location);
        Cloner {
            editor,
            site,
            at,
            values,
            blocks: SecondaryMap::new(),
            location,
        }
    }

    pub fn callee(&self) -> Func<'_> {
        self.site.callee(self.editor.func())
    }

    /// Whether the body loses its ownership on the way.
    pub fn lowers(&self) -> bool {
        self.site.callee.has_ownership && !self.editor.func().function.has_ownership
    }

    fn ty(&self, ty: Type) -> Type {
        self.site
            .substitution
            .sil_type(self.editor.func().module, ty)
    }

    /// The caller's counterpart of a value whose definition has been copied.
    pub fn value(&mut self, value: Value) -> Value {
        self.values[value].unwrap_or_else(|| {
            debug_assert_eq!(self.site.callee.body[value].definition, Definition::Undef);
            self.editor.undef(self.ty(self.site.callee.body[value].ty))
        })
    }

    /// An empty counterpart of a block, with its arguments.
    pub fn add_block(&mut self, original: Block, after: Block) -> Block {
        let (block, body) = (self.editor.insert_block(after), &self.site.callee.body);
        self.blocks[original] = Some(block);
        for argument in &body[original].arguments {
            if self.lowers() && self.passed_through(argument.value).is_some() {
                continue;
            }
            let mut flags = argument.flags.clone();
            if self.lowers() {
                flags.clear();
            } else if argument.is_reborrow && !flags.contains(&Flag::Reborrow) {
                flags = [Flag::Reborrow][..].into();
            }
            let value = self
                .editor
                .append_argument(block, self.ty(argument.written), &flags);
            self.values[argument.value] = Some(value);
        }
        block
    }

    pub fn copy(&mut self, inst: Inst) {
        let original = &self.site.callee.body[inst];
        self.location = self.location_for(original);
        if self.lowers() && self.lower(inst) {
            return;
        }
        if original.opcode == Opcode::HopToExecutor && !is_async(self.editor.func()) {
            return;
        }
        let data = self.translate(inst);
        let func = self.editor.func();
        // A cast to `T`'s superclass does nothing where `T` is that class.
        if data.opcode == Opcode::Upcast
            && data
                .types()
                .next_back()
                .map(|ty| func.types().canonical(ty))
                == Some(func.ty(data.operand(0)))
        {
            self.values[original.results[0]] = Some(data.operand(0));
            return;
        }
        // In the older dialect an `end_apply` states no type, and must not be given a result.
        let has_results = data.opcode != Opcode::EndApply || data.types().next().is_some();
        self.emit_as(data, if has_results { &original.results } else { &[] });
    }

    /// Inserts an instruction whose results stand for these values of the callee.
    pub fn emit_as(&mut self, data: InstData, originals: &[Value]) -> Inst {
        let describe = |&value: &Value| {
            let original = self.site.callee.body[value];
            let ty = self.editor.func().types().canonical(self.ty(original.ty));
            (
                ty,
                if self.lowers() {
                    Ownership::None
                } else {
                    original.ownership
                },
            )
        };
        let results: smallvec::SmallVec<[_; 2]> = originals.iter().map(describe).collect();
        let inst = self.editor.insert_typed(
            self.at,
            InstData {
                location: self.location,
                ..data
            },
            &results,
        );
        for (&original, &result) in originals.iter().zip(&self.editor.func()[inst].results) {
            self.values[original] = Some(result);
        }
        inst
    }

    pub fn emit(&mut self, data: InstData) -> Inst {
        self.editor.insert(
            self.at,
            InstData {
                location: self.location,
                ..data
            },
        )
    }

    /// The instruction with the caller's values, blocks and types.
    pub fn translate(&mut self, inst: Inst) -> InstData {
        let mut data = self.site.callee.body[inst].duplicate();
        data.is_implicit = false;
        let keeps_operand_types = self.editor.func().function.prints_operand_types;
        for operand in &mut data.operands {
            let is_undef = self.values[operand.value].is_none();
            operand.value = self.value(operand.value);
            let written = operand
                .written
                .filter(|_| keeps_operand_types || is_undef || always_typed(data.opcode));
            operand.written = written.map(|ty| self.ty(ty));
        }
        let (func, substitution) = (self.editor.func(), &self.site.substitution);
        for field in &mut data.fields {
            *field = match *field {
                Field::Type(ty)
                    if names_swift_type(data.opcode, ty, &self.site.callee.body[inst]) =>
                {
                    Field::Type(substitution.swift_type(func.module, ty))
                }
                Field::Type(ty) => Field::Type(self.ty(ty)),
                Field::SwiftType(ty) => Field::SwiftType(substitution.swift_type(func.module, ty)),
                Field::Block(block) => Field::Block(self.blocks[block].unwrap_or(block)),
                Field::Token(token) => Field::Token(substitution.token(func.types(), token)),
                other => other,
            };
        }
        data.drop_repeated_type(func.types());
        if self.lowers() {
            data.forwarding = None;
        } else if let Some(first) = data.operands.first()
            && func.ownership(first.value) == Ownership::None
        {
            data.forwarding = stated_forwarding(
                self.callee(),
                Use {
                    user: inst,
                    index: 0,
                },
            );
        }
        if data.opcode == Opcode::WitnessMethod && data.operands.is_empty() {
            return with_opened_operand(func, data);
        }
        data
    }

    /// The callee's own line, in the call's debug scope: the callee's scopes belong to it alone.
    fn location_for(&self, original: &InstData) -> Option<Symbol> {
        let func = self.editor.func();
        let (types, call) = (func.types(), func[self.site.call].location);
        let Some(own) = original.location else {
            return call;
        };
        let split = |location| {
            let text = types.text(location);
            text.split_at(text.rfind(", scope ").unwrap_or(text.len()))
        };
        let joined = [split(own).0, call.map_or("", |call| split(call).1)].concat();
        (!joined.is_empty()).then(|| types.symbol(&joined))
    }
}

fn is_async(func: Func) -> bool {
    let function = func.types().as_function(func.function.ty);
    function.is_some_and(|function| func.types().has_attribute(function, "@async"))
}

/// Whether Swift prints the operand's type in both dialects.
fn always_typed(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::WitnessMethod | Opcode::InitExistentialRef)
}

/// Whether a type is a Swift type although it is written with `$`.
fn names_swift_type(opcode: Opcode, ty: Type, original: &InstData) -> bool {
    use Opcode::*;
    match opcode {
        WitnessMethod | InitExistentialAddr | InitExistentialRef | InitExistentialValue => {
            original.types().next() == Some(ty)
        }
        AllocExistentialBox | DeallocExistentialBox => true,
        _ => false,
    }
}

/// What an instruction must say of its ownership once this operand is a value that has none.
pub fn stated_forwarding(func: Func, operand: Use) -> Option<Ownership> {
    use Opcode::*;
    let data = &func[operand.user];
    let takes_ownership_from_it = operand.index == 0
        && match data.opcode {
            Struct | Tuple => false,
            opcode => opcode.forwards() || matches!(opcode, StructExtract | TupleExtract),
        };
    let ownership = Some(func.ownership(func.used_value(operand))).filter(|ownership| {
        takes_ownership_from_it && matches!(ownership, Ownership::Owned | Ownership::Guaranteed)
    });
    data.forwarding.or(ownership)
}

/// A `witness_method` on an opened type names the value that opened it.
fn with_opened_operand(func: Func, mut data: InstData) -> InstData {
    let name = data
        .types()
        .next()
        .and_then(|ty| opened_name(func.types(), ty));
    let opener = name.and_then(|name| {
        func.all_insts()
            .find(|&inst| func.opens(inst) == Some(name))
    });
    if let Some(opened) = opener.and_then(|inst| func[inst].result()) {
        data = data.with_operand(opened);
        data.operands[0].written = Some(func.ty(opened));
        let last = data.fields.len() - 1;
        data.fields.swap(last - 1, last);
    }
    data
}
