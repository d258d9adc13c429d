//! What crosses a call, from either side.

use std::iter::successors;

use crate::ir::{Flag, Inst, Opcode, Value};
use crate::types::Type;
use crate::verify::Verifier;

/// How many copies of a callee are seen through, so that calling each of a long chain stays linear.
const LONGEST_CHAIN: usize = 32;

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_handed_back(&self, exit: Inst) {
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

    #[inline(never)]
    pub(super) fn check_reference(&self, reference: Inst) {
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

    /// The types that inference gives to other function values are not lowered as Swift's are.
    fn has_exact_type(&self, callee: Value) -> bool {
        let func = self.func;
        let source = |&value: &Value| {
            let data = &func[func.defining_inst(value)?];
            matches!(
                data.opcode,
                Opcode::CopyValue | Opcode::BeginBorrow | Opcode::MoveValue
            )
            .then(|| data.operand(0))
        };
        successors(Some(callee), source)
            .take(LONGEST_CHAIN)
            .any(|value| {
                func.defined_by(value, Opcode::FunctionRef).is_some()
                    || func.is_function_argument(value)
            })
    }

    #[inline(never)]
    pub(super) fn check_call(&self, call: Inst) {
        let (func, data) = (self.func, &self.func[call]);
        let signature = func.callee_signature(call).expect("the structure is sound");
        let callee = data.operand(0);
        let written = data.types().next().map(|ty| func.types().canonical(ty));
        if written.is_some_and(|written| self.signatures_differ(written, func.ty(callee)))
            && self.has_exact_type(callee)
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
            Opcode::Apply if signature.error.is_some() && !data.has(Flag::Nothrow) => self.reject(
                call,
                "the callee can throw, so it needs `try_apply` or `apply [nothrow]`",
            ),
            Opcode::Apply if !signature.yields.is_empty() => {
                self.reject(call, "the callee is a coroutine, so it needs `begin_apply`")
            }
            _ => {}
        }
    }
}
