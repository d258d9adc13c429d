//! What boxes and class properties hold, as far as this function alone proves it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::touches::{Demand, Touch};
use super::{Memory, Origin};
use crate::ir::{Flag, Func, Inst, Opcode, Value};
use crate::types::Symbol;
use crate::verify::flow::Effect;

/// Whether the instruction's result is the same reference as its operand.
fn is_alias(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        BeginBorrow | CopyValue | MoveValue | Upcast | EndInitLetRef
    )
}

/// The first name of an object. `known` keeps a long chain from being walked twice.
fn object_of(func: Func, reference: Value, known: &mut FxHashMap<Value, Value>) -> Value {
    let (mut chain, mut object) = (Vec::new(), reference);
    while let Some(alias) = func
        .defining_inst(object)
        .filter(|&inst| is_alias(func.opcode(inst)))
    {
        chain.push(object);
        object = known
            .get(&object)
            .copied()
            .unwrap_or(func[alias].operand(0));
    }
    known.extend(chain.into_iter().map(|alias| (alias, object)));
    object
}

impl Memory<'_> {
    #[inline(never)]
    pub(super) fn follow_heap(&mut self, projections: &[Inst]) {
        let func = self.verifier.func;
        let mut known = FxHashMap::default();
        let mut fields: IndexMap<(Value, Option<Symbol>), Vec<Value>, FxBuildHasher> =
            IndexMap::default();
        for data in projections.iter().map(|&inst| &func[inst]) {
            let object = object_of(func, data.operand(0), &mut known);
            let field = data.members().next().or(data.tokens().next());
            fields
                .entry((object, field))
                .or_default()
                .push(data.results[0]);
        }
        let is_fresh = |object| {
            let allocation = func
                .defined_by(object, Opcode::AllocBox)
                .or(func.defined_by(object, Opcode::AllocRef));
            allocation.is_some_and(|data| !data.has(Flag::DynamicLifetime))
        };
        // Two references that come from elsewhere may be one object.
        let mut holders: FxHashMap<Option<Symbol>, usize> = FxHashMap::default();
        for &(_, field) in fields.keys().filter(|&&(object, _)| !is_fresh(object)) {
            *holders.entry(field).or_default() += 1;
        }
        let mut duties: FxHashMap<Value, Vec<Touch>> = FxHashMap::default();
        for (&(object, field), addresses) in &fields {
            let is_fresh = is_fresh(object);
            let is_alone = holders.get(&field).copied().unwrap_or(0) <= usize::from(!is_fresh);
            // Definite initialization has yet to decide what these stores and destroys do.
            let is_settled = func.defined_by(object, Opcode::MarkUninitialized).is_none();
            if let (true, Some(start)) = (is_alone && is_settled, func.defining_row(object)) {
                let duties = duties.entry(object).or_insert_with(|| {
                    let effect = if is_fresh {
                        Effect::Drain
                    } else {
                        Effect::Forget
                    };
                    object_duties(func, object, Touch::new(start, Demand::Nothing, effect))
                });
                self.follow(addresses, Origin::Heap, duties);
            }
        }
    }
}

/// Whoever gets hold of the object may change what it holds.
fn object_duties(func: Func, object: Value, start: Touch) -> Vec<Touch> {
    let (mut duties, mut pending) = (vec![start], vec![object]);
    let is_box = func.types().is_box(func.ty(object));
    while let Some(reference) = pending.pop() {
        for user in func.users(reference) {
            let demand = match func.opcode(user) {
                Opcode::ProjectBox
                | Opcode::RefElementAddr
                | Opcode::EndBorrow
                | Opcode::DebugValue => continue,
                opcode if is_alias(opcode) => {
                    pending.push(func[user].results[0]);
                    continue;
                }
                Opcode::DestroyValue if is_box && reference == object => Demand::Destroy,
                Opcode::DestroyValue => continue,
                Opcode::DeallocBox => Demand::Vacant,
                _ => Demand::Nothing,
            };
            duties.push(Touch::new(user, demand, Effect::Forget));
        }
    }
    duties
}
