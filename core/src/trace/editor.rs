//! The one way in which a pass changes a function.

use std::rc::Rc;

use super::{Reason, Recorder};
use crate::ir::{
    Argument, Block, BlockData, Body, Definition, Edit, Flag, Func, FuncId, Function, Inst,
    InstData, Item, Module, Name, Ownership, Position, Use, Value, ValueData,
};
use crate::settings::{OptMode, Rules, Settings};
use crate::types::Type;

pub struct Editor<'a> {
    module: &'a mut Module,
    pub id: FuncId,
    pub settings: &'a Settings,
    pub trace: &'a Recorder,
    /// Functions that clones stand in for. They go when the pass ends, unless something needs them.
    pub superseded: Vec<FuncId>,
}

impl Func<'_> {
    /// Whether it is compiled with optimization; its own attribute overrides the setting.
    pub fn optimizes(self, settings: &Settings) -> bool {
        let asks = |attribute| self.has_attribute(attribute);
        !asks("Onone") && (asks("Ospeed") || asks("Osize") || settings.opt_mode == OptMode::Speed)
    }
}

impl<'a> Editor<'a> {
    pub fn new(
        module: &'a mut Module,
        id: FuncId,
        settings: &'a Settings,
        trace: &'a Recorder,
    ) -> Editor<'a> {
        Editor {
            module,
            id,
            settings,
            trace,
            superseded: Vec::new(),
        }
    }

    pub fn func(&self) -> Func<'_> {
        self.module.func(self.id)
    }

    pub fn rules(&self) -> Rules {
        self.settings.rules
    }

    pub fn optimizes(&self) -> bool {
        self.func().optimizes(self.settings)
    }

    /// Closes the open step. Every edit must end up in one.
    pub fn step(&self, reason: impl Reason) {
        self.trace.step(self.func(), reason);
    }

    fn body(&mut self) -> &mut Body {
        &mut self.header_mut().body
    }

    fn apply(&mut self, edit: Edit) {
        self.body().apply(&edit);
        self.trace.record(edit);
    }

    fn new_value(&mut self, definition: Definition, ty: Type, ownership: Ownership) -> Value {
        let body = self.body();
        let name = Name::Number(body.fresh_value_number);
        body.fresh_value_number += 1;
        body.values.push(ValueData {
            name,
            ty,
            ownership,
            ..ValueData::unnamed(definition)
        })
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.body().values.push(ValueData {
            ty,
            ownership: Ownership::None,
            ..ValueData::unnamed(Definition::Undef)
        })
    }

    /// Makes its results, with inferred types and ownership. It takes its neighbour's location if it has none.
    pub fn insert(&mut self, at: Position, data: InstData) -> Inst {
        self.insert_with(at, data, None, None)
    }

    /// Inserts an instruction that has one result, and gives that.
    pub fn insert_value(&mut self, at: Position, data: InstData) -> Value {
        let inst = self.insert(at, data);
        self.func()[inst].results[0]
    }

    /// Inserts a copy of `twin`, which the page shows splitting off from it.
    pub fn split(&mut self, twin: Inst, at: Position) -> Inst {
        let data = self.func()[twin].duplicate();
        self.insert_with(at, data, Some(twin), None)
    }

    /// For a clone, whose results' types and ownership are known better than inference knows them.
    pub fn insert_typed(
        &mut self,
        at: Position,
        data: InstData,
        results: &[(Type, Ownership)],
    ) -> Inst {
        self.insert_with(at, data, None, Some(results))
    }

    fn insert_with(
        &mut self,
        at: Position,
        mut data: InstData,
        twin: Option<Inst>,
        results: Option<&[(Type, Ownership)]>,
    ) -> Inst {
        data.location = data.location.or_else(|| self.func()[at.before?].location);
        let inst = self.body().insts.push(data);
        let inferred = || {
            self.func()
                .result_types(inst)
                .into_iter()
                .map(|ty| (ty, Ownership::Unknown))
                .collect()
        };
        let typed: smallvec::SmallVec<[_; 2]> = results.map_or_else(inferred, Into::into);
        for &(ty, ownership) in &typed {
            let value = self.new_value(Definition::Result(inst), ty, ownership);
            self.body().insts[inst].results.push(value);
        }
        for index in (0..typed.len()).filter(|_| results.is_none()) {
            let (value, ownership) = (
                self.func()[inst].results[index],
                self.func().inferred_ownership(inst, index),
            );
            self.body().values[value].ownership = ownership;
        }
        self.apply(Edit::Insert { inst, at, twin });
        inst
    }

    /// By the end of the step, its results must have no uses.
    pub fn remove(&mut self, inst: Inst) {
        self.apply(Edit::Remove {
            inst,
            at: self.func().after(inst),
            twin: None,
        });
    }

    /// Removes `inst`, which the page shows joining `twin`.
    pub fn merge(&mut self, inst: Inst, twin: Inst) {
        self.apply(Edit::Remove {
            inst,
            at: self.func().after(inst),
            twin: Some(twin),
        });
    }

    /// Does nothing if it is there already.
    pub fn move_to(&mut self, inst: Inst, to: Position) {
        let from = self.func().after(inst);
        if to != from && to.before != Some(inst) {
            self.apply(Edit::Move { inst, from, to });
        }
    }

    /// Changes an instruction in place; it keeps its identity. Its results' types stay as they are.
    pub fn update(&mut self, inst: Inst, change: impl FnOnce(InstData) -> InstData) {
        let old = Box::new(self.func()[inst].clone());
        let new = Box::new(change((*old).clone()));
        if new != old {
            self.apply(Edit::Replace { inst, old, new });
        }
    }

    pub fn set_flag(&mut self, inst: Inst, flag: Flag, present: bool) {
        self.update(inst, |data| data.with_flag(flag, present));
    }

    pub fn set_operand(&mut self, operand: Use, value: Value) {
        let func = self.func();
        let keeps_type = func.ty(func.used_value(operand)) == func.ty(value);
        self.update(operand.user, |mut data| {
            let slot = &mut data.operands[operand.index as usize];
            slot.value = value;
            if !keeps_type {
                (slot.written, slot.span) = Default::default();
            }
            data
        });
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let uses: Vec<_> = self.func().uses(old).collect();
        uses.into_iter()
            .for_each(|operand| self.set_operand(operand, new));
    }

    pub fn retype(&mut self, value: Value, ty: Type, ownership: Ownership) {
        let old = self.func()[value];
        self.apply(Edit::SetValue {
            value,
            old,
            new: ValueData {
                ty,
                ownership,
                ..old
            },
        });
    }

    /// An empty block, printed below `after`.
    pub fn insert_block(&mut self, after: Block) -> Block {
        let name = self
            .func()
            .types()
            .symbol(&format!("bb{}", self.func().fresh_block_number));
        let body = self.body();
        body.fresh_block_number += 1;
        let block = body.blocks.push(BlockData {
            name,
            arguments: Vec::new(),
            span: Default::default(),
            comments: Default::default(),
        });
        self.apply(Edit::InsertBlock {
            block,
            after: Some(after),
        });
        block
    }

    /// With its instructions.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.func().last(block) {
            self.remove(inst);
        }
        self.apply(Edit::RemoveBlock {
            block,
            after: self.func().previous_block(block),
        });
    }

    /// `flags` are as they are printed, ownership included.
    pub fn append_argument(&mut self, block: Block, ty: Type, flags: &[Flag]) -> Value {
        let value = self.new_value(
            Definition::Argument(block),
            self.func().types().canonical(ty),
            Ownership::None,
        );
        let argument = Argument {
            value,
            flags: flags.into(),
            written: ty,
            is_reborrow: flags.contains(&Flag::Reborrow),
        };
        self.body().values[value].ownership = argument.stated_ownership();
        self.update_arguments(block, |arguments| arguments.push(argument));
        value
    }

    pub fn update_arguments(&mut self, block: Block, change: impl FnOnce(&mut Vec<Argument>)) {
        let old = self.func()[block].arguments.clone();
        let mut new = old.clone();
        change(&mut new);
        self.apply(Edit::SetArguments { block, old, new });
    }

    /// Adds a function, printed at the end of the module. The running pass will visit it too.
    pub fn add_function(&mut self, mut function: Function) -> FuncId {
        (function.span, function.comments, function.revision) =
            (Default::default(), Default::default(), 1);
        let module = &mut *self.module;
        let name = function.name;
        let id = module.functions.push(Rc::new(function));
        module.by_name.insert(name, id);
        module.items.push(Item::Function(id));
        id
    }

    pub fn count_inlined(&mut self, insts: usize) {
        self.module.inlined_insts += insts;
    }

    /// Edits another function, such as a clone. Its changes are not part of this function's trace.
    pub fn edit_other<T>(&mut self, id: FuncId, edit: impl FnOnce(&mut Editor) -> T) -> T {
        edit(&mut Editor::new(
            self.module,
            id,
            self.settings,
            &Recorder::default(),
        ))
    }

    /// After an error, this function and its trace are as they were before.
    pub fn attempt<E>(&mut self, edit: impl FnOnce(&mut Editor) -> Result<(), E>) -> Result<(), E> {
        let (before, forget) = (
            self.module.functions[self.id].clone(),
            self.trace.bookmark(),
        );
        edit(self).inspect_err(|_| {
            self.module.functions[self.id] = before;
            forget();
        })
    }

    /// For changes to a function's type, attributes or effects, which no trace records.
    pub fn header_mut(&mut self) -> &mut Function {
        let function = self.module.function_mut(self.id);
        function.revision += 1;
        function
    }
}
