//! Tells types apart only where the text proves that they differ.

use super::{DeclKind, Type, TypeKind, Types};

impl Types {
    /// Whether two canonical types cannot be the same one.
    ///
    /// Swift lowers a field's or a generic argument's function type and metatype in ways that the
    /// text does not show, and resolves member types through conformances that it does not list.
    pub fn differ(&self, left: Type, right: Type) -> bool {
        if left == right {
            return false;
        }
        let (left, right) = (self.essence(left), self.essence(right));
        if self.may_be_an_alias(left) || self.may_be_an_alias(right) {
            return self.is_address(left) || self.is_address(right);
        }
        let any_differ = |left: &[Type], right: &[Type]| {
            left.len() != right.len()
                || left
                    .iter()
                    .zip(right)
                    .any(|(&left, &right)| self.differ(left, right))
        };
        match (self.kind(left), self.kind(right)) {
            (TypeKind::Unknown, _) | (_, TypeKind::Unknown) => false,
            (TypeKind::Address(left), TypeKind::Address(right))
            | (TypeKind::Metatype(left), TypeKind::Metatype(right)) => self.differ(*left, *right),
            (
                TypeKind::Named { name, args, .. },
                TypeKind::Named {
                    name: other,
                    args: other_args,
                    ..
                },
            ) => name != other || any_differ(args, other_args),
            (TypeKind::Tuple(left), TypeKind::Tuple(right)) => {
                let types = |elements: &[super::Element]| {
                    elements.iter().map(|each| each.ty).collect::<Vec<_>>()
                };
                let (left, right) = (types(left), types(right));
                !left.iter().chain(&right).any(|&ty| self.may_be_a_pack(ty))
                    && any_differ(&left, &right)
            }
            (TypeKind::Box { fields, .. }, TypeKind::Box { .. }) => {
                (0..fields.len()).any(|index| {
                    self.differ(self.box_field(left, index), self.box_field(right, index))
                })
            }
            (left, right) => std::mem::discriminant(left) != std::mem::discriminant(right),
        }
    }

    /// The type without the attributes that inference cannot place.
    fn essence(&self, mut ty: Type) -> Type {
        while let TypeKind::Attributed { attribute, inner } = *self.kind(ty) {
            match self.text(attribute) {
                "any" | "@thick" | "@thin" | "@objc_metatype" | "@dynamic_self" | "@moveOnly" => {
                    ty = inner
                }
                _ => break,
            }
        }
        ty
    }

    fn may_be_an_alias(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Named {
                parent: Some(_), ..
            } => self.builtin_name(ty).is_none() && self.declaration(ty).is_none(),
            TypeKind::Named { .. } => self
                .declaration(ty)
                .is_some_and(|found| matches!(found.kind, DeclKind::Alias(_))),
            TypeKind::Attributed { attribute, .. } => {
                self.text(*attribute).starts_with("@_opaqueReturnTypeOf")
            }
            _ => false,
        }
    }

    fn may_be_a_pack(&self, ty: Type) -> bool {
        ty == Type::UNKNOWN || self.under(ty, "repeat").is_some()
    }
}
