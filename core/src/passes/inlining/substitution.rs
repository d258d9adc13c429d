//! What the callee's types become in the caller.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::reason::Refusal;
use crate::ir::{Field, Func, Inst, Module, Opcode, Ownership};
use crate::passes::sinking::opened_name;
use crate::types::{
    Convention, FunctionType, GenericClause, GenericParameter, Generics, Parameter, Symbol, Type,
    TypeKind, Types,
};

pub struct Substitution {
    /// Each generic parameter of the callee, with the call's argument for it.
    pub bindings: Vec<(Symbol, Type)>,
    /// An opened type is one per opening, so each copy of the body needs its own.
    reopened: FxHashMap<String, String>,
}

impl Substitution {
    /// Fails unless every type in the body can be written in the caller.
    pub fn for_call(caller: Func, call: Inst, callee: Func) -> Result<Substitution, Refusal> {
        let types = caller.types();
        let generics = &types
            .as_function(callee.function.ty)
            .ok_or(Refusal::Mismatch)?
            .generics;
        let arguments: Vec<_> = caller[call].swift_types().collect();
        if generics.parameters().count() != arguments.len() {
            return Err(Refusal::Mismatch);
        }
        let fresh = |old: &str| {
            let half = |part: u8| FxBuildHasher.hash_one((old, caller.name(), call, part));
            let digits = format!("{:016X}{:016X}", half(0), half(1));
            let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
            (old.to_owned(), format!("\"{}\"", groups.join("-")))
        };
        let substitution = Substitution {
            bindings: generics.bind(&arguments),
            reopened: callee
                .all_insts()
                .filter_map(|inst| callee.opens(inst))
                .map(fresh)
                .collect(),
        };
        let is_pack = |parameter: &GenericParameter| {
            parameter
                .specifier
                .is_some_and(|word| types.text(word) == "each")
        };
        if generics.parameters().any(is_pack) {
            return Err(Refusal::Variadic);
        }
        if !arguments.is_empty() {
            substitution.check_body(caller, callee)?;
        }
        Ok(substitution)
    }

    fn check_body(&self, caller: Func, callee: Func) -> Result<(), Refusal> {
        let (module, types) = (caller.module, caller.types());
        for inst in callee.all_insts() {
            let data = &callee[inst];
            // A key path has generic parameters of its own, and keeps their arguments as plain text.
            let is_generic_text = |field: &Field| matches!(*field, Field::Text(text) if types.text(text).contains('<'));
            let mut written = data.types().chain(data.swift_types());
            if written.any(|ty| !types.is_known(self.sil_type(module, ty)))
                || (data.opcode == Opcode::Keypath && data.fields.iter().any(is_generic_text))
            {
                return Err(Refusal::Opaque(callee.opcode_name(inst).into()));
            }
        }
        let turns_trivial = |value| {
            let (old, new) = (callee.ty(value), self.sil_type(module, callee.ty(value)));
            old != new
                && callee.ownership(value) != Ownership::None
                && caller.facts(new).trivial == Some(true)
        };
        match callee.all_values().any(turns_trivial) {
            true => Err(Refusal::TurnsTrivial),
            false => Ok(()),
        }
    }

    /// For a type written with `$`.
    pub fn sil_type(&self, module: &Module, ty: Type) -> Type {
        let ty = self.reopen(&module.types, ty);
        match self.bindings.is_empty() {
            true => ty,
            false => self.in_lowered_position(module, ty),
        }
    }

    /// For a generic argument, or the type in a cast.
    pub fn swift_type(&self, module: &Module, ty: Type) -> Type {
        module
            .types
            .canonical(self.put_in(module, self.reopen(&module.types, ty)))
    }

    /// For the identifier that `open_pack_element` gives its type.
    pub fn token(&self, types: &Types, token: Symbol) -> Symbol {
        self.reopened
            .get(types.text(token))
            .map_or(token, |fresh| types.symbol(fresh))
    }

    fn put_in(&self, module: &Module, ty: Type) -> Type {
        match module.types.substitute(ty, &self.bindings) {
            same if same == ty => ty,
            changed => with_associated_types(module, module.types.canonical(changed)),
        }
    }

    /// Where a parameter stands for a value's own type, its argument takes the form that values have.
    fn in_lowered_position(&self, module: &Module, ty: Type) -> Type {
        let types = &*module.types;
        match types.kind(ty) {
            kind if holds_values(types, ty) => {
                types.intern(kind.map_children(|child| self.in_lowered_position(module, child)))
            }
            TypeKind::Named { .. } => lowered(types, self.put_in(module, ty)),
            _ => self.put_in(module, ty),
        }
    }

    fn reopen(&self, types: &Types, ty: Type) -> Type {
        if self.reopened.is_empty() {
            return ty;
        }
        let mut kind = types
            .kind(ty)
            .map_children(|child| self.reopen(types, child));
        if let Some((old, fresh)) =
            opened_name(types, ty).and_then(|name| self.reopened.get_key_value(name))
            && let TypeKind::Attributed { attribute, .. } = &mut kind
        {
            *attribute = types.symbol(&types.text(*attribute).replacen(old, fresh, 1));
        }
        types.intern(kind)
    }
}

/// Whether the types directly inside are those of values too, rather than generic arguments.
fn holds_values(types: &Types, ty: Type) -> bool {
    match types.kind(ty) {
        TypeKind::Address(_) | TypeKind::Tuple(_) => true,
        TypeKind::Named {
            parent: None, name, ..
        } => types.text(*name) == "Optional",
        TypeKind::Function(function) => function.generics.is_empty() && function.pattern.is_empty(),
        _ => false,
    }
}

/// How generic code holds a value of this Swift type: metatypes thick, and functions with
/// everything passed in memory.
fn lowered(types: &Types, ty: Type) -> Type {
    match types.kind(ty) {
        TypeKind::Metatype(_) => types.attributed("@thick", ty),
        TypeKind::Attributed { attribute, inner }
            if types.text(*attribute) == "any"
                && matches!(types.kind(*inner), TypeKind::Metatype(_)) =>
        {
            types.attributed("@thick", ty)
        }
        TypeKind::Function(function) if types.representation(function).is_none() => {
            abstracted(types, function)
        }
        TypeKind::Function(_) => ty,
        kind if holds_values(types, ty) => {
            types.intern(kind.map_children(|child| lowered(types, child)))
        }
        _ => ty,
    }
}

fn abstracted(types: &Types, formal: &FunctionType) -> Type {
    let mut function = FunctionType {
        attributes: formal.attributes.clone(),
        ..FunctionType::default()
    };
    let mut clause = GenericClause::default();
    let passed = |convention, ty, attributes| Parameter {
        label: None,
        attributes,
        convention,
        ty,
    };
    let mut hide = |convention, ty| {
        let name = format!("τ_0_{}", clause.parameters.len());
        clause.parameters.push(GenericParameter {
            specifier: None,
            name: types.symbol(&name),
            constraint: None,
        });
        function.pattern_args.push(ty);
        passed(convention, types.named(&name), Vec::new())
    };
    for parameter in &formal.parameters {
        let consumed = ["__owned", "consuming"]
            .iter()
            .find_map(|word| types.under(parameter.ty, word));
        function
            .parameters
            .push(match (types.under(parameter.ty, "inout"), consumed) {
                (Some(ty), _) => hide(Convention::Inout, ty),
                (_, Some(ty)) => hide(Convention::In, ty),
                _ => hide(Convention::InGuaranteed, parameter.ty),
            });
    }
    let result = types.tuple(formal.results.iter().map(|result| result.ty));
    function.results.push(hide(Convention::Out, result));
    let effects = formal.effects.map_or("", |effects| types.text(effects));
    if effects.contains("throws(") {
        return Type::UNKNOWN;
    }
    if effects.contains("throws") {
        let error = types.attributed("any", types.named("Error"));
        function.results.push(passed(
            Convention::Unowned,
            error,
            vec![types.symbol("@error")],
        ));
    }
    function
        .attributes
        .extend(effects.contains("async").then(|| types.symbol("@async")));
    function.attributes.push(types.symbol("@callee_guaranteed"));
    function.pattern = Generics(vec![clause]);
    types.intern(TypeKind::Function(Box::new(function)))
}

/// Replaces `S.Element` by what a witness table for `S` says. One that none gives is valid as it is.
fn with_associated_types(module: &Module, ty: Type) -> Type {
    let types = &*module.types;
    let kind = types
        .kind(ty)
        .map_children(|child| with_associated_types(module, child));
    let witnessed = match kind {
        TypeKind::Named {
            parent: Some(parent),
            name,
            ..
        } if types.declaration(ty).is_none() => types.declaration_id(parent).and_then(|owner| {
            let mut tables = module.tables.witness_tables.iter();
            tables.find_map(|table| {
                let &(_, witness) = table
                    .associated_types
                    .iter()
                    .find(|(each, _)| *each == name)?;
                (types.declaration_id(table.conforming) == Some(owner))
                    .then(|| types.specialize(witness, &types.bindings(parent)))
            })
        }),
        _ => None,
    };
    witnessed.unwrap_or_else(|| types.intern(kind))
}
