//! Follows a box and the addresses inside it to every use, and sorts those into kinds.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::closure;
use super::loadable::is_loadable;
use super::reason::{Finding, Refusal, Why};
use crate::ir::{Flag, Func, FuncId, Inst, Opcode, Row, Use, Value};
use crate::passes::boxes::clone::companion;
use crate::passes::boxes::family::{contents, receiver};
use crate::trace::{Cue, Narrator, Recorder, Role};
use crate::types::Convention;

const WORKLIST: &str = "Uses to look at";

/// A `partial_apply`'s use of a box, where the closure only reads it.
#[derive(Clone, Copy)]
pub struct Capture {
    pub boxed: Value,
    pub operand: Use,
    pub callee: FuncId,
    /// Among the callee's arguments.
    pub index: usize,
    /// How a clone would take the value.
    pub convention: Convention,
}

#[derive(Default)]
pub struct Found {
    pub captures: Vec<Capture>,
    pub writes: Vec<Inst>,
}

struct Scan<'a> {
    func: Func<'a>,
    trace: &'a Recorder,
    boxed: Value,
    /// The uses of the box under any of its names.
    box_uses: &'a [Use],
    /// Each with whether it may be any read at all, rather than one of the few that Swift knows.
    pending: VecDeque<(Use, bool)>,
    capturers: FxHashSet<Inst>,
    found: Found,
}

/// `None` where some use rules out every capture of the box.
pub fn scan(func: Func, trace: &Recorder, boxed: Value, box_uses: &[Use]) -> Option<Found> {
    let mut scan = Scan {
        func,
        trace,
        boxed,
        box_uses,
        pending: VecDeque::new(),
        capturers: FxHashSet::default(),
        found: Found::default(),
    };
    // Swift holds only the newest projection to its short list of uses.
    let users = box_uses.iter().map(|each| each.user);
    let newest_projection = (users.filter(|&user| func.opcode(user) == Opcode::ProjectBox)).max();
    trace.show(|| mark_definition(func, boxed));
    scan.push_uses(boxed, false);
    trace.step(func, Why::Starts { boxed });
    while let Some((operand, is_lenient)) = scan.pending.pop_front() {
        let user = operand.user;
        let is_lenient = is_lenient
            || (func.opcode(user) == Opcode::ProjectBox && Some(user) != newest_projection);
        scan.show_visit(operand);
        match scan.visit(operand, is_lenient) {
            Ok(finding) => {
                trace.mark(user, Role::Use);
                trace.step(func, Why::Finds { operand, finding });
            }
            Err(refusal) => {
                trace.mark(user, Role::Obstacle);
                let why = Why::Refuses {
                    boxed,
                    operand,
                    refusal,
                };
                trace.step(func, why);
                return None;
            }
        }
    }
    Some(scan.found)
}

fn mark_definition(func: Func, value: Value) -> Option<Cue> {
    let (row, role) = (func.defining_row(value)?, Role::Definition);
    Some(Cue::Mark { row, role })
}

/// Uses that only end a scope or a lifetime, or speak to the compiler's own checks.
fn is_bookkeeping(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        DestroyValue | EndBorrow | EndAccess | DeallocBox | MarkFunctionEscape
    )
}

impl Scan<'_> {
    fn visit(&mut self, operand: Use, is_lenient: bool) -> Result<Finding, Refusal> {
        use Opcode::*;
        let (func, user) = (self.func, operand.user);
        let data = &func[user];
        let is_address = func.is_address(func.used_value(operand));
        let finding = match data.opcode {
            PartialApply if !is_address => return self.capture(operand),
            CopyValue | BeginBorrow | MarkUninitialized if !is_address => Finding::SameBox,
            MarkDependence if !is_address && operand.index == 1 && self.marks_closure(user) => {
                Finding::KeepsClosureValid
            }
            ProjectBox | BeginAccess | StructElementAddr | TupleElementAddr | InitEnumDataAddr
            | OpenExistentialAddr => Finding::Address,
            UncheckedTakeEnumDataAddr => Finding::Write,
            Load => Finding::Read,
            LoadBorrow | DebugValue if is_lenient => Finding::Read,
            CopyAddr | MarkUnresolvedMoveAddr if operand.index == 0 && !data.has(Flag::Take) => {
                Finding::Read
            }
            CopyAddr | MarkUnresolvedMoveAddr => Finding::Write,
            Store | Assign if operand.index == 1 => Finding::Write,
            Apply if is_address => Finding::Write,
            _ => return Err(Refusal::UnknownUse),
        };
        if matches!(finding, Finding::Write) {
            self.found.writes.push(user);
            self.list("Writes", user);
        }
        if matches!(finding, Finding::SameBox | Finding::Address)
            || data.opcode == UncheckedTakeEnumDataAddr
        {
            for &result in &data.results {
                self.push_uses(result, is_lenient);
            }
        }
        Ok(finding)
    }

    fn capture(&mut self, operand: Use) -> Result<Finding, Refusal> {
        let func = self.func;
        if !self.capturers.insert(operand.user) {
            return Err(Refusal::CapturedTwice);
        }
        let (id, index, argument) = receiver(func, operand).ok_or(Refusal::HiddenBody)?;
        let callee = func.module.func(id);
        self.trace
            .show(|| [Cue::Companions(vec![companion(callee, "Closure")])]);
        if !callee.function.has_ownership {
            return Err(Refusal::ClosureLacksOwnership(id));
        }
        let field = contents(func.types(), callee.ty(argument)).ok_or(Refusal::UnknownType)?;
        closure::reads_of(callee, argument).map_err(|user| Refusal::ClosureUses(id, user))?;
        if !is_loadable(callee, argument, field.ty, func, self.box_uses) {
            return Err(Refusal::MayBeAddressOnly(field.ty));
        }
        let here = contents(func.types(), func.ty(self.boxed)).ok_or(Refusal::UnknownType)?;
        if func.facts(here.ty).copyable == Some(false) {
            return Err(Refusal::Noncopyable(here.ty));
        }
        let passed = callee.passed_as(argument).map(|passed| passed.convention);
        let convention = match (callee.facts(field.ty).trivial, passed) {
            _ if func.facts(here.ty).trivial.is_none() => return Err(Refusal::UnknownType),
            (Some(true), _) => Convention::Unowned,
            (Some(false), Some(kept @ (Convention::Owned | Convention::Guaranteed))) => kept,
            _ => return Err(Refusal::UnknownType),
        };
        self.found.captures.push(Capture {
            boxed: self.boxed,
            operand,
            callee: id,
            index,
            convention,
        });
        self.list("Captures", operand.user);
        Ok(Finding::ReadOnlyCapture(id))
    }

    fn marks_closure(&self, mark: Inst) -> bool {
        let func = self.func;
        let inner =
            |&value: &Value| Some(func.defined_by(value, Opcode::MarkDependence)?.operand(0));
        // In unreachable blocks, marks can form a cycle.
        let chain = std::iter::successors(func[mark].result(), inner).take(func.inst_capacity());
        (chain.last()).is_some_and(|marked| func.defined_by(marked, Opcode::PartialApply).is_some())
    }

    fn push_uses(&mut self, value: Value, is_lenient: bool) {
        let func = self.func;
        for operand in func.uses(value).rev() {
            if !is_bookkeeping(func.opcode(operand.user)) {
                self.pending.push_back((operand, is_lenient));
                self.list(WORKLIST, operand.user);
            }
        }
    }

    fn list(&self, list: &'static str, inst: Inst) {
        self.trace.show(|| {
            let entry = Narrator { func: self.func }.row_entry(Row::Inst(inst), "");
            let list = list.into();
            [Cue::Push { list, entry }]
        });
    }

    fn show_visit(&self, operand: Use) {
        let (func, to) = (self.func, Row::Inst(operand.user));
        self.trace.show(|| {
            let from = func.defining_row(func.used_value(operand));
            let pop = Cue::Pop {
                list: WORKLIST.into(),
                row: to,
                value: None,
            };
            from.map(|from| Cue::Follow { from, to })
                .into_iter()
                .chain([pop])
        });
    }
}
