//! Puts generic arguments in the place of parameters.

use super::{Symbol, Type, TypeKind, Types};

impl Types {
    /// The result is not canonical: `T.Element` becomes `Array<Int>.Element`.
    pub fn substitute(&self, ty: Type, bindings: &[(Symbol, Type)]) -> Type {
        if bindings.is_empty() {
            return ty;
        }
        let substitute_all = |types: &[Type]| -> Vec<Type> {
            types
                .iter()
                .map(|&ty| self.substitute(ty, bindings))
                .collect()
        };
        let kind = match self.kind(ty) {
            TypeKind::Named {
                parent: None,
                name,
                args,
            } if args.is_empty() => {
                return bindings
                    .iter()
                    .find(|(bound, _)| bound == name)
                    .map_or(ty, |&(_, arg)| arg);
            }
            TypeKind::Attributed { attribute, .. } => match self.text(*attribute) {
                // The name under these is the existential's or the pack's own, not a parameter in scope.
                text if text.starts_with("@opened") || text.starts_with("@pack_element") => {
                    return ty;
                }
                // Expanding a pack changes the shape of the type around it.
                "repeat" => return Type::UNKNOWN,
                _ => self
                    .kind(ty)
                    .map_children(|child| self.substitute(child, bindings)),
            },
            TypeKind::Box {
                generics,
                fields,
                args,
            } if !generics.is_empty() => TypeKind::Box {
                generics: generics.clone(),
                fields: fields.clone(),
                args: substitute_all(args).into(),
            },
            TypeKind::Function(function) if !function.generics.is_empty() => return ty,
            TypeKind::Function(function) if !function.pattern.is_empty() => {
                let mut function = function.clone();
                function.pattern_args = substitute_all(&function.pattern_args);
                TypeKind::Function(function)
            }
            kind => kind.map_children(|child| self.substitute(child, bindings)),
        };
        self.intern(kind)
    }

    /// `substitute`, then `canonical`.
    pub fn specialize(&self, ty: Type, bindings: &[(Symbol, Type)]) -> Type {
        self.canonical(self.substitute(ty, bindings))
    }
}
