//! What ownership needs to know about a type.

use super::{DeclKind, Declaration, Generics, Symbol, Type, TypeKind, Types};
use crate::limits;

/// `None` means that the text does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Copying and destroying it do nothing.
    pub trivial: Option<bool>,
    /// As an argument, it lives past deinit barriers; eager-move types do not.
    pub lexical: Option<bool>,
    pub copyable: Option<bool>,
}

/// Something that an instruction or a signature shows about a type with no declaration.
#[derive(Clone, Copy, Debug)]
pub enum Evidence {
    Trivial = 1,
    NonTrivial = 2,
    Copyable = 4,
    Class = 8,
}

impl Facts {
    const TRIVIAL: Facts = Facts {
        trivial: Some(true),
        lexical: Some(false),
        copyable: Some(true),
    };
    const REFERENCE: Facts = Facts {
        trivial: Some(false),
        lexical: Some(true),
        copyable: Some(true),
    };

    /// The facts of an aggregate that holds both.
    fn with(self, other: Facts) -> Facts {
        let settled_by = |decisive: bool, left: Option<bool>, right: Option<bool>| {
            if left == Some(decisive) || right == Some(decisive) {
                Some(decisive)
            } else {
                left.and(right)
            }
        };
        Facts {
            trivial: settled_by(false, self.trivial, other.trivial),
            lexical: settled_by(true, self.lexical, other.lexical),
            copyable: settled_by(false, self.copyable, other.copyable),
        }
    }
}

impl Types {
    /// Record all evidence before asking for facts: answers are kept.
    pub fn add_evidence(&self, ty: Type, evidence: Evidence) {
        let ty = self.object(ty);
        if ty != Type::UNKNOWN {
            *self.evidence.borrow_mut().entry(ty).or_default() |= evidence as u8;
        }
    }

    /// The facts of a canonical type, or of what an address points to, in a function of type `context`.
    pub fn facts(&self, ty: Type, context: Type) -> Facts {
        let generics = self.as_function(context).map(|function| &function.generics);
        let generics = generics.filter(|generics| !generics.is_empty());
        Inquiry {
            types: self,
            context,
            generics,
        }
        .facts(ty, limits::NESTING)
    }
}

struct Inquiry<'a> {
    types: &'a Types,
    context: Type,
    generics: Option<&'a Generics>,
}

impl Inquiry<'_> {
    fn facts(&self, ty: Type, depth: usize) -> Facts {
        let known = match self.generics {
            None => self.types.memos.borrow()[ty].facts,
            Some(_) => self
                .types
                .generic_facts
                .borrow()
                .get(&(ty, self.context))
                .copied(),
        };
        known.unwrap_or_else(|| {
            // A struct that holds itself meets this answer.
            self.remember(ty, Facts::default());
            let facts = depth
                .checked_sub(1)
                .map(|depth| self.by_shape(ty, depth))
                .unwrap_or_default();
            let facts = self.with_evidence(ty, facts);
            self.remember(ty, facts);
            facts
        })
    }

    fn remember(&self, ty: Type, facts: Facts) {
        match self.generics {
            None => self.types.memos.borrow_mut()[ty].facts = Some(facts),
            Some(_) => drop(
                self.types
                    .generic_facts
                    .borrow_mut()
                    .insert((ty, self.context), facts),
            ),
        }
    }

    fn with_evidence(&self, ty: Type, facts: Facts) -> Facts {
        let seen = self.types.evidence.borrow().get(&ty).copied().unwrap_or(0);
        let saw = |evidence: Evidence| seen & evidence as u8 != 0;
        let shown = match (saw(Evidence::Trivial), saw(Evidence::NonTrivial)) {
            (false, _) if saw(Evidence::Class) => Facts::REFERENCE,
            (true, false) => Facts::TRIVIAL,
            (trivial, non_trivial) => Facts {
                trivial: (non_trivial && !trivial).then_some(false),
                lexical: None,
                copyable: saw(Evidence::Copyable).then_some(true),
            },
        };
        Facts {
            trivial: facts.trivial.or(shown.trivial),
            lexical: facts.lexical.or(shown.lexical),
            copyable: facts.copyable.or(shown.copyable),
        }
    }

    fn by_shape(&self, ty: Type, depth: usize) -> Facts {
        let types = self.types;
        match types.kind(ty) {
            TypeKind::Unknown | TypeKind::Sugar(..) => Facts::default(),
            TypeKind::Address(object) => self.facts(*object, depth),
            TypeKind::Metatype(_) => Facts::TRIVIAL,
            TypeKind::Box { .. } | TypeKind::Pack(_) => Facts::REFERENCE,
            TypeKind::Composition(_) => self.constrained_by(&[ty], false),
            TypeKind::Tuple(elements) => elements.iter().fold(Facts::TRIVIAL, |all, element| {
                all.with(self.facts(element.ty, depth))
            }),
            TypeKind::Function(function) => match types.representation(function) {
                Some("block" | "swift" | "thick") | None => Facts::REFERENCE,
                Some(_) => Facts::TRIVIAL,
            },
            TypeKind::Attributed { attribute, inner } => match types.text(*attribute) {
                "@thick" | "@thin" | "@objc_metatype" | "@sil_unmanaged" => Facts::TRIVIAL,
                "@sil_weak" | "@sil_unowned" | "@block_storage" | "repeat" | "each" => {
                    Facts::REFERENCE
                }
                "@moveOnly" => Facts {
                    copyable: Some(false),
                    ..Facts::REFERENCE
                },
                "any" if matches!(types.kind(*inner), TypeKind::Metatype(_)) => Facts::TRIVIAL,
                "any" => self.constrained_by(&[*inner], false),
                text if text.starts_with("@opened") || text.starts_with("@pack_element") => {
                    Facts::REFERENCE
                }
                text if text.starts_with("@_opaque") => Facts::default(),
                _ => self.facts(*inner, depth),
            },
            TypeKind::Named { args, .. } => {
                if let Some(constraints) = self.constraints(ty) {
                    self.constrained_by(&constraints, true)
                } else if let Some(name) = types.builtin_name(ty) {
                    match name {
                        "NativeObject" | "BridgeObject" | "AnyObject" | "UnknownObject" => {
                            Facts::REFERENCE
                        }
                        "UnsafeValueBuffer" | "ImplicitActor" => Facts::REFERENCE,
                        "FixedArray" => args
                            .last()
                            .map(|&element| self.facts(element, depth))
                            .unwrap_or_default(),
                        _ => Facts::TRIVIAL,
                    }
                } else {
                    types
                        .declaration(ty)
                        .map(|found| self.declared(ty, found, depth))
                        .unwrap_or_default()
                }
            }
        }
    }

    fn declared(&self, ty: Type, declaration: &Declaration, depth: usize) -> Facts {
        let mut facts = match declaration.kind {
            DeclKind::Alias(_) => Facts::default(),
            DeclKind::Class | DeclKind::Protocol => Facts::REFERENCE,
            DeclKind::Struct | DeclKind::Enum => {
                declaration
                    .members
                    .iter()
                    .fold(Facts::TRIVIAL, |all, member| {
                        let Some(ty) = self.types.type_of_member(ty, member) else {
                            return all;
                        };
                        let facts = self.facts(ty, depth);
                        all.with(Facts {
                            lexical: member.lexical.or(facts.lexical),
                            ..facts
                        })
                    })
            }
        };
        let inherits = |name| {
            declaration
                .inherits
                .iter()
                .any(|&inherited| self.names(inherited, name))
        };
        if matches!(declaration.kind, DeclKind::Struct | DeclKind::Enum) {
            facts.copyable = match (inherits("~Copyable"), inherits("Copyable")) {
                (false, _) => Some(true),
                (true, false) => Some(false),
                // An extension makes it copyable when its arguments are.
                (true, true) => {
                    let args = self.types.bindings(ty).into_iter();
                    args.fold(Facts::TRIVIAL, |all, (_, arg)| {
                        all.with(self.facts(arg, depth))
                    })
                    .copyable
                }
            };
            if facts.copyable == Some(false) {
                facts = facts.with(Facts::REFERENCE);
            } else if inherits("~Escapable") && !inherits("Escapable") {
                facts.trivial = Some(false);
            }
        }
        Facts {
            lexical: declaration.lexical.or(facts.lexical),
            ..facts
        }
    }

    /// The constraints on `ty`, if it is a generic parameter in scope or a member type of one.
    fn constraints(&self, ty: Type) -> Option<Vec<Type>> {
        let generics = self.generics?;
        let root = self.root_name(ty)?;
        let parameter = generics
            .parameters()
            .find(|parameter| parameter.name == root)?;
        let inline = parameter
            .constraint
            .filter(|_| self.types.simple_name(ty).is_some());
        let required = generics
            .requirements()
            .filter(|each| each.subject == ty && !each.is_same_type);
        Some(
            inline
                .into_iter()
                .chain(required.map(|requirement| requirement.constraint))
                .collect(),
        )
    }

    fn root_name(&self, ty: Type) -> Option<Symbol> {
        match *self.types.kind(ty) {
            TypeKind::Named {
                parent: Some(parent),
                ..
            } => self.root_name(parent),
            TypeKind::Named { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The facts of an archetype or an existential.
    fn constrained_by(&self, constraints: &[Type], is_archetype: bool) -> Facts {
        let has = |name| {
            constraints
                .iter()
                .any(|&constraint| self.names(constraint, name))
        };
        if is_archetype
            && constraints
                .iter()
                .any(|&each| self.is_bitwise_copyable(each))
        {
            return Facts::TRIVIAL;
        }
        Facts {
            copyable: Some(!has("~Copyable")),
            ..Facts::REFERENCE
        }
    }

    /// Whether all types that meet `constraint` are trivial.
    fn is_bitwise_copyable(&self, constraint: Type) -> bool {
        let (mut pending, mut seen) = (vec![constraint], Vec::new());
        while let Some(next) = pending.pop() {
            match self.types.kind(next) {
                _ if seen.contains(&next) => continue,
                TypeKind::Composition(parts) => pending.extend(parts),
                TypeKind::Named { name, .. } => {
                    let name = self.types.text(*name);
                    if name == "BitwiseCopyable" || name.starts_with("_Trivial") {
                        return true;
                    }
                    pending.extend(
                        self.types
                            .declaration(next)
                            .into_iter()
                            .flat_map(|found| &found.inherits),
                    );
                }
                _ => {}
            }
            seen.push(next);
        }
        false
    }

    /// Whether `constraint` is the protocol `name`, or a composition with it.
    fn names(&self, constraint: Type, name: &str) -> bool {
        match (self.types.kind(constraint), name.strip_prefix('~')) {
            (TypeKind::Composition(parts), _) => parts.iter().any(|&part| self.names(part, name)),
            (_, Some(name)) => self
                .types
                .under(constraint, "~")
                .is_some_and(|inner| self.names(inner, name)),
            (TypeKind::Named { name: found, .. }, None) => self.types.text(*found) == name,
            _ => false,
        }
    }
}
