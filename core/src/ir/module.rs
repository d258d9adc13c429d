//! A file of SIL. Cloning one is cheap: functions are shared until they change.

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{Body, Comments, Func, FuncId};
use crate::diagnostic::Span;
use crate::types::{Symbol, Type, Types};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Also that of a text with no `sil_stage` line.
    #[default]
    Raw,
    Canonical,
    Lowered,
}

#[derive(Clone)]
pub struct Function {
    /// Without its `@`.
    pub name: Symbol,
    pub linkage: Option<Symbol>,
    /// What stands in each pair of square brackets, such as `ossa` or `_semantics "x"`.
    pub attributes: Vec<Symbol>,
    /// As written.
    pub ty: Type,
    /// What stands in the brackets of each effects line, such as `%0: read v**`.
    pub effects: Vec<Symbol>,
    pub has_ownership: bool,
    /// Without blocks for a function that is only declared.
    pub body: Body,
    /// From `sil` to the closing brace.
    pub span: Span,
    pub name_span: Span,
    pub comments: Comments,
    /// The comment lines above the closing brace.
    pub closing_comments: Span,
    /// Whether operands carry their types, as in Swift 6.0.
    pub prints_operand_types: bool,
    /// 0 as it was read; rises with each edit.
    pub revision: u64,
}

impl Function {
    pub fn is_changed(&self) -> bool {
        self.revision > 0
    }
}

#[derive(Clone)]
pub struct Global {
    pub ty: Type,
    pub is_let: bool,
    /// One block with no terminator, whose last instruction gives the value.
    pub initializer: Option<Function>,
}

/// A row of a vtable or a witness table.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// Such as `C.run` or `C.deinit!deallocator`.
    pub member: Symbol,
    /// The member's Swift signature, which tells overloads apart.
    pub signature: Option<Symbol>,
    pub function: Symbol,
}

#[derive(Clone, Debug)]
pub struct VTable {
    /// Only the last part of a nested class's name.
    pub class: Type,
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug)]
pub struct WitnessTable {
    pub conforming: Type,
    pub protocol: Type,
    pub methods: Vec<Method>,
    pub associated_types: Vec<(Symbol, Type)>,
}

/// What a file holds besides functions. No pass changes it.
#[derive(Clone, Default)]
pub struct Tables {
    pub globals: FxHashMap<Symbol, Global>,
    pub vtables: Vec<VTable>,
    pub witness_tables: Vec<WitnessTable>,
    /// Each noncopyable type with the function that is its deinit.
    pub deinits: Vec<(Type, Symbol)>,
    /// Every `@name` outside function bodies.
    pub referenced: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    /// Declarations, tables and comments, printed as they were written.
    Text(Span),
    Function(FuncId),
}

#[derive(Clone)]
pub struct Module {
    pub source: Rc<String>,
    pub stage: Stage,
    pub types: Rc<Types>,
    pub tables: Rc<Tables>,
    pub items: Vec<Item>,
    pub(crate) functions: PrimaryMap<FuncId, Rc<Function>>,
    pub(crate) by_name: FxHashMap<Symbol, FuncId>,
    /// How many instructions inlining has added, in all passes so far.
    pub(crate) inlined_insts: usize,
}

impl Module {
    pub fn func(&self, id: FuncId) -> Func<'_> {
        Func {
            module: self,
            function: &self.functions[id],
        }
    }

    /// In the order of the text.
    pub fn function_ids(&self) -> impl Iterator<Item = FuncId> {
        self.items.iter().filter_map(|item| {
            if let Item::Function(id) = *item {
                Some(id)
            } else {
                None
            }
        })
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = FuncId> {
        self.function_ids()
            .filter(|&id| self.func(id).entry().is_some())
    }

    pub fn function_with(&self, name: Symbol) -> Option<FuncId> {
        self.by_name.get(&name).copied()
    }

    pub fn function_named(&self, name: &str) -> Option<FuncId> {
        self.function_with(self.types.find_symbol(name)?)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source[span.range()]
    }

    pub(crate) fn function_mut(&mut self, id: FuncId) -> &mut Function {
        Rc::make_mut(&mut self.functions[id])
    }
}
