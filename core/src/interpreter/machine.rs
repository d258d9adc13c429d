//! The machine's state, and the loop that takes one step.

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::coroutines::Suspended;
use super::data::*;
use super::heap::Object;
use super::outside::OutsideCall;
use super::record::{Record, Time};
use super::value::{Address, Val};
use super::{backend, bounds};
use crate::ir::{Block, Definition, Func, FuncId, Inst, InstData, Module, Value};
use crate::types::{Symbol, Type};

/// What waits for a frame's result.
#[derive(Clone)]
pub enum Caller {
    /// The current instruction of the frame below.
    Instruction,
    Outside,
    /// The frame is the deinit of what is named.
    Release(Rc<str>),
}

#[derive(Clone)]
pub struct Frame {
    pub function: FuncId,
    pub caller: Caller,
    /// The instruction that runs or last ran.
    pub current: Inst,
    pub next: Option<Inst>,
    pub values: Vec<Option<Val>>,
    pub bindings: Vec<(Symbol, Type)>,
    /// What each `@opened` type stands for.
    pub opened: FxHashMap<Type, Type>,
    /// By the token of their `begin_apply`.
    pub coroutines: FxHashMap<Value, Suspended>,
    /// Lexical values that have not ended, each with the last barrier before it began.
    pub lexical: FxHashMap<Value, Time>,
    /// The last barrier before the call in progress, and the objects that the call consumes.
    pub handing_over: Option<(Time, Vec<ObjectId>)>,
}

/// What is left to do, the next thing last. It stands in for recursion.
#[derive(Clone)]
pub enum Task {
    /// Run the innermost frame.
    Run,
    Destroy(Val),
    Free(ObjectId),
    EndDeinit,
    CallFromOutside(Rc<OutsideCall>),
    /// Report what a call from outside gave, and release that and what was lent to it.
    FinishOutsideCall(Rc<OutsideCall>, Vec<Val>),
}

/// The instruction that is running.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    pub func: Func<'a>,
    pub inst: Inst,
    pub data: &'a InstData,
}

/// One run of one function. A clone carries on from the same step.
#[derive(Clone)]
pub struct Machine {
    pub(super) module: Rc<Module>,
    pub(super) entry: FuncId,
    pub(super) script: Rc<Script>,
    pub(super) fuel: u64,
    pub(super) fuel_used: u64,
    pub(super) steps: u64,
    pub(super) location: Option<Location>,
    pub(super) frames: Vec<Frame>,
    pub(super) suspended: FxHashMap<u64, Frame>,
    pub(super) frame_values: usize,
    /// `backend` says what this changes.
    pub(super) is_optimized: bool,
    pub(super) held_releases: Vec<Val>,
    pub(super) tasks: Vec<Task>,
    pub(super) objects: PrimaryMap<ObjectId, Object>,
    /// How many objects have had each name.
    pub(super) numbers: FxHashMap<Box<str>, u32>,
    pub(super) globals: FxHashMap<Symbol, ObjectId>,
    /// References that the outside never gives up.
    pub(super) kept_outside: Vec<ObjectId>,
    /// What the last call from outside gave, and whether it threw.
    pub(super) result: Option<(Val, bool)>,
    /// How often each place has made a choice.
    pub(super) visits: FxHashMap<(Option<Location>, String), usize>,
    /// The answer to each cast of a made-up object, which must not change.
    pub(super) failing_casts: FxHashMap<Key, bool>,
    pub(super) choices: Vec<Choice>,
    pub(super) events: Vec<Event>,
    pub(super) record: Record,
    outcome: Option<Outcome>,
}

impl Machine {
    /// Makes up the arguments, and stops before the first instruction.
    pub fn new(module: Rc<Module>, function: FuncId, script: Script, fuel: u64) -> Machine {
        Machine::start(module, function, Rc::new(script), fuel)
    }

    /// The machine at the end of its run.
    pub fn finished(module: &Rc<Module>, function: FuncId, script: Script, fuel: u64) -> Machine {
        let mut machine = Machine::new(module.clone(), function, script, fuel);
        machine.run();
        machine
    }

    fn start(module: Rc<Module>, entry: FuncId, script: Rc<Script>, fuel: u64) -> Machine {
        let mut machine = Machine {
            is_optimized: backend::is_optimized(&module),
            held_releases: Vec::new(),
            module,
            entry,
            script,
            fuel,
            fuel_used: 0,
            steps: 0,
            location: None,
            frames: Vec::new(),
            suspended: FxHashMap::default(),
            frame_values: 0,
            tasks: Vec::new(),
            objects: PrimaryMap::new(),
            numbers: FxHashMap::default(),
            globals: FxHashMap::default(),
            kept_outside: Vec::new(),
            result: None,
            visits: FxHashMap::default(),
            failing_casts: FxHashMap::default(),
            choices: Vec::new(),
            events: Vec::new(),
            record: Record::default(),
            outcome: None,
        };
        let started = machine.call_entry().and_then(|()| machine.settle());
        machine.conclude(started);
        machine
    }

    /// Runs one instruction, and any releases up to the next one. Does nothing once the run has ended.
    pub fn step(&mut self) {
        if self.outcome.is_none() {
            self.steps += 1;
            let stepped = self.run_instruction().and_then(|()| self.settle());
            self.conclude(stepped);
        }
    }

    pub fn run(&mut self) -> &Outcome {
        self.seek(u64::MAX);
        self.outcome.as_ref().expect("fuel ends every run")
    }

    /// Goes to where `step` steps are done, or to the end. Going back runs again from the start.
    pub fn seek(&mut self, step: u64) {
        if step < self.steps {
            *self = Machine::start(
                self.module.clone(),
                self.entry,
                self.script.clone(),
                self.fuel,
            );
        }
        while self.steps < step && self.outcome.is_none() {
            self.step();
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// `None` until the run has ended.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    fn conclude(&mut self, flow: Flow) {
        if let Err(outcome) = flow {
            let at = outcome.at.or(self.location);
            self.outcome = Some(Outcome { at, ..*outcome });
        }
    }

    fn run_instruction(&mut self) -> Flow {
        let module = self.module.clone();
        let frame = self.frame_mut();
        let func = module.func(frame.function);
        let inst = (frame.next).ok_or_else(|| unsupported("the block has no terminator"))?;
        (frame.current, frame.next) = (inst, func.next(inst));
        let function = frame.function;
        self.location = Some(Location { function, inst });
        let data = &func.body()[inst];
        let at = Current { func, inst, data };
        self.fuel_used += 1 + data.operands.len() as u64 / 8;
        self.track_lifetimes(at);
        self.execute(at).map_err(|mut outcome| {
            if outcome.ending == Ending::Unsupported {
                let name = func.opcode_name(inst);
                outcome.message = format!("cannot run `{name}`: {}", outcome.message);
            }
            outcome
        })?;
        self.flush_releases(at);
        Ok(())
    }

    /// Does what comes before the next instruction.
    fn settle(&mut self) -> Flow {
        loop {
            if self.fuel_used > self.fuel {
                return Err(over_limit("instructions", self.fuel));
            }
            if self.events.len() > bounds::EVENTS {
                return Err(over_limit("events", bounds::EVENTS));
            }
            match self.tasks.pop() {
                Some(Task::Run) => {
                    self.tasks.push(Task::Run);
                    return Ok(());
                }
                Some(Task::Destroy(value)) => self.destroy_now(value)?,
                Some(Task::Free(object)) => self.free(object)?,
                Some(Task::EndDeinit) => self.record.end_deinit(),
                Some(Task::CallFromOutside(call)) => self.call_from_outside(call)?,
                Some(Task::FinishOutsideCall(call, lent)) => {
                    self.finish_outside_call(&call, lent)?
                }
                None => {
                    self.look_for_leaks()?;
                    return Err(Ending::Finished.because("the function finished"));
                }
            }
        }
    }

    pub(super) fn spend_on(&mut self, value: &Val) {
        self.fuel_used += u64::from(value.size() / 8);
    }

    pub(super) fn push_frame(&mut self, frame: Frame) -> Flow {
        self.frame_values += frame.values.len();
        self.fuel_used += frame.values.len() as u64 / 128;
        if self.frames.len() >= bounds::CALL_DEPTH {
            return Err(over_limit("nested calls", bounds::CALL_DEPTH));
        }
        if self.frame_values > bounds::FRAME_VALUES {
            return Err(over_limit("values on the call stack", bounds::FRAME_VALUES));
        }
        self.frames.push(frame);
        self.tasks.push(Task::Run);
        Ok(())
    }

    pub(super) fn pop_frame(&mut self) -> Frame {
        self.tasks.pop();
        let frame = self.frames.pop().expect("an instruction is running");
        self.frame_values -= frame.values.len();
        frame
    }

    pub(super) fn frame(&self) -> &Frame {
        self.frames.last().expect("an instruction is running")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("an instruction is running")
    }

    pub(super) fn has_ownership(&self) -> bool {
        let function = self
            .frames
            .last()
            .map_or(self.entry, |frame| frame.function);
        self.module.func(function).function.has_ownership
    }

    pub(super) fn value(&self, func: Func, value: Value) -> Flow<Val> {
        match &self.frame().values[value.index()] {
            Some(known) => Ok(known.clone()),
            None if func[value].definition == Definition::Undef => Ok(Val::Undef),
            None => Err(unsupported(format!(
                "`{}` is used before it is defined",
                func.value_name(value)
            ))),
        }
    }

    pub(super) fn operand(&self, at: Current, index: usize) -> Flow<Val> {
        let operand = at.data.operands.get(index);
        let operand = operand.ok_or_else(|| unsupported("it has too few operands"))?;
        self.value(at.func, operand.value)
    }

    pub(super) fn operands_from(&self, at: Current, first: usize) -> Flow<Vec<Val>> {
        let values = at.data.operand_values().skip(first);
        values.map(|value| self.value(at.func, value)).collect()
    }

    pub(super) fn address(&self, at: Current, index: usize) -> Flow<Address> {
        match self.operand(at, index)? {
            Val::Address(address) => Ok(Rc::unwrap_or_clone(address)),
            other => Err(other.is_not("an address")),
        }
    }

    /// The object that an operand refers to, which must not be freed.
    pub(super) fn object(&self, at: Current, index: usize) -> Flow<ObjectId> {
        let value = self.operand(at, index)?;
        let id = value
            .referent()
            .ok_or_else(|| value.is_not("a reference"))?;
        self.require_allocated(id)?;
        Ok(id)
    }

    pub(super) fn define_all(&mut self, names: impl Iterator<Item = Value>, values: Vec<Val>) {
        let frame = self.frame_mut();
        for (name, value) in names.zip(values) {
            frame.values[name.index()] = Some(value);
        }
    }

    pub(super) fn define(&mut self, at: Current, value: impl Into<Val>) -> Flow {
        if let Some(result) = at.data.result() {
            self.frame_mut().values[result.index()] = Some(value.into());
        }
        Ok(())
    }

    pub(super) fn jump(&mut self, func: Func, block: Block, arguments: Vec<Val>) -> Flow {
        self.define_all(func.arguments(block), arguments);
        self.frame_mut().next = func.first(block);
        Ok(())
    }

    /// Jumps to the terminator's successor at `index`.
    pub(super) fn take_edge(&mut self, at: Current, index: usize, arguments: Vec<Val>) -> Flow {
        let block = at.data.successors().nth(index);
        let block = block.ok_or_else(|| unsupported("it has no successor for this case"))?;
        self.jump(at.func, block, arguments)
    }

    pub(super) fn emit(&mut self, kind: EventKind, object: Option<ObjectId>, text: String) {
        self.fuel_used += text.len() as u64 / 64;
        self.events.push(Event {
            step: self.steps,
            at: self.location,
            kind,
            object,
            depth: self.record.deinit_depth(),
            text,
        });
    }

    pub(super) fn emit_about(&mut self, kind: EventKind, verb: &str, object: ObjectId) {
        let text = format!("{verb} {}", self.objects[object].name);
        self.emit(kind, Some(object), text);
    }
}
