//! A function together with its module: what analyses and passes read.

use std::ops::Deref;
use std::rc::Rc;

use super::{
    Block, Body, Definition, Field, Flag, FuncId, Function, Inst, InstData, Module, Name, Opcode,
    Ownership, Use, Value,
};
use crate::types::{Facts, Passed, Signature, Type, Types};

#[derive(Clone, Copy)]
pub struct Func<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
}

impl Deref for Func<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.function.body
    }
}

impl<'a> Func<'a> {
    /// For iterators that must outlive this copy of the handle.
    pub fn body(self) -> &'a Body {
        &self.function.body
    }

    pub fn types(self) -> &'a Types {
        &self.module.types
    }

    pub fn name(self) -> &'a str {
        self.types().text(self.function.name)
    }

    /// The demangled name from the compiler's comment above the function, or else its own.
    pub fn title(self) -> &'a str {
        let comments = self.module.text(self.function.comments.above).lines();
        let mut lines = comments.filter_map(|line| line.trim().strip_prefix("// "));
        let is_mangled = ["$s", "$S", "$e", "_T"]
            .iter()
            .any(|prefix| self.name().starts_with(prefix));
        let demangled = lines.rfind(|line| {
            !["Isolation:", "clang name:", "CHECK"]
                .iter()
                .any(|other| line.starts_with(other))
        });
        demangled.filter(|_| is_mangled).unwrap_or(self.name())
    }

    pub fn has_attribute(self, attribute: &str) -> bool {
        self.function
            .attributes
            .iter()
            .any(|&each| self.types().text(each) == attribute)
    }

    /// Whether its body belongs to another module.
    pub fn is_external(self) -> bool {
        self.function
            .linkage
            .is_some_and(|linkage| self.types().text(linkage).ends_with("_external"))
    }

    /// Its own signature. `None` if its type is not a function type.
    pub fn signature(self) -> Option<Rc<Signature>> {
        self.types().signature(self.function.ty, &[])
    }

    /// What is known of a canonical type under this function's generic parameters.
    pub fn facts(self, ty: Type) -> Facts {
        self.types().facts(ty, self.function.ty)
    }

    pub fn ty(self, value: Value) -> Type {
        self[value].ty
    }

    pub fn is_address(self, value: Value) -> bool {
        self.types().is_address(self.ty(value))
    }

    pub fn ownership(self, value: Value) -> Ownership {
        self[value].ownership
    }

    /// The instruction that defines `value`, if it has this opcode.
    pub fn defined_by(self, value: Value, opcode: Opcode) -> Option<&'a InstData> {
        let inst = self.defining_inst(value)?;
        (self.opcode(inst) == opcode).then(|| &self.body()[inst])
    }

    pub fn users_with(
        self,
        value: Value,
        opcode: Opcode,
    ) -> impl DoubleEndedIterator<Item = Inst> + use<'a> {
        self.body()
            .users(value)
            .filter(move |&user| self.opcode(user) == opcode)
    }

    /// With its `%`.
    pub fn value_name(self, value: Value) -> String {
        match self[value].name {
            Name::Number(number) => format!("%{number}"),
            Name::Text(text) => format!("%{}", self.types().text(text)),
            Name::Missing if self[value].definition == Definition::Undef => "undef".into(),
            Name::Missing => "%_".into(),
        }
    }

    pub fn block_name(self, block: Block) -> &'a str {
        self.types().text(self[block].name)
    }

    pub fn is_function_argument(self, value: Value) -> bool {
        self.entry()
            .is_some_and(|entry| self[value].definition == Definition::Argument(entry))
    }

    /// How the function receives one of its arguments.
    pub fn passed_as(self, argument: Value) -> Option<Passed> {
        let (index, _) = self
            .argument(argument)
            .filter(|_| self.is_function_argument(argument))?;
        self.signature()?.arguments.get(index).copied()
    }

    /// The signature that a call or `partial_apply` uses, with its generic arguments put in.
    pub fn callee_signature(self, call: Inst) -> Option<Rc<Signature>> {
        let (mut callee, mut args) = (None, Vec::new());
        for field in &self[call].fields {
            match *field {
                Field::SwiftType(arg) => args.push(arg),
                Field::Type(ty) => callee = callee.or(Some(ty)),
                _ => {}
            }
        }
        self.types().signature(callee?, &args)
    }

    /// Which of the callee's arguments an operand of a call or `partial_apply` is; `None` for the callee itself.
    pub fn callee_argument_index(self, operand: Use) -> Option<usize> {
        let call = &self[operand.user];
        let index = (operand.index as usize).checked_sub(1)?;
        match call.opcode {
            Opcode::PartialApply => {
                let all = self
                    .types()
                    .signature(call.types().next()?, &[])?
                    .arguments
                    .len();
                Some(all.checked_sub(call.operands.len() - 1)? + index)
            }
            opcode => opcode.is_full_apply().then_some(index),
        }
    }

    /// The convention and unsubstituted type of an argument of a call, `partial_apply` or `yield`.
    pub fn passed_by(self, operand: Use) -> Option<Passed> {
        if self.opcode(operand.user) == Opcode::Yield {
            return self
                .signature()?
                .yields
                .get(operand.index as usize)
                .copied();
        }
        let index = self.callee_argument_index(operand)?;
        self.types()
            .signature(self[operand.user].types().next()?, &[])?
            .arguments
            .get(index)
            .copied()
    }

    /// The function of this module that `value` is a plain reference to.
    pub fn referenced_function(self, value: Value) -> Option<FuncId> {
        self.module.function_with(
            self.defined_by(value, Opcode::FunctionRef)?
                .globals()
                .next()?,
        )
    }

    /// The index of a `tuple_extract`, `tuple_element_addr` or `project_box`.
    pub fn element_index(self, inst: Inst) -> Option<usize> {
        self.types().text(self[inst].tokens().next()?).parse().ok()
    }

    /// The name of a `builtin`, without quotes.
    pub fn builtin_name(self, inst: Inst) -> Option<&'a str> {
        let name = self[inst]
            .tokens()
            .next()
            .filter(|_| self.opcode(inst) == Opcode::Builtin)?;
        Some(self.types().text(name).trim_matches('"'))
    }

    pub fn is_on_stack_closure(self, inst: Inst) -> bool {
        self.opcode(inst) == Opcode::PartialApply && self[inst].has(Flag::OnStack)
    }
}
