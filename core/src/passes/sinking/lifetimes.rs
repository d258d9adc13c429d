//! Whether the lifetimes around an instruction let it move down.
//!
//! Swift sinks only after it has lowered ownership, so its pass asks none of this.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reason::Obstacle;
use crate::analysis::DeadEnds;
use crate::ir::{Block, Func, Inst, Opcode, OperandOwnership, Ownership, Value};

/// What is kept from one candidate to the next. Moving an instruction outdates none of it.
#[derive(Default)]
pub struct Lifetimes {
    ends: FxHashMap<Value, Vec<Inst>>,
    dead_ends: Option<DeadEnds>,
}

impl Lifetimes {
    pub fn check(&mut self, func: Func, inst: Inst, to: Block) -> Result<(), Obstacle> {
        let home = func.block_of(inst);
        let consumed = func.operands(inst).find(|&operand| {
            func.ownership(func.used_value(operand)) != Ownership::None
                && (func.ends_lifetime(operand)
                    || func.operand_ownership(operand) == OperandOwnership::Unknown)
        });
        let consumed = consumed.map(|operand| func.used_value(operand));
        let mut supports = supports(func, inst);
        supports.retain(|&value| {
            let ends = self
                .ends
                .entry(value)
                .or_insert_with(|| ends_of(func, value));
            !ends.is_empty()
        });
        let runs_once = consumed.is_some() || makes_an_object(func, inst);
        if supports.is_empty() && !runs_once {
            return Ok(());
        }

        let crossed = blocks_between(func, home, to);
        if runs_once && crossed.contains(&to) {
            return Err(Obstacle::WouldRepeat { to });
        }
        for value in supports {
            let is_crossed = |&&end: &&Inst| match func.block_of(end) {
                block if block == home => func.precedes(inst, end),
                block => crossed.contains(&block),
            };
            if let Some(&end) = self.ends[&value].iter().find(is_crossed) {
                return Err(Obstacle::OperandEnds { value, end, to });
            }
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
}

/// Whether running it twice would give two objects where there was one.
fn makes_an_object(func: Func, inst: Inst) -> bool {
    use Opcode::*;
    let mut results = func[inst].results.iter();
    results.any(|&result| func.ownership(result) == Ownership::Owned)
        || matches!(
            func.opcode(inst),
            AllocBox | AllocRef | AllocRefDynamic | AllocExistentialBox | PartialApply | Apply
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

/// The operands, and the values whose lifetimes or scopes they lie in.
fn supports(func: Func, inst: Inst) -> Vec<Value> {
    if !func.function.has_ownership {
        return Vec::new();
    }
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending: Vec<_> = func[inst].operand_values().collect();
    while let Some(value) = pending.pop() {
        let is_address = func.is_address(value);
        if (!is_address && func.ownership(value) == Ownership::None) || !seen.insert(value) {
            continue;
        }
        found.push(value);
        if func.ownership(value) != Ownership::Owned {
            pending.extend(func.forwarded_from(value));
            if let Some(definition) = func.defining_inst(value) {
                let data = &func[definition];
                match data.opcode {
                    Opcode::BeginApply => pending.extend(func.coroutine_token(definition)),
                    Opcode::Borrowed => pending.extend(data.operand_values()),
                    Opcode::StoreBorrow => {}
                    _ if is_address => pending.extend(data.operand_values().next()),
                    _ => {}
                }
            }
        }
    }
    found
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
