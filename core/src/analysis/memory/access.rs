//! Which memory an address names: a base, and the projections that lead from it.

use super::path::{Index, Path, Step};
use crate::ir::{Func, Inst, Opcode, Value};
use crate::types::{Convention, Symbol, Type};

/// Bounds each walk towards a definition, which in unreachable code can be a circle.
pub(super) const LONGEST_CHAIN: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The result of an `alloc_stack`.
    Stack(Value),
    /// An indirect argument of the function.
    Argument(Value),
    Global(Symbol),
    /// A `project_box`.
    Box(Inst),
    /// A `ref_element_addr`.
    Property(Inst),
    /// A `ref_tail_addr`.
    Tail(Inst),
    /// An address that a `begin_apply` yields.
    Yield(Value),
    /// The result of a `store_borrow`.
    Borrowed(Value),
    /// A `pointer_to_address`.
    Pointer(Inst),
    Unidentified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessPath {
    pub base: Base,
    pub path: Path,
}

impl Base {
    /// Whether it is a variable of a known kind, rather than a name for memory of any kind.
    fn is_storage(self) -> bool {
        use Base::*;
        matches!(self, Stack(_) | Global(_) | Box(_) | Property(_) | Tail(_))
    }

    /// The box or object that holds the memory.
    pub fn owner(self, func: Func) -> Option<Value> {
        match self {
            Base::Box(inst) | Base::Property(inst) | Base::Tail(inst) => {
                Some(func[inst].operand(0))
            }
            _ => None,
        }
    }

    /// Whether it is a `let` property or global.
    pub fn is_let(self, func: Func) -> bool {
        match self {
            Base::Global(name) => {
                let global = func.module.tables.globals.get(&name);
                global.is_some_and(|global| global.is_let)
            }
            Base::Property(inst) => {
                let owner = func.ty(func[inst].operand(0));
                let mut names = func[inst].members();
                let member = names.find_map(|name| func.types().find_member(owner, name));
                member.is_some_and(|(_, member)| member.is_let)
            }
            _ => false,
        }
    }

    /// Whether this function allocates the memory.
    fn is_local(self, func: Func) -> bool {
        let owner = self.owner(func);
        matches!(self, Base::Stack(_) | Base::Borrowed(_))
            || owner.is_some_and(|owner| func.is_allocation(func.reference_root(owner)))
    }

    /// Whether both name one variable, or one property of what may be one object.
    pub(super) fn is_same(self, other: Base, func: Func) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
            && !self.is_distinct(other, func)
    }

    pub fn is_distinct(self, other: Base, func: Func) -> bool {
        let exclusive = |argument| func.is_exclusive_argument(argument);
        match (self, other) {
            (Base::Stack(_), Base::Stack(_)) | (Base::Global(_), Base::Global(_)) => self != other,
            (Base::Box(left), Base::Box(right))
            | (Base::Property(left), Base::Property(right))
            | (Base::Tail(left), Base::Tail(right)) => {
                let other_field = !func[left].members().eq(func[right].members())
                    || func.element_index(left) != func.element_index(right);
                other_field || func.are_other_objects(func[left].operand(0), func[right].operand(0))
            }
            (Base::Argument(left), Base::Argument(right)) => {
                left != right && (exclusive(left) || exclusive(right))
            }
            (Base::Argument(argument), other) | (other, Base::Argument(argument)) => {
                other.is_local(func) || (exclusive(argument) && other.is_storage())
            }
            (Base::Borrowed(borrow), other) | (other, Base::Borrowed(borrow)) => {
                let slot = |borrow| Some(func.defined_by(borrow, Opcode::StoreBorrow)?.operand(1));
                match other {
                    Base::Stack(other) => slot(borrow) != Some(other),
                    Base::Borrowed(other) => slot(borrow) != slot(other),
                    _ => other.is_storage(),
                }
            }
            _ => self.is_storage() && other.is_storage(),
        }
    }
}

impl AccessPath {
    pub fn is_distinct(self, other: AccessPath, func: Func) -> bool {
        let comparable = (self.base == other.base && self.base != Base::Unidentified)
            || (self.base.is_storage() && other.base.is_storage());
        self.base.is_distinct(other.base, func)
            || (comparable && !self.path.may_overlap(other.path))
    }
}

impl Opcode {
    /// Whether, given an address first, it gives the same address back.
    pub fn marks_address(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            BeginAccess
                | MarkDependence
                | MarkUninitialized
                | MarkUnresolvedNonCopyableValue
                | MarkUnresolvedReferenceBinding
                | CopyableToMoveonlywrapperAddr
                | MoveonlywrapperToCopyableAddr
                | DropDeinit
        )
    }

    /// Whether its result is its first operand's object, under another name or type.
    pub fn keeps_identity(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            BeginBorrow
                | Borrowed
                | CopyValue
                | MoveValue
                | Upcast
                | UncheckedRefCast
                | EndCowMutation
                | EndInitLetRef
                | BeginDeallocRef
                | MarkDependence
                | MarkUninitialized
                | MarkUnresolvedNonCopyableValue
        )
    }
}

impl Func<'_> {
    pub fn access_base(self, address: Value) -> Base {
        self.access_path(address).base
    }

    pub fn access_path(self, mut address: Value) -> AccessPath {
        let mut path = Path::EMPTY;
        for _ in 0..LONGEST_CHAIN {
            let Some((inner, step)) = self.address_source(address) else {
                let base = self.base_at(address);
                return AccessPath { base, path };
            };
            path = step.map_or(path, |step| path.behind(step));
            address = inner;
        }
        AccessPath {
            base: Base::Unidentified,
            path,
        }
    }

    /// The address that this one is made from, with the step between them unless both name the same memory.
    pub fn address_source(self, address: Value) -> Option<(Value, Option<Step>)> {
        let inst = self.defining_inst(address)?;
        let source = self[inst].operand_values().next()?;
        match self.opcode(inst) {
            Opcode::PointerToAddress => {
                let origin = self
                    .defined_by(source, Opcode::AddressToPointer)?
                    .operand(0);
                (self.ty(origin) == self.ty(address)).then_some((origin, None))
            }
            _ if !self.is_address(source) => None,
            opcode if opcode.marks_address() => Some((source, None)),
            _ => Some((source, Some(self.step_of(inst)?))),
        }
    }

    fn base_at(self, address: Value) -> Base {
        let Some(inst) = self.defining_inst(address) else {
            return match self.is_function_argument(address) {
                true => Base::Argument(address),
                false => Base::Unidentified,
            };
        };
        match self.opcode(inst) {
            Opcode::AllocStack => Base::Stack(address),
            Opcode::GlobalAddr => {
                (self[inst].globals().next()).map_or(Base::Unidentified, Base::Global)
            }
            Opcode::ProjectBox => Base::Box(inst),
            Opcode::RefElementAddr => Base::Property(inst),
            Opcode::RefTailAddr => Base::Tail(inst),
            Opcode::BeginApply => Base::Yield(address),
            Opcode::StoreBorrow => Base::Borrowed(address),
            Opcode::PointerToAddress => self
                .addressed_global(inst)
                .map_or(Base::Pointer(inst), Base::Global),
            _ => Base::Unidentified,
        }
    }

    /// The global behind a pointer that comes from its addressor, a `[global_init]` function.
    fn addressed_global(self, cast: Inst) -> Option<Symbol> {
        let call = self.defined_by(self[cast].operand(0), Opcode::Apply)?;
        let addressor = self.module.func(self.referenced_function(call.operand(0))?);
        (self.is_strict(cast) && addressor.has_attribute("global_init")).then_some(())?;
        let mut exits = addressor
            .body()
            .blocks()
            .filter_map(|block| addressor.last(block));
        let exit = exits.find(|&it| addressor.opcode(it) == Opcode::Return)?;
        let pointer = addressor.defined_by(addressor[exit].operand(0), Opcode::AddressToPointer)?;
        addressor
            .defined_by(pointer.operand(0), Opcode::GlobalAddr)?
            .globals()
            .next()
    }

    /// Whether a `pointer_to_address` promises that the memory holds the type that it names.
    pub(super) fn is_strict(self, cast: Inst) -> bool {
        self[cast]
            .flags
            .iter()
            .any(|flag| flag.text(self.types()) == "strict")
    }

    /// The step that a projection takes from its first operand.
    pub fn step_of(self, inst: Inst) -> Option<Step> {
        use Opcode::*;
        let data = &self[inst];
        let member = || {
            let owner = self.ty(data.operand(0));
            Some(self.member_index(owner, data.members().next()?))
        };
        let element = || u32::try_from(self.element_index(inst)?).ok();
        Some(match data.opcode {
            StructElementAddr | StructExtract => Step::Field(member()?),
            TupleElementAddr | TupleExtract => Step::Element(element()?),
            InitEnumDataAddr | UncheckedTakeEnumDataAddr | UncheckedEnumData => {
                Step::Case(member()?)
            }
            InitExistentialAddr | OpenExistentialAddr => Step::Opened,
            IndexAddr => Step::Offset(self.constant_offset(data.operand(1))),
            VectorBaseAddr => Step::AnyFields,
            RefElementAddr => Step::Property(member()?),
            ProjectBox => Step::Property(Index::At(element()?)),
            RefTailAddr => Step::Tail,
            _ => return None,
        })
    }

    /// Swift numbers a class's properties after those that it inherits.
    pub(super) fn member_index(self, owner: Type, member: Symbol) -> Index {
        let types = self.types();
        let owner = types.object(owner);
        let is_counted = types.superclass(owner).is_none()
            && types.declaration(owner).is_some_and(|it| !it.is_opaque);
        match types.find_member(owner, member).filter(|_| is_counted) {
            Some((index, _)) => Index::At(index as u32),
            None => Index::Named(types.symbol(types.member_name(member))),
        }
    }

    fn constant_offset(self, index: Value) -> Option<u32> {
        let literal = self.defined_by(index, Opcode::IntegerLiteral)?;
        self.types().text(literal.tokens().next()?).parse().ok()
    }

    /// The reference behind copies, borrows and casts.
    pub fn reference_root(self, reference: Value) -> Value {
        let source = |&value: &Value| {
            let data = &self[self.defining_inst(value)?];
            data.opcode.keeps_identity().then(|| data.operand(0))
        };
        let chain = std::iter::successors(Some(reference), source);
        chain.take(LONGEST_CHAIN).last().unwrap_or(reference)
    }

    /// Whether the function has this indirect argument to itself while it runs.
    pub fn is_exclusive_argument(self, argument: Value) -> bool {
        self.passed_as(argument).is_some_and(|passed| {
            passed.convention.is_indirect() && passed.convention != Convention::InoutAliasable
        })
    }

    pub(super) fn is_allocation(self, value: Value) -> bool {
        use Opcode::*;
        self.defining_inst(value).is_some_and(|inst| {
            matches!(
                self.opcode(inst),
                AllocStack | AllocBox | AllocRef | AllocRefDynamic | AllocExistentialBox
            )
        })
    }

    /// A new object is neither another new one nor an argument.
    fn are_other_objects(self, left: Value, right: Value) -> bool {
        let roots = [left, right].map(|each| self.reference_root(each));
        let is_origin = |&root: &Value| self.is_allocation(root) || self.is_function_argument(root);
        roots[0] != roots[1]
            && roots.iter().all(is_origin)
            && roots.iter().any(|&root| self.is_allocation(root))
    }
}
