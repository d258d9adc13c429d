//! Decides which breaches of memory lifetime are faults, and puts them into words.

use rustc_hash::FxHashSet;

use super::touches::Demand;
use super::{About, Cell, Memory, Origin};
use crate::diagnostic::{Repair, Severity};
use crate::ir::{Block, Flag, Inst, Opcode, Row};
use crate::types::Convention;
use crate::verify::finding::severity;
use crate::verify::flow::{Breach, Effect, Event, Need, Trail};

impl Memory<'_> {
    #[inline(never)]
    pub(super) fn explain_breaches(&mut self) {
        let mut explained = FxHashSet::default();
        for breach in self.flow.solve() {
            let event = self.flow.events[breach.event];
            let fault = (
                self.cells[event.cell as usize].root,
                event.need == Need::Full,
            );
            if !self.verifier.has_room_for(Severity::Error) {
                return;
            }
            let is_heap = self.cells[event.cell as usize].origin == Origin::Heap;
            if explained.contains(&(fault, !is_heap)) {
                continue;
            }
            if let Some((trail, severity)) = self.judge(breach)
                && explained.insert((fault, severity == Severity::Error))
            {
                self.explain(breach, trail, severity);
            }
        }
    }

    #[cold]
    fn judge(&self, breach: Breach) -> Option<(Trail, Severity)> {
        let (verifier, func) = (self.verifier, self.verifier.func);
        let event = self.flow.events[breach.event];
        let cell = self.cells[event.cell as usize];
        let Row::Inst(inst) = event.row else {
            return None;
        };
        let is_dead_end = verifier.is_in_dead_end(inst);
        let is_checked = cell.origin != Origin::Heap
            && func.opcode(inst) != Opcode::ThrowAddr
            && (!is_dead_end || self.lives_in_one_block(cell));
        if event.need == Need::Full {
            let by_callee = event.about.touch.demand == Demand::ReadByCallee;
            if by_callee
                && !(cell.address == cell.root && verifier.callee_reads(event.about.operand?))
            {
                return None;
            }
            return Some((
                self.flow.trail(breach.event, Effect::Drain)?,
                severity(is_checked && !by_callee),
            ));
        }
        if is_dead_end && event.effect != Effect::Fill {
            return None;
        }
        // Memory that holds `nil` or the like needs no destroy, and any switch may have shown that.
        let is_plain_edge = |from, to| !self.enters_trivial_case(from, to);
        let is_own = |earlier: &&Event<About>| earlier.cell == event.cell;
        let trail =
            self.flow
                .search_back(breach.event, is_plain_edge, |earlier| {
                    match earlier.filter(is_own)? {
                        earlier if earlier.about.touch.stores_trivial => Some(false),
                        earlier => (earlier.effect != Effect::Keep)
                            .then_some(earlier.effect == Effect::Fill),
                    }
                })?;
        let is_enforced =
            is_checked && self.is_unexcused(event.cell, &trail) && self.has_owned_field(cell);
        Some((trail, severity(is_enforced)))
    }

    /// Swift takes a trivial case or store as an excuse even where it came before the last store.
    fn is_unexcused(&self, cell: u32, trail: &Trail) -> bool {
        let func = self.verifier.func;
        let excuses = |earlier: &Event<About>| {
            earlier.cell == cell
                && earlier.about.touch.stores_trivial
                && func.block_of_row(earlier.row) != trail.path[0]
        };
        let way_in = trail.cause.and_then(|store| {
            self.flow.search_back(
                store,
                |from, to| !self.enters_trivial_case(from, to),
                |earlier| earlier.map_or(Some(true), |earlier| excuses(earlier).then_some(false)),
            )
        });
        way_in.is_some()
    }

    /// Swift asks only the fields, and so misses a noncopyable struct whose fields are all trivial.
    fn has_owned_field(&self, cell: Cell) -> bool {
        let (func, types) = (self.verifier.func, self.verifier.func.types());
        let ty = types.object(func.ty(cell.address));
        let fields = types
            .field_types(ty)
            .filter(|_| func.facts(ty).copyable == Some(false));
        fields.is_none_or(|fields| {
            fields
                .iter()
                .any(|&field| func.facts(field).trivial != Some(true))
        })
    }

    /// Swift checks such a slot even where the function cannot return.
    fn lives_in_one_block(&self, cell: Cell) -> bool {
        let func = self.verifier.func;
        let mut blocks = func
            .users_with(cell.root, Opcode::DeallocStack)
            .map(|end| func.block_of(end));
        cell.origin == Origin::Slot
            && blocks.next() == func.defining_block(cell.root)
            && blocks.next().is_none()
    }

    fn enters_trivial_case(&self, from: Block, to: Block) -> bool {
        let (func, types) = (self.verifier.func, self.verifier.func.types());
        let Some(switch) = func.last(from).map(|last| &func[last]) else {
            return false;
        };
        if !matches!(switch.opcode, Opcode::SwitchEnum | Opcode::SwitchEnumAddr) {
            return switch.opcode == Opcode::SwitchValue;
        }
        let whole = types.object(func.ty(switch.operand(0)));
        let case = switch
            .cases()
            .find(|&(_, target)| target == to)
            .and_then(|(case, _)| case);
        case.is_none_or(|case| func.facts(types.member_type(whole, case)).trivial != Some(false))
    }

    #[cold]
    fn explain(&self, breach: Breach, trail: Trail, severity: Severity) {
        let (verifier, func) = (self.verifier, self.verifier.func);
        let event = self.flow.events[breach.event];
        let cell = self.cells[event.cell as usize];
        let Row::Inst(inst) = event.row else { return };
        let used = event
            .about
            .operand
            .map_or(cell.root, |operand| func.used_value(operand));
        let is_part = func.ty(cell.address) != func.ty(used);
        let name = match (cell.is_remainder, is_part) {
            (true, _) => format!("part of {}", verifier.name(used)),
            (_, true) => format!(
                "the part {} of {}",
                verifier.name(cell.address),
                verifier.name(used)
            ),
            _ => verifier.name(used),
        };
        let sometimes = if breach.on_every_path {
            ""
        } else {
            " on some paths"
        };
        let (opcode, is_exit) = (verifier.opcode(inst), func.opcode(inst).leaves_function());
        let (message, label) = match (event.need, cell.origin) {
            (Need::Full, Origin::Argument(convention)) if is_exit => (
                format!("{name} is uninitialized{sometimes} when the function leaves"),
                format!(
                    "an `{}` argument must be initialized here",
                    <&str>::from(convention)
                ),
            ),
            (Need::Full, _) => (
                format!("{opcode} needs {name} initialized, but it is uninitialized{sometimes}"),
                "needs a value here".into(),
            ),
            (_, Origin::Argument(convention)) if is_exit => (
                format!(
                    "the value in {name} leaks: it is still there{sometimes} when the function leaves"
                ),
                format!(
                    "an `{}` argument must be uninitialized here",
                    <&str>::from(convention)
                ),
            ),
            _ if event.effect != Effect::Fill
                && !func.opcode(inst).is_apply()
                && func[inst].results.is_empty() =>
            {
                (
                    format!("the value in {name} leaks: it is still there{sometimes} at {opcode}"),
                    "must be destroyed or taken before this".into(),
                )
            }
            _ => (
                format!("{opcode} initializes {name}, which already holds a value{sometimes}"),
                "the old value would leak".into(),
            ),
        };
        let mut finding = verifier.finding(severity, message);
        finding = match event.about.operand.filter(|operand| operand.user == inst) {
            Some(operand) => finding.at_use(operand, label),
            None => finding.at(inst, label),
        };
        let cause = trail.cause.map(|cause| self.flow.events[cause]);
        let state = if event.need == Need::Full {
            "uninitialized"
        } else {
            "initialized"
        };
        let starts_so = cause.is_none_or(|cause| Some(cause.row) == func.defining_row(cell.root));
        finding = match cause {
            Some(cause) if !starts_so => finding
                .at(cause.row, format!("{state} from here on"))
                .at_definition(cell.root, "the memory comes from here"),
            _ => finding.at_definition(cell.root, format!("{state} from the start")),
        };
        let repair = (breach.on_every_path && (cell.is_whole || !(is_part || cell.is_remainder)))
            .then(|| self.repair(inst, event, cause))
            .flatten();
        finding
            .along(self.flow.whole_path(trail))
            .repaired_by(repair)
            .report();
    }

    fn repair(
        &self,
        inst: Inst,
        event: Event<About>,
        cause: Option<Event<About>>,
    ) -> Option<Repair> {
        let (verifier, func) = (self.verifier, self.verifier.func);
        let cell = self.cells[event.cell as usize];
        let is_whole = cell.is_whole;
        let cause = cause.and_then(|cause| Some(cause.about.operand?.user));
        match (func.opcode(inst), event.need) {
            (Opcode::Store, Need::Empty) => verifier.change_flag(inst, Flag::Init, Flag::Assign),
            (Opcode::Store, _) => verifier.change_flag(inst, Flag::Assign, Flag::Init),
            (Opcode::DestroyAddr, _) if is_whole => verifier.remove(inst),
            (Opcode::DeallocStack, _) if is_whole => {
                verifier.insert_before(inst, Opcode::DestroyAddr, cell.root)
            }
            (opcode, Need::Empty) if opcode.leaves_function() && is_whole => {
                verifier.insert_before(inst, Opcode::DestroyAddr, cell.root)
            }
            (opcode, Need::Full)
                if opcode.leaves_function() && cell.origin != Origin::Argument(Convention::Out) =>
            {
                let cause = cause?;
                match func.opcode(cause) {
                    Opcode::DestroyAddr => verifier.remove(cause),
                    _ => verifier
                        .change_flag(cause, Flag::Take, Flag::Copy)
                        .filter(|_| func.opcode(cause) == Opcode::Load),
                }
            }
            _ => None,
        }
    }
}
