//! Works out what the text leaves unsaid about each value: its type, then its ownership.

mod evidence;
mod ownership;
mod result_types;

use std::rc::Rc;

use super::{Block, Definition, Func, FuncId, Module, Ownership, phis};
use crate::analysis::reverse_postorder;
use crate::types::Type;

/// Evidence about types comes from the whole module, so all types come before any ownership.
#[inline(never)]
pub(crate) fn infer_module(module: &mut Module) {
    let mut tables = Rc::unwrap_or_clone(std::mem::take(&mut module.tables));
    let initializers = tables
        .globals
        .values_mut()
        .filter_map(|global| global.initializer.as_mut());
    for initializer in initializers {
        let id = module.functions.push(Rc::new(initializer.clone()));
        let order = visiting_order(module.func(id));
        infer_types(module, id, &order);
        infer_ownership(module, id, &order);
        *initializer = (*module.functions[id]).clone();
    }
    module.tables = Rc::new(tables);

    let with_order = |id| (id, visiting_order(module.func(id)));
    let functions: Vec<_> = module.function_ids().map(with_order).collect();
    for &(id, ref order) in &functions {
        infer_types(module, id, order);
        evidence::gather(module.func(id));
    }
    for &(id, ref order) in &functions {
        infer_ownership(module, id, order);
        phis::complete(module, id);
    }
}

/// Definitions before uses wherever a block is reachable; then the rest in the order of the text.
fn visiting_order(func: Func) -> Vec<Block> {
    let mut order = reverse_postorder(&func);
    if order.len() == func.block_capacity() {
        return order;
    }
    let mut is_listed = cranelift_entity::EntitySet::new();
    is_listed.extend(order.iter().copied());
    order.extend(func.blocks().filter(|&block| !is_listed.contains(block)));
    order
}

fn infer_types(module: &mut Module, id: FuncId, order: &[Block]) {
    let types = module.types.clone();
    let body = &mut module.function_mut(id).body;
    for argument in body.blocks.values().flat_map(|block| &block.arguments) {
        body.values[argument.value].ty = types.canonical(argument.written);
    }
    // Until inference reaches a value, and wherever it fails, the type written at a use stands in.
    for operand in body.insts.values().flat_map(|data| &data.operands) {
        if let (Some(written), Type::UNKNOWN) = (operand.written, body.values[operand.value].ty) {
            body.values[operand.value].ty = types.canonical(written);
        }
    }
    for &block in order {
        let mut cursor = module.func(id).first(block);
        while let Some(inst) = cursor {
            let inferred = module.func(id).result_types(inst);
            let body = &mut module.function_mut(id).body;
            // A result that the text does not name still has a lifetime.
            if body[inst].results.is_empty() {
                for _ in &inferred {
                    let value = body
                        .values
                        .push(super::ValueData::unnamed(Definition::Result(inst)));
                    body.insts[inst].results.push(value);
                }
            }
            for (&value, ty) in body.insts[inst].results.iter().zip(inferred) {
                let written = body.values[value].ty;
                if written == Type::UNKNOWN || types.differ(written, ty) {
                    body.values[value].ty = ty;
                }
            }
            cursor = body.next(inst);
        }
    }
}

fn infer_ownership(module: &mut Module, id: FuncId, order: &[Block]) {
    let function = module.function_mut(id);
    let has_ownership = function.has_ownership;
    for value in function.body.values.values_mut() {
        if !has_ownership || value.definition == Definition::Undef {
            value.ownership = Ownership::None;
        }
    }
    if !has_ownership {
        return;
    }
    for &block in order {
        let mut cursor = module.func(id).first(block);
        while let Some(inst) = cursor {
            for index in 0..module.func(id)[inst].results.len() {
                let ownership = module.func(id).inferred_ownership(inst, index);
                let body = &mut module.function_mut(id).body;
                body.values[body.insts[inst].results[index]].ownership = ownership;
            }
            cursor = module.func(id).next(inst);
        }
    }
}
