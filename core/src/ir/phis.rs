//! Block arguments and what flows into them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    Body, Definition, Edit, Func, FuncId, Inst, InstData, Module, Opcode, OperandOwnership,
    Ownership, Use, Value, ValueData,
};

impl<'a> Func<'a> {
    /// The block argument that an operand of `br` or `cond_br` flows into.
    pub fn phi_for(self, operand: Use) -> Option<Value> {
        let data = &self[operand.user];
        let (target, index) = match data.opcode {
            Opcode::Br => (data.successors().next()?, operand.index as usize),
            _ => {
                let mut passed = data.branch_arguments();
                passed
                    .find(|passed| passed.0 == operand.index as usize)
                    .map(|(_, target, index)| (target, index))?
            }
        };
        Some(self[target].arguments.get(index)?.value)
    }

    /// The branch operands that flow into a block argument; none unless it is a phi.
    pub fn incoming(self, phi: Value) -> SmallVec<[Use; 2]> {
        let (Definition::Argument(block), Some((position, _))) =
            (self[phi].definition, self.argument(phi))
        else {
            return SmallVec::new();
        };
        let branches = self
            .body()
            .predecessors(block)
            .filter_map(|predecessor| self.last(predecessor));
        let mut passed = SmallVec::new();
        for user in branches {
            let operand = |index: usize| Use {
                user,
                index: index as u32,
            };
            let data = &self[user];
            if data.opcode == Opcode::Br {
                passed.extend((position < data.operands.len()).then(|| operand(position)));
            } else {
                let matching = data
                    .branch_arguments()
                    .filter(|&(_, target, index)| (target, index) == (block, position));
                passed.extend(matching.map(|(index, ..)| operand(index)));
            }
        }
        passed
    }

    /// Whether branches pass this block argument, rather than a caller or another terminator.
    pub fn is_phi(self, value: Value) -> bool {
        matches!(self[value].definition, Definition::Argument(_))
            && !self.is_function_argument(value)
            && self.producing_terminator(value).is_none()
    }

    /// The `switch_enum`, `try_apply` or the like whose result this block argument is.
    pub fn producing_terminator(self, value: Value) -> Option<Inst> {
        let Definition::Argument(block) = self[value].definition else {
            return None;
        };
        let terminator = self.last(self.predecessors(block).next()?)?;
        (!matches!(self.opcode(terminator), Opcode::Br | Opcode::CondBr)).then_some(terminator)
    }

    pub fn is_reborrow(self, value: Value) -> bool {
        self.argument(value)
            .is_some_and(|(_, argument)| argument.is_reborrow)
    }

    /// The `borrowed … from` of a guaranteed phi.
    pub fn borrowed_from(self, phi: Value) -> Option<Inst> {
        let mut uses = self.uses(phi);
        uses.find(|each| each.index == 0 && self.opcode(each.user) == Opcode::Borrowed)
            .map(|each| each.user)
    }

    /// The phi behind a `borrowed … from`; any other value itself.
    pub fn through_borrowed_from(self, value: Value) -> Value {
        self.defined_by(value, Opcode::Borrowed)
            .map_or(value, |data| data.operand(0))
    }

    /// The `borrowed … from` that stands for a phi; any other value itself.
    pub fn as_used(self, value: Value) -> Value {
        let is_phi = self.ownership(value) == Ownership::Guaranteed
            && self.defining_inst(value).is_none()
            && !self.is_function_argument(value);
        is_phi
            .then(|| self[self.borrowed_from(value)?].result())
            .flatten()
            .unwrap_or(value)
    }

    /// The guaranteed values that `value` is made from without a new scope; none if it opens one.
    pub fn forwarded_from(self, value: Value) -> SmallVec<[Value; 2]> {
        let Some(inst) = self
            .defining_inst(value)
            .or_else(|| self.producing_terminator(value))
        else {
            return SmallVec::new();
        };
        let forwarded = self
            .operands(inst)
            .filter(|&each| self.operand_ownership(each) == OperandOwnership::GuaranteedForwarding);
        forwarded
            .map(|each| self.used_value(each))
            .filter(|&from| self.ownership(from) != Ownership::None)
            .collect()
    }

    fn guaranteed_phis(self) -> Vec<Value> {
        let arguments = self
            .blocks()
            .skip(1)
            .flat_map(|block| self.body().arguments(block));
        arguments
            .filter(|&value| self.ownership(value) == Ownership::Guaranteed && self.is_phi(value))
            .collect()
    }
}

/// Works out what older and hand-written SIL leaves unsaid about guaranteed phis: which are
/// reborrows, and what encloses each. All later code can then rely on `borrowed … from`.
pub(super) fn complete(module: &mut Module, id: FuncId) {
    let func = module.func(id);
    let phis = func.guaranteed_phis();
    if phis.is_empty() {
        return;
    }
    let reborrows = find_reborrows(func, &phis);
    let body = &mut module.function_mut(id).body;
    for data in body.blocks.values_mut() {
        data.arguments
            .iter_mut()
            .for_each(|argument| argument.is_reborrow |= reborrows.contains(&argument.value));
    }
    let func = module.func(id);
    let mut enclosing = find_enclosing(func, &phis, &mut Handovers::default());
    for phi in phis {
        let outer = enclosing.remove(&phi).unwrap_or_default();
        match module.func(id).borrowed_from(phi) {
            Some(written) => extend_borrowed_from(module, id, written, outer),
            None => add_borrowed_from(&mut module.function_mut(id).body, phi, outer),
        }
    }
}

/// As Swift does on reading, adds what a written list lacks.
fn extend_borrowed_from(module: &mut Module, id: FuncId, inst: Inst, enclosing: Vec<Value>) {
    let func = module.func(id);
    let listed = || {
        func[inst]
            .operand_values()
            .skip(1)
            .map(|each| func.through_borrowed_from(each))
    };
    let missing = enclosing.into_iter().filter(|&outer| {
        func.ownership(outer) != Ownership::Unknown && !listed().any(|each| each == outer)
    });
    let new = Box::new(func[inst].clone().with_operands(missing));
    let old = Box::new(func[inst].clone());
    module
        .function_mut(id)
        .body
        .apply(&Edit::Replace { inst, old, new });
}

/// A phi is a reborrow if its scope is ended, directly or by flowing into another reborrow.
fn find_reborrows(func: Func, phis: &[Value]) -> FxHashSet<Value> {
    let is_ended = |&phi: &Value| {
        func.is_reborrow(phi)
            || func
                .users_with(func.as_used(phi), Opcode::EndBorrow)
                .next()
                .is_some()
    };
    let mut pending: Vec<_> = phis.iter().copied().filter(is_ended).collect();
    let mut found: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(phi) = pending.pop() {
        let sources = func
            .incoming(phi)
            .into_iter()
            .map(|each| func.through_borrowed_from(func.used_value(each)));
        pending.extend(sources.filter(|&source| {
            func.is_phi(source)
                && func.ownership(source) == Ownership::Guaranteed
                && found.insert(source)
        }));
    }
    found
}

/// For each branch asked about, the operands that end a lifetime, sorted by their value.
#[derive(Default)]
pub struct Handovers(FxHashMap<Inst, Vec<(Value, Use)>>);

impl Handovers {
    /// Another operand of the same branch that ends the lifetime of `value`.
    fn beside(&mut self, func: Func, operand: Use, value: Value) -> Option<Use> {
        let ending = self.0.entry(operand.user).or_insert_with(|| {
            let ending = func
                .operands(operand.user)
                .filter(|&each| func.ends_lifetime(each));
            let mut ending: Vec<_> = ending.map(|each| (func.used_value(each), each)).collect();
            ending.sort_unstable();
            ending
        });
        let first = ending.partition_point(|each| each.0 < value);
        let of_value = ending[first..].iter().take_while(|each| each.0 == value);
        of_value.map(|each| each.1).find(|&each| each != operand)
    }
}

/// For each phi, the values that keep it alive, named as they are in the phi's block.
pub fn find_enclosing(
    func: Func,
    phis: &[Value],
    handovers: &mut Handovers,
) -> FxHashMap<Value, Vec<Value>> {
    let mut enclosing: FxHashMap<Value, Vec<Value>> =
        phis.iter().map(|&phi| (phi, Vec::new())).collect();
    let mut readers: FxHashMap<Value, FxHashSet<Value>> = FxHashMap::default();
    let mut pending: Vec<_> = phis.iter().rev().copied().collect();
    while let Some(phi) = pending.pop() {
        let known = enclosing[&phi].len();
        for operand in func.incoming(phi) {
            let around = |source: Value| match enclosing.get(&source) {
                Some(values) => {
                    readers.entry(source).or_default().insert(phi);
                    values.clone()
                }
                None => func.borrowed_from(source).map_or_else(Vec::new, |inst| {
                    func[inst].operand_values().skip(1).collect()
                }),
            };
            for outer in scopes_around(
                func,
                func.used_value(operand),
                func.is_reborrow(phi),
                around,
            ) {
                // An enclosing value that ends at this branch lives on as the argument that it flows into.
                let moved = handovers.beside(func, operand, func.as_used(outer));
                let outer = moved.and_then(|each| func.phi_for(each)).unwrap_or(outer);
                let values = enclosing.entry(phi).or_default();
                if !values.contains(&outer) {
                    values.push(outer);
                }
            }
        }
        if enclosing[&phi].len() > known {
            pending.extend(readers.get(&phi).into_iter().flatten());
        }
    }
    enclosing
}

/// What a reborrowed value borrows from, or the scopes that a forwarded value lies in.
fn scopes_around(
    func: Func,
    value: Value,
    is_reborrowed: bool,
    mut around_phi: impl FnMut(Value) -> Vec<Value>,
) -> Vec<Value> {
    let mut found = Vec::new();
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(next) = pending.pop() {
        let is_own_scope = is_reborrowed && next == value;
        let next = func.through_borrowed_from(next);
        if !seen.insert(next) || func.ownership(next) == Ownership::None {
            continue;
        }
        let sources = func.forwarded_from(next);
        if func.ownership(next) != Ownership::Guaranteed {
            found.push(next);
        } else if func.is_phi(next) && (is_own_scope || !func.is_reborrow(next)) {
            found.extend(
                around_phi(next)
                    .into_iter()
                    .map(|outer| func.through_borrowed_from(outer)),
            );
        } else if is_own_scope {
            pending.extend(
                func.defined_by(next, Opcode::BeginBorrow)
                    .map(|borrow| borrow.operand(0)),
            );
        } else if sources.is_empty() {
            found.push(next);
        } else {
            pending.extend(sources);
        }
    }
    found
}

fn add_borrowed_from(body: &mut Body, phi: Value, enclosing: Vec<Value>) {
    let Some(block) = body.defining_block(phi) else {
        return;
    };
    let uses: Vec<_> = body
        .uses(phi)
        .rev()
        .filter(|each| !body[each.user].is_implicit)
        .collect();
    let mut data = InstData::new(Opcode::Borrowed)
        .with_operand(phi)
        .with_operands(enclosing);
    // The result shares the phi's name, so the text prints as it was.
    let result = body.values.push(ValueData {
        definition: Definition::Result(body.insts.next_key()),
        ..body[phi]
    });
    data.results.push(result);
    data.is_implicit = true;
    let inst = body.insts.push(data);
    body.apply(&Edit::Insert {
        inst,
        at: body.start_of(block),
        twin: None,
    });
    for Use { user, index } in uses {
        let old = Box::new(body[user].clone());
        let mut new = old.clone();
        new.operands[index as usize].value = result;
        body.apply(&Edit::Replace {
            inst: user,
            old,
            new,
        });
    }
}
