//! Finds the calls that ask to be inlined from their callees' references, which spares reading every
//! call in each round.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::eligibility::marked_function;
use crate::analysis::postorder;
use crate::ir::{Block, Func, FuncId, Inst, Opcode, Use, Value};

#[derive(Default)]
pub struct MarkedCalls {
    references: Vec<(Value, FuncId)>,
    /// Instructions below this index have been looked at.
    seen: usize,
}

impl MarkedCalls {
    /// Last call first, as in Swift: an argument is then judged before the call that made it is gone.
    pub fn find(&mut self, func: Func) -> Vec<(Inst, FuncId)> {
        let added = (self.seen..func.inst_capacity()).map(Inst::new);
        self.seen = func.inst_capacity();
        let references = added
            .filter(|&inst| func.opcode(inst) == Opcode::FunctionRef)
            .filter_map(|inst| func[inst].result());
        self.references
            .extend(references.filter_map(|value| Some((value, marked_function(func, value)?))));
        let mut by_block = FxHashMap::<Block, SmallVec<[_; 2]>>::default();
        for &(reference, callee) in &self.references {
            for Use { user, index } in func.uses(reference) {
                if index == 0 && func.opcode(user).is_full_apply() {
                    by_block
                        .entry(func.block_of(user))
                        .or_default()
                        .push((user, callee));
                }
            }
        }
        let mut calls = Vec::new();
        if !by_block.is_empty() {
            for mut found in postorder(&func)
                .iter()
                .filter_map(|block| by_block.remove(block))
            {
                found.sort_unstable_by_key(|&(call, _)| Reverse(func.rank(call)));
                calls.extend(found);
            }
        }
        calls
    }
}
