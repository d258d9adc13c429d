//! What boxes and class properties hold, as far as this function alone proves it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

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

/// The fields that the function projects. They are followed last, when all their addresses are known.
#[derive(Default)]
pub(super) struct Heap {
    objects: FxHashMap<Value, Value>,
    fields: IndexMap<(Value, Option<Symbol>), Addresses, FxBuildHasher>,
    /// How many objects from elsewhere have each field. Two of them may be one.
    holders: FxHashMap<Option<Symbol>, usize>,
}

struct Addresses {
    all: SmallVec<[Value; 4]>,
    /// Whether the function allocates the object.
    is_fresh: bool,
}

impl Heap {
    pub fn add(&mut self, func: Func, projection: Inst) {
        let data = &func[projection];
        let object = object_of(func, data.operand(0), &mut self.objects);
        let field = data.members().next().or(data.tokens().next());
        let addresses = self.fields.entry((object, field)).or_insert_with(|| {
            let allocation = func
                .defined_by(object, Opcode::AllocBox)
                .or(func.defined_by(object, Opcode::AllocRef));
            let is_fresh = allocation.is_some_and(|data| !data.has(Flag::DynamicLifetime));
            *self.holders.entry(field).or_default() += usize::from(!is_fresh);
            Addresses {
                all: SmallVec::new(),
                is_fresh,
            }
        });
        addresses.all.push(data.results[0]);
    }
}

impl Memory<'_> {
    #[inline(never)]
    pub(super) fn follow_heap(&mut self) {
        let (func, heap) = (self.verifier.func, std::mem::take(&mut self.heap));
        let mut duties: FxHashMap<Value, Vec<Touch>> = FxHashMap::default();
        for ((object, field), Addresses { all, is_fresh }) in heap.fields {
            let is_alone = heap.holders[&field] <= usize::from(!is_fresh);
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
                self.follow(&all, Origin::Heap, duties);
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
