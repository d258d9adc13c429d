//! What the Swift declarations of a file, and the prelude, say about nominal types.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Generics, Symbol, Type};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeclId(u32);
entity_impl!(DeclId, "declaration");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclKind {
    Struct,
    Enum,
    /// Actors too.
    Class,
    Protocol,
    Alias(Type),
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: DeclKind,
    pub name: Symbol,
    pub parent: Option<DeclId>,
    pub generics: Generics,
    /// The superclass, protocols and `~Copyable`, from extensions too.
    pub inherits: Vec<Type>,
    /// Stored properties or enum cases, in order.
    pub members: Vec<Member>,
    /// `@_eagerMove` says no and `@_noEagerMove` yes; otherwise the members decide.
    pub lexical: Option<bool>,
    pub has_deinit: bool,
    pub is_final: bool,
    /// `public` or `open`, so code outside the module sees it.
    pub is_public: bool,
    pub is_open: bool,
    /// Its members stand for what it holds, and are not its real ones.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub name: Symbol,
    /// `None` for a case without a payload.
    pub ty: Option<Type>,
    pub is_let: bool,
    pub is_indirect: bool,
    pub lexical: Option<bool>,
}

#[derive(Default)]
pub struct Declarations {
    all: PrimaryMap<DeclId, Declaration>,
    by_name: FxHashMap<(Option<DeclId>, Symbol), DeclId>,
}

impl Declarations {
    /// A later declaration hides an earlier one of the same name, as a file's hides the prelude's.
    pub fn add(&mut self, kind: DeclKind, parent: Option<DeclId>, name: Symbol) -> DeclId {
        let id = self.all.push(Declaration {
            kind,
            name,
            parent,
            generics: Generics::default(),
            inherits: Vec::new(),
            members: Vec::new(),
            lexical: None,
            has_deinit: false,
            is_final: false,
            is_public: false,
            is_open: false,
            is_opaque: false,
        });
        self.by_name.insert((parent, name), id);
        id
    }

    pub fn find(&self, parent: Option<DeclId>, name: Symbol) -> Option<DeclId> {
        self.by_name.get(&(parent, name)).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (DeclId, &Declaration)> {
        self.all.iter()
    }

    /// `id`, then the declarations around it.
    pub fn outwards(&self, id: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }
}

impl std::ops::Index<DeclId> for Declarations {
    type Output = Declaration;

    fn index(&self, id: DeclId) -> &Declaration {
        &self.all[id]
    }
}

impl std::ops::IndexMut<DeclId> for Declarations {
    fn index_mut(&mut self, id: DeclId) -> &mut Declaration {
        &mut self.all[id]
    }
}
