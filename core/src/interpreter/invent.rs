//! Choices, and values made up from their types.

use super::bounds;
use super::data::*;
use super::machine::Machine;
use super::value::{Address, Int, Shape, SlotName, Val};
use crate::types::{DeclKind, Declaration, Member, Type, TypeKind};

/// What a made-up integer can be. The first takes a counting loop round more than once.
pub const INTEGERS: [i128; 3] = [2, 0, 1];

/// Where a made-up value comes from.
#[derive(Clone)]
pub struct Origin {
    pub key: Key,
    /// In words, for a choice.
    pub subject: String,
    /// How many made-up objects lead to it.
    objects_above: u32,
    values_above: u32,
}

impl Origin {
    pub fn new(key: Key, subject: String) -> Origin {
        Origin {
            key,
            subject,
            objects_above: 0,
            values_above: 0,
        }
    }

    fn part(&self, name: &str) -> Origin {
        Origin {
            key: self.key.with(name),
            subject: match name.starts_with('_') {
                true => self.subject.clone(),
                false => format!("`{name}` of {}", self.subject),
            },
            values_above: self.values_above + 1,
            ..*self
        }
    }
}

impl Machine {
    /// By default each place takes its options in turn, so that a loop on a choice ends.
    pub(super) fn choose(&mut self, key: Key, subject: &str, options: Vec<String>) -> usize {
        if options.len() < 2 {
            return 0;
        }
        let visits = self
            .visits
            .entry((self.location, subject.into()))
            .or_default();
        let scripted = self.script.0.get(&key).copied();
        let taken = scripted.unwrap_or(*visits) % options.len();
        *visits = taken + 1;
        let number = self.choices.len() + 1;
        let text = format!("choice {number}: {subject}: {}", options[taken]);
        self.emit(EventKind::Choice, None, text);
        self.fuel_used += options.len() as u64 / 4;
        self.choices.push(Choice {
            key,
            step: self.steps,
            at: self.location,
            subject: subject.into(),
            options,
            taken,
        });
        taken
    }

    /// Whether the second option is taken.
    pub(super) fn choose_between(&mut self, key: Key, subject: &str, options: [&str; 2]) -> bool {
        self.choose(key, subject, options.map(String::from).into()) == 1
    }

    /// A value that its receiver owns.
    pub(super) fn invent(&mut self, ty: Type, origin: &Origin) -> Flow<Val> {
        self.fuel_used += 1;
        if origin.values_above > bounds::VALUE_DEPTH {
            return Err(over_limit("values inside values", bounds::VALUE_DEPTH));
        }
        let module = self.module.clone();
        let types = &module.types;
        if let Some(width) = self.integer_width(ty) {
            return Ok(self.invent_integer(width, origin));
        }
        match *types.kind(ty) {
            TypeKind::Address(pointee) => return self.invent_memory(pointee, origin),
            TypeKind::Metatype(instance) => return Ok(Val::Metatype(instance)),
            TypeKind::Attributed { attribute, inner } => match types.text(attribute) {
                "@thick" | "@thin" | "@moveOnly" | "@dynamic_self" => {
                    return self.invent(inner, origin);
                }
                "@sil_weak" => {
                    let strong = self.invent_kept(inner, origin)?;
                    return Ok(Val::Weak(strong.strong_references().pop()));
                }
                "@sil_unowned" | "@sil_unmanaged" => {
                    return self
                        .invent_kept(inner, origin)?
                        .with_references(Val::Uncounted);
                }
                _ => {}
            },
            _ if types.builtin_name(ty) == Some("RawPointer") => {
                return self.invent_memory(Type::UNKNOWN, origin);
            }
            _ => {}
        }
        let declaration = types.declaration(ty).filter(|found| !found.is_opaque);
        if let Some(found) = declaration.filter(|found| found.kind == DeclKind::Enum) {
            return self.invent_case(ty, found, origin);
        }
        // A string's fields are bit patterns that only the library understands.
        match types
            .field_types(ty)
            .filter(|_| types.simple_name(ty) != Some("String"))
        {
            Some(fields) => {
                let parts = fields.into_iter().enumerate().map(|(index, field)| {
                    let part = match declaration {
                        Some(found) => origin.part(types.text(found.members[index].name)),
                        None => origin.part(&index.to_string()),
                    };
                    self.invent(field, &part)
                });
                let parts = parts.collect::<Flow<_>>()?;
                self.aggregate(Shape::Fields, ty, parts)
            }
            None => self.invent_opaque(ty, origin),
        }
    }

    /// A value that the outside keeps alive to the end.
    pub(super) fn invent_kept(&mut self, ty: Type, origin: &Origin) -> Flow<Val> {
        let value = self.invent(ty, origin)?;
        self.kept_outside.extend(value.strong_references());
        Ok(value)
    }

    fn invent_integer(&mut self, width: u32, origin: &Origin) -> Val {
        if width == 1 {
            return self
                .choose_between(origin.key, &origin.subject, ["false", "true"])
                .into();
        }
        let options = INTEGERS.map(|each| each.to_string()).into();
        let taken = self.choose(origin.key, &origin.subject, options);
        Val::Int(Int::wrapping(INTEGERS[taken], width))
    }

    fn invent_case(&mut self, ty: Type, declaration: &Declaration, origin: &Origin) -> Flow<Val> {
        let module = self.module.clone();
        let name = |case: &Member| module.types.text(case.name);
        let options = declaration
            .members
            .iter()
            .map(|case| format!(".{}", name(case)));
        let taken = self.choose(origin.key, &origin.subject, options.collect());
        let Some(case) = declaration.members.get(taken) else {
            return Ok(Val::Undef);
        };
        let payload = module.types.type_of_member(ty, case);
        let payload = payload.map(|payload| self.invent(payload, &origin.part(name(case))));
        self.aggregate(
            Shape::Case(case.name),
            ty,
            payload.into_iter().collect::<Flow<_>>()?,
        )
    }

    fn invent_opaque(&mut self, ty: Type, origin: &Origin) -> Flow<Val> {
        let module = self.module.clone();
        let types = &module.types;
        let function = types.as_function(ty);
        let is_trivial = self.facts(ty).trivial;
        let (kind, name) = match function {
            Some(_) => (ObjectKind::Closure, "closure"),
            None if is_trivial == Some(true) => return Ok(Val::Undef),
            None if types.is_box(ty) => (ObjectKind::Box, "box"),
            None if ty == Type::UNKNOWN => (ObjectKind::Instance, "value"),
            None => (ObjectKind::Instance, types.display(ty)),
        };
        // What may be trivial need not be released, so it is not counted.
        let is_counted = is_trivial == Some(false)
            && !function.is_some_and(|function| types.has_attribute(function, "@noescape"));
        let id = self.allocate(kind, ty, name, is_counted)?;
        self.mark_invented(id, origin);
        Ok(Val::Strong(id))
    }

    fn invent_memory(&mut self, ty: Type, origin: &Origin) -> Flow<Val> {
        let name = origin.subject.replace('`', "");
        let address = self.allocate_slot(ObjectKind::Outside, ty, &format!("memory of {name}"))?;
        self.mark_invented(address.object, origin);
        Ok(address.into())
    }

    fn mark_invented(&mut self, id: ObjectId, origin: &Origin) {
        let object = &mut self.objects[id];
        (object.key, object.invented) = (origin.key, Some(origin.objects_above));
    }

    /// The value that a made-up object has held in this slot all along.
    pub(super) fn invent_slot(&mut self, address: &Address) -> Flow<Val> {
        let (object, name) = (&self.objects[address.object], self.slot_name(address.slot));
        let subject = match address.slot {
            SlotName::Index(0) => format!("the value in `{}`", object.name),
            _ => format!("`{}.{name}`", object.name),
        };
        let origin = Origin {
            objects_above: object.invented.unwrap_or(0) + 1,
            ..Origin::new(object.key.with(name), subject)
        };
        self.invent(address.slot_type, &origin)
    }
}
