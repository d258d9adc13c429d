//! Checks that a function is valid SIL, and explains each problem.
//!
//! The rules:
//!
//! | Module | Rules |
//! | --- | --- |
//! | `structure` | terminators, edges, counts of results and arguments, dominance |
//! | `typing` | operand, argument and result types |
//! | `placement` | what may stand in which kind of function, at which stage |
//! | `operands` | each operand's ownership suits its instruction; guaranteed block arguments |
//! | `scopes` | owned values, borrows, accesses and coroutines end once on each path, after their uses |
//! | `nesting` | the stack, yields and continuations |
//! | `borrowed_memory` | `load_borrow` and `store_borrow` |
//! | `memory` | each field of memory is initialized exactly when it should be |
//!
//! An error is what Swift's verifier rejects. A warning is a provable fault that it lets through.
//! What the text leaves unknown gets neither. No rule uses the liveness that passes rely on, since
//! its mistakes are among those to catch.

mod borrowed_memory;
mod finding;
mod flow;
mod memory;
mod nesting;
mod operands;
mod placement;
mod repair;
mod scopes;
mod structure;
#[cfg(test)]
mod tests;
mod typing;
mod uses;

use std::cell::{Cell, RefCell};

use crate::analysis::{DeadEnds, Dominators, reverse_postorder};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Func, FuncId, Inst, Module, Row};
use borrowed_memory::Writes;
use memory::Memory;
use nesting::Nesting;
use scopes::Scopes;

/// Every problem in one function: errors first, then warnings, each in the order of the text.
pub fn verify_function(module: &Module, id: FuncId) -> Vec<Diagnostic> {
    examine(module, id).0
}

/// Also gives whether two types that should be one may differ. A pass can bring such a fault to light.
pub(crate) fn examine(module: &Module, id: FuncId) -> (Vec<Diagnostic>, bool) {
    let func = module.func(id);
    if func.entry().is_none() {
        return (Vec::new(), false);
    }
    let verifier = Verifier::new(func, id);
    // The other rules index operands and arguments by what the structure promises.
    if verifier.check_structure() {
        verifier.check_meaning();
    }
    let mut found = verifier.found.into_inner();
    // A warning about a row that has an error would only say it again.
    let place = |problem: &Diagnostic| problem.labels.first().and_then(|label| label.row);
    let rejected: Vec<_> = found
        .iter()
        .filter(|each| each.is_error())
        .map(place)
        .collect();
    found.retain(|each| each.is_error() || !rejected.contains(&place(each)));
    found.sort_by_key(|problem| {
        let place = problem.labels.first().and_then(|label| label.span);
        (!problem.is_error(), place.map(|span| span.start))
    });
    (found, verifier.has_doubts.get())
}

struct Verifier<'a> {
    func: Func<'a>,
    id: FuncId,
    checks_ownership: bool,
    /// The reachable blocks, in reverse postorder.
    order: Vec<Block>,
    /// The reachable terminators that leave the function.
    exits: Vec<Inst>,
    dominators: Dominators,
    dead_ends: DeadEnds,
    found: RefCell<Vec<Diagnostic>>,
    has_doubts: Cell<bool>,
}

impl<'a> Verifier<'a> {
    #[inline(never)]
    fn new(func: Func<'a>, id: FuncId) -> Verifier<'a> {
        let order = reverse_postorder(&func);
        let terminators = order.iter().filter_map(|&block| func.last(block));
        Verifier {
            func,
            id,
            checks_ownership: func.function.has_ownership
                && !func.has_attribute("_semantics \"verify.ownership.sil.never\""),
            exits: terminators
                .filter(|&last| func.opcode(last).leaves_function())
                .collect(),
            order,
            dominators: Dominators::of(&func),
            dead_ends: DeadEnds::of(&func),
            found: RefCell::default(),
            has_doubts: Cell::default(),
        }
    }

    /// All rules see a block in turn, while it is in the cache: a long function does not fit there.
    fn check_meaning(&self) {
        let func = self.func;
        self.check_entry_types();
        let mut phis = Vec::new();
        let (mut nesting, mut scopes) = (Nesting::new(self), Scopes::new(self));
        let mut memory = self.checks_ownership.then(|| Memory::new(self));
        let mut writes = Writes::default();
        let is_reachable = |block| self.dominators.is_reachable(block);
        let unreachable = func.blocks().filter(|&block| !is_reachable(block));
        for block in self.order.iter().copied().chain(unreachable) {
            for inst in func.insts(block) {
                self.check_types(inst);
                self.check_placement(inst);
                if self.checks_ownership {
                    self.check_operands(inst, &mut phis);
                }
            }
            if is_reachable(block) {
                nesting.visit(block);
                memory.iter_mut().for_each(|memory| memory.visit(block));
                self.check_borrowed_memory(block, &mut writes);
            }
            scopes.visit(block);
        }
        if let Some(memory) = memory {
            self.check_block_arguments(&phis);
            memory.finish();
        }
        self.check_scopes(scopes);
    }

    fn is_in_dead_end(&self, row: impl Into<Row>) -> bool {
        self.dead_ends.contains(self.func.block_of_row(row.into()))
    }
}
