//! Removes sugar and aliases, so that one type has one identity.

use super::{DeclKind, Sugar, Type, TypeKind, Types};
use crate::limits;

impl Types {
    /// Ask only once all declarations are read: answers are kept.
    #[inline]
    pub fn canonical(&self, ty: Type) -> Type {
        let known = self.memos.borrow()[ty].canonical;
        known.unwrap_or_else(|| self.canonical_within(ty, limits::NESTING * 2))
    }

    fn canonical_within(&self, ty: Type, depth: usize) -> Type {
        if let Some(known) = self.memos.borrow()[ty].canonical {
            return known;
        }
        // An alias that leads back to itself meets this answer.
        self.memos.borrow_mut()[ty].canonical = Some(Type::UNKNOWN);
        let Some(depth) = depth.checked_sub(1) else {
            return Type::UNKNOWN;
        };
        let canonical = match self
            .kind(ty)
            .map_children(|child| self.canonical_within(child, depth))
        {
            TypeKind::Sugar(Sugar::Parentheses, parts) => parts[0],
            TypeKind::Sugar(Sugar::Optional | Sugar::UnwrappedOptional, parts) => {
                self.generic("Optional", &parts)
            }
            TypeKind::Sugar(Sugar::Array | Sugar::Variadic, parts) => self.generic("Array", &parts),
            TypeKind::Sugar(Sugar::Dictionary, parts) => self.generic("Dictionary", &parts),
            TypeKind::Named { parent, name, args } => {
                let parent = parent.filter(|&parent| self.simple_name(parent) != Some("Swift"));
                let named = self.intern(TypeKind::Named { parent, name, args });
                self.alias_target(named)
                    .map_or(named, |target| self.canonical_within(target, depth))
            }
            TypeKind::Function(mut function) => {
                // `-> Void` and `-> ()` both mean no result.
                function.results.retain(|result| {
                    result.ty != Type::UNIT
                        || result.convention != Default::default()
                        || !result.attributes.is_empty()
                });
                self.intern(TypeKind::Function(function))
            }
            kind => self.intern(kind),
        };
        self.memos.borrow_mut()[ty].canonical = Some(canonical);
        canonical
    }

    fn alias_target(&self, named: Type) -> Option<Type> {
        let id = self.declaration_id(named)?;
        match self.declarations[id].kind {
            DeclKind::Alias(target) => Some(self.seen_from(named, id, target)),
            _ => None,
        }
    }
}
