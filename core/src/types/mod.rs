//! Types: parsed, interned, and known only as far as the text allows.
//!
//! An instruction keeps its types as they were written. A value's type is canonical: no sugar and
//! no aliases. Answers about a type are `Option<bool>`, and `None` is never guessed away.

mod canonical;
mod compare;
mod declarations;
mod display;
mod facts;
mod kind;
mod members;
mod signature;
mod substitute;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use elsa::FrozenIndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::limits;
pub use declarations::*;
pub use facts::{Evidence, Facts};
pub use kind::*;

pub use signature::{Passed, Signature};

/// The standard library as far as ownership needs it; read before every file.
pub const PRELUDE: &str = include_str!("prelude.swift");

/// An interned piece of text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type(u32);
entity_impl!(Type, "type");

impl Type {
    pub const UNKNOWN: Type = Type(0);
    /// `()`
    pub const UNIT: Type = Type(1);
}

/// What is worked out once for each type.
#[derive(Default)]
struct Memo {
    depth: u32,
    parts: u32,
    canonical: Option<Type>,
    spelling: Option<Symbol>,
    /// Outside any generic function.
    facts: Option<Facts>,
    signature: Option<Rc<Signature>>,
    fields: Option<Box<[Type]>>,
}

/// A module's names and types. Interning takes `&self`, so analyses can make the types they need.
pub struct Types {
    symbols: FrozenIndexSet<Box<str>, FxBuildHasher>,
    kinds: FrozenIndexSet<Box<TypeKind>, FxBuildHasher>,
    memos: RefCell<PrimaryMap<Type, Memo>>,
    generic_facts: RefCell<FxHashMap<(Type, Type), Facts>>,
    generic_signatures: RefCell<FxHashMap<Vec<Type>, Rc<Signature>>>,
    member_types: RefCell<FxHashMap<(Type, Symbol), Type>>,
    evidence: RefCell<FxHashMap<Type, u8>>,
    pub declarations: Declarations,
}

impl Default for Types {
    fn default() -> Types {
        let types = Types {
            symbols: FrozenIndexSet::default(),
            kinds: FrozenIndexSet::default(),
            memos: RefCell::default(),
            generic_facts: RefCell::default(),
            generic_signatures: RefCell::default(),
            member_types: RefCell::default(),
            evidence: RefCell::default(),
            declarations: Declarations::default(),
        };
        types.intern(TypeKind::Unknown);
        types.intern(TypeKind::Tuple(Box::default()));
        types
    }
}

impl Types {
    pub fn symbol(&self, text: &str) -> Symbol {
        self.find_symbol(text)
            .unwrap_or_else(|| Symbol::new(self.symbols.insert_full(text.into()).0))
    }

    pub fn find_symbol(&self, text: &str) -> Option<Symbol> {
        self.symbols
            .get_full(text)
            .map(|(index, _)| Symbol::new(index))
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.index()]
    }

    /// A type past the limits of depth or size becomes unknown.
    pub fn intern(&self, kind: TypeKind) -> Type {
        if let Some((index, _)) = self.kinds.get_full(&kind) {
            return Type::new(index);
        }
        let mut memos = self.memos.borrow_mut();
        let (mut depth, mut parts) = (1, 1u32);
        kind.for_each_child(|child| {
            depth = depth.max(memos[child].depth + 1);
            parts = parts.saturating_add(memos[child].parts);
        });
        if depth as usize > limits::NESTING || parts > limits::TYPE_PARTS {
            return Type::UNKNOWN;
        }
        self.kinds.insert(Box::new(kind));
        memos.push(Memo {
            depth,
            parts,
            ..Memo::default()
        })
    }

    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.index()]
    }

    /// A type such as `Int` or `Builtin.Int1`.
    pub fn named(&self, path: &str) -> Type {
        let ty = path.split('.').fold(None, |parent, name| {
            let name = self.symbol(name);
            Some(self.intern(TypeKind::Named {
                parent,
                name,
                args: Box::default(),
            }))
        });
        ty.unwrap_or(Type::UNKNOWN)
    }

    /// A type such as `Optional<T>`.
    pub fn generic(&self, name: &str, args: &[Type]) -> Type {
        self.intern(TypeKind::Named {
            parent: None,
            name: self.symbol(name),
            args: args.into(),
        })
    }

    pub fn attributed(&self, attribute: &str, inner: Type) -> Type {
        self.intern(TypeKind::Attributed {
            attribute: self.symbol(attribute),
            inner,
        })
    }

    /// One element is that element itself, as in a function's results.
    pub fn tuple(&self, elements: impl IntoIterator<Item = Type>) -> Type {
        let elements: Box<[_]> = elements
            .into_iter()
            .map(|ty| Element { label: None, ty })
            .collect();
        match *elements {
            [only] => only.ty,
            _ => self.intern(TypeKind::Tuple(elements)),
        }
    }

    pub fn address_of(&self, ty: Type) -> Type {
        if self.is_address(ty) {
            ty
        } else {
            self.intern(TypeKind::Address(ty))
        }
    }

    pub fn is_address(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Address(_))
    }

    /// What an address points to; any other type itself.
    pub fn object(&self, ty: Type) -> Type {
        match *self.kind(ty) {
            TypeKind::Address(object) => object,
            _ => ty,
        }
    }

    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        match self.kind(self.without(ty, "@moveOnly")) {
            TypeKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The type under `attribute`, where that is its outermost one.
    pub fn under(&self, ty: Type, attribute: &str) -> Option<Type> {
        match *self.kind(ty) {
            TypeKind::Attributed {
                attribute: found,
                inner,
            } if self.text(found) == attribute => Some(inner),
            _ => None,
        }
    }

    pub fn without(&self, ty: Type, attribute: &str) -> Type {
        self.under(ty, attribute).unwrap_or(ty)
    }

    /// The `Int64` of `Builtin.Int64`.
    pub fn builtin_name(&self, ty: Type) -> Option<&str> {
        match *self.kind(ty) {
            TypeKind::Named {
                parent: Some(parent),
                name,
                ..
            } if self.simple_name(parent) == Some("Builtin") => Some(self.text(name)),
            _ => None,
        }
    }

    /// The name of a type with no parent and no arguments.
    pub fn simple_name(&self, ty: Type) -> Option<&str> {
        match self.kind(ty) {
            TypeKind::Named {
                parent: None,
                name,
                args,
            } if args.is_empty() => Some(self.text(*name)),
            _ => None,
        }
    }

    /// Whether `test` holds for `ty` or any type inside it.
    pub fn contains(&self, ty: Type, test: &mut impl FnMut(Type) -> bool) -> bool {
        let mut found = test(ty);
        self.kind(ty)
            .for_each_child(|child| found = found || self.contains(child, test));
        found
    }

    /// Whether all of the type is known, so that it can be printed.
    pub fn is_known(&self, ty: Type) -> bool {
        !self.contains(ty, &mut |part| part == Type::UNKNOWN)
    }
}
