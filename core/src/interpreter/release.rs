//! Reference counts, deinits, and the search for leaks.

use cranelift_entity::SecondaryMap;

use super::data::*;
use super::heap::Life;
use super::machine::{Caller, Machine, Task};
use super::value::{Node, Val};
use crate::ir::FuncId;
use crate::types::Symbol;

/// A made-up object's deinit would make up its fields, and theirs, without end.
const DEEPEST_INVENTED_DEINIT: u32 = 2;

impl Machine {
    /// Makes one more owner of everything in the value.
    pub(super) fn retain(&mut self, value: &Val) -> Flow {
        self.spend_on(value);
        if value.as_node().is_some_and(|node| node.deinit.is_some()) {
            return Err(unsupported(
                "it copies a noncopyable value, which only the compiler's move checker can resolve",
            ));
        }
        for id in value.strong_references() {
            self.require_allocated(id)?;
            if let Some(count) = &mut self.objects[id].count {
                *count = count.saturating_add(1);
            }
        }
        Ok(())
    }

    /// Destroys the value before the next instruction, and before any that were scheduled earlier.
    pub(super) fn destroy(&mut self, value: Val) {
        if value.needs_destroy() {
            self.tasks.push(Task::Destroy(value));
        }
    }

    pub(super) fn destroy_in_order(&mut self, values: impl DoubleEndedIterator<Item = Val>) {
        values.rev().for_each(|value| self.destroy(value));
    }

    pub(super) fn destroy_now(&mut self, value: Val) -> Flow {
        match &value {
            Val::Strong(id) => self.release(*id),
            Val::Node(node) => match node.deinit {
                Some(deinit) => self.deinit_value(&value, node, deinit),
                None => {
                    self.fuel_used += node.parts.len() as u64 / 8;
                    self.destroy_in_order(node.parts.iter().cloned());
                    Ok(())
                }
            },
            _ => Ok(()),
        }
    }

    fn release(&mut self, id: ObjectId) -> Flow {
        let object = &mut self.objects[id];
        match (object.life, &mut object.count) {
            (Life::Freed, _) | (_, Some(0)) => Err(self.already_gone(Fault::DoubleFree, id)),
            (Life::Alive, Some(1)) => self.end_life(id),
            (_, count) => {
                *count = count.map(|count| count - 1);
                Ok(())
            }
        }
    }

    /// From here on, weak references to it read as nil. Its deinit holds the one reference.
    pub(super) fn mark_deinitializing(&mut self, id: ObjectId) {
        let object = &mut self.objects[id];
        (object.life, object.ended_at) = (Life::Deinitializing, self.location);
        if object.kind == ObjectKind::Instance {
            self.emit_about(EventKind::Deinit, "deinit", id);
        }
    }

    fn end_life(&mut self, id: ObjectId) -> Flow {
        self.mark_deinitializing(id);
        let object = &self.objects[id];
        let slots = object.slots.values().map(|slot| slot.value.clone());
        let contents: Vec<_> = slots.collect();
        let is_untouched = contents.is_empty() && object.invented.is_none();
        let needs_value = self
            .facts(self.module.types.box_field(object.ty, 0))
            .trivial
            == Some(false);
        let lacks_value = needs_value && (is_untouched || contents.iter().any(Val::has_hole));
        if object.kind == ObjectKind::Instance {
            let name = object.name.clone();
            let runs_deinit = object.invented.unwrap_or(0) <= DEEPEST_INVENTED_DEINIT;
            let deinit = self.deallocator(object.ty).filter(|_| runs_deinit);
            self.begin_object_deinit(id);
            if let Some(deinit) = deinit {
                let bindings = self.bindings_for_self(deinit, self.objects[id].ty);
                return self.enter(
                    deinit,
                    bindings,
                    vec![Val::Strong(id)],
                    Caller::Release(name),
                );
            }
        } else if lacks_value && !object.may_be_empty {
            return Err(self.uninitialized(id));
        }
        self.tasks.push(Task::Free(id));
        self.destroy_in_order(contents.into_iter());
        Ok(())
    }

    fn deinit_value(&mut self, value: &Val, node: &Node, deinit: Symbol) -> Flow {
        let name = self.describe(value);
        self.emit(EventKind::Deinit, None, format!("deinit {name}"));
        self.begin_value_deinit(value, &name);
        let mut argument = value.without_deinit()?;
        let Some(function) = self.defined_function(deinit) else {
            self.destroy(argument);
            return Ok(());
        };
        if self.takes_self_by_address(function) {
            argument = self.temporary(node.ty, argument)?;
        }
        let bindings = self.bindings_for_self(function, node.ty);
        self.enter(
            function,
            bindings,
            vec![argument],
            Caller::Release(name.into()),
        )
    }

    fn takes_self_by_address(&self, function: FuncId) -> bool {
        let signature = self.module.func(function).signature();
        let passed = signature.and_then(|signature| signature.arguments.last().copied());
        passed.is_some_and(|passed| passed.convention.is_indirect())
    }

    /// A leak is a count that no reference accounts for. A cycle is the program's own business.
    pub(super) fn look_for_leaks(&mut self) -> Flow {
        let mut references = SecondaryMap::<ObjectId, u32>::new();
        let mut pending = self.kept_outside.clone();
        pending.iter().for_each(|&id| references[id] += 1);
        for object in self.objects.values() {
            let is_root = object.count.is_none();
            for id in object.strong_references() {
                references[id] += 1;
                pending.extend(is_root.then_some(id));
            }
        }
        let mut is_reached = SecondaryMap::<ObjectId, bool>::new();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                pending.extend(self.objects[id].strong_references());
            }
        }
        for id in self.objects.keys() {
            let object = &self.objects[id];
            let Some(count) = object.count.filter(|_| object.life != Life::Freed) else {
                continue;
            };
            if count > references[id] {
                let why = format_args!("`{}` is never released", object.name);
                return Err(Fault::Leak
                    .because(why)
                    .noting("it was made here", object.made_at));
            }
            if !is_reached[id] {
                self.emit_about(EventKind::Cycle, "a cycle keeps", id);
            }
        }
        Ok(())
    }
}
