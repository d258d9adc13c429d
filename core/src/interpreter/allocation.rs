//! Instructions that allocate and free memory, and globals.

use super::data::*;
use super::heap::Life;
use super::machine::{Caller, Current, Frame, Machine, Task};
use super::value::{Address, Tenure, Val};
use crate::ir::Opcode::*;
use crate::ir::{Flag, Func, Function, Opcode};
use crate::types::Type;

impl Machine {
    pub(super) fn execute_allocation(&mut self, at: Current) -> Flow {
        let types = at.func.types();
        let first_type = self.resolve(at.data.types().next().unwrap_or(Type::UNKNOWN));
        let id = match at.data.opcode {
            AllocStack => {
                let name = at.data.result().map(|slot| at.func.value_name(slot));
                let mut address =
                    self.allocate_slot(ObjectKind::Stack, first_type, &name.unwrap_or_default())?;
                if at.data.has(Flag::Lexical) {
                    address.tenure = Tenure::Lexical;
                }
                return self.define(at, address);
            }
            AllocBox => self.allocate(ObjectKind::Box, first_type, "box", true)?,
            AllocExistentialBox => {
                self.allocate(ObjectKind::Box, self.written_type(at), "error", true)?
            }
            AllocRef | AllocRefDynamic => {
                let ty = match self.operands_from(at, 0)?.pop() {
                    Some(Val::Metatype(ty)) => ty,
                    _ => self.written_type(at),
                };
                let id = self.allocate(ObjectKind::Instance, ty, types.display(ty), true)?;
                self.objects[id].key = self.record.next_key(("alloc", types.display(ty)));
                id
            }
            AllocGlobal => {
                let id = self.global(at, Type::UNKNOWN)?.object;
                self.objects[id].invented = None;
                return Ok(());
            }
            BeginDeallocRef => {
                let id = self.object(at, 0)?;
                self.mark_deinitializing(id);
                self.record.has_inlined_deinit = true;
                id
            }
            DeallocStack | DeallocStackRef | DeallocRef | DeallocBox | DeallocExistentialBox => {
                return match self.operand(at, 0)? {
                    Val::Address(address) => self.free_slot(address.object),
                    // The object's deinit may have run, or have been optimized away.
                    Val::Strong(id)
                        if at.data.opcode == DeallocStackRef
                            && self.objects[id].life == Life::Freed =>
                    {
                        Ok(())
                    }
                    Val::Strong(id) | Val::Uncounted(id) => self.free(id),
                    // The allocation of a coroutine's frame, or a closure that captures nothing.
                    Val::Undef | Val::Function { .. } => Ok(()),
                    other => Err(other.is_not("an allocation")),
                };
            }
            DeallocPartialRef => return self.dealloc_partial(at),
            Opcode::Unknown => return Err(unsupported("OSSA Lab does not know this instruction")),
            _ => return Err(unsupported("the interpreter has no model of it")),
        };
        self.define(at, Val::Strong(id))
    }

    /// No count shows a weak reference that is left behind, so this is the last chance to see it.
    fn free_slot(&mut self, id: ObjectId) -> Flow {
        let mut is_registered = false;
        for slot in self.objects[id].slots.values() {
            (slot.value)
                .for_each_leaf(&mut |leaf| is_registered |= matches!(leaf, Val::Weak(Some(_))));
        }
        if is_registered {
            let name = &self.objects[id].name;
            return Err(Fault::Leak.because(format_args!(
                "the weak reference in `{name}` is never destroyed"
            )));
        }
        self.free(id)
    }

    /// Subclasses of the class whose initializer failed have initialized their properties.
    fn dealloc_partial(&mut self, at: Current) -> Flow {
        let id = self.object(at, 0)?;
        let Val::Metatype(failed) = self.operand(at, 1)? else {
            return Err(unsupported(
                "the class whose initializer failed is not known",
            ));
        };
        self.objects[id].life = Life::Deinitializing;
        self.tasks.push(Task::Free(id));
        let subclasses: Vec<_> = (self.ancestry(self.objects[id].ty))
            .take_while(|&class| class != failed)
            .collect();
        for class in subclasses.into_iter().rev() {
            if let Some(destroyer) = self.special_member(class, "ivardestroyer") {
                let caller = Caller::Release(self.objects[id].name.clone());
                self.enter(
                    destroyer,
                    self.bindings_for_self(destroyer, class),
                    vec![Val::Strong(id)],
                    caller,
                )?;
            }
        }
        Ok(())
    }

    /// A global with no static initializer holds a made-up value, until `alloc_global` says otherwise.
    pub(super) fn global(&mut self, at: Current, ty: Type) -> Flow<Address> {
        let name = at.global()?;
        if let Some(&id) = self.globals.get(&name) {
            return Ok(self.box_contents(id, ty));
        }
        let module = at.func.module;
        let text = module.types.text(name);
        let address = self.allocate_slot(ObjectKind::Global, ty, &format!("@{text}"))?;
        self.globals.insert(name, address.object);
        let declared = module.tables.globals.get(&name);
        let initializer = declared.and_then(|global| global.initializer.as_ref());
        let initial = initializer
            .map(|function| self.initial_value(at, function))
            .transpose()?;
        let object = &mut self.objects[address.object];
        object.key = Key::default().with(text);
        match initial {
            Some(value) => object.put(address.slot, value, false),
            None => object.invented = Some(0),
        }
        Ok(address)
    }

    fn initial_value(&mut self, at: Current, function: &Function) -> Flow<Val> {
        let module = at.func.module;
        let func = Func { module, function };
        self.push_frame(Frame::new(
            self.frame().function,
            Caller::Outside,
            func,
            at.inst,
        ))?;
        let value = func.body().all_insts().try_fold(Val::Empty, |_, inst| {
            let data = &func.body()[inst];
            let is_constant = matches!(
                data.opcode,
                IntegerLiteral
                    | FloatLiteral
                    | StringLiteral
                    | Struct
                    | Tuple
                    | Enum
                    | Metatype
                    | FunctionRef
                    | ThinToThickFunction
            );
            let Some(result) = data.result().filter(|_| is_constant) else {
                let name = func.opcode_name(inst);
                return Err(unsupported(format!(
                    "the global's initializer uses `{name}`"
                )));
            };
            self.execute(Current { func, inst, data })?;
            self.value(func, result)
        });
        self.pop_frame();
        value
    }
}
