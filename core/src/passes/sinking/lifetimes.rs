//! Whether the lifetimes around an instruction let it move down.
//!
//! Swift sinks only after it has lowered ownership, so its pass asks none of this.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::reason::Obstacle;
use crate::analysis::{DeadEnds, Dominators};
use crate::ir::{Block, Func, Inst, Opcode, OperandOwnership, Ownership, Value};

/// What is kept from one candidate to the next. Moving an instruction outdates none of it.
#[derive(Default)]
pub struct Lifetimes {
    ends: FxHashMap<Value, Vec<Inst>>,
    /// For a value in a chain of projections, the top of that chain.
    tops: FxHashMap<Value, Value>,
    dead_ends: Option<DeadEnds>,
}

impl Lifetimes {
    pub fn check(
        &mut self,
        func: Func,
        dominators: &Dominators,
        inst: Inst,
        to: Block,
    ) -> Result<(), Obstacle> {
        let home = func.block_of(inst);
        let consumed = func.operands(inst).find(|&operand| {
            func.ownership(func.used_value(operand)) != Ownership::None
                && (func.ends_lifetime(operand)
                    || func.operand_ownership(operand) == OperandOwnership::Unknown)
        });
        let consumed = consumed.map(|operand| func.used_value(operand));
        // An end below `to` cannot come before it, or that lifetime would end twice.
        let mut ends = self.ends_around(func, inst);
        ends.retain(|&(_, end)| !dominators.dominates(to, func.block_of(end)));
        let runs_once = consumed.is_some() || makes_an_object(func, inst);
        if ends.is_empty() && !runs_once {
            return Ok(());
        }

        let crossed = blocks_between(func, home, to);
        if runs_once && crossed.contains(&to) {
            return Err(Obstacle::WouldRepeat { to });
        }
        let is_crossed = |&(_, end): &(Value, Inst)| match func.block_of(end) {
            block if block == home => func.precedes(inst, end),
            block => crossed.contains(&block),
        };
        if let Some((value, end)) = ends.into_iter().find(is_crossed) {
            return Err(Obstacle::OperandEnds { value, end, to });
        }
        if let Some(value) = consumed {
            let dead_ends = self.dead_ends.get_or_insert_with(|| DeadEnds::of(&func));
            let leaving = crossed
                .iter()
                .chain([&home])
                .flat_map(|&block| func.successors(block));
            let around = leaving.filter(|next| {
                *next != to && !crossed.contains(next) && !dead_ends.contains(*next)
            });
            if let Some(through) = around.min() {
                return Err(Obstacle::WouldLeak { value, through, to });
            }
        }
        Ok(())
    }

    /// Each end of an operand's lifetime, or of a scope that an operand lies in.
    fn ends_around(&mut self, func: Func, inst: Inst) -> Vec<(Value, Inst)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<_> = func[inst]
            .operand_values()
            .filter(|_| func.function.has_ownership)
            .collect();
        while let Some(next) = pending.pop() {
            let value = self.top_of(func, next);
            if seen.insert(value) {
                found.extend(self.ends(func, value).iter().map(|&end| (value, end)));
                pending.extend(sources(func, value));
            }
        }
        found
    }

    /// Skips the values that have no end of their own and one source.
    fn top_of(&mut self, func: Func, mut value: Value) -> Value {
        let mut skipped = Vec::new();
        while !self.tops.contains_key(&value)
            && let [source] = sources(func, value)[..]
            && self.ends(func, value).is_empty()
        {
            skipped.push(value);
            value = source;
        }
        let top = self.tops.get(&value).copied().unwrap_or(value);
        self.tops
            .extend(skipped.into_iter().map(|each| (each, top)));
        top
    }

    fn ends(&mut self, func: Func, value: Value) -> &[Inst] {
        self.ends
            .entry(value)
            .or_insert_with(|| ends_of(func, value))
    }
}

/// Whether running it twice would give two objects where there was one.
fn makes_an_object(func: Func, inst: Inst) -> bool {
    use Opcode::*;
    let mut results = func[inst].results.iter();
    results.any(|&result| func.ownership(result) == Ownership::Owned)
        || matches!(
            func.opcode(inst),
            AllocBox | AllocRef | AllocRefDynamic | Apply
        )
}

/// The blocks that may run after `home` and before `to`. `to` is one only if it can run twice.
fn blocks_between(func: Func, home: Block, to: Block) -> FxHashSet<Block> {
    let (mut between, mut pending) = (FxHashSet::default(), vec![to]);
    while let Some(block) = pending.pop() {
        pending.extend(
            func.predecessors(block)
                .filter(|&from| from != home && between.insert(from)),
        );
    }
    between
}

/// The values whose lifetimes or scopes a guaranteed value or an address lies directly in.
fn sources(func: Func, value: Value) -> SmallVec<[Value; 2]> {
    let is_address = func.is_address(value);
    if !is_address && matches!(func.ownership(value), Ownership::Owned | Ownership::None) {
        return SmallVec::new();
    }
    match func.defining_inst(value).map(|inst| (inst, &func[inst])) {
        Some((inst, data)) if data.opcode == Opcode::BeginApply => func
            .coroutine_token(inst)
            .into_iter()
            .filter(|&token| token != value)
            .collect(),
        Some((_, data)) if data.opcode == Opcode::Borrowed => data.operand_values().collect(),
        Some((_, data)) if is_address => data.operand_values().take(1).collect(),
        _ => func.forwarded_from(value),
    }
}

/// The instructions that end a value's lifetime or scope, or for all we know may do so.
fn ends_of(func: Func, value: Value) -> Vec<Inst> {
    let ends = func.uses(value).filter(|&operand| {
        func.ends_lifetime(operand)
            || matches!(
                func.opcode(operand.user),
                Opcode::EndBorrow | Opcode::Unknown
            )
    });
    ends.map(|operand| operand.user).collect()
}
