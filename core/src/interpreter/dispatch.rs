//! Types at run time: generic arguments, vtables, witness tables and casts.

use std::iter::successors;

use super::data::*;
use super::machine::{Current, Machine};
use super::value::{Shape, Val};
use crate::ir::{FuncId, Method};
use crate::limits;
use crate::types::{DeclKind, Facts, Signature, Symbol, Type, TypeKind, Types};

pub type Bindings = Vec<(Symbol, Type)>;

impl Machine {
    /// A type in the running function, with its generic parameters and opened types filled in.
    pub(super) fn resolve(&self, ty: Type) -> Type {
        let (types, frame) = (&self.module.types, self.frame());
        let ty = types.canonical(ty);
        if frame.bindings.is_empty() && frame.opened.is_empty() {
            return ty;
        }
        types.canonical(self.look_up_members(types.substitute(ty, &frame.bindings)))
    }

    fn look_up_members(&self, ty: Type) -> Type {
        if let Some(&opened) = self.frame().opened.get(&ty) {
            return opened;
        }
        let types = &self.module.types;
        let kind = types
            .kind(ty)
            .map_children(|child| self.look_up_members(child));
        if let TypeKind::Named {
            parent: Some(parent),
            name,
            ..
        } = kind
        {
            let tables = self.module.tables.witness_tables.iter();
            let mut associated = tables
                .filter(|table| self.is_same_nominal(table.conforming, parent))
                .flat_map(|table| &table.associated_types);
            if let Some(&(_, found)) = associated.find(|(each, _)| *each == name) {
                return types.specialize(found, &types.bindings(parent));
            }
        }
        types.intern(kind)
    }

    /// The last type that the instruction writes with `$`, or what that points to.
    pub(super) fn written_type(&self, at: Current) -> Type {
        let written = at.data.types().next_back().unwrap_or(Type::UNKNOWN);
        self.module.types.object(self.resolve(written))
    }

    pub(super) fn operand_type(&self, at: Current, index: usize) -> Type {
        self.module
            .types
            .object(self.resolve(at.func.ty(at.data.operand(index))))
    }

    pub(super) fn result_type(&self, at: Current) -> Type {
        let ty = at
            .data
            .result()
            .map_or(Type::UNKNOWN, |result| at.func.ty(result));
        self.module.types.object(self.resolve(ty))
    }

    /// Lets the `@opened` type that this instruction introduces stand for `concrete`.
    pub(super) fn open_as(&mut self, at: Current, concrete: Type) {
        let types = at.func.types();
        let written = types.canonical(at.data.types().next_back().unwrap_or(Type::UNKNOWN));
        types.contains(written, &mut |part| {
            let is_opened = matches!(*types.kind(part), TypeKind::Attributed { attribute, .. }
                if types.text(attribute).starts_with("@opened"));
            if is_opened {
                self.frame_mut().opened.insert(part, concrete);
            }
            is_opened
        });
    }

    /// Generic parameters that are still open are those of the function that the run is of.
    pub(super) fn facts(&self, ty: Type) -> Facts {
        self.module.func(self.entry).facts(ty)
    }

    pub(super) fn is_trivial(&self, ty: Type) -> bool {
        self.facts(ty).trivial == Some(true)
    }

    /// Whether a value of the type is one strong reference and nothing else.
    pub(super) fn is_reference(&self, ty: Type) -> bool {
        let kind = self.module.types.declaration(ty).map(|found| found.kind);
        self.facts(ty).trivial == Some(false)
            && self.module.types.field_types(ty).is_none()
            && kind != Some(DeclKind::Enum)
    }

    pub(super) fn integer_width(&self, ty: Type) -> Option<u32> {
        bit_width(self.module.types.builtin_name(ty)?)
    }

    pub(super) fn deinit_of(&self, ty: Type) -> Option<Symbol> {
        let mut deinits = self.module.tables.deinits.iter();
        Some(
            deinits
                .find(|&&(owner, _)| self.is_same_nominal(owner, ty))?
                .1,
        )
    }

    /// A struct, tuple or enum, with its type's deinit.
    pub(super) fn aggregate(&self, shape: Shape, ty: Type, parts: Vec<Val>) -> Flow<Val> {
        Val::node(shape, ty, parts, self.deinit_of(ty))
    }

    /// The position of the field that the instruction names in its first operand.
    pub(super) fn field_index(&self, at: Current) -> Flow<usize> {
        let types = at.func.types();
        let Some(member) = at.data.members().next() else {
            return (at.func.element_index(at.inst)).ok_or_else(|| unsupported("it has no index"));
        };
        let path = types.text(member);
        let owner = path.rsplit_once('.').map_or(path, |(owner, _)| owner);
        let found = types.find_member(types.object(at.func.ty(at.data.operand(0))), member);
        let found = found.or_else(|| types.find_member(types.named(owner), member));
        let missing = || unsupported(format!("the text does not declare the fields of `{owner}`"));
        Ok(found.ok_or_else(missing)?.0)
    }

    /// Tables name a nested type by its last part only, and a generic one with its parameters.
    fn is_same_nominal(&self, listed: Type, ty: Type) -> bool {
        let types = &self.module.types;
        match (
            types.kind(types.canonical(listed)),
            types.kind(types.without(ty, "@moveOnly")),
        ) {
            (
                TypeKind::Named { parent, name, .. },
                TypeKind::Named {
                    parent: own_parent,
                    name: own,
                    ..
                },
            ) => {
                name == own
                    && parent.is_none_or(|parent| {
                        own_parent.is_some_and(|own| self.is_same_nominal(parent, own))
                    })
            }
            _ => false,
        }
    }

    /// The type, then its superclasses.
    pub(super) fn ancestry(&self, ty: Type) -> impl Iterator<Item = Type> {
        successors(Some(ty), |&class| self.module.types.superclass(class)).take(limits::NESTING)
    }

    fn vtable(&self, class: Type) -> impl Iterator<Item = &Method> {
        let tables = self.module.tables.vtables.iter();
        tables
            .filter(move |table| self.is_same_nominal(table.class, class))
            .flat_map(|table| &table.methods)
    }

    pub(super) fn defined_function(&self, name: Symbol) -> Option<FuncId> {
        let id = self.module.function_with(name);
        id.filter(|&id| self.module.func(id).entry().is_some())
    }

    /// The function with a body that a class's vtable lists for a member that ends so.
    pub(super) fn special_member(&self, class: Type, ending: &str) -> Option<FuncId> {
        let is_it = |method: &&Method| self.module.types.text(method.member).ends_with(ending);
        self.defined_function(self.vtable(class).find(is_it)?.function)
    }

    pub(super) fn deallocator(&self, class: Type) -> Option<FuncId> {
        self.special_member(class, "deinit!deallocator")
    }

    pub(super) fn class_method(&self, at: Current, class: Type) -> Flow<Val> {
        self.pick_method(
            at,
            self.ancestry(class).flat_map(|class| self.vtable(class)),
        )
    }

    pub(super) fn witness_method(&self, at: Current, ty: Type) -> Flow<Val> {
        let tables = self.ancestry(ty).flat_map(|ty| {
            let tables = self.module.tables.witness_tables.iter();
            tables.filter(move |table| self.is_same_nominal(table.conforming, ty))
        });
        self.pick_method(at, tables.flat_map(|table| &table.methods))
    }

    /// A method that no table lists is a function without a body, named after the member.
    fn pick_method<'a>(&self, at: Current, rows: impl Iterator<Item = &'a Method>) -> Flow<Val> {
        let member = at.member()?;
        let overloads: Vec<_> = rows.filter(|row| row.member == member).collect();
        let signature = at.data.tokens().next();
        let exact = overloads.iter().find(|row| row.signature == signature);
        Ok(Val::Function {
            name: exact
                .or(overloads.first())
                .map_or(member, |row| row.function),
            is_dispatched: true,
        })
    }

    /// The generic arguments of `callee` in a call that was written for the member it implements.
    pub(super) fn bindings_for_call(
        &self,
        callee: FuncId,
        call: &Signature,
        args: &[Type],
    ) -> Bindings {
        let own = self.module.func(callee).signature();
        let pairs = own.iter().flat_map(|own| {
            let arguments = own.arguments.iter().zip(&call.arguments);
            let arguments = arguments.map(|(own, given)| (own.ty, given.ty));
            arguments.chain([(own.result, call.result)])
        });
        self.infer_bindings(callee, pairs, args)
    }

    pub(super) fn bindings_for_self(&self, method: FuncId, ty: Type) -> Bindings {
        let own = self.module.func(method).signature();
        let receiver = own.and_then(|own| Some(self.module.types.object(own.arguments.last()?.ty)));
        self.infer_bindings(method, receiver.map(|own| (own, ty)).into_iter(), &[])
    }

    /// Parameters that the types do not settle are the method's own, and come last in `args`.
    fn infer_bindings(
        &self,
        callee: FuncId,
        pairs: impl Iterator<Item = (Type, Type)>,
        args: &[Type],
    ) -> Bindings {
        let types = &self.module.types;
        let Some(function) = types.as_function(self.module.func(callee).function.ty) else {
            return Bindings::new();
        };
        let mut bindings = function.generics.bind(&[]);
        if !bindings.is_empty() {
            pairs.for_each(|(pattern, ty)| unify(types, pattern, ty, &mut bindings));
        }
        for (binding, &arg) in bindings.iter_mut().rev().zip(args.iter().rev()) {
            if binding.1 == Type::UNKNOWN {
                binding.1 = arg;
            }
        }
        bindings
    }

    /// The type of the value itself, where `declared` is the type that the text gives it.
    pub(super) fn dynamic_type(&self, value: &Val, declared: Type) -> Type {
        match value {
            Val::Strong(id) if self.objects[*id].kind != ObjectKind::Closure => {
                self.objects[*id].ty
            }
            Val::Node(node) if node.shape == Shape::Existential => {
                self.dynamic_type(&node.parts[0], node.ty)
            }
            _ => declared,
        }
    }

    /// Whether a value of type `ty` is also a `target`; `None` if the text does not say.
    pub(super) fn is_instance(&self, ty: Type, target: Type) -> Option<bool> {
        let types = &self.module.types;
        let target = types.without(target, "any");
        if self
            .ancestry(ty)
            .any(|each| types.without(each, "any") == target)
        {
            return Some(true);
        }
        let own = types
            .declaration(ty)
            .filter(|own| own.kind != DeclKind::Protocol);
        match types.simple_name(target) {
            Some("Any") => return Some(true),
            Some("AnyObject") => return (own?.kind == DeclKind::Class).then_some(true),
            _ => {}
        }
        let (own, wanted) = (own?, types.declaration(target)?);
        if wanted.kind != DeclKind::Protocol {
            // Casts look inside optionals and collections.
            let is_container = |ty| !types.bindings(ty).is_empty();
            let is_plain = own.kind == DeclKind::Class || !is_container(ty);
            return (is_plain && (wanted.kind == DeclKind::Class || !is_container(target)))
                .then_some(false);
        }
        let mut tables = self.module.tables.witness_tables.iter();
        Some(tables.any(|table| {
            self.is_same_nominal(table.protocol, target)
                && self
                    .ancestry(ty)
                    .any(|each| self.is_same_nominal(table.conforming, each))
        }))
    }
}

/// Of an integer type in the `Builtin` module.
pub fn bit_width(name: &str) -> Option<u32> {
    match name {
        "Word" => Some(64),
        "IntLiteral" => Some(128),
        _ => (name.strip_prefix("Int")?.parse().ok()).filter(|width| (1..=128).contains(width)),
    }
}

/// The `T` of `@thick T.Type`.
pub fn instance_type(types: &Types, metatype: Type) -> Option<Type> {
    match *types.kind(metatype) {
        TypeKind::Metatype(instance) => Some(types.without(instance, "@dynamic_self")),
        TypeKind::Attributed { inner, .. } => instance_type(types, inner),
        _ => None,
    }
}

fn unify(types: &Types, pattern: Type, ty: Type, bindings: &mut Bindings) {
    let name = types.simple_name(pattern);
    if let Some(binding) = bindings
        .iter_mut()
        .find(|each| Some(types.text(each.0)) == name)
    {
        if binding.1 == Type::UNKNOWN {
            binding.1 = ty;
        }
        return;
    }
    let children = |ty| {
        let mut children = Vec::new();
        types.kind(ty).for_each_child(|child| children.push(child));
        children
    };
    if types.declaration_id(pattern) == types.declaration_id(ty) {
        for (pattern, ty) in children(pattern).into_iter().zip(children(ty)) {
            unify(types, pattern, ty, bindings);
        }
    }
}
