//! The types of fields, payloads and elements. Types going in and coming out are canonical.

use super::{DeclId, DeclKind, Declaration, Member, Symbol, Type, TypeKind, Types};

impl Types {
    pub fn declaration_id(&self, ty: Type) -> Option<DeclId> {
        match *self.kind(ty) {
            TypeKind::Named {
                parent: None, name, ..
            } => self.declarations.find(None, name),
            TypeKind::Named {
                parent: Some(parent),
                name,
                ..
            } => self
                .declarations
                .find(Some(self.declaration_id(parent)?), name),
            TypeKind::Attributed { attribute, inner }
                if matches!(self.text(attribute), "@moveOnly" | "@dynamic_self" | "any") =>
            {
                self.declaration_id(inner)
            }
            _ => None,
        }
    }

    pub fn declaration(&self, ty: Type) -> Option<&Declaration> {
        self.declaration_id(ty).map(|id| &self.declarations[id])
    }

    /// The generic arguments of a nominal type and of those around it, by parameter name.
    pub fn bindings(&self, ty: Type) -> Vec<(Symbol, Type)> {
        match self.kind(ty) {
            TypeKind::Named { parent, args, .. } => {
                let mut bindings = self
                    .declaration(ty)
                    .map(|own| own.generics.bind(args))
                    .unwrap_or_default();
                bindings.extend(
                    parent
                        .map(|parent| self.bindings(parent))
                        .unwrap_or_default(),
                );
                bindings
            }
            TypeKind::Attributed { inner, .. } => self.bindings(*inner),
            _ => Vec::new(),
        }
    }

    /// What `written`, a type inside the declaration `scope`, means for its instance `owner`.
    pub(super) fn seen_from(&self, owner: Type, scope: DeclId, written: Type) -> Type {
        let bindings = self.bindings(owner);
        self.substitute(self.qualified(written, scope, &bindings), &bindings)
    }

    /// Spells out the parents of nested types that are named without them.
    fn qualified(&self, written: Type, scope: DeclId, bindings: &[(Symbol, Type)]) -> Type {
        let mut kind = self
            .kind(written)
            .map_children(|child| self.qualified(child, scope, bindings));
        if let TypeKind::Named {
            parent: parent @ None,
            name,
            ..
        } = &mut kind
            && !bindings.iter().any(|(bound, _)| bound == name)
        {
            let mut around = self.declarations.outwards(scope);
            let holder = around.find(|&id| self.declarations.find(Some(id), *name).is_some());
            *parent = holder.map(|id| self.declared_type(id));
        }
        self.intern(kind)
    }

    /// A declaration's type with its own parameters as arguments.
    pub fn declared_type(&self, id: DeclId) -> Type {
        let declaration = &self.declarations[id];
        let parameters = declaration.generics.parameters();
        self.intern(TypeKind::Named {
            parent: declaration.parent.map(|parent| self.declared_type(parent)),
            name: declaration.name,
            args: parameters
                .map(|parameter| self.named(self.text(parameter.name)))
                .collect(),
        })
    }

    /// The type of one of `owner`'s declared members; `None` for a case without a payload.
    pub fn type_of_member(&self, owner: Type, member: &Member) -> Option<Type> {
        let ty = self.canonical(self.seen_from(owner, self.declaration_id(owner)?, member.ty?));
        Some(match member.is_indirect {
            true => self.intern(TypeKind::Box {
                generics: Default::default(),
                fields: [super::BoxField { mutable: true, ty }].into(),
                args: Box::default(),
            }),
            false => ty,
        })
    }

    /// The `x` of `#S.x` and the `some` of `#Optional.some!enumelt`.
    pub fn member_name(&self, reference: Symbol) -> &str {
        let path = self.text(reference).split('!').next().unwrap_or_default();
        path.rsplit('.').next().unwrap_or(path).trim_matches('`')
    }

    /// The position and declaration of the field or case that `reference` names.
    pub fn find_member(&self, owner: Type, reference: Symbol) -> Option<(usize, &Member)> {
        let name = self.find_symbol(self.member_name(reference))?;
        let declaration = self
            .declaration(owner)
            .filter(|declaration| !declaration.is_opaque)?;
        declaration
            .members
            .iter()
            .enumerate()
            .find(|(_, member)| member.name == name)
    }

    /// The type of the field or payload that `reference` names.
    pub fn member_type(&self, owner: Type, reference: Symbol) -> Type {
        if let Some(&known) = self.member_types.borrow().get(&(owner, reference)) {
            return known;
        }
        let member = self.find_member(owner, reference);
        let ty = member.and_then(|(_, member)| self.type_of_member(owner, member));
        let ty = ty.map_or(Type::UNKNOWN, |ty| self.wrapped_like(owner, ty));
        self.member_types
            .borrow_mut()
            .insert((owner, reference), ty);
        ty
    }

    /// The fields of a struct or the elements of a tuple, where all are declared.
    pub fn field_types(&self, aggregate: Type) -> Option<Vec<Type>> {
        if let Some(known) = &self.memos.borrow()[aggregate].fields {
            return Some(known.to_vec());
        }
        let fields = self.work_out_fields(aggregate)?;
        self.memos.borrow_mut()[aggregate].fields = Some(fields[..].into());
        Some(fields)
    }

    fn work_out_fields(&self, aggregate: Type) -> Option<Vec<Type>> {
        let wrapped = |ty| self.wrapped_like(aggregate, ty);
        if let TypeKind::Tuple(elements) = self.kind(self.without(aggregate, "@moveOnly")) {
            return Some(elements.iter().map(|element| wrapped(element.ty)).collect());
        }
        let declaration = self.declaration(aggregate)?;
        if declaration.kind != DeclKind::Struct || declaration.is_opaque {
            return None;
        }
        declaration
            .members
            .iter()
            .map(|member| self.type_of_member(aggregate, member).map(wrapped))
            .collect()
    }

    pub fn tuple_element(&self, tuple: Type, index: usize) -> Type {
        match self.kind(self.without(tuple, "@moveOnly")) {
            TypeKind::Tuple(elements) if index < elements.len() => {
                self.wrapped_like(tuple, elements[index].ty)
            }
            _ => Type::UNKNOWN,
        }
    }

    pub fn is_box(&self, ty: Type) -> bool {
        matches!(
            self.kind(self.without(ty, "@moveOnly")),
            TypeKind::Box { .. }
        )
    }

    pub fn box_field(&self, boxed: Type, index: usize) -> Type {
        match self.kind(self.without(boxed, "@moveOnly")) {
            TypeKind::Box {
                generics,
                fields,
                args,
            } if index < fields.len() => self.specialize(fields[index].ty, &generics.bind(args)),
            _ => Type::UNKNOWN,
        }
    }

    pub fn superclass(&self, class: Type) -> Option<Type> {
        let id = self.declaration_id(class)?;
        let first =
            self.canonical(self.seen_from(class, id, *self.declarations[id].inherits.first()?));
        (self.declaration(first)?.kind == DeclKind::Class).then_some(first)
    }

    /// The parts of a `@moveOnly` value are `@moveOnly` too.
    fn wrapped_like(&self, whole: Type, part: Type) -> Type {
        match self.under(whole, "@moveOnly") {
            Some(_) => self.attributed("@moveOnly", self.without(part, "@moveOnly")),
            None => part,
        }
    }
}
