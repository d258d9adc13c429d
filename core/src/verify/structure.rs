//! The shape of the graph, the counts that instructions promise, and dominance.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::Verifier;
use super::finding::count;
use crate::analysis::postorder_from;
use crate::diagnostic::Severity;
use crate::ir::{Block, Definition, Field, Inst, Opcode, Row, Use};
use crate::table::TypeRule;

impl Verifier<'_> {
    /// Gives whether the other rules can run.
    #[inline(never)]
    pub(super) fn check_structure(&self) -> bool {
        let func = self.func;
        self.check_entry();
        for block in func.blocks() {
            let mut terminator = None;
            for inst in func.insts(block) {
                self.check_counts(inst);
                func.operands(inst)
                    .for_each(|operand| self.check_dominance(operand));
                terminator = terminator.or(func[inst].is_terminator().then_some(inst));
            }
            self.check_terminator(block, terminator);
        }
        self.check_exits();
        self.check_circles();
        let is_sound = self.found.borrow().is_empty();
        if self.func.function.has_ownership {
            func.blocks().for_each(|block| self.check_edges(block));
        }
        is_sound
    }

    fn check_entry(&self) {
        let (func, entry) = (self.func, self.order[0]);
        if let Some(jump) = func
            .predecessors(entry)
            .next()
            .and_then(|from| func.last(from))
        {
            let name = self.block(entry);
            self.error(format!(
                "{name} is the entry block, so nothing may jump to it"
            ))
            .at(jump, "jumps to the entry")
            .at(Row::Label(entry), "the function starts here")
            .report();
        }
        let Some(signature) = func.signature() else {
            return self.reject(Row::Label(entry), "a function needs a function type");
        };
        let (wanted, given) = (signature.arguments.len(), func[entry].arguments.len());
        if wanted != given {
            let message = format!(
                "the function's type passes {}, but {} takes {given}",
                count(wanted, "argument"),
                self.block(entry)
            );
            self.reject(Row::Label(entry), message);
        }
    }

    /// `first` is the first terminator in the block.
    fn check_terminator(&self, block: Block, first: Option<Inst>) {
        let func = self.func;
        let last = func.last(block);
        if !last
            .is_some_and(|last| func[last].is_terminator() || func.opcode(last) == Opcode::Unknown)
        {
            self.error(format!(
                "{} does not end with a terminator",
                self.block(block)
            ))
            .at(
                last.map_or(Row::Label(block), Row::Inst),
                "needs a `br`, `return` or `unreachable` after this",
            )
            .report();
        }
        if let Some((terminator, next)) = first.and_then(|inst| Some((inst, func.next(inst)?))) {
            self.error("nothing may follow a terminator in its block")
                .at(next, "needs a block label above it")
                .at(terminator, format!("{} ends here", self.block(block)))
                .report();
        }
    }

    /// OSSA needs a place for the cleanups of each edge.
    fn check_edges(&self, block: Block) {
        let func = self.func;
        let Some(last) = func.last(block) else { return };
        if func.successors(block).nth(1).is_none() || func.opcode(last) == Opcode::Unknown {
            return;
        }
        for target in func.successors(block) {
            if func.predecessors(target).len() > 1 {
                let (from, to) = (self.block(block), self.block(target));
                self.error(format!(
                    "the edge from {from} to {to} is critical, which OSSA forbids"
                ))
                .at(
                    last,
                    "has several successors; put a block of its own on this edge",
                )
                .at(Row::Label(target), "has several predecessors")
                .along(vec![block, target])
                .report();
            }
        }
    }

    fn check_exits(&self) {
        let func = self.func;
        let mut seen: SmallVec<[Inst; 4]> = SmallVec::new();
        let lasts = func.blocks().filter_map(|block| func.last(block));
        for exit in lasts.filter(|&last| func.opcode(last).leaves_function()) {
            match seen
                .iter()
                .find(|&&first| func.opcode(first) == func.opcode(exit))
            {
                None => seen.push(exit),
                Some(&first) => self
                    .error(format!("a function has at most one {}", self.opcode(exit)))
                    .at(exit, "a second one; branch to a shared block instead")
                    .at(first, "the first")
                    .report(),
            }
        }
    }

    /// Dominance says nothing of unreachable blocks. Swift lets a circle of definitions pass there,
    /// but whatever follows a value to its source would never come out of one.
    fn check_circles(&self) {
        let (func, body) = (self.func, self.func.body());
        if self.order.len() == func.block_capacity() {
            return;
        }
        let is_unreachable = |block| !self.dominators.is_reachable(block);
        let sources = |inst: Inst| {
            let operands = body[inst]
                .operand_values()
                .filter(move |_| !body[inst].is_implicit);
            let sources = operands.filter_map(|value| body.defining_inst(value));
            sources.filter(|&it| body.is_placed(it) && is_unreachable(body.block_of(it)))
        };
        let blocks = func.blocks().filter(|&block| is_unreachable(block));
        let mut settled = EntitySet::new();
        for inst in postorder_from(blocks.flat_map(|block| body.insts(block)), sources) {
            let circling = sources(inst).find(|&source| !settled.contains(source));
            if let Some(source) = circling.filter(|_| self.found.borrow().is_empty()) {
                return self
                    .error(format!(
                        "{} is made from itself",
                        self.name(body[source].results[0])
                    ))
                    .at(source, "defined here")
                    .at(inst, "and used here, on the way to that definition")
                    .report();
            }
            settled.insert(inst);
        }
    }

    fn check_counts(&self, inst: Inst) {
        let (func, data) = (self.func, &self.func[inst]);
        if data.opcode.is_apply() {
            self.check_argument_count(inst);
        }
        let wanted = match (data.opcode, data.opcode.description().result_type) {
            (_, TypeRule::NoResult) => 0,
            (Opcode::BeginApply | Opcode::BeginCowMutation | Opcode::Unknown, _)
            | (_, TypeRule::Fields) => func.result_types(inst).len(),
            _ => 1,
        };
        // Old SIL names the empty result of a `store` and the like, and Swift still reads that.
        let is_idle_name =
            wanted == 0 && data.results.len() == 1 && func.uses(data.results[0]).len() == 0;
        if data.results.len() != wanted && !is_idle_name {
            let message = format!(
                "this {} has {}, not {}",
                self.opcode(inst),
                count(wanted, "result"),
                data.results.len()
            );
            self.reject(inst, message);
        }
        if data.opcode.is_terminator() {
            self.check_passed_counts(inst);
        }
    }

    fn check_argument_count(&self, call: Inst) {
        let Some(signature) = self.func.callee_signature(call) else {
            return self.reject(call, format!("{} needs a function type", self.opcode(call)));
        };
        let (all, given) = (
            signature.arguments.len(),
            self.func[call].operands.len() - 1,
        );
        let fits = match self.func.opcode(call) {
            Opcode::PartialApply => given <= all - signature.indirect_results,
            _ => given == all,
        };
        if !fits {
            let message = format!(
                "the callee takes {}, but gets {given}",
                count(all, "argument")
            );
            self.reject(call, message);
        }
    }

    fn check_passed_counts(&self, terminator: Inst) {
        let (func, data) = (self.func, &self.func[terminator]);
        if let (Opcode::Yield, Some(signature)) = (data.opcode, func.signature())
            && signature.yields.len() != data.operands.len()
        {
            let wanted = count(signature.yields.len(), "value");
            let message = format!(
                "the function's type yields {wanted}, not {}",
                data.operands.len()
            );
            self.reject(terminator, message);
        }
        for (position, target) in data.successors().enumerate() {
            let taken = func[target].arguments.len();
            let (least, most) = self.passed_count(terminator, position);
            if !func.is_block_placed(target) {
                self.reject(
                    terminator,
                    format!("{} is not in the function", self.block(target)),
                );
            } else if taken < least || taken > most {
                let passed = if taken < least { least } else { most };
                let (name, takes) = (self.block(target), count(taken, "argument"));
                self.error(format!(
                    "{name} takes {takes}, but {} passes {passed}",
                    self.opcode(terminator)
                ))
                .at(terminator, format!("passes {}", count(passed, "value")))
                .at(Row::Label(target), format!("takes {takes}"))
                .along(vec![func.block_of(terminator), target])
                .report();
            }
        }
    }

    /// The least and the most arguments that a terminator's successor may take.
    fn passed_count(&self, terminator: Inst, position: usize) -> (usize, usize) {
        let (func, data) = (self.func, &self.func[terminator]);
        let exactly = |number| (number, number);
        let has_ownership = func.function.has_ownership;
        match data.opcode {
            Opcode::Br | Opcode::CondBr => {
                let mut groups = data.fields.split(|field| matches!(field, Field::Block(_)));
                let group = groups.nth(position + 1).unwrap_or_default();
                exactly(
                    group
                        .iter()
                        .filter(|&&field| field == Field::Operand)
                        .count(),
                )
            }
            Opcode::TryApply => {
                let error = func
                    .callee_signature(terminator)
                    .and_then(|callee| callee.error);
                let is_indirect = error.is_some_and(|error| error.convention.is_out());
                exactly(usize::from(position == 0 || !is_indirect))
            }
            Opcode::CheckedCastBr => exactly(usize::from(position == 0 || has_ownership)),
            Opcode::SwitchEnum | Opcode::AwaitAsyncContinuation | Opcode::DynamicMethodBr => (0, 1),
            _ => exactly(0),
        }
    }

    fn check_dominance(&self, operand: Use) {
        let func = self.func;
        let value = func.used_value(operand);
        let is_placed = match func[value].definition {
            Definition::Undef => return,
            Definition::Result(inst) => func.is_placed(inst),
            Definition::Argument(block) => func.is_block_placed(block),
        };
        let Some(definition) = func.defining_row(value).filter(|_| is_placed) else {
            return self
                .error(format!(
                    "{} is used, but its definition is gone",
                    self.name(value)
                ))
                .at_use(operand, "used here")
                .report();
        };
        let block = func.block_of(operand.user);
        // What encloses an implicit `borrowed … from` is our own guess; the rules of scopes judge it.
        if self
            .dominators
            .row_dominates(&func, definition, operand.user)
            || func[operand.user].is_implicit
            || !self.has_room_for(Severity::Error)
        {
            return;
        }
        let (home, name) = (func.block_of_row(definition), self.name(value));
        let message = match home == block {
            true => format!("{name} is used before it is defined"),
            false => format!("{name} is used on a path that does not define it"),
        };
        self.error(message)
            .at_use(operand, "used here")
            .at_definition(value, "defined here, which does not dominate the use")
            .along(self.path_from_entry(block, Some(home)))
            .report();
    }
}
