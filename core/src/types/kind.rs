//! The shapes that a type can have.

use strum::{EnumString, IntoStaticStr};

use super::{Symbol, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Unknown,
    Address(Type),
    /// A nominal type, generic parameter, member type or integer argument.
    Named {
        parent: Option<Type>,
        name: Symbol,
        args: Box<[Type]>,
    },
    Tuple(Box<[Element]>),
    Function(Box<FunctionType>),
    /// `T.Type`. Its representation is an attribute around it.
    Metatype(Type),
    /// `@thick`, `@sil_weak`, `@opened(…)`, and the words `any`, `some`, `each`, `repeat`, `inout` and `~`.
    Attributed {
        attribute: Symbol,
        inner: Type,
    },
    /// `P & Q`
    Composition(Box<[Type]>),
    /// `<τ_0_0> { var τ_0_0 } <Int>`
    Box {
        generics: Generics,
        fields: Box<[BoxField]>,
        args: Box<[Type]>,
    },
    Pack(Box<[Type]>),
    /// A shorthand; never part of a canonical type.
    Sugar(Sugar, Box<[Type]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sugar {
    Optional,
    UnwrappedOptional,
    Array,
    Dictionary,
    Variadic,
    Parentheses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub label: Option<Symbol>,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoxField {
    pub mutable: bool,
    pub ty: Type,
}

/// A SIL function type, or a Swift one in a declaration or a generic argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// Each whole, as in `@convention(thin)`.
    pub attributes: Vec<Symbol>,
    pub generics: Generics,
    /// `@substituted <pattern> … for <pattern_args>`: parameters and results then speak of the pattern.
    pub pattern: Generics,
    pub pattern_args: Vec<Type>,
    pub parameters: Vec<Parameter>,
    /// `async throws`, in a Swift type.
    pub effects: Option<Symbol>,
    /// Results, yields and the error, as written.
    pub results: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub label: Option<Symbol>,
    /// All but the convention: `@yields`, `@error`, `@sil_isolated` and so on.
    pub attributes: Vec<Symbol>,
    pub convention: Convention,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case", prefix = "@")]
pub enum Convention {
    /// No attribute: trivial, or not kept alive by the caller.
    #[default]
    Unowned,
    Owned,
    Guaranteed,
    Autoreleased,
    UnownedInnerPointer,
    In,
    InConstant,
    InCxx,
    InGuaranteed,
    Inout,
    InoutAliasable,
    Out,
    PackOwned,
    PackGuaranteed,
    PackInout,
    PackOut,
    GuaranteedAddress,
}

impl Convention {
    pub fn is_indirect(self) -> bool {
        use Convention::*;
        !matches!(
            self,
            Unowned | Owned | Guaranteed | Autoreleased | UnownedInnerPointer
        )
    }

    /// Whether the receiver becomes responsible for the value.
    pub fn consumes(self) -> bool {
        use Convention::*;
        matches!(self, Owned | Autoreleased | In | InConstant | PackOwned)
    }

    pub fn is_inout(self) -> bool {
        matches!(
            self,
            Convention::Inout | Convention::InoutAliasable | Convention::PackInout
        )
    }

    pub fn is_out(self) -> bool {
        matches!(self, Convention::Out | Convention::PackOut)
    }
}

/// `<T, U where T : P><V>`: one clause for each depth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Generics(pub Vec<GenericClause>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GenericClause {
    pub parameters: Vec<GenericParameter>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GenericParameter {
    /// `each` or `let`.
    pub specifier: Option<Symbol>,
    pub name: Symbol,
    pub constraint: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub subject: Type,
    /// `==` rather than `:`.
    pub is_same_type: bool,
    pub constraint: Type,
}

impl Generics {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parameters(&self) -> impl Iterator<Item = &GenericParameter> {
        self.0.iter().flat_map(|clause| &clause.parameters)
    }

    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.0.iter().flat_map(|clause| &clause.requirements)
    }

    /// Each parameter's name with its argument.
    pub fn bind(&self, args: &[Type]) -> Vec<(Symbol, Type)> {
        let args = args.iter().copied().chain(std::iter::repeat(Type::UNKNOWN));
        self.parameters()
            .map(|parameter| parameter.name)
            .zip(args)
            .collect()
    }
}

impl TypeKind {
    /// Visits the types directly inside, generic requirements aside.
    pub fn for_each_child(&self, mut visit: impl FnMut(Type)) {
        match self {
            TypeKind::Unknown => {}
            TypeKind::Address(inner)
            | TypeKind::Metatype(inner)
            | TypeKind::Attributed { inner, .. } => visit(*inner),
            TypeKind::Named { parent, args, .. } => {
                parent.iter().chain(args).copied().for_each(visit)
            }
            TypeKind::Tuple(elements) => elements.iter().map(|element| element.ty).for_each(visit),
            TypeKind::Composition(parts) | TypeKind::Pack(parts) | TypeKind::Sugar(_, parts) => {
                parts.iter().copied().for_each(visit)
            }
            TypeKind::Box { fields, args, .. } => fields
                .iter()
                .map(|field| field.ty)
                .chain(args.iter().copied())
                .for_each(visit),
            TypeKind::Function(function) => {
                let passed = function
                    .parameters
                    .iter()
                    .chain(&function.results)
                    .map(|each| each.ty);
                passed
                    .chain(function.pattern_args.iter().copied())
                    .for_each(visit)
            }
        }
    }

    /// The same shape around other types: those that `for_each_child` visits.
    pub fn map_children(&self, mut map: impl FnMut(Type) -> Type) -> TypeKind {
        let mut kind = self.clone();
        let mut update = |ty: &mut Type| *ty = map(*ty);
        match &mut kind {
            TypeKind::Unknown => {}
            TypeKind::Address(inner)
            | TypeKind::Metatype(inner)
            | TypeKind::Attributed { inner, .. } => update(inner),
            TypeKind::Named { parent, args, .. } => parent.iter_mut().chain(args).for_each(update),
            TypeKind::Tuple(elements) => elements
                .iter_mut()
                .for_each(|element| update(&mut element.ty)),
            TypeKind::Composition(parts) | TypeKind::Pack(parts) | TypeKind::Sugar(_, parts) => {
                parts.iter_mut().for_each(update)
            }
            TypeKind::Box { fields, args, .. } => fields
                .iter_mut()
                .map(|field| &mut field.ty)
                .chain(args)
                .for_each(update),
            TypeKind::Function(function) => {
                let passed = function.parameters.iter_mut().chain(&mut function.results);
                passed
                    .map(|each| &mut each.ty)
                    .chain(&mut function.pattern_args)
                    .for_each(update)
            }
        }
        kind
    }
}
