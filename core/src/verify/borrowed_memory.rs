//! Memory stays as it is while a `load_borrow`, a `store_borrow` or a `[read]` access lasts.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Verifier;
use super::finding::severity;
use crate::ir::{Block, Flag, Inst, Opcode, OperandOwnership, Stage, Use, Value};

#[derive(Clone, Copy)]
struct Write {
    operand: Use,
    /// Whether Swift's verifier counts it.
    is_enforced: bool,
}

/// Those found so far, by the address that they write within.
#[derive(Default)]
pub(super) struct Writes(FxHashMap<Value, Vec<Write>>);

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_borrowed_memory(&self, block: Block, Writes(writes_to): &mut Writes) {
        let func = self.func;
        for inst in func.insts(block) {
            let data = &func[inst];
            let address = match data.opcode {
                Opcode::LoadBorrow if !data.has(Flag::Unchecked) => data.operand(0),
                // Swift's own checks of noncopyable values destroy them inside static read accesses.
                Opcode::BeginAccess
                    if data.has(Flag::Read)
                        && !data.has(Flag::Static)
                        && func.module.stage == Stage::Canonical =>
                {
                    data.operand(0)
                }
                Opcode::StoreBorrow => {
                    if !writes_to.contains_key(&data.operand(1)) {
                        self.check_borrowed_slot(inst);
                    }
                    for write in self.writes_within(data.results[0]) {
                        self.explain_write(
                            Write {
                                is_enforced: true,
                                ..write
                            },
                            inst,
                        );
                    }
                    data.operand(1)
                }
                _ => continue,
            };
            let writes = writes_to
                .entry(address)
                .or_insert_with(|| self.writes_within(address));
            if !writes.is_empty() {
                self.check_unchanged(inst, writes);
            }
        }
    }

    fn check_borrowed_slot(&self, store: Inst) {
        let func = self.func;
        let slot = func[store].operand(1);
        let marked = func.defined_by(slot, Opcode::MarkUnresolvedNonCopyableValue);
        let origin = func.defining_inst(marked.map_or(slot, |mark| mark.operand(0)));
        if !origin.is_some_and(|origin| {
            matches!(func.opcode(origin), Opcode::AllocStack | Opcode::Unknown)
        }) {
            return self
                .error(format!(
                    "`store_borrow` needs a stack slot, and {} is not one",
                    self.name(slot)
                ))
                .at(store, "")
                .at_definition(slot, "defined here")
                .report();
        }
        let is_allowed = |user| {
            matches!(
                func.opcode(user),
                Opcode::StoreBorrow
                    | Opcode::DeallocStack
                    | Opcode::MarkDependence
                    | Opcode::DebugValue
                    | Opcode::Unknown
            )
        };
        if let Some(direct) = func.uses(slot).find(|each| !is_allowed(each.user)) {
            self.error(format!(
                "{} holds a borrowed value, so only the result of `store_borrow` may be used",
                self.name(slot)
            ))
            .at_use(direct, "used directly here")
            .at(store, "borrowed into it here")
            .report();
        }
    }

    /// Follows the scope that `opener` begins through its reborrows.
    fn check_unchanged(&self, opener: Inst, writes: &[Write]) {
        let func = self.func;
        let (mut pending, mut seen) = (vec![opener], FxHashSet::default());
        while let Some(start) = pending.pop() {
            let scope = func[start].results[0];
            let inside = self.writes_before_uses(start, scope, writes);
            if let Some(write) = inside.into_iter().max_by_key(|write| write.is_enforced) {
                return self.explain_write(write, opener);
            }
            let reborrows = func
                .uses(scope)
                .filter(|&each| func.operand_ownership(each) == OperandOwnership::Reborrow);
            let continued = reborrows.filter_map(|each| func.borrowed_from(func.phi_for(each)?));
            pending.extend(continued.filter(|&next| seen.insert(next)));
        }
    }

    /// The writes that lie between `start` and some use of its result.
    fn writes_before_uses(&self, start: Inst, scope: Value, writes: &[Write]) -> Vec<Write> {
        let func = self.func;
        let place = |inst| (func.block_of(inst), func.rank(inst));
        let (home, first) = place(start);
        let mut pending: Vec<(Block, u64)> = func.users(scope).map(place).collect();
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((block, until)) = pending.pop() {
            let after = if block == home { first } else { 0 };
            let next = writes.partition_point(|write| place(write.operand.user) <= (block, after));
            found.extend(
                writes[next..]
                    .iter()
                    .take_while(|write| place(write.operand.user) < (block, until)),
            );
            if block != home && self.dominators.is_reachable(block) && seen.insert(block) {
                pending.extend(func.predecessors(block).map(|from| (from, u64::MAX)));
            }
        }
        found
    }

    #[cold]
    fn explain_write(&self, write: Write, opener: Inst) {
        let (func, operand) = (self.func, write.operand);
        let (during, begins) = match func.opcode(opener) {
            Opcode::BeginAccess => ("during a `[read]` access", "the access begins here"),
            _ => ("while its value is borrowed", "borrowed here"),
        };
        let name = self.name(func.used_value(operand));
        self.finding(
            severity(write.is_enforced),
            format!("{} changes {name} {during}", self.opcode(operand.user)),
        )
        .at_use(operand, "changed here")
        .at(opener, begins)
        .report();
    }

    /// The uses that surely change the memory at `address`, or a part of it, sorted by place.
    fn writes_within(&self, address: Value) -> Vec<Write> {
        let (func, mut writes, mut pending) = (self.func, Vec::new(), vec![address]);
        while let Some(next) = pending.pop() {
            for operand in func
                .uses(next)
                .filter(|each| self.dominators.is_reachable(func.block_of(each.user)))
            {
                match self.is_enforced_write(operand) {
                    Some(is_enforced) => writes.push(Write {
                        operand,
                        is_enforced,
                    }),
                    None if matches!(
                        func.opcode(operand.user),
                        Opcode::IndexAddr | Opcode::TailAddr
                    ) => {}
                    None => pending.extend(self.projection(operand)),
                }
            }
        }
        writes.sort_by_key(|write| {
            (
                func.block_of(write.operand.user),
                func.rank(write.operand.user),
            )
        });
        writes
    }

    /// `None` if the use may leave the memory as it is.
    fn is_enforced_write(&self, operand: Use) -> Option<bool> {
        use Opcode::*;
        let data = &self.func[operand.user];
        match (data.opcode, operand.index) {
            (
                Store | StoreBorrow | Assign | StoreWeak | StoreUnowned | CopyAddr
                | ExplicitCopyAddr,
                1,
            )
            | (DestroyAddr | IsUnique, _) => Some(true),
            (Load | CopyAddr | ExplicitCopyAddr, _) => data.has(Flag::Take).then_some(true),
            (PartialApply, _) => {
                let moves = !data.has(Flag::OnStack)
                    && !self.func.passed_by(operand)?.convention.is_inout();
                moves.then_some(true)
            }
            (Apply | TryApply | BeginApply, _) => {
                let convention = self.func.passed_by(operand)?.convention;
                (convention.consumes() || convention.is_out()).then_some(false)
            }
            _ => None,
        }
    }
}
