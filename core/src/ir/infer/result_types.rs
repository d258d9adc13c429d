//! The types of an instruction's results, by its row in the table.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Field, Flag, Func, Inst, Opcode};
use crate::table::TypeRule;
use crate::types::{Type, TypeKind};

type ResultTypes = SmallVec<[Type; 2]>;

impl Func<'_> {
    /// One canonical type for each result that the instruction should have.
    pub fn result_types(self, inst: Inst) -> ResultTypes {
        let (types, data) = (self.types(), &self[inst]);
        let operand = |index: usize| {
            data.operands
                .get(index)
                .map_or(Type::UNKNOWN, |operand| self.ty(operand.value))
        };
        let subject = || match data.opcode {
            // Forbidding copies of a reference says nothing of the object's properties.
            Opcode::RefElementAddr => types.without(operand(0), "@moveOnly"),
            _ => types.object(operand(0)),
        };
        let like_operand = |ty| {
            if types.is_address(operand(0)) {
                types.address_of(ty)
            } else {
                ty
            }
        };
        let canonical = |ty: Option<Type>| ty.map_or(Type::UNKNOWN, |ty| types.canonical(ty));
        let last_written = || {
            canonical(data.fields.iter().rev().find_map(|field| match *field {
                Field::Type(ty) | Field::SwiftType(ty) => Some(ty),
                _ => None,
            }))
        };
        let member = || {
            data.members()
                .next()
                .map_or(Type::UNKNOWN, |name| types.member_type(subject(), name))
        };
        let element = || {
            self.element_index(inst)
                .map_or(Type::UNKNOWN, |index| types.tuple_element(subject(), index))
        };
        smallvec![match data.opcode.description().result_type {
            TypeRule::NoResult => return SmallVec::new(),
            TypeRule::Special => return self.special_result_types(inst),
            TypeRule::Fields => {
                return types
                    .field_types(subject())
                    .map_or_else(|| self.unknown_results(inst), SmallVec::from_vec);
            }
            TypeRule::Written => last_written(),
            TypeRule::FirstWritten => canonical(data.types().next()),
            TypeRule::AddressOfWritten => types.address_of(last_written()),
            TypeRule::AddressOfFirstWritten => types.address_of(canonical(data.types().next())),
            TypeRule::Operand(index) => operand(index),
            TypeRule::Pointee => subject(),
            TypeRule::Fixed(name) => types.named(name),
            TypeRule::Member => member(),
            TypeRule::MemberAddress => types.address_of(member()),
            TypeRule::Element => element(),
            TypeRule::ElementAddress => types.address_of(element()),
            TypeRule::Wrapped(_) | TypeRule::Unwrapped(_) if data.types().next().is_some() =>
                last_written(),
            TypeRule::Wrapped(attribute) => like_operand(types.attributed(attribute, subject())),
            TypeRule::Unwrapped(attribute) => {
                let inner = types.without(subject(), attribute);
                if matches!(data.opcode, Opcode::LoadWeak | Opcode::LoadUnowned) {
                    inner
                } else {
                    like_operand(inner)
                }
            }
        }]
    }

    fn unknown_results(self, inst: Inst) -> ResultTypes {
        smallvec![Type::UNKNOWN; self[inst].results.len()]
    }

    fn special_result_types(self, inst: Inst) -> ResultTypes {
        let (types, data) = (self.types(), &self[inst]);
        let written = || data.types().next().map(|ty| types.canonical(ty));
        let first = || self.ty(data.operand(0));
        let flag = || types.named("Builtin.Int1");
        smallvec![match data.opcode {
            Opcode::Apply => self
                .callee_signature(inst)
                .map_or(Type::UNKNOWN, |signature| signature.result),
            Opcode::BeginApply =>
                return self
                    .coroutine_results(inst)
                    .unwrap_or_else(|| self.unknown_results(inst)),
            Opcode::EndApply => written().unwrap_or(Type::UNIT),
            Opcode::PartialApply => {
                let callee = if data.has(Flag::CalleeGuaranteed) {
                    "@callee_guaranteed"
                } else {
                    "@callee_owned"
                };
                let context = if data.has(Flag::OnStack) {
                    &["@noescape", callee][..]
                } else {
                    &[callee]
                };
                let args: Vec<_> = data.swift_types().collect();
                types.closure_type(
                    written().unwrap_or(Type::UNKNOWN),
                    &args,
                    data.operands.len() - 1,
                    context,
                )
            }
            Opcode::Tuple => written()
                .unwrap_or_else(|| types.tuple(data.operand_values().map(|value| self.ty(value)))),
            Opcode::ProjectBox =>
                types.address_of(types.box_field(first(), self.element_index(inst).unwrap_or(0))),
            Opcode::BeginCowMutation => return smallvec![flag(), first()],
            Opcode::ClassifyBridgeObject => types.tuple([flag(), flag()]),
            Opcode::VectorBaseAddr => types.address_of(match types.kind(types.object(first())) {
                TypeKind::Named { args, .. } => args.last().copied().unwrap_or(Type::UNKNOWN),
                _ => Type::UNKNOWN,
            }),
            Opcode::FunctionExtractIsolation | Opcode::ImplicitactorToOpaqueisolationCast => {
                types.generic("Optional", &[types.attributed("any", types.named("Actor"))])
            }
            Opcode::MoveonlywrapperToCopyableBox => {
                types.intern(
                    types
                        .kind(first())
                        .map_children(|field| types.without(field, "@moveOnly")),
                )
            }
            Opcode::Unknown => return self.unknown_results(inst),
            _ => Type::UNKNOWN,
        }]
    }

    /// What it yields, its token, and for `@yield_once_2` the memory that it allocated.
    fn coroutine_results(self, inst: Inst) -> Option<ResultTypes> {
        let types = self.types();
        let mut results: ResultTypes = self
            .callee_signature(inst)?
            .yields
            .iter()
            .map(|each| each.ty)
            .collect();
        let token = types.named("Builtin.SILToken");
        results.push(token);
        if types.has_attribute(
            types.as_function(self[inst].types().next()?)?,
            "@yield_once_2",
        ) {
            results.push(types.address_of(token));
        }
        Some(results)
    }
}
