//! Clones of a function that take some of its boxes in another form, named as Swift names them.

use crate::diagnostic::Diagnostic;
use crate::ir::{
    Field, Flag, Func, FuncId, Function, Inst, InstData, Module, Opcode, Ownership, Value,
};
use crate::syntax::Detail;
use crate::trace::{Companion, Cue, Editor};
use crate::types::{Convention, Symbol, Type, TypeKind, Types};
use crate::verify::verify_function;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The clone takes the value in each box. It is serialized if its caller is.
    Value {
        is_serialized: bool,
    },
    Address,
}

pub struct Specialization {
    pub original: FuncId,
    pub form: Form,
    /// The index of each box among the function's arguments, with the convention that it gets.
    pub boxes: Vec<(usize, Convention)>,
}

/// The first word of each attribute that describes a body, rather than the symbol that it is under.
const INHERITED: &[&str] = &[
    "ossa",
    "transparent",
    "serialized",
    "serialized_for_package",
    "thunk",
    "signature_optimized_thunk",
    "reabstraction_thunk",
    "noinline",
    "always_inline",
    "heuristic_always_inline",
    "Onone",
    "Ospeed",
    "Osize",
    "_semantics",
];

/// Introduces the type of the variable that an `alloc_stack` holds.
pub const VARIABLE_TYPE: &str = ", type ";

impl Specialization {
    /// The first error in the original, unless it has been cloned before and so is known to have none.
    pub fn obstacle(&self, module: &Module) -> Option<Diagnostic> {
        self.find(module).err()?;
        let problems = verify_function(module, self.original);
        problems.into_iter().find(Diagnostic::is_error)
    }

    /// The clone, and whether it is new. A new one has its new type, but its body still takes boxes.
    pub fn declare(&self, editor: &mut Editor) -> (FuncId, bool) {
        let module = editor.func().module;
        let name = match self.find(module) {
            Ok(existing) => return (existing, false),
            Err(free) => free,
        };
        let original = module.func(self.original);
        let mut function = Function {
            name,
            ty: self.retype(original.types(), original.function.ty),
            attributes: self.attributes(original),
            linkage: self.linkage(original),
            effects: Vec::new(),
            ..original.function.clone()
        };
        trim_debug_info(original.types(), &mut function);
        let clone = editor.add_function(function);
        editor.edit_other(clone, |clone| clone.remove_unreachable_blocks());
        (clone, true)
    }

    /// Points a call at the clone. `unbox` makes what to pass for each box, just above the call.
    pub fn redirect(
        &self,
        editor: &mut Editor,
        call: Inst,
        clone: FuncId,
        mut unbox: impl FnMut(&mut Editor, Value) -> Value,
    ) {
        let func = editor.func();
        let old = func[call].operand(0);
        let reference = func.defining_inst(old).expect("the callee is a reference");
        let retyped = |inst: Inst| {
            let written = func[inst].types().next().unwrap_or(Type::UNKNOWN);
            Field::Type(self.retype(func.types(), written))
        };
        let (call_type, name) = (retyped(call), func.module.func(clone).function.name);
        let new = InstData::new(Opcode::FunctionRef)
            .with(Field::Global(name))
            .with(retyped(reference));
        let boxes = func.operands(call).filter(|&operand| {
            (func.callee_argument_index(operand)).is_some_and(|index| self.unboxes(index))
        });
        let boxes: Vec<_> = boxes.collect();

        let new = editor.insert_value(editor.func().before(call), new);
        for operand in boxes {
            let unboxed = unbox(editor, editor.func().used_value(operand));
            editor.set_operand(operand, unboxed);
        }
        editor.update(call, |mut data| {
            data.operands[0].value = new;
            let mut fields = data.fields.iter_mut();
            if let Some(written) = fields.find(|field| matches!(field, Field::Type(_))) {
                *written = call_type;
            }
            data
        });
        if editor.func().uses(old).len() == 0 {
            editor.remove(reference);
        }
    }

    /// Shows the original and the clone side by side.
    pub fn show(&self, editor: &Editor, clone: FuncId) {
        let module = editor.func().module;
        editor.trace.show(|| {
            [Cue::Companions(vec![
                companion(module.func(self.original), "Original"),
                companion(module.func(clone), "Clone"),
            ])]
        });
    }

    pub fn unboxes(&self, argument: usize) -> bool {
        self.boxes.iter().any(|&(index, _)| index == argument)
    }

    /// A clone made earlier, or else a name that is free for it.
    fn find(&self, module: &Module) -> Result<FuncId, Symbol> {
        let original = module.func(self.original);
        let ty = self.retype(original.types(), original.function.ty);
        let mut name = self.mangled_name(original);
        while let Some(id) = module.function_named(&name) {
            let holder = module.func(id);
            if holder.function.ty == ty && holder.entry().is_some() {
                return Ok(id);
            }
            name.push('_');
        }
        Err(module.types.symbol(&name))
    }

    fn mangled_name(&self, original: Func) -> String {
        let (is_serialized, pass, letter) = match self.form {
            Form::Value { is_serialized } => (is_serialized, '2', 'i'),
            Form::Address => (original.has_attribute("serialized"), '0', 's'),
        };
        let count = (original.signature()).map_or(0, |signature| signature.arguments.len());
        let letters = (0..count).map(|index| if self.unboxes(index) { letter } else { 'n' });
        let (name, letters) = (original.name(), letters.collect::<String>());
        let prefix = match ["$s", "$S", "$e"].iter().any(|it| name.starts_with(it)) {
            true => String::new(),
            false => format!("$s{}", name.len()),
        };
        let serialized = if is_serialized { "q" } else { "" };
        format!("{prefix}{name}Tf{serialized}{pass}{letters}_n")
    }

    /// One spelling of the original's type, with the boxes replaced.
    fn retype(&self, types: &Types, written: Type) -> Type {
        let (Some(function), Some(signature)) =
            (types.as_function(written), types.signature(written, &[]))
        else {
            return Type::UNKNOWN;
        };
        let mut function = function.clone();
        for &(index, convention) in &self.boxes {
            let index = index.checked_sub(signature.indirect_results);
            if let Some(parameter) = index.and_then(|index| function.parameters.get_mut(index)) {
                parameter.ty = types.box_field(types.canonical(parameter.ty), 0);
                parameter.convention = convention;
            }
        }
        types.intern(TypeKind::Function(Box::new(function)))
    }

    fn attributes(&self, original: Func) -> Vec<Symbol> {
        let types = original.types();
        let mut attributes = original.function.attributes.clone();
        attributes.retain(|&attribute| {
            let word = types.text(attribute).split(' ').next().unwrap_or_default();
            let is_reset = word == "transparent" || word.starts_with("serialized");
            INHERITED.contains(&word) && (self.form == Form::Address || !is_reset)
        });
        if let Form::Value {
            is_serialized: true,
        } = self.form
        {
            attributes.insert(0, types.symbol("serialized"));
        }
        attributes
    }

    fn linkage(&self, original: Func) -> Option<Symbol> {
        let (types, linkage) = (original.types(), original.function.linkage);
        let is_private = linkage.is_some_and(|linkage| types.text(linkage) == "private");
        match is_private || (self.form != Form::Address && !original.is_external()) {
            true => linkage,
            false => Some(types.symbol("shared")),
        }
    }
}

/// Gives an argument of a clone its new type and ownership.
pub fn retype_argument(editor: &mut Editor, argument: Value, ty: Type, ownership: Ownership) {
    let func = editor.func();
    let (Some((index, _)), Some(entry)) = (func.argument(argument), func.entry()) else {
        return;
    };
    editor.retype(argument, ty, ownership);
    editor.update_arguments(entry, |arguments| {
        arguments[index].written = ty;
        if ownership == Ownership::None {
            let flags = &mut arguments[index].flags;
            flags.retain(|flag| !matches!(flag, Flag::Owned | Flag::Guaranteed | Flag::Unowned));
        }
    });
}

/// A function's short rows, to show beside the function in view.
pub fn companion(func: Func, role: &str) -> Companion {
    let rows = func.blocks().flat_map(|block| func.body().rows(block));
    let lines = rows.map(|row| {
        let indent = if matches!(row, crate::ir::Row::Inst(_)) {
            "  "
        } else {
            ""
        };
        format!("{indent}{}\n", func.row_text(row, Detail::Short))
    });
    Companion {
        title: format!("{role}: {}", func.title()),
        sil: lines.collect(),
    }
}

/// A debug scope belongs to one function, so a clone keeps only the places in the source.
/// As in Swift, it also stops repeating a slot's type as that of its variable.
fn trim_debug_info(types: &Types, function: &mut Function) {
    for data in function.body.insts.values_mut() {
        data.drop_repeated_type(types);
        data.location = data.location.and_then(|location| {
            let text = types.text(location);
            let place = text
                .rsplit_once(", scope ")
                .map_or(text, |(place, _)| place);
            (!place.is_empty()).then(|| types.symbol(place))
        });
    }
}
