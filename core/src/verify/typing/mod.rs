//! Types of operands, arguments and results, wherever the text proves a mismatch.

mod calls;
mod members;

use super::Verifier;
use crate::ir::{Inst, Opcode, Use, Value};
use crate::table::TypeRule;
use crate::types::{Type, TypeKind};

impl Verifier<'_> {
    pub(super) fn check_entry_types(&self) {
        let func = self.func;
        let own = func.signature().expect("the structure is sound");
        for (argument, passed) in func.arguments(self.order[0]).zip(&own.arguments) {
            self.expect_argument(argument, passed.ty, "the function's type passes");
        }
    }

    pub(super) fn check_types(&self, inst: Inst) {
        let func = self.func;
        for (operand, data) in func.operands(inst).zip(&func[inst].operands) {
            if let Some(written) = data.written.filter(|&it| it != func.ty(data.value)) {
                self.expect(operand, func.types().canonical(written), "it is written as");
            }
        }
        self.check_categories(inst);
        self.check_operand_types(inst);
    }

    /// A name that nothing declares may be an alias of any type, though never of an address.
    fn surely_differ(&self, left: Type, right: Type) -> bool {
        let types = self.func.types();
        if left == right {
            return false;
        }
        self.has_doubts.set(true);
        if left == Type::UNKNOWN || right == Type::UNKNOWN {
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

    #[inline]
    fn expect(&self, operand: Use, wanted: Type, because: &str) {
        let value = self.func.used_value(operand);
        if self.func.ty(value) != wanted {
            self.report_if_different(operand, value, wanted, because);
        }
    }

    #[cold]
    fn report_if_different(&self, operand: Use, value: Value, wanted: Type, because: &str) {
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
}
