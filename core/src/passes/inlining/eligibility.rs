//! Which calls are inlined.

use rustc_hash::FxHashMap;

use super::reason::Refusal;
use super::substitution::Substitution;
use super::{Site, lowering};
use crate::ir::{Func, FuncId, Inst, Opcode, Value};
use crate::limits;
use crate::types::Convention;
use crate::verify::verify_function;

/// The array operations that Swift's loop passes recognize by their calls.
const ARRAY_PRIMITIVES: &[&str] = &[
    "init.empty",
    "props.isNativeTypeChecked",
    "check_subscript",
    "check_index",
    "get_count",
    "get_capacity",
    "get_element",
    "get_element_address",
    "make_mutable",
    "end_mutation",
    "mutate_unknown",
];

/// The function that a value refers to, if it asks to be inlined.
pub fn marked_function(func: Func, reference: Value) -> Option<FuncId> {
    func.referenced_function(reference).filter(|&id| {
        let callee = func.module.func(id);
        callee.has_attribute("always_inline") || callee.has_attribute("heuristic_always_inline")
    })
}

/// Decides for the calls of one function.
#[derive(Default)]
pub struct Judge {
    sizes: FxHashMap<FuncId, Result<usize, Refusal>>,
}

impl Judge {
    pub fn admit(&mut self, caller: Func, call: Inst, id: FuncId) -> Result<Site, Refusal> {
        let callee = caller.module.func(id);
        let size = self
            .sizes
            .entry(id)
            .or_insert_with(|| check_callee(caller, id))
            .clone()?;
        check_call(caller, call, callee)?;
        refuse_if(
            caller.module.inlined_insts + size > limits::INLINED_MODULE,
            Refusal::ModuleTooLarge,
        )?;
        let substitution = Substitution::for_call(caller, call, callee)?;
        Ok(Site {
            call,
            callee: caller.module.functions[id].clone(),
            size,
            substitution,
        })
    }
}

fn refuse_if(condition: bool, refusal: Refusal) -> Result<(), Refusal> {
    if condition { Err(refusal) } else { Ok(()) }
}

/// What holds for every call from this caller. Gives the number of the callee's instructions.
fn check_callee(caller: Func, id: FuncId) -> Result<usize, Refusal> {
    let callee = caller.module.func(id);
    let mut attributes = callee
        .function
        .attributes
        .iter()
        .map(|&each| callee.types().text(each));
    if let Some(attribute) = attributes.find(|attribute| waits_for_later(attribute)) {
        return Err(Refusal::WaitsForLater(attribute.into()));
    }
    refuse_if(callee.entry().is_none(), Refusal::NoBody)?;
    refuse_if(callee.has_attribute("Onone"), Refusal::CalleeNotOptimized)?;
    refuse_if(callee.name() == caller.name(), Refusal::Recursive)?;
    let is_serialized = |func: Func| func.has_attribute("serialized");
    refuse_if(
        is_serialized(caller) && !is_serialized(callee),
        Refusal::NotSerialized,
    )?;
    let lowers = callee.function.has_ownership && !caller.function.has_ownership;
    refuse_if(
        caller.function.has_ownership && !callee.function.has_ownership,
        Refusal::NoOwnership,
    )?;

    let size = callee.all_insts().take(limits::INLINED_CALLEE + 1).count();
    refuse_if(size > limits::INLINED_CALLEE, Refusal::CalleeTooLarge)?;
    if let Some(error) = verify_function(caller.module, id)
        .into_iter()
        .find(|found| found.is_error())
    {
        return Err(Refusal::Invalid(error.message));
    }
    for inst in callee.all_insts() {
        let called = (callee.opcode(inst).is_full_apply()).then(|| callee[inst].operand(0));
        refuse_if(
            called.and_then(|value| marked_function(callee, value)) == Some(id),
            Refusal::Recursive,
        )?;
        if callee.opcode(inst) == Opcode::Unknown || (lowers && !lowering::can_lower(callee, inst))
        {
            return Err(Refusal::Opaque(callee.opcode_name(inst).into()));
        }
    }
    let count = |opcode| {
        callee
            .all_insts()
            .filter(|&inst| callee.opcode(inst) == opcode)
            .count()
    };
    refuse_if(count(Opcode::Yield) > 1, Refusal::Several(Opcode::Yield))?;
    refuse_if(count(Opcode::Return) > 1, Refusal::Several(Opcode::Return))?;
    Ok(size)
}

/// Whether an attribute tells other passes something about calls, which inlining would lose.
fn waits_for_later(attribute: &str) -> bool {
    match attribute
        .strip_prefix("_semantics ")
        .map(|name| name.trim_matches('"'))
    {
        Some(name) => {
            name.starts_with("availability")
                || name.starts_with("inline_late")
                || name
                    .strip_prefix("array.")
                    .is_some_and(|name| ARRAY_PRIMITIVES.contains(&name))
        }
        None => matches!(
            attribute,
            "readnone" | "readonly" | "releasenone" | "readwrite"
        ),
    }
}

fn check_call(caller: Func, call: Inst, callee: Func) -> Result<(), Refusal> {
    let (Some(seen), Some(own)) = (caller.callee_signature(call), callee.signature()) else {
        return Err(Refusal::Mismatch);
    };
    let conventions = |signature: &crate::types::Signature| {
        let lists = [
            &signature.arguments,
            &signature.direct_results,
            &signature.yields,
        ];
        lists.map(|list| {
            list.iter()
                .map(|passed| passed.convention)
                .collect::<Vec<_>>()
        })
    };
    let parameters = callee
        .entry()
        .map_or(0, |entry| callee.arguments(entry).len());
    let agrees = conventions(&seen) == conventions(&own)
        && own.arguments.len() == parameters
        && caller[call].operands.len() == parameters + 1;
    refuse_if(!agrees, Refusal::Mismatch)?;
    let is_borrowed = |convention| {
        matches!(
            convention,
            Convention::Guaranteed | Convention::GuaranteedAddress
        )
    };
    let lends = own
        .direct_results
        .iter()
        .any(|result| is_borrowed(result.convention));
    refuse_if(lends, Refusal::BorrowedResult)?;
    if let Some(token) = caller.coroutine_token(call) {
        let ends = [Opcode::EndApply, Opcode::AbortApply];
        for opcode in ends {
            refuse_if(
                caller.users_with(token, opcode).count() > 1,
                Refusal::Several(opcode),
            )?;
        }
        let mut others = caller
            .users(token)
            .filter(|&user| !ends.contains(&caller.opcode(user)));
        if let Some(user) = others.find(|&user| caller.opcode(user) != Opcode::EndBorrow) {
            return Err(Refusal::TokenUsed(user));
        }
    }
    refuse_if(
        names_dynamic_self(callee) && !passes_own_self(caller, call),
        Refusal::DynamicSelf,
    )
}

fn names_dynamic_self(func: Func) -> bool {
    let types = func.types();
    types.find_symbol("@dynamic_self").is_some()
        && func.all_insts().any(|inst| {
            let mut written = func[inst].types().chain(func[inst].swift_types());
            written.any(|ty| {
                types.contains(ty, &mut |part| types.under(part, "@dynamic_self").is_some())
            })
        })
}

/// Whether the caller is a method that passes on its own `self`, so that `Self` means the same in both.
fn passes_own_self(caller: Func, call: Inst) -> bool {
    let types = caller.types();
    let is_method = types
        .as_function(caller.function.ty)
        .and_then(|function| types.representation(function))
        .is_some_and(|representation| representation.ends_with("method"));
    let uncast = |&value: &Value| {
        let data = &caller[caller.defining_inst(value)?];
        use Opcode::*;
        matches!(
            data.opcode,
            Upcast | UncheckedRefCast | UncheckedTrivialBitCast | BeginBorrow | CopyValue
        )
        .then(|| data.operand(0))
    };
    let passed = std::iter::successors(caller[call].operand_values().next_back(), uncast).last();
    is_method
        && passed
            == caller
                .entry()
                .and_then(|entry| caller.arguments(entry).last())
}
