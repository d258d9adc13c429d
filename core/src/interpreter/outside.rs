//! The world outside the text: the caller of the function that runs, and functions without a body.
//!
//! It does the least that the conventions allow. It releases what it is given, leaves `@inout`
//! values as they are, and makes up what it must provide. Whether it calls a closure is a choice.

use std::rc::Rc;

use super::calls::{Call, CallTypes, Target};
use super::coroutines::Suspended;
use super::data::*;
use super::describe::Naming;
use super::heap::Life;
use super::invent::Origin;
use super::machine::{Caller, Current, Machine, Task};
use super::value::Val;
use crate::ir::{Func, Opcode};
use crate::types::{Convention, Passed, Signature};

pub struct OutsideCall {
    callee: Val,
    signature: Rc<Signature>,
    key: Key,
    /// `None` for the function that the run is of.
    closure_name: Option<String>,
}

impl Machine {
    pub(super) fn call_entry(&mut self) -> Flow {
        let func = self.module.func(self.entry);
        let signature = func.signature().filter(|_| func.entry().is_some());
        let missing = || unsupported(format!("`@{}` has no body to run", func.name()));
        let call = OutsideCall {
            signature: signature.ok_or_else(missing)?,
            callee: Val::Function {
                name: func.function.name,
                is_dispatched: true,
            },
            key: Key::default(),
            closure_name: None,
        };
        self.call_from_outside(Rc::new(call))
    }

    pub(super) fn call_from_outside(&mut self, call: Rc<OutsideCall>) -> Flow {
        let mut arguments = Vec::new();
        for (index, &passed) in call.signature.arguments.iter().enumerate() {
            let func = self.module.func(self.entry);
            let own = func
                .entry()
                .and_then(|entry| func.arguments(entry).nth(index));
            let subject = match (&call.closure_name, own) {
                (None, Some(own)) => format!("`{}`", func.value_name(own)),
                _ => format!("argument {index}"),
            };
            arguments.push(self.provide(passed, &Origin::new(call.key.with(index), subject))?);
        }
        self.tasks
            .push(Task::FinishOutsideCall(call.clone(), arguments.clone()));
        let types = CallTypes {
            signature: call.signature.clone(),
            generic_arguments: Vec::new(),
        };
        let unpacked = self.unpack(call.callee.clone(), types, arguments)?;
        match unpacked.target {
            Target::Body(id, bindings) => {
                self.enter(id, bindings, unpacked.arguments, Caller::Outside)
            }
            _ => Err(unsupported("the closure has no body")),
        }
    }

    /// An argument or a yielded value.
    fn provide(&mut self, passed: Passed, origin: &Origin) -> Flow<Val> {
        if !passed.convention.is_indirect() {
            return self.invent(passed.ty, origin);
        }
        let ty = self.module.types.object(passed.ty);
        let address =
            self.allocate_slot(ObjectKind::Stack, ty, &origin.subject.replace('`', ""))?;
        if !passed.convention.is_out() {
            let value = self.invent(ty, origin)?;
            self.replace(&address, value)?;
        }
        Ok(address.into())
    }

    /// Takes back what was provided, and gives the values that the outside now has to release.
    fn reclaim(&mut self, passed: Passed, provided: &Val, is_filled: bool) -> Flow<Option<Val>> {
        let value = self.passed_value(passed, provided)?;
        if let Val::Address(address) = provided
            && passed.convention.is_indirect()
        {
            if is_filled && value.has_hole() {
                return Err(self.uninitialized(address.object));
            }
            self.free(address.object)?;
        }
        if is_filled {
            self.require_usable(&value)?;
        }
        Ok(is_filled.then_some(value))
    }

    pub(super) fn finish_outside_call(&mut self, call: &OutsideCall, provided: Vec<Val>) -> Flow {
        let (result, threw) = self.result.take().unwrap_or((Val::Undef, false));
        let signature = &call.signature;
        let (mut given, mut changed, mut owned) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (&passed, provided)) in signature.arguments.iter().zip(&provided).enumerate() {
            let is_filled = match passed.convention.is_out() {
                true => threw == is_indirect_error(signature, index),
                false => !passed.convention.consumes(),
            };
            let value = self.reclaim(passed, provided, is_filled)?;
            if passed.convention.is_out() {
                given.extend(value.clone().map(|value| (passed, value)));
            } else if passed.convention.is_inout() {
                changed.extend(value.clone());
            }
            owned.extend(value);
        }
        let error = signature.error.filter(|error| !error.convention.is_out());
        let direct = if threw {
            error.as_slice()
        } else {
            &signature.direct_results
        };
        for (index, &passed) in direct.iter().enumerate() {
            let value = if direct.len() == 1 {
                result.clone()
            } else {
                result.part(index)?
            };
            owned.extend(passed.convention.consumes().then(|| value.clone()));
            given.push((passed, value));
        }
        let values = given.iter().map(|(_, value)| value.clone()).collect();
        self.report_exit(call, threw, Val::results(values)?, changed);
        let is_deinit = call.closure_name.is_none() && destroys_self(self.module.func(self.entry));
        if let Some(dying) = provided
            .last()
            .and_then(Val::referent)
            .filter(|_| is_deinit)
        {
            owned.retain(|value| value.referent() != Some(dying));
            self.free(dying)?;
        }
        self.destroy_in_order(owned.into_iter());
        if call.closure_name.is_none() {
            self.offer_closures(&given, call.key, "the caller");
        }
        Ok(())
    }

    fn report_exit(&mut self, call: &OutsideCall, threw: bool, result: Val, mut changed: Vec<Val>) {
        let verb = if threw { "throw" } else { "return" };
        let mut text = format!("{verb} {}", self.describe(&result));
        if let Some(name) = &call.closure_name {
            text += &format!(" from {name}");
        }
        if !changed.is_empty() {
            text += &format!(
                ", leaving {} in @inout",
                self.describe_all(&changed, Naming::Display)
            );
        }
        self.emit(EventKind::Exit, None, text);
        changed.push(result);
        let memory = call.closure_name.is_none().then(|| self.outside_memory());
        self.observe(verb, &changed, memory.unwrap_or_default(), false);
    }

    /// Covers what the program has stored in globals, behind pointers and in made-up objects.
    fn outside_memory(&self) -> Key {
        let visible = self.objects.values().filter(|object| {
            matches!(object.kind, ObjectKind::Global | ObjectKind::Outside)
                || (object.invented.is_some() && object.life == Life::Alive)
        });
        let mut stored: Vec<_> = visible
            .map(|object| (object.key, self.stored_in(object)))
            .filter(|(_, stored)| !stored.is_empty())
            .collect();
        stored.sort_unstable();
        Key::default().with(stored)
    }

    /// Lets the outside call each closure that it has been given, before it releases anything.
    fn offer_closures(&mut self, given: &[(Passed, Val)], key: Key, receiver: &str) {
        for (index, (passed, value)) in given.iter().enumerate().rev() {
            let ty = self.module.types.object(passed.ty);
            let signature = self.module.types.signature(ty, &[]);
            let Some(signature) = signature.filter(|_| self.has_body(value)) else {
                continue;
            };
            let (key, name) = (key.with(("closure", index)), self.describe(value));
            let subject = format!("what {receiver} does with the closure");
            if self.choose_between(key, &subject, ["ignores it", "calls it"]) {
                self.tasks.push(Task::CallFromOutside(Rc::new(OutsideCall {
                    callee: value.clone(),
                    signature,
                    key,
                    closure_name: Some(name),
                })));
            }
        }
    }

    /// Receives the arguments of a call or a yield, and gives the values in them.
    fn receive(&mut self, conventions: &[Passed], arguments: &[Val]) -> Flow<Vec<(Passed, Val)>> {
        let mut received = Vec::new();
        for (&passed, argument) in conventions.iter().zip(arguments) {
            let value = match argument {
                _ if passed.convention.is_out() => continue,
                Val::Address(address) if passed.convention.is_indirect() => {
                    let value = self.peek(address)?;
                    if value.has_hole() && passed.convention != Convention::InoutAliasable {
                        return Err(self.uninitialized(address.object));
                    }
                    if passed.convention.consumes() {
                        self.take(address)?;
                    }
                    value
                }
                _ => argument.clone(),
            };
            self.require_usable(&value)?;
            self.spend_on(&value);
            received.push((passed, value));
        }
        let consumed = received
            .iter()
            .filter(|(passed, _)| passed.convention.consumes());
        self.destroy_in_order(consumed.map(|(_, value)| value.clone()));
        Ok(received)
    }

    pub(super) fn call_outside(&mut self, at: Current, call: Call) -> Flow {
        let module = at.func.module;
        let (name, identity, is_barrier) = match call.target {
            Target::Declared(name) => {
                let declared = module.function_with(name).map(|id| module.func(id));
                let name = module.types.text(name).to_string();
                (name.clone(), name, declared.is_none_or(may_be_barrier))
            }
            Target::Invented(id) => {
                let closure = &self.objects[id];
                (closure.name.to_string(), format!("{:?}", closure.key), true)
            }
            Target::Body(..) => unreachable!("a function with a body is entered"),
        };
        let signature = &call.types.signature;
        let received = self.receive(&signature.arguments, &call.arguments)?;
        let values: Vec<_> = received.iter().map(|(_, value)| value.clone()).collect();
        let text = format!(
            "call {name}({})",
            self.describe_all(&values, Naming::Display)
        );
        self.emit(EventKind::Call, None, text);
        self.observe(&identity, &values, Key::default(), is_barrier);
        let key = self.record.next_key(("call", identity));
        self.offer_closures(&received, key, &format!("`{name}`"));
        if at.data.opcode == Opcode::BeginApply {
            return self.begin_outside_coroutine(at, signature, key, &name);
        }
        let threw = at.data.opcode == Opcode::TryApply
            && self.choose_between(
                key.with("throws"),
                &format!("`{name}`"),
                ["returns", "throws"],
            );
        let subject = format!("the {} of `{name}`", if threw { "error" } else { "result" });
        let origin = |index: usize| Origin::new(key.with((threw, index)), subject.clone());
        for (index, (passed, argument)) in
            signature.arguments.iter().zip(&call.arguments).enumerate()
        {
            if let Val::Address(address) = argument
                && passed.convention.is_out()
                && threw == is_indirect_error(signature, index)
            {
                let value = self.invent(module.types.object(passed.ty), &origin(index))?;
                self.replace(address, value)?;
            }
        }
        let error = signature.error.filter(|error| !error.convention.is_out());
        let direct = if threw {
            error.as_slice()
        } else {
            &signature.direct_results
        };
        let results = direct
            .iter()
            .zip(signature.indirect_results..)
            .map(|(passed, index)| match passed.convention.consumes() {
                true => self.invent(passed.ty, &origin(index)),
                false => self.invent_kept(passed.ty, &origin(index)),
            });
        let result = Val::results(results.collect::<Flow<_>>()?)?;
        self.deliver(at, result, threw)
    }

    fn begin_outside_coroutine(
        &mut self,
        at: Current,
        signature: &Signature,
        key: Key,
        name: &str,
    ) -> Flow {
        let yields = signature.yields.iter().enumerate().map(|(index, &passed)| {
            let origin = Origin::new(key.with(index), format!("what `{name}` yields"));
            Ok((passed, self.provide(passed, &origin)?))
        });
        let lent: Vec<_> = yields.collect::<Flow<_>>()?;
        let values = lent.iter().map(|(_, value)| value.clone()).collect();
        self.suspend(at, values, Suspended::Outside(name.into(), lent))
    }

    pub(super) fn resume_outside(
        &mut self,
        at: Current,
        name: &str,
        lent: Vec<(Passed, Val)>,
    ) -> Flow {
        let mut values = Vec::new();
        for (passed, provided) in lent {
            values.extend(self.reclaim(passed, &provided, !passed.convention.consumes())?);
        }
        let verb = if at.data.opcode == Opcode::AbortApply {
            "abort"
        } else {
            "resume"
        };
        let text = format!(
            "{verb} {name}({})",
            self.describe_all(&values, Naming::Display)
        );
        self.emit(EventKind::Call, None, text);
        self.observe(verb, &values, Key::default(), false);
        self.destroy_in_order(values.into_iter());
        self.define(at, Val::tuple(Vec::new())?)
    }

    pub(super) fn yield_outside(&mut self, at: Current, values: Vec<Val>) -> Flow {
        let signature = at.func.signature();
        let yields = signature.as_ref().map(|own| own.yields.as_slice());
        let received = self.receive(yields.unwrap_or_default(), &values)?;
        let values: Vec<_> = received.into_iter().map(|(_, value)| value).collect();
        let text = format!("yield {}", self.describe_all(&values, Naming::Display));
        self.emit(EventKind::Exit, None, text);
        self.observe("yield", &values, Key::default(), false);
        let key = self.record.next_key("yield");
        let aborts = self.choose_between(key, "the caller", ["resumes", "aborts"]);
        self.take_edge(at, aborts.into(), Vec::new())
    }
}

/// A `deinit` or ivar destroyer only borrows `self`, but leaves its caller nothing to do but free it.
fn destroys_self(func: Func) -> bool {
    let name = func.name();
    name.starts_with('$') && (name.ends_with("fd") || name.ends_with("fE"))
}

fn is_indirect_error(signature: &Signature, index: usize) -> bool {
    index + 1 == signature.indirect_results
        && signature
            .error
            .is_some_and(|error| error.convention.is_out())
}

/// A function without a body is a deinit barrier unless its declaration limits its effects.
fn may_be_barrier(func: Func) -> bool {
    let mut effects = func
        .function
        .effects
        .iter()
        .map(|&line| func.types().text(line));
    match effects.find(|line| line.starts_with("global:")) {
        Some(line) => line.contains("deinit_barrier"),
        None => !["readnone", "readonly"]
            .iter()
            .any(|each| func.has_attribute(each)),
    }
}
