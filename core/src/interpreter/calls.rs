//! Calls, closures and returns.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::data::*;
use super::dispatch::Bindings;
use super::machine::{Caller, Current, Frame, Machine, Task};
use super::value::{Address, SlotName, Tenure, Val};
use crate::ir::{Flag, Func, FuncId, Inst, Opcode, Value};
use crate::types::{Convention, Passed, Signature, Symbol, Type};

/// The types that a call or `partial_apply` is written with, generic parameters filled in.
#[derive(Clone)]
pub struct CallTypes {
    pub signature: Rc<Signature>,
    pub generic_arguments: Vec<Type>,
}

/// The captured values are the slots of the closure's object.
pub struct Closure {
    callee: Val,
    types: CallTypes,
    captures: Vec<Passed>,
}

/// A call with its closures unpacked.
pub struct Call {
    pub target: Target,
    pub types: CallTypes,
    pub arguments: Vec<Val>,
}

pub enum Target {
    Body(FuncId, Bindings),
    Declared(Symbol),
    /// A made-up closure.
    Invented(ObjectId),
}

impl Machine {
    fn call_types(&self, at: Current) -> Flow<CallTypes> {
        let generic_arguments: Vec<_> = at.data.swift_types().map(|ty| self.resolve(ty)).collect();
        let ty = self.resolve(at.data.types().next().unwrap_or(Type::UNKNOWN));
        let signature = self.module.types.signature(ty, &generic_arguments);
        Ok(CallTypes {
            signature: signature.ok_or_else(|| unsupported("its type is not a function type"))?,
            generic_arguments,
        })
    }

    pub(super) fn apply(&mut self, at: Current) -> Flow {
        let (callee, types) = (self.operand(at, 0)?, self.call_types(at)?);
        let arguments = self.operands_from(at, 1)?;
        self.note_handover(&types.signature, &arguments)?;
        if types.signature.callee == Convention::Owned {
            self.destroy(callee.clone());
        }
        let call = self.unpack(callee, types, arguments)?;
        match call.target {
            Target::Body(id, bindings) => {
                self.enter(id, bindings, call.arguments, Caller::Instruction)
            }
            _ => self.call_outside(at, call),
        }
    }

    fn note_handover(&mut self, signature: &Signature, arguments: &[Val]) -> Flow {
        let mut consumed = Vec::new();
        for (passed, argument) in signature.arguments.iter().zip(arguments) {
            self.require_usable(argument)?;
            if passed.convention.consumes() {
                let value = self.passed_value(*passed, argument)?;
                consumed.extend(self.instances_held_by(&value));
            }
        }
        self.frame_mut().handing_over = Some((self.record.last_barrier(), consumed));
        Ok(())
    }

    /// The argument itself, or what it points to if it is passed indirectly.
    pub(super) fn passed_value(&mut self, passed: Passed, argument: &Val) -> Flow<Val> {
        match argument {
            Val::Address(address) if passed.convention.is_indirect() => self.peek(address),
            _ => Ok(argument.clone()),
        }
    }

    pub(super) fn unpack(
        &mut self,
        mut callee: Val,
        mut types: CallTypes,
        mut arguments: Vec<Val>,
    ) -> Flow<Call> {
        let target = loop {
            if let Val::Function {
                name,
                is_dispatched,
            } = callee
            {
                let Some(id) = self.defined_function(name) else {
                    break Target::Declared(name);
                };
                let args = &types.generic_arguments;
                let own = self
                    .module
                    .types
                    .as_function(self.module.func(id).function.ty);
                let bindings = match is_dispatched {
                    true => self.bindings_for_call(id, &types.signature, args),
                    false => own.map(|own| own.generics.bind(args)).unwrap_or_default(),
                };
                break Target::Body(id, bindings);
            }
            if let Val::Undef = callee {
                break Target::Declared(self.module.types.symbol("undef"));
            }
            let id = callee
                .referent()
                .ok_or_else(|| callee.is_not("a function"))?;
            self.require_allocated(id)?;
            let Some(closure) = self.objects[id].closure.clone() else {
                break Target::Invented(id);
            };
            for (index, &passed) in closure.captures.iter().enumerate() {
                arguments.push(self.captured_argument(id, index, passed)?);
            }
            self.fuel_used += 1 + closure.captures.len() as u64 / 8;
            (callee, types) = (closure.callee.clone(), closure.types.clone());
        };
        Ok(Call {
            target,
            types,
            arguments,
        })
    }

    /// Whether calling the value would run code of this text.
    pub(super) fn has_body<'a>(&'a self, mut callee: &'a Val) -> bool {
        while let Some(closure) = callee
            .referent()
            .and_then(|id| self.objects[id].closure.as_ref())
        {
            callee = &closure.callee;
        }
        matches!(*callee, Val::Function { name, .. } if self.defined_function(name).is_some())
    }

    /// The closure keeps its captures, so a callee that consumes one gets a copy.
    fn captured_argument(&mut self, closure: ObjectId, index: usize, passed: Passed) -> Flow<Val> {
        let ty = self.module.types.object(passed.ty);
        let slot = Address::new(closure, SlotName::Index(index as i64), ty);
        let stored = self.peek(&slot)?;
        let is_moved_in = self.objects[closure].owns_its_slots() && moves_into_closure(passed);
        let argument = if is_moved_in { slot.into() } else { stored };
        if !passed.convention.consumes() {
            return Ok(argument);
        }
        let copy = self.passed_value(passed, &argument)?;
        self.retain(&copy)?;
        match passed.convention.is_indirect() {
            true => self.temporary(ty, copy),
            false => Ok(copy),
        }
    }

    /// The address of a value for the call that is about to begin.
    pub(super) fn temporary(&mut self, ty: Type, value: Val) -> Flow<Val> {
        let address = self.allocate_slot(ObjectKind::Stack, ty, "temporary")?;
        self.replace(&address, value)?;
        self.tasks.push(Task::Free(address.object));
        Ok(address.into())
    }

    pub(super) fn partial_apply(&mut self, at: Current) -> Flow {
        let (types, values) = (self.call_types(at)?, self.operands_from(at, 1)?);
        let parameters = &types.signature.arguments;
        let first = parameters.len().checked_sub(values.len());
        let captures =
            parameters[first.ok_or_else(|| unsupported("it binds too many arguments"))?..].to_vec();
        let escapes = !at.data.has(Flag::OnStack);
        let id = self.allocate(ObjectKind::Closure, Type::UNKNOWN, "closure", escapes)?;
        for (index, (value, &passed)) in values.into_iter().zip(&captures).enumerate() {
            self.require_usable(&value)?;
            let stored = match &value {
                Val::Address(address) if escapes && moves_into_closure(passed) => {
                    self.take(address)?
                }
                _ => value,
            };
            self.objects[id].put(SlotName::Index(index as i64), stored, true);
        }
        self.objects[id].closure = Some(Rc::new(Closure {
            callee: self.operand(at, 0)?,
            types,
            captures,
        }));
        let callee = self.operand(at, 0)?;
        if callee.needs_destroy() {
            self.objects[id].put(SlotName::Index(-1), callee, true);
        }
        self.define(
            at,
            if escapes {
                Val::Strong(id)
            } else {
                Val::Uncounted(id)
            },
        )
    }

    pub(super) fn enter(
        &mut self,
        id: FuncId,
        bindings: Bindings,
        mut arguments: Vec<Val>,
        caller: Caller,
    ) -> Flow {
        let module = self.module.clone();
        let func = module.func(id);
        let start = func
            .entry()
            .and_then(|entry| Some((entry, func.first(entry)?)));
        let (entry, first) =
            start.ok_or_else(|| unsupported(format!("`@{}` is empty", func.name())))?;
        let mut lexical = FxHashMap::default();
        let signature = func.signature();
        let conventions = signature.iter().flat_map(|signature| &signature.arguments);
        for ((name, argument), passed) in func.arguments(entry).zip(&mut arguments).zip(conventions)
        {
            let is_lexical = is_lexical_argument(func, name);
            if let Val::Address(address) = argument
                && passed.convention.is_indirect()
            {
                self.receive_address(Rc::make_mut(address), passed.convention, is_lexical)?;
            }
            let is_held = matches!(
                passed.convention,
                Convention::Owned | Convention::Guaranteed | Convention::InGuaranteed
            );
            if is_lexical && is_held {
                lexical.insert(name, self.record.last_barrier());
            }
        }
        self.push_frame(Frame {
            lexical,
            bindings,
            ..Frame::new(id, caller, func, first)
        })?;
        self.jump(func, entry, arguments)
    }

    fn receive_address(
        &mut self,
        address: &mut Address,
        convention: Convention,
        is_lexical: bool,
    ) -> Flow {
        address.is_barrier = false;
        match convention {
            Convention::Inout => self.lend_exclusively(address)?,
            Convention::InoutAliasable => {}
            _ if convention.consumes() => {
                self.lend_exclusively(address)?;
                self.objects[address.object].written_at = self.record.last_barrier();
                address.tenure = if is_lexical {
                    Tenure::Lexical
                } else {
                    Tenure::Plain
                };
            }
            _ => address.tenure = Tenure::Plain,
        }
        Ok(())
    }

    /// Ends the innermost frame with a result or an error.
    pub(super) fn leave(&mut self, at: Current, value: Val, threw: bool) -> Flow {
        self.require_usable(&value)?;
        for argument in at
            .func
            .entry()
            .into_iter()
            .flat_map(|entry| at.func.arguments(entry))
        {
            if self.frame().lexical.contains_key(&argument) {
                self.end_lexical_value(at.func, argument);
            }
        }
        match self.pop_frame().caller {
            Caller::Instruction => {
                let call = self.waiting_call(at.func);
                self.deliver(call, value, threw)
            }
            Caller::Outside => {
                self.result = Some((value, threw));
                Ok(())
            }
            Caller::Release(_) => {
                self.location = self.frames.last().map(Frame::location).or(self.location);
                Ok(())
            }
        }
    }

    /// The instruction of the innermost frame that a callee has just come back to.
    pub(super) fn waiting_call<'a>(&mut self, callee: Func<'a>) -> Current<'a> {
        let Location { function, inst } = self.frame().location();
        let func = callee.module.func(function);
        let data = &func.body()[inst];
        Current { func, inst, data }
    }

    pub(super) fn deliver(&mut self, call: Current, value: Val, threw: bool) -> Flow {
        match call.data.opcode {
            Opcode::TryApply => self.take_edge(call, threw.into(), vec![value]),
            Opcode::BeginApply => Err(unsupported("the coroutine ends before it yields")),
            Opcode::Apply if threw => {
                Err(Ending::Trapped.because("a call that must not throw threw"))
            }
            _ => self.define(call, value),
        }
    }
}

impl Frame {
    pub fn new(function: FuncId, caller: Caller, func: Func, first: Inst) -> Frame {
        Frame {
            function,
            caller,
            current: first,
            next: Some(first),
            values: vec![None; func.value_capacity()],
            bindings: Bindings::new(),
            opened: FxHashMap::default(),
            coroutines: FxHashMap::default(),
            lexical: FxHashMap::default(),
            handing_over: None,
        }
    }

    fn location(&self) -> Location {
        Location {
            function: self.function,
            inst: self.current,
        }
    }
}

/// Whether an escaping closure takes the value out of the address that it is given.
fn moves_into_closure(passed: Passed) -> bool {
    passed.convention.is_indirect() && !passed.convention.is_inout()
}

fn is_lexical_argument(func: Func, argument: Value) -> bool {
    let has = |flag| {
        func.argument(argument)
            .is_some_and(|(_, data)| data.flags.contains(&flag))
    };
    func.function.has_ownership
        && !has(Flag::EagerMove)
        && (has(Flag::LexicalArgument) || func.facts(func.ty(argument)).lexical == Some(true))
}
