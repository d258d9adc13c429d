//! Instructions that give an address.

use super::data::*;

use super::machine::{Current, Machine};
use super::value::{Address, Shape, SlotName, Tenure, Val};
use crate::ir::Flag;
use crate::ir::Opcode::*;
use crate::types::Type;

impl Machine {
    pub(super) fn box_contents(&self, id: ObjectId, ty: Type) -> Address {
        Address::new(id, SlotName::Index(0), ty)
    }

    pub(super) fn execute_projection(&mut self, at: Current) -> Flow {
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
                let own = self.operand_type(at, 0);
                if own != ty && !(self.is_reference(own) && self.is_reference(ty)) {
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
}
