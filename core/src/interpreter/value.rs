//! Run-time values. They are immutable trees; only memory changes.

use std::rc::Rc;

use super::bounds;
use super::data::{Fault, Flow, ObjectId, over_limit, unsupported};
use crate::types::{Symbol, Type};

#[derive(Clone, Debug)]
pub enum Val {
    /// Memory that holds nothing.
    Empty,
    /// `undef`, or a made-up trivial value with no structure. Branching on it is a choice.
    Undef,
    Int(Int),
    Node(Rc<Node>),
    Strong(ObjectId),
    /// Unowned, unmanaged, a reference's bits, or a closure that does not escape.
    Uncounted(ObjectId),
    Weak(Option<ObjectId>),
    /// Also a raw pointer.
    Address(Rc<Address>),
    Function {
        name: Symbol,
        /// Found in a table, so its generic parameters may not be those of the call.
        is_dispatched: bool,
    },
    Metatype(Type),
    Text(Symbol),
}

/// An integer of 1 to 128 bits, kept sign-extended. A float is kept as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    pub signed: i128,
    pub width: u32,
}

impl Int {
    pub fn wrapping(bits: i128, width: u32) -> Int {
        let spare = 128 - width;
        Int {
            signed: bits << spare >> spare,
            width,
        }
    }

    pub fn unsigned(self) -> u128 {
        self.signed as u128 & (u128::MAX >> (128 - self.width))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A struct or a tuple.
    Fields,
    /// An enum, with the bare name of its case.
    Case(Symbol),
    /// An existential in memory. The node's type is that of the value inside.
    Existential,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    pub ty: Type,
    pub parts: Vec<Val>,
    /// The function to call in place of destroying the parts.
    pub deinit: Option<Symbol>,
    needs_destroy: bool,
    has_hole: bool,
    depth: u32,
    size: u32,
}

/// One stored property, capture or element of an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SlotName {
    Property(Symbol),
    Index(i64),
}

/// From a value in memory to one of its parts.
#[derive(Clone, Copy, Debug)]
pub struct Projection {
    pub shape: Shape,
    pub ty: Type,
    pub index: usize,
}

/// What the way to an address says about the lifetime of the value there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tenure {
    #[default]
    Plain,
    Lexical,
    /// Through an `@inout` argument or a `[modify]` access.
    Exclusive,
}

#[derive(Clone, Debug)]
pub struct Address {
    pub object: ObjectId,
    pub slot: SlotName,
    pub slot_type: Type,
    pub path: Vec<Projection>,
    /// The innermost `begin_access` that it came through, by the step that opened it.
    pub access: Option<u64>,
    pub tenure: Tenure,
    /// It visibly comes from a global or a raw pointer, so using it is a deinit barrier.
    pub is_barrier: bool,
}

impl Address {
    pub fn new(object: ObjectId, slot: SlotName, slot_type: Type) -> Address {
        Address {
            object,
            slot,
            slot_type,
            path: Vec::new(),
            access: None,
            tenure: Tenure::Plain,
            is_barrier: false,
        }
    }

    pub fn project(mut self, shape: Shape, ty: Type, index: usize) -> Flow<Address> {
        if self.path.len() >= bounds::VALUE_DEPTH as usize {
            return Err(over_limit("values inside values", bounds::VALUE_DEPTH));
        }
        self.path.push(Projection { shape, ty, index });
        Ok(self)
    }

    pub fn overlaps(&self, other: &Address) -> bool {
        let mut pairs = self.path.iter().zip(&other.path);
        (self.object, self.slot) == (other.object, other.slot)
            && pairs.all(|(left, right)| left.index == right.index)
    }
}

impl From<Address> for Val {
    fn from(address: Address) -> Val {
        Val::Address(Rc::new(address))
    }
}

impl From<bool> for Val {
    fn from(truth: bool) -> Val {
        Val::Int(Int::wrapping(truth.into(), 1))
    }
}

impl Val {
    pub fn node(shape: Shape, ty: Type, parts: Vec<Val>, deinit: Option<Symbol>) -> Flow<Val> {
        let depth = 1 + parts.iter().map(Val::depth).max().unwrap_or(0);
        let size = parts.iter().map(Val::size).fold(1, u32::saturating_add);
        if depth > bounds::VALUE_DEPTH {
            return Err(over_limit("values inside values", bounds::VALUE_DEPTH));
        }
        if size > bounds::VALUE_PARTS {
            return Err(over_limit("parts in one value", bounds::VALUE_PARTS));
        }
        Ok(Val::Node(Rc::new(Node {
            needs_destroy: deinit.is_some() || parts.iter().any(Val::needs_destroy),
            has_hole: parts.iter().any(Val::has_hole),
            shape,
            ty,
            parts,
            deinit,
            depth,
            size,
        })))
    }

    pub fn tuple(parts: Vec<Val>) -> Flow<Val> {
        Val::node(Shape::Fields, Type::UNIT, parts, None)
    }

    /// A function's results as one value.
    pub fn results(mut parts: Vec<Val>) -> Flow<Val> {
        match parts.len() {
            1 => Ok(parts.remove(0)),
            _ => Val::tuple(parts),
        }
    }

    fn depth(&self) -> u32 {
        self.as_node().map_or(0, |node| node.depth)
    }

    pub fn size(&self) -> u32 {
        self.as_node().map_or(1, |node| node.size)
    }

    pub fn as_node(&self) -> Option<&Node> {
        match self {
            Val::Node(node) => Some(node),
            _ => None,
        }
    }

    pub fn needs_destroy(&self) -> bool {
        matches!(self, Val::Strong(_)) || self.as_node().is_some_and(|node| node.needs_destroy)
    }

    pub fn has_hole(&self) -> bool {
        matches!(self, Val::Empty) || self.as_node().is_some_and(|node| node.has_hole)
    }

    /// The object behind a reference, counted or not.
    pub fn referent(&self) -> Option<ObjectId> {
        match *self {
            Val::Strong(object) | Val::Uncounted(object) => Some(object),
            _ => None,
        }
    }

    pub fn part(&self, index: usize) -> Flow<Val> {
        match self {
            Val::Empty | Val::Undef => Ok(self.clone()),
            Val::Node(node) if index < node.parts.len() => Ok(node.parts[index].clone()),
            // A payload with nothing in it is never stored.
            Val::Node(node) if node.shape != Shape::Fields => Val::tuple(Vec::new()),
            _ => Err(self.is_not("a value with known parts")),
        }
    }

    /// The error for an operand of the wrong kind.
    pub fn is_not(&self, wanted: &str) -> Box<super::Outcome> {
        match self {
            Val::Empty => Fault::Uninitialized.because("the operand was never given a value"),
            Val::Undef => unsupported(format!("it needs {wanted}, and the operand is undefined")),
            _ => unsupported(format!("the operand is not {wanted}")),
        }
    }

    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Val)) {
        match self {
            Val::Node(node) => node.parts.iter().for_each(|part| part.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }

    pub fn strong_references(&self) -> Vec<ObjectId> {
        let mut found = Vec::new();
        if self.needs_destroy() {
            self.for_each_leaf(&mut |leaf| {
                if let Val::Strong(object) = *leaf {
                    found.push(object);
                }
            });
        }
        found
    }

    pub fn map_leaves(&self, map: &impl Fn(&Val) -> Val) -> Flow<Val> {
        let Val::Node(node) = self else {
            return Ok(map(self));
        };
        let parts = node.parts.iter().map(|part| part.map_leaves(map));
        Val::node(
            node.shape,
            node.ty,
            parts.collect::<Flow<_>>()?,
            node.deinit,
        )
    }

    /// The same references, made `Val::Strong` or `Val::Uncounted`.
    pub fn with_references(&self, kind: fn(ObjectId) -> Val) -> Flow<Val> {
        self.map_leaves(&|leaf| leaf.referent().map_or_else(|| leaf.clone(), kind))
    }

    pub fn without_deinit(&self) -> Flow<Val> {
        match self {
            Val::Node(node) => Val::node(node.shape, node.ty, node.parts.clone(), None),
            other => Ok(other.clone()),
        }
    }

    /// What stays in memory once this value is moved out. Trivial fields can still be read.
    pub fn remains(&self) -> Flow<Val> {
        match self {
            Val::Node(node) if node.shape == Shape::Fields && node.deinit.is_none() => {
                let parts = node.parts.iter().map(Val::remains);
                Val::node(node.shape, node.ty, parts.collect::<Flow<_>>()?, None)
            }
            Val::Weak(_) => Ok(Val::Empty),
            _ if self.needs_destroy() => Ok(Val::Empty),
            _ => Ok(self.clone()),
        }
    }
}
