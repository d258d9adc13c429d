//! Suspending a frame at a `yield`, and resuming it.

use std::rc::Rc;

use super::data::*;
use super::machine::{Caller, Current, Machine};
use super::value::Val;
use crate::ir::Opcode;
use crate::types::Passed;

#[derive(Clone)]
pub enum Suspended {
    /// The step that suspended it, under which the machine keeps its frame.
    Frame(u64),
    /// A coroutine without a body: its name, and what it has lent.
    Outside(Rc<str>, Vec<(Passed, Val)>),
}

impl Machine {
    pub(super) fn yield_values(&mut self, at: Current) -> Flow {
        let values = self.operands_from(at, 0)?;
        values
            .iter()
            .try_for_each(|value| self.require_usable(value))?;
        if !matches!(self.frame().caller, Caller::Instruction) {
            return self.yield_outside(at, values);
        }
        let frame = self.pop_frame();
        self.frame_values += frame.values.len();
        self.suspended.insert(self.steps, frame);
        let call = self.waiting_call(at.func);
        self.suspend(call, values, Suspended::Frame(self.steps))
    }

    /// Gives a `begin_apply` its results: the yielded values, then its token.
    pub(super) fn suspend(
        &mut self,
        call: Current,
        mut values: Vec<Val>,
        coroutine: Suspended,
    ) -> Flow {
        let token = call.data.results.get(values.len());
        let token = token.filter(|_| call.data.opcode == Opcode::BeginApply);
        let &token = token.ok_or_else(|| unsupported("no `begin_apply` is waiting for it"))?;
        values.resize(call.data.results.len(), Val::Undef);
        self.define_all(call.data.results.iter().copied(), values);
        self.frame_mut().coroutines.insert(token, coroutine);
        Ok(())
    }

    pub(super) fn resume(&mut self, at: Current, aborts: bool) -> Flow {
        let coroutine = self.frame_mut().coroutines.remove(&at.data.operand(0));
        let frame = match coroutine {
            Some(Suspended::Frame(step)) => self.suspended.remove(&step),
            Some(Suspended::Outside(name, lent)) => return self.resume_outside(at, &name, lent),
            None => None,
        };
        let frame = frame.ok_or_else(|| unsupported("the coroutine is not suspended"))?;
        self.frame_values -= frame.values.len();
        self.push_frame(frame)?;
        let suspended_at = self.waiting_call(at.func);
        self.take_edge(suspended_at, aborts.into(), Vec::new())
    }
}
