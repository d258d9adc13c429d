//! Every allocation, on the heap or not, and reading and writing through addresses.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bounds;
use super::calls::Closure;
use super::data::*;
use super::machine::Machine;
use super::record::Time;
use super::value::{Address, Projection, Shape, SlotName, Tenure, Val};
use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Alive,
    Deinitializing,
    Freed,
}

#[derive(Clone)]
pub struct Slot {
    pub value: Val,
    /// The program stored here; otherwise the value is a made-up or initial one.
    pub is_written: bool,
}

#[derive(Clone)]
pub struct Access {
    /// The step that opened it.
    pub id: u64,
    pub slot: SlotName,
    pub extent: Option<Address>,
    pub modifies: bool,
    pub at: Option<Location>,
}

#[derive(Clone)]
pub struct Object {
    pub kind: ObjectKind,
    pub ty: Type,
    pub name: Rc<str>,
    pub key: Key,
    /// `None` for what is not reference-counted.
    pub count: Option<u32>,
    pub life: Life,
    pub slots: BTreeMap<SlotName, Slot>,
    pub closure: Option<Rc<Closure>>,
    /// If it is made up, so are its slots, when first read. Counts the made-up objects above it.
    pub invented: Option<u32>,
    /// `mark_uninitialized` leaves it to the run to know which parts hold a value.
    pub may_be_empty: bool,
    pub accesses: Vec<Access>,
    pub written_at: Time,
    pub made_at: Option<Location>,
    pub ended_at: Option<Location>,
}

impl Object {
    pub fn put(&mut self, name: SlotName, value: Val, is_written: bool) {
        self.slots.insert(name, Slot { value, is_written });
    }

    pub fn strong_references(&self) -> impl Iterator<Item = ObjectId> {
        let owned = self.slots.values().filter(|_| self.owns_its_slots());
        owned.flat_map(|slot| slot.value.strong_references())
    }

    /// A closure on the stack only borrows what it captures.
    pub fn owns_its_slots(&self) -> bool {
        self.kind != ObjectKind::Closure || self.count.is_some()
    }
}

impl Machine {
    /// A counted object starts at one, and gets a number after its name.
    pub(super) fn allocate(
        &mut self,
        kind: ObjectKind,
        ty: Type,
        name: &str,
        is_counted: bool,
    ) -> Flow<ObjectId> {
        if self.objects.len() >= bounds::ALLOCATIONS {
            return Err(over_limit("allocations", bounds::ALLOCATIONS));
        }
        let name = match kind {
            ObjectKind::Instance | ObjectKind::Box | ObjectKind::Closure => {
                let number = self.numbers.entry(name.into()).or_default();
                *number += 1;
                format!("{name}#{number}").into()
            }
            _ => name.into(),
        };
        let id = self.objects.push(Object {
            kind,
            ty,
            name,
            key: Key::default(),
            count: is_counted.then_some(1),
            life: Life::Alive,
            slots: BTreeMap::new(),
            closure: None,
            invented: None,
            may_be_empty: false,
            accesses: Vec::new(),
            written_at: self.record.last_barrier(),
            made_at: self.location,
            ended_at: None,
        });
        if is_counted {
            self.emit_about(EventKind::Alloc, "alloc", id);
        }
        Ok(id)
    }

    /// Memory for one value.
    pub(super) fn allocate_slot(
        &mut self,
        kind: ObjectKind,
        ty: Type,
        name: &str,
    ) -> Flow<Address> {
        let object = self.allocate(kind, ty, name, false)?;
        Ok(Address::new(object, SlotName::Index(0), ty))
    }

    pub(super) fn free(&mut self, id: ObjectId) -> Flow {
        if self.objects[id].life == Life::Freed {
            return Err(self.already_gone(Fault::DoubleFree, id));
        }
        let object = &mut self.objects[id];
        object.life = Life::Freed;
        object.ended_at = object.ended_at.or(self.location);
        object.slots.clear();
        if object.count.is_some() {
            self.emit_about(EventKind::Free, "free", id);
        }
        Ok(())
    }

    pub(super) fn already_gone(&self, fault: Fault, id: ObjectId) -> Box<Outcome> {
        let object = &self.objects[id];
        fault
            .because(format_args!("`{}` is already gone", object.name))
            .noting("its life ended here", object.ended_at)
    }

    pub(super) fn require_allocated(&self, id: ObjectId) -> Flow {
        match self.objects[id].life {
            Life::Freed => Err(self.already_gone(Fault::UseAfterFree, id)),
            _ => Ok(()),
        }
    }

    /// Fails if the value holds a strong reference to something freed.
    pub(super) fn require_usable(&self, value: &Val) -> Flow {
        let mut references = value.strong_references().into_iter();
        references.try_for_each(|id| self.require_allocated(id))
    }

    fn slot_value(&mut self, address: &Address) -> Flow<Val> {
        self.require_allocated(address.object)?;
        let object = &self.objects[address.object];
        if let Some(slot) = object.slots.get(&address.slot) {
            return Ok(slot.value.clone());
        }
        if object.invented.is_none() {
            return self.blank(address.slot_type);
        }
        let value = self.invent_slot(address)?;
        self.objects[address.object].put(address.slot, value.clone(), false);
        Ok(value)
    }

    /// Fresh memory. A type with no fields needs no store to be initialized.
    fn blank(&self, ty: Type) -> Flow<Val> {
        match self.module.types.field_types(ty) {
            Some(fields) if fields.is_empty() && self.deinit_of(ty).is_none() => {
                Val::node(Shape::Fields, ty, Vec::new(), None)
            }
            _ => Ok(Val::Empty),
        }
    }

    /// What is at an address, holes and all, without counting as an access by the program.
    pub(super) fn peek(&mut self, address: &Address) -> Flow<Val> {
        let whole = self.slot_value(address)?;
        address
            .path
            .iter()
            .try_fold(whole, |value, step| match value.as_node() {
                Some(node) if node.shape != step.shape => Ok(Val::Empty),
                _ => value.part(step.index),
            })
    }

    /// The value at an address, which must be initialized.
    pub(super) fn read(&mut self, address: &Address) -> Flow<Val> {
        self.note_access(address);
        let value = self.peek(address)?;
        // Without ownership, the optimizer may load a whole struct for the sake of one field.
        if matches!(value, Val::Empty) || (value.has_hole() && self.has_ownership()) {
            return Err(self.uninitialized(address.object));
        }
        Ok(value)
    }

    pub(super) fn uninitialized(&self, id: ObjectId) -> Box<Outcome> {
        let object = &self.objects[id];
        Fault::Uninitialized
            .because(format_args!("`{}` holds no value here", object.name))
            .noting("it was allocated here", object.made_at)
    }

    /// Moves the value out. Memory that may be empty gives whatever it holds.
    pub(super) fn take(&mut self, address: &Address) -> Flow<Val> {
        let value = match self.objects[address.object].may_be_empty {
            true => self.peek(address)?,
            false => self.read(address)?,
        };
        self.end_tenure(address, &value);
        // Without ownership a `load` may be a move too, so what is empty cannot be tracked.
        if self.has_ownership() {
            self.replace(address, value.remains()?)?;
        }
        Ok(value)
    }

    pub(super) fn write(&mut self, address: &Address, value: Val) -> Flow {
        self.note_access(address);
        self.objects[address.object].written_at = self.record.last_barrier();
        self.replace(address, value)
    }

    pub(super) fn replace(&mut self, address: &Address, value: Val) -> Flow {
        self.require_allocated(address.object)?;
        let whole = match address.path.as_slice() {
            [] => value,
            path => {
                let whole = self.slot_value(address)?;
                self.with_part(&whole, path, value)?
            }
        };
        self.spend_on(&whole);
        self.objects[address.object].put(address.slot, whole, true);
        Ok(())
    }

    fn with_part(&self, whole: &Val, path: &[Projection], value: Val) -> Flow<Val> {
        let Some((step, rest)) = path.split_first() else {
            return Ok(value);
        };
        let (mut parts, deinit) = match whole {
            Val::Node(node) if node.shape == step.shape => (node.parts.clone(), node.deinit),
            Val::Strong(_) | Val::Uncounted(_) if step.shape == Shape::Fields => {
                return Err(whole.is_not("a value with known parts"));
            }
            _ if step.shape == Shape::Existential => (Vec::new(), None),
            _ => {
                let fields = self.module.types.field_types(step.ty).unwrap_or_default();
                let parts = fields.into_iter().map(|field| match whole {
                    Val::Undef => Ok(Val::Undef),
                    _ => self.blank(field),
                });
                (parts.collect::<Flow<_>>()?, self.deinit_of(step.ty))
            }
        };
        if step.index >= bounds::VALUE_PARTS as usize {
            return Err(over_limit("parts in one value", bounds::VALUE_PARTS));
        }
        parts.resize(parts.len().max(step.index + 1), Val::Empty);
        parts[step.index] = self.with_part(&parts[step.index], rest, value)?;
        Val::node(step.shape, step.ty, parts, deinit)
    }

    /// Opens an access that keeps others out of `extent`, and gives the address to use inside it.
    pub(super) fn begin_access(
        &mut self,
        mut address: Address,
        extent: Option<Address>,
        modifies: bool,
    ) -> Flow<Address> {
        self.require_allocated(address.object)?;
        let object = &self.objects[address.object];
        // Those older than the enclosing access were checked when that one began.
        let mut rivals =
            (object.accesses.iter().rev()).take_while(|open| Some(open.id) != address.access);
        let conflicts = |open: &&Access| {
            self.fuel_used += u64::from(object.accesses.len() > 16);
            let extents = open.extent.as_ref().zip(extent.as_ref());
            (modifies || open.modifies) && extents.is_some_and(|(theirs, own)| theirs.overlaps(own))
        };
        if let Some(open) = rivals.find(conflicts) {
            let doing = if open.modifies { "modified" } else { "read" };
            return Err(Fault::ExclusivityConflict
                .because(format_args!("`{}` is already being {doing}", object.name))
                .noting("that access began here", open.at));
        }
        if modifies {
            self.lend_exclusively(&mut address)?;
        }
        address.access = Some(self.steps);
        self.objects[address.object].accesses.push(Access {
            id: self.steps,
            slot: address.slot,
            extent,
            modifies,
            at: self.location,
        });
        Ok(address)
    }

    pub(super) fn end_access(&mut self, address: &Address) {
        let open = &mut self.objects[address.object].accesses;
        if let Some(index) = (open.iter()).rposition(|each| Some(each.id) == address.access) {
            open.remove(index);
        }
    }

    /// From here on the value may be replaced with no regard to barriers.
    pub(super) fn lend_exclusively(&mut self, address: &mut Address) -> Flow {
        // Without ownership, what the memory seems to hold may have been moved out.
        if address.tenure == Tenure::Lexical && self.has_ownership() {
            let value = self.peek(address)?;
            self.end_tenure(address, &value);
        }
        address.tenure = Tenure::Exclusive;
        Ok(())
    }
}
