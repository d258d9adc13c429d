//! Fields, elements and cases.

use crate::ir::{Inst, Opcode, Row};
use crate::types::{DeclKind, Type, TypeKind};
use crate::verify::Verifier;
use crate::verify::finding::count;

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_aggregate(&self, inst: Inst) {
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

    #[inline(never)]
    pub(super) fn check_case(&self, inst: Inst) {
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

    #[inline(never)]
    pub(super) fn check_member(&self, inst: Inst) {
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

    pub(super) fn check_element(&self, inst: Inst) {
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

    #[inline(never)]
    pub(super) fn check_switch(&self, switch: Inst) {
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
