//! Instructions that move values in and out of memory.

use super::data::*;
use super::heap::Life;
use super::machine::{Current, Machine};
use super::value::{Address, Val};
use crate::ir::Flag;
use crate::ir::Opcode::*;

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
            DestroyAddr if self.is_trivial(self.operand_type(at, 0)) => Ok(()),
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
            _ if assigns
                && !self.is_trivial(
                    self.operand_type(at, usize::from(at.data.opcode != TupleAddrConstructor)),
                ) =>
            {
                Some(self.take(address)?)
            }
            _ => None,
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
}
