//! Types of operands, arguments and results, wherever the text proves a mismatch.

use super::Verifier;
use super::finding::count;
use crate::ir::{Inst, Opcode, Row, Use, Value};
use crate::table::TypeRule;
use crate::types::{DeclKind, Type, TypeKind};

impl Verifier<'_> {
    pub(super) fn check_types(&self) {
        let func = self.func;
        let own = func.signature().expect("the structure is sound");
        for (argument, passed) in func.arguments(self.order[0]).zip(&own.arguments) {
            self.expect_argument(argument, passed.ty, "the function's type passes");
        }
        for inst in func.all_insts() {
            for (operand, data) in func.operands(inst).zip(&func[inst].operands) {
                if let Some(written) = data.written {
                    self.expect(operand, func.types().canonical(written), "it is written as");
                }
            }
            self.check_categories(inst);
            self.check_operand_types(inst);
        }
    }

    /// A name that nothing declares may be an alias of any type, though never of an address.
    fn surely_differ(&self, left: Type, right: Type) -> bool {
        let types = self.func.types();
        if left == right || left == Type::UNKNOWN || right == Type::UNKNOWN {
            return false;
        }
        types.is_address(left) != types.is_address(right)
            || (types.differ(left, right) && !self.is_open(left) && !self.is_open(right))
    }

    /// Whether some part may stand for another type, or for any number of them.
    fn is_open(&self, ty: Type) -> bool {
        let types = self.func.types();
        types.contains(ty, &mut |part| match types.kind(part) {
            TypeKind::Unknown | TypeKind::Composition(_) => true,
            TypeKind::Tuple(elements) => elements.len() == 1,
            TypeKind::Named { .. } => {
                types.declaration(part).is_none()
                    && types.builtin_name(part).is_none()
                    && types.simple_name(part) != Some("Builtin")
            }
            _ => false,
        })
    }

    fn type_name(&self, ty: Type) -> String {
        format!("`${}`", self.func.types().display(ty))
    }

    fn expect(&self, operand: Use, wanted: Type, because: &str) {
        let value = self.func.used_value(operand);
        if self.surely_differ(self.func.ty(value), wanted) {
            let (actual, wanted) = (self.type_name(self.func.ty(value)), self.type_name(wanted));
            self.error(format!(
                "{} has type {actual}, but {because} {wanted}",
                self.name(value)
            ))
            .at_use(operand, format!("expected {wanted}"))
            .at_definition(value, format!("defined with type {actual}"))
            .report();
        }
    }

    fn expect_argument(&self, argument: Value, wanted: Type, because: &str) {
        if self.surely_differ(self.func.ty(argument), wanted) {
            let (actual, wanted) = (
                self.type_name(self.func.ty(argument)),
                self.type_name(wanted),
            );
            self.error(format!(
                "{} has type {actual}, but {because} {wanted}",
                self.name(argument)
            ))
            .at_definition(argument, format!("expected {wanted}"))
            .report();
        }
    }

    /// Which operands must be addresses, and which must not.
    fn check_categories(&self, inst: Inst) {
        use Opcode::*;
        let are_addresses: &[bool] = match self.func.opcode(inst) {
            Load
            | LoadBorrow
            | LoadWeak
            | LoadUnowned
            | DestroyAddr
            | BeginAccess
            | EndAccess
            | StructElementAddr
            | TupleElementAddr
            | InitEnumDataAddr
            | InjectEnumAddr
            | UncheckedTakeEnumDataAddr
            | SwitchEnumAddr
            | SelectEnumAddr
            | InitExistentialAddr
            | OpenExistentialAddr
            | DeinitExistentialAddr
            | UncheckedAddrCast
            | AddressToPointer
            | IndexAddr
            | IsUnique => &[true],
            CopyAddr | ExplicitCopyAddr | CheckedCastAddrBr => &[true, true],
            Store | StoreBorrow | StoreWeak | StoreUnowned | Assign => &[false, true],
            CopyValue | ExplicitCopyValue | DestroyValue | MoveValue | BeginBorrow
            | StructExtract | TupleExtract | DestructureStruct | DestructureTuple
            | UncheckedEnumData | SwitchEnum | RefElementAddr | RefTailAddr | ProjectBox
            | StrongRetain | StrongRelease | RetainValue | ReleaseValue | DeallocBox
            | DeallocRef => &[false],
            _ => return,
        };
        for (operand, &is_address) in self.func.operands(inst).zip(are_addresses) {
            let value = self.func.used_value(operand);
            if self.func.ty(value) != Type::UNKNOWN && self.func.is_address(value) != is_address {
                let [wanted, actual] = [is_address, !is_address].map(|address| match address {
                    true => "an address",
                    false => "a value",
                });
                let (opcode, name) = (self.opcode(inst), self.name(value));
                self.error(format!("{opcode} needs {wanted}, but {name} is {actual}"))
                    .at_use(operand, format!("expected {wanted}"))
                    .at_definition(value, format!("defined as {actual}"))
                    .report();
            }
        }
    }

    fn check_operand_types(&self, inst: Inst) {
        let (func, types, data) = (self.func, self.func.types(), &self.func[inst]);
        let operand = |index: usize| Use {
            user: inst,
            index: index as u32,
        };
        let type_of = |index| func.ty(data.operand(index));
        match data.opcode {
            Opcode::Store | Opcode::StoreBorrow | Opcode::Assign
                if types.is_address(type_of(1)) =>
            {
                self.expect(operand(0), types.object(type_of(1)), "the memory holds")
            }
            Opcode::CopyAddr | Opcode::ExplicitCopyAddr if types.is_address(type_of(0)) => {
                self.expect(operand(1), type_of(0), "the source has type")
            }
            Opcode::Br | Opcode::CondBr => {
                for (index, target, position) in data.branch_arguments() {
                    let phi = func[target].arguments[position].value;
                    self.expect(operand(index), func.ty(phi), "the block takes");
                }
                if data.opcode == Opcode::CondBr {
                    self.check_condition(operand(0));
                }
            }
            Opcode::CondFail => self.check_condition(operand(0)),
            Opcode::Return | Opcode::Throw | Opcode::Yield => self.check_handed_back(inst),
            Opcode::FunctionRef => self.check_reference(inst),
            Opcode::Struct | Opcode::Tuple => self.check_aggregate(inst),
            Opcode::Enum => self.check_case(inst),
            Opcode::SwitchEnum | Opcode::SwitchEnumAddr => self.check_switch(inst),
            opcode if opcode.is_apply() => self.check_call(inst),
            opcode => match opcode.description().result_type {
                TypeRule::Member | TypeRule::MemberAddress => self.check_member(inst),
                TypeRule::Element | TypeRule::ElementAddress => self.check_element(inst),
                _ => {}
            },
        }
    }

    fn check_condition(&self, condition: Use) {
        let types = self.func.types();
        if types.builtin_name(self.func.ty(self.func.used_value(condition))) != Some("Int1") {
            self.expect(
                condition,
                types.named("Builtin.Int1"),
                "a condition has type",
            );
        }
    }

    fn check_handed_back(&self, exit: Inst) {
        let own = self.func.signature().expect("the structure is sound");
        for operand in self.func.operands(exit) {
            match (self.func.opcode(exit), own.error) {
                (Opcode::Return, _) => self.expect(operand, own.result, "the function returns"),
                (Opcode::Yield, _) => {
                    let yielded = own.yields[operand.index as usize];
                    self.expect(operand, yielded.ty, "the function yields")
                }
                (_, Some(error)) => self.expect(operand, error.ty, "the function throws"),
                (_, None) => self.reject(
                    exit,
                    "`throw` needs an `@error` result in the function's type",
                ),
            }
        }
    }

    /// Whether two function types pass different things, or pass them differently.
    fn signatures_differ(&self, left: Type, right: Type) -> bool {
        let types = self.func.types();
        let signatures =
            (left != right).then(|| types.signature(left, &[]).zip(types.signature(right, &[])));
        signatures.flatten().is_some_and(|(left, right)| {
            left.arguments.len() != right.arguments.len()
                || self.surely_differ(left.result, right.result)
                || (left.arguments.iter().zip(&right.arguments))
                    .chain(left.direct_results.iter().zip(&right.direct_results))
                    .any(|(left, right)| {
                        left.convention.consumes() != right.convention.consumes()
                            || self.surely_differ(left.ty, right.ty)
                    })
        })
    }

    fn check_reference(&self, reference: Inst) {
        let (func, data) = (self.func, &self.func[reference]);
        let callee = data
            .globals()
            .next()
            .and_then(|name| func.module.function_with(name));
        if let (Some(callee), Some(written)) =
            (callee.map(|id| func.module.func(id)), data.types().next())
            && self.signatures_differ(written, callee.function.ty)
        {
            let declared = self.type_name(callee.function.ty);
            self.error(format!(
                "`@{}` is declared with another type",
                callee.name()
            ))
            .at(reference, format!("expected {declared}"))
            .report();
        }
    }

    fn check_call(&self, call: Inst) {
        let (func, data) = (self.func, &self.func[call]);
        let signature = func.callee_signature(call).expect("the structure is sound");
        let callee = data.operand(0);
        let written = data.types().next().map(|ty| func.types().canonical(ty));
        // The types that inference gives to other function values are not lowered as Swift's are.
        let is_exact = func.defined_by(callee, Opcode::FunctionRef).is_some()
            || func.is_function_argument(callee);
        if is_exact
            && written.is_some_and(|written| self.signatures_differ(written, func.ty(callee)))
        {
            return self
                .error(format!(
                    "{} is called with a type that is not its own",
                    self.name(callee)
                ))
                .at(call, "called here")
                .at_definition(
                    callee,
                    format!("has type {}", self.type_name(func.ty(callee))),
                )
                .report();
        }
        let passed = &signature.arguments[signature.arguments.len() + 1 - data.operands.len()..];
        for (operand, passed) in func.operands(call).skip(1).zip(passed) {
            self.expect(operand, passed.ty, "the callee takes");
        }
        match data.opcode {
            Opcode::TryApply => {
                let results = [
                    Some(signature.result),
                    signature.error.map(|error| error.ty),
                ];
                for (target, ty) in data.successors().zip(results) {
                    if let (Some(argument), Some(ty)) = (func.arguments(target).next(), ty) {
                        self.expect_argument(argument, ty, "the call gives");
                    }
                }
            }
            Opcode::Apply if signature.error.is_some() && !data.has(crate::ir::Flag::Nothrow) => {
                self.reject(
                    call,
                    "the callee can throw, so it needs `try_apply` or `apply [nothrow]`",
                )
            }
            Opcode::Apply if !signature.yields.is_empty() => {
                self.reject(call, "the callee is a coroutine, so it needs `begin_apply`")
            }
            _ => {}
        }
    }

    fn check_aggregate(&self, inst: Inst) {
        let (func, data) = (self.func, &self.func[inst]);
        let whole = data.types().next().map(|ty| func.types().canonical(ty));
        let Some(fields) = whole.and_then(|whole| func.types().field_types(whole)) else {
            return;
        };
        if fields.len() > data.operands.len() {
            let (has, given) = (count(fields.len(), "field"), data.operands.len());
            return self.reject(inst, format!("the type has {has}, but gets {given}"));
        }
        for (operand, field) in func.operands(inst).zip(fields) {
            self.expect(operand, field, "the field has type");
        }
    }

    fn check_case(&self, inst: Inst) {
        let (func, types, data) = (self.func, self.func.types(), &self.func[inst]);
        let whole = func.ty(data.results[0]);
        let Some(case) = data.members().next() else {
            return;
        };
        let Some((_, member)) = types.find_member(whole, case) else {
            return self.check_member_exists(inst, whole);
        };
        match (func.operands(inst).next(), member.ty) {
            (Some(payload), Some(_)) => {
                self.expect(payload, types.member_type(whole, case), "the case holds")
            }
            (None, None) => {}
            (Some(_), None) => self.reject(inst, format!("`#{}` has no payload", types.text(case))),
            (None, Some(_)) => {
                self.reject(inst, format!("`#{}` needs a payload", types.text(case)))
            }
        }
    }

    fn subject_type(&self, inst: Inst) -> Type {
        self.func
            .types()
            .object(self.func.ty(self.func[inst].operand(0)))
    }

    fn check_member(&self, inst: Inst) {
        // Inference has found the member wherever it knows the result's type.
        if self
            .func
            .types()
            .object(self.func.ty(self.func[inst].results[0]))
            == Type::UNKNOWN
        {
            self.check_member_exists(inst, self.subject_type(inst));
        }
    }

    /// The compiler prints no declaration for the storage behind lazy and wrapped properties.
    fn check_member_exists(&self, inst: Inst, owner: Type) {
        let types = self.func.types();
        if types.declaration(owner).is_none_or(|owner| owner.is_opaque) {
            return;
        }
        for member in self.func[inst].members() {
            let name = types.member_name(member);
            if types.find_member(owner, member).is_none() && !name.starts_with(['_', '$']) {
                self.reject(
                    inst,
                    format!("{} has no member `{name}`", self.type_name(owner)),
                );
            }
        }
    }

    fn check_element(&self, inst: Inst) {
        let tuple = self.subject_type(inst);
        if let (TypeKind::Tuple(elements), Some(index)) =
            (self.func.types().kind(tuple), self.func.element_index(inst))
            && index >= elements.len()
            && !self.is_open(tuple)
        {
            self.reject(
                inst,
                format!("{} has no element {index}", self.type_name(tuple)),
            );
        }
    }

    fn check_switch(&self, switch: Inst) {
        let (func, types, data) = (self.func, self.func.types(), &self.func[switch]);
        let whole = self.subject_type(switch);
        let declaration = types.declaration(whole);
        let Some(declaration) =
            declaration.filter(|found| found.kind == DeclKind::Enum && !found.is_opaque)
        else {
            return;
        };
        self.check_member_exists(switch, whole);
        let mut is_covered = vec![false; declaration.members.len()];
        for (case, target) in data.cases() {
            let Some(case) = case else { return };
            let Some((index, member)) = types.find_member(whole, case) else {
                return;
            };
            if std::mem::replace(&mut is_covered[index], true) {
                self.reject(switch, format!("`#{}` is listed twice", types.text(case)));
            }
            let needs_argument = data.opcode == Opcode::SwitchEnum && func.function.has_ownership;
            let problem = match (func.arguments(target).next(), member.ty) {
                (Some(argument), Some(_)) => {
                    self.expect_argument(
                        argument,
                        types.member_type(whole, case),
                        "the case holds",
                    );
                    continue;
                }
                (Some(_), None) => "has no payload, so its block takes no argument",
                (None, Some(_)) if needs_argument => "has a payload, which its block must take",
                _ => continue,
            };
            self.error(format!("`#{}` {problem}", types.text(case)))
                .at(Row::Label(target), "")
                .at(switch, "jumps there")
                .report();
        }
        if let Some(missing) = is_covered.iter().position(|&is_covered| !is_covered) {
            let name = types.text(declaration.members[missing].name);
            self.reject(
                switch,
                format!("the switch has no case for `{name}`, and no default"),
            );
        }
    }
}
