//! Splits one piece of memory into the fields that the function tells apart.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::ir::{Opcode, Use, Value};
use crate::limits;
use crate::types::{Symbol, Type, TypeKind};
use crate::verify::Verifier;

/// Which part of its parent a place is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Field(Symbol),
    Element(usize),
    /// All that an enum or an existential holds.
    Payload,
}

pub(super) struct Place {
    /// One of the addresses that name it.
    pub address: Value,
    children: SmallVec<[(Part, usize); 2]>,
    /// Its stretch of `Places::leaves`.
    pub leaves: Range<usize>,
}

/// What a place holds outside its children.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub address: Value,
    /// Whether it is known to need a destroy.
    pub has_ownership: bool,
    /// Whether it is only the fields that no child covers.
    pub is_remainder: bool,
}

/// Its buffers serve one piece of memory after another.
#[derive(Default)]
pub(super) struct Places {
    pub places: Vec<Place>,
    pub leaves: Vec<Leaf>,
    /// Each use that is not a projection, with its place.
    pub uses: Vec<(Use, usize)>,
    pending: Vec<(Value, usize)>,
}

impl Places {
    /// Gives `None` if something hides what happens to the memory that these addresses name.
    pub fn split(&mut self, verifier: &Verifier, addresses: &[Value]) -> Option<()> {
        let func = verifier.func;
        self.places.clear();
        self.leaves.clear();
        self.uses.clear();
        self.pending.clear();
        self.add(verifier, addresses[0])?;
        self.pending
            .extend(addresses.iter().map(|&address| (address, 0)));
        while let Some((address, place)) = self.pending.pop() {
            for operand in func.uses(address) {
                if !verifier
                    .dominators
                    .is_reachable(func.block_of(operand.user))
                {
                    continue;
                }
                let data = &func[operand.user];
                let part = match func.opcode(operand.user) {
                    Opcode::BeginAccess | Opcode::MarkDependence if operand.index == 0 => None,
                    Opcode::StoreBorrow => None,
                    Opcode::StructElementAddr => Some(Part::Field(data.members().next()?)),
                    Opcode::TupleElementAddr => {
                        Some(Part::Element(func.element_index(operand.user)?))
                    }
                    Opcode::InitEnumDataAddr
                    | Opcode::UncheckedTakeEnumDataAddr
                    | Opcode::InitExistentialAddr
                    | Opcode::OpenExistentialAddr => Some(Part::Payload),
                    _ => {
                        self.uses.push((operand, place));
                        continue;
                    }
                };
                let inner = match part {
                    Some(part) => self.child(verifier, place, part, data.results[0])?,
                    None => place,
                };
                self.uses.push((operand, place));
                self.pending.push((data.results[0], inner));
            }
        }
        self.number(verifier, 0, false, limits::NESTING)
    }

    /// Memory of an empty type counts as initialized without a store.
    fn add(&mut self, verifier: &Verifier, address: Value) -> Option<usize> {
        self.places.push(Place {
            address,
            children: SmallVec::new(),
            leaves: 0..0,
        });
        let ty = verifier.func.types().object(verifier.func.ty(address));
        verifier
            .holds_something(ty)
            .then_some(self.places.len() - 1)
    }

    fn child(
        &mut self,
        verifier: &Verifier,
        parent: usize,
        part: Part,
        address: Value,
    ) -> Option<usize> {
        let func = verifier.func;
        let Some(&(_, child)) = self.places[parent]
            .children
            .iter()
            .find(|(known, _)| *known == part)
        else {
            let child = self.add(verifier, address)?;
            self.places[parent].children.push((part, child));
            return Some(child);
        };
        let known = self.places[child].address;
        let is_opened = |value| {
            func.defined_by(value, Opcode::OpenExistentialAddr)
                .is_some()
        };
        if is_opened(known) {
            self.places[child].address = address;
        } else if part == Part::Payload && !is_opened(address) && func.ty(known) != func.ty(address)
        {
            // Payloads of different types have different fields in the same memory.
            return None;
        }
        Some(child)
    }

    fn number(
        &mut self,
        verifier: &Verifier,
        place: usize,
        is_in_trivial: bool,
        depth: usize,
    ) -> Option<()> {
        let (func, types) = (verifier.func, verifier.func.types());
        let (first, address) = (self.leaves.len(), self.places[place].address);
        let ty = types.object(func.ty(address));
        let is_trivial = is_in_trivial || func.facts(ty).trivial == Some(true);
        let children = self.places[place].children.clone();
        for &(_, child) in &children {
            self.number(verifier, child, is_trivial, depth.checked_sub(1)?)?;
        }
        let needs_destroy = |ty| !is_trivial && func.facts(ty).trivial == Some(false);
        let rest = if children.is_empty() {
            Some(needs_destroy(ty))
        } else {
            let is_split = |index| {
                children.iter().any(|&(part, _)| match part {
                    Part::Field(name) => types
                        .find_member(ty, name)
                        .is_none_or(|(found, _)| found == index),
                    Part::Element(element) => element == index,
                    Part::Payload => true,
                })
            };
            let fields = types
                .field_types(ty)
                .unwrap_or_default()
                .into_iter()
                .enumerate();
            let others = fields
                .filter(|&(index, field)| !is_split(index) && verifier.holds_something(field));
            others
                .map(|(_, field)| needs_destroy(field))
                .reduce(|any, each| any || each)
        };
        self.leaves.extend(rest.map(|has_ownership| Leaf {
            address,
            has_ownership,
            is_remainder: !children.is_empty(),
        }));
        self.places[place].leaves = first..self.leaves.len();
        Some(())
    }
}

impl Verifier<'_> {
    /// Whether the type is known not to be empty.
    pub(super) fn holds_something(&self, ty: Type) -> bool {
        let types = self.func.types();
        let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
        // A struct may hold itself, so the search gives up at some point.
        for _ in 0..limits::NESTING {
            let Some(ty) = pending.pop() else { break };
            let facts = self.func.facts(ty);
            if facts.trivial == Some(false) && facts.copyable != Some(false) {
                return true;
            }
            match types.field_types(ty) {
                Some(fields) => pending.extend(fields),
                None if facts
                    .trivial
                    .is_some_and(|trivial| !trivial || self.is_spelled_out(ty)) =>
                {
                    return true;
                }
                None => {}
            }
        }
        false
    }

    /// A trivial type that nothing declares may be an empty struct.
    fn is_spelled_out(&self, ty: Type) -> bool {
        let types = self.func.types();
        !matches!(types.kind(ty), TypeKind::Named { .. })
            || types.declaration(ty).is_some()
            || types.builtin_name(ty).is_some()
    }
}
