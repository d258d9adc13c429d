//! Instructions that allocate memory, point into it, or move values in and out.

use super::data::*;
use super::heap::Life;
use super::machine::{Caller, Current, Frame, Machine, Task};
use super::value::{Address, Shape, SlotName, Tenure, Val};
use crate::ir::Opcode::*;
use crate::ir::{Flag, Func, Function, Opcode};
use crate::types::Type;

impl Machine {
    pub(super) fn execute_on_memory(&mut self, at: Current) -> Flow {
        match at.data.opcode {
            Load | LoadBorrow => {
                let address = self.address(at, 0)?;
                let value =
                    self.load(&address, at.data.has(Flag::Take), at.data.has(Flag::Copy))?;
                self.define(at, value)
            }
            Store | Assign => {
                let value = self.operand(at, 0)?;
                self.require_usable(&value)?;
                self.store(at, &self.address(at, 1)?, value, at.data.has(Flag::Assign))
            }
            StoreBorrow => {
                let address = self.address(at, 1)?;
                self.write(&address, self.operand(at, 0)?)?;
                self.define(at, address)
            }
            EndBorrow => match self.operand(at, 0)? {
                Val::Address(address) => self.replace(&address, Val::Empty),
                _ => Ok(()),
            },
            CopyAddr | ExplicitCopyAddr | MarkUnresolvedMoveAddr | UncheckedRefCastAddr => {
                let opcode = at.data.opcode;
                let takes = at.data.has(Flag::Take) || opcode == UncheckedRefCastAddr;
                let assigns =
                    matches!(opcode, CopyAddr | ExplicitCopyAddr) && !at.data.has(Flag::Init);
                let value = self.load(&self.address(at, 0)?, takes, !takes)?;
                self.store(at, &self.address(at, 1)?, value, assigns)
            }
            TupleAddrConstructor => {
                let parts = self
                    .operands_from(at, 1)?
                    .into_iter()
                    .map(|part| match part {
                        Val::Address(address) => self.take(&address),
                        value => Ok(value),
                    });
                let parts: Vec<_> = parts.collect::<Flow<_>>()?;
                let ty = self.operand_type(at, 0);
                if at
                    .func
                    .types()
                    .field_types(ty)
                    .is_none_or(|fields| fields.len() != parts.len())
                {
                    return Err(unsupported("the tuple is nested, or its type is unknown"));
                }
                self.store(
                    at,
                    &self.address(at, 0)?,
                    Val::tuple(parts)?,
                    at.data.has(Flag::Assign),
                )
            }
            DestroyAddr | ReleaseValueAddr => {
                let value = self.take(&self.address(at, 0)?)?;
                self.destroy(value);
                Ok(())
            }
            RetainValueAddr => self.load(&self.address(at, 0)?, false, true).map(drop),
            IsUnique => {
                let value = self.read(&self.address(at, 0)?)?;
                let is_unique = self.is_unique(&value)?;
                self.define(at, is_unique)
            }
            LoadWeak => self.load_weak(at),
            LoadUnowned => {
                let reference = self.read(&self.address(at, 0)?)?;
                let value = self.strengthen(&reference, true)?;
                self.define(at, value)
            }
            StoreWeak | StoreUnowned => {
                let value = self.operand(at, 0)?;
                self.require_usable(&value)?;
                let reference = match at.data.opcode {
                    StoreWeak => Val::Weak(value.strong_references().pop()),
                    _ => value.with_references(Val::Uncounted)?,
                };
                self.write(&self.address(at, 1)?, reference)
            }
            InjectEnumAddr => {
                let (address, case) = (self.address(at, 0)?, at.case()?);
                let ty = self.operand_type(at, 0);
                let prepared = self.peek(&address)?;
                let payload = prepared.as_node().filter(|node| node.shape == case);
                let parts = payload.map(|node| node.parts.clone()).unwrap_or_default();
                self.write(&address, self.aggregate(case, ty, parts)?)
            }
            DeinitExistentialAddr => self.write(&self.address(at, 0)?, Val::Empty),
            EndAccess => {
                self.end_access(&self.address(at, 0)?);
                Ok(())
            }
            DropDeinit | MarkUninitialized => self.mark(at),
            _ => self.execute_projection(at),
        }
    }

    fn load(&mut self, address: &Address, takes: bool, copies: bool) -> Flow<Val> {
        let value = if takes {
            self.take(address)?
        } else {
            self.read(address)?
        };
        if copies {
            self.retain(&value)?;
        }
        Ok(value)
    }

    /// Raw SIL does not know yet whether there is an old value to destroy.
    fn store(&mut self, at: Current, address: &Address, value: Val, assigns: bool) -> Flow {
        let old = match at.data.opcode {
            Assign => Some(self.peek(address)?),
            _ => assigns.then(|| self.take(address)).transpose()?,
        };
        self.write(address, value)?;
        self.destroy_in_order(old.into_iter());
        Ok(())
    }

    fn mark(&mut self, at: Current) -> Flow {
        let value = self.operand(at, 0)?;
        match (at.data.opcode, &value) {
            (DropDeinit, Val::Address(address)) => {
                let plain = self.peek(address)?.without_deinit()?;
                self.replace(address, plain)?;
            }
            (DropDeinit, _) => return self.define(at, value.without_deinit()?),
            (_, Val::Address(address)) => self.objects[address.object].may_be_empty = true,
            _ => {
                let id = self.object(at, 0)?;
                // An initializer's `self` has no properties yet, even if it was made up.
                let object = &mut self.objects[id];
                (object.may_be_empty, object.invented) = (true, None);
            }
        }
        self.define(at, value)
    }

    fn load_weak(&mut self, at: Current) -> Flow {
        let address = self.address(at, 0)?;
        let target = match self.load(&address, at.data.has(Flag::Take), false)? {
            Val::Weak(target) => target,
            other => return Err(other.is_not("a weak reference")),
        };
        self.note_barrier();
        let alive = target.filter(|&id| self.objects[id].life == Life::Alive);
        if let Some(id) = target {
            self.note_probe(id, alive.is_some());
            match alive {
                Some(_) => self.emit_about(EventKind::WeakLoad, "weak load finds", id),
                None => self.emit_about(EventKind::WeakNil, "weak load finds nil in place of", id),
            }
        }
        let value = self.optional(self.result_type(at), alive.map(Val::Strong))?;
        self.retain(&value)?;
        self.define(at, value)
    }

    pub(super) fn box_contents(&self, id: ObjectId, ty: Type) -> Address {
        Address::new(id, SlotName::Index(0), ty)
    }

    fn execute_projection(&mut self, at: Current) -> Flow {
        let inside = |machine: &Machine, shape, index| {
            machine
                .address(at, 0)?
                .project(shape, machine.operand_type(at, 0), index)
        };
        let slot = |machine: &Machine, name| {
            Flow::Ok(Address::new(
                machine.object(at, 0)?,
                name,
                machine.result_type(at),
            ))
        };
        let address = match at.data.opcode {
            StructElementAddr | TupleElementAddr => {
                inside(self, Shape::Fields, self.field_index(at)?)?
            }
            InitEnumDataAddr | UncheckedTakeEnumDataAddr => inside(self, at.case()?, 0)?,
            InitExistentialAddr => {
                let (address, ty) = (self.address(at, 0)?, self.written_type(at));
                self.write(
                    &address,
                    Val::node(Shape::Existential, ty, vec![Val::Empty], None)?,
                )?;
                address.project(Shape::Existential, ty, 0)?
            }
            OpenExistentialAddr => {
                let address = self.address(at, 0)?;
                let value = self.read(&address)?;
                let wrapper = value
                    .as_node()
                    .filter(|node| node.shape == Shape::Existential);
                let ty = wrapper
                    .map_or_else(|| self.dynamic_type(&value, Type::UNKNOWN), |node| node.ty);
                self.open_as(at, ty);
                match wrapper {
                    Some(_) => address.project(Shape::Existential, ty, 0)?,
                    None => address,
                }
            }
            RefElementAddr => slot(self, SlotName::Property(at.member()?))?,
            RefTailAddr | ProjectExistentialBox => slot(self, SlotName::Index(0))?,
            OpenExistentialBox => {
                self.open_as(at, self.objects[self.object(at, 0)?].ty);
                slot(self, SlotName::Index(0))?
            }
            ProjectBox => {
                let is_lexical = self.frame().lexical.contains_key(&at.data.operand(0));
                Address {
                    tenure: if is_lexical {
                        Tenure::Lexical
                    } else {
                        Tenure::Plain
                    },
                    ..slot(self, SlotName::Index(self.field_index(at)? as i64))?
                }
            }

            BeginAccess => {
                let (address, modifies) = (self.address(at, 0)?, !at.data.has(Flag::Read));
                let extent = self.accessed_part(at, address.clone())?;
                self.begin_access(address, extent, modifies)?
            }
            PointerToAddress => {
                let mut address = self.address(at, 0)?;
                if address.slot_type == Type::UNKNOWN {
                    address.slot_type = self.written_type(at);
                }
                (address.is_barrier, address.tenure) = (true, Tenure::Plain);
                address
            }
            UncheckedAddrCast => {
                let (address, ty) = (self.address(at, 0)?, self.written_type(at));
                let is_reference = |ty| {
                    at.func.facts(ty).trivial == Some(false)
                        && at.func.types().field_types(ty).is_none()
                        && !self.is_optional(ty)
                };
                let own = self.operand_type(at, 0);
                if own != ty && !(is_reference(own) && is_reference(ty)) {
                    return Err(unsupported("the result depends on how values are laid out"));
                }
                address
            }
            IndexAddr => {
                let address = self.address(at, 0)?;
                match (address.slot, self.known_integer(&self.operand(at, 1)?)?) {
                    (_, Some(0)) => address,
                    (SlotName::Index(first), Some(offset)) if address.path.is_empty() => Address {
                        slot: SlotName::Index(first.wrapping_add(offset as i64)),
                        ..address
                    },
                    _ => return Err(unsupported("it does not index an array by a known amount")),
                }
            }
            GlobalAddr => Address {
                is_barrier: true,
                ..self.global(at, self.written_type(at))?
            },
            _ => return self.execute_allocation(at),
        };
        self.define(at, address)
    }

    /// The memory in which an access excludes others. The compiler's static check tells fields apart.
    fn accessed_part(&self, at: Current, mut address: Address) -> Flow<Option<Address>> {
        let func = at.func;
        let mut narrowed = at.data.result().filter(|_| !at.data.has(Flag::Dynamic));
        while let Some(value) = narrowed {
            let users = func
                .users(value)
                .filter(|&user| !matches!(func.opcode(user), EndAccess | DebugValue));
            let users: Vec<_> = users.collect();
            if users.is_empty()
                || !users
                    .iter()
                    .all(|&user| matches!(func.opcode(user), StructElementAddr | TupleElementAddr))
            {
                break;
            }
            let &[inst] = users.as_slice() else {
                return Ok(None);
            };
            let data = &func.body()[inst];
            address = address.project(
                Shape::Fields,
                Type::UNKNOWN,
                self.field_index(Current { func, inst, data })?,
            )?;
            narrowed = data.result();
        }
        Ok((!at.data.has(Flag::Unsafe)).then_some(address))
    }

    fn execute_allocation(&mut self, at: Current) -> Flow {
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
                    Val::Address(address) => self.free(address.object),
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
    fn global(&mut self, at: Current, ty: Type) -> Flow<Address> {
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
