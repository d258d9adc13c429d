//! Alias analysis: whether an instruction may change the memory at one address.

use std::cell::OnceCell;

use super::access::LONGEST_CHAIN;
use super::escape::{Direction, Routes};
use super::{AccessPath, Base, Path};
use crate::analysis::LiveRange;
use crate::ir::{Flag, Func, Inst, Opcode, Ownership, Use, Value};
use crate::types::Convention;

/// One address, with what has been worked out about it so far.
pub struct Location<'a> {
    func: Func<'a>,
    address: Value,
    access: AccessPath,
    direction: Direction,
    routes: OnceCell<Option<Routes>>,
    shelter: OnceCell<Shelter<'a>>,
}

/// Where the language keeps other code from writing the memory.
enum Shelter<'a> {
    Nowhere,
    Everywhere,
    /// In a read access, or the borrow of an immutable object.
    Within(LiveRange),
    /// In a modify access, only what is given the accessed address can write.
    Exclusive(LiveRange, Box<Location<'a>>),
}

impl<'a> Location<'a> {
    pub fn of(func: Func<'a>, address: Value) -> Location<'a> {
        Location {
            func,
            address,
            access: func.access_path(address),
            direction: Direction::ToOrigin,
            routes: OnceCell::new(),
            shelter: OnceCell::new(),
        }
    }

    /// Taking the value out, destroying it and freeing the memory all count as writes.
    pub fn may_be_written_by(&self, inst: Inst) -> bool {
        let func = self.func;
        let is_lent = matches!(self.access.base, Base::Argument(argument)
            if func.passed_as(argument).is_some_and(|it| it.convention == Convention::InGuaranteed));
        if is_lent || !self.is_written_unless_sheltered(inst) {
            return false;
        }
        let inside = |scope: &LiveRange| {
            scope.is_live_after(&func, inst) && scope.definition() != inst.into()
        };
        match self.shelter.get_or_init(|| self.find_shelter()) {
            Shelter::Nowhere => true,
            Shelter::Everywhere => false,
            Shelter::Within(scope) => !inside(scope),
            Shelter::Exclusive(scope, accessed) => {
                !inside(scope) || accessed.is_written_unless_sheltered(inst)
            }
        }
    }

    pub fn may_alias(&self, other: Value) -> bool {
        let func = self.func;
        let other = Location::of(func, other);
        let is_typed = |location: &Location| match location.access.base {
            Base::Box(_) | Base::Property(_) | Base::Tail(_) | Base::Global(_) => true,
            Base::Pointer(cast) => func.is_strict(cast),
            _ => false,
        };
        let are_unrelated = || {
            is_typed(self)
                && is_typed(&other)
                && func.are_unrelated_types(func.ty(self.address), func.ty(other.address))
        };
        !self.access.is_distinct(other.access, func)
            && !are_unrelated()
            && self.is_reached_by([other.address])
            && other.is_reached_by([self.address])
    }

    fn routes(&self) -> Option<&Routes> {
        let find = || Routes::to(self.func, self.address, self.direction);
        self.routes.get_or_init(find).as_ref()
    }

    /// Memory that escapes can be reached from anywhere.
    fn is_reached_by(&self, values: impl IntoIterator<Item = Value>) -> bool {
        self.routes()
            .is_none_or(|routes| values.into_iter().any(|it| routes.through(it).is_some()))
    }

    fn is_written_unless_sheltered(&self, inst: Inst) -> bool {
        use Opcode::*;
        let (func, data) = (self.func, &self.func[inst]);
        let aliases = |index| self.may_alias(data.operand(index));
        let reaches = || self.is_reached_by(data.operand_values());
        match data.opcode {
            BeginAccess => self.is_changed_in_access(inst),
            EndAccess => (func.defining_inst(data.operand(0))).is_none_or(|it| self.is_changed_in_access(it)),
            Load => data.has(Flag::Take) && aliases(0),
            Store if self.access.base.is_let(func) => {
                self.access.base.is_same(func.access_base(data.operand(1)), func)
            }
            Store => aliases(1) || (data.has(Flag::Assign) && reaches()),
            StoreBorrow => aliases(1),
            CopyAddr | ExplicitCopyAddr => {
                aliases(1) || (data.has(Flag::Take) && aliases(0)) || (!data.has(Flag::Init) && reaches())
            }
            InjectEnumAddr | UncheckedTakeEnumDataAddr | InitExistentialAddr | DeinitExistentialAddr
            | MarkDependenceAddr | FixLifetime | DeallocStack => aliases(0),
            Apply | TryApply | BeginApply => self.is_written_by_call(inst),
            EndApply | AbortApply => func.running_call(inst).is_none_or(|call| {
                let ends_yield = matches!(self.access.base, Base::Yield(it) if func.defining_inst(it) == Some(call));
                ends_yield || self.is_written_by_call(call)
            }),
            PartialApply => self.is_moved_into_closure(inst),
            EndBorrow => self.is_lost_with_borrow(data.operand(0)).unwrap_or_else(reaches),
            DestroyValue if data.has(Flag::DeadEnd) || func.is_noescape_closure(data.operand(0)) => false,
            Builtin => match func.builtin_name(inst) {
                Some("zeroInitializer" | "prepareInitialization") => data.operands.len() == 1 && aliases(0),
                Some("once" | "onceWithContext") if data.operands.len() > 1 => {
                    let initializer = func.known_callee(data.operand(1));
                    self.routes().is_none() && initializer.is_none_or(|it| it.total_effects().writes)
                }
                _ => func.effects(inst).writes && reaches(),
            },
            // Their side effects are on reference counts, or not on memory at all.
            BeginBorrow | BeginCowMutation | StrongRetain | RetainValue | UnownedRetain
            | StrongRetainUnowned | UnmanagedRetainValue | StrongCopyUnownedValue
            | StrongCopyUnmanagedValue | StrongCopyWeakValue | CondFail | DebugStep => false,
            _ => func.effects(inst).writes && reaches(),
        }
    }

    fn is_changed_in_access(&self, begin: Inst) -> bool {
        let data = &self.func[begin];
        let is_harmless =
            data.has(Flag::Read) || (data.has(Flag::Modify) && self.access.base.is_let(self.func));
        !is_harmless
            && data
                .operand_values()
                .next()
                .is_none_or(|it| self.may_alias(it))
    }

    fn is_written_by_call(&self, call: Inst) -> bool {
        let func = self.func;
        let is_captured = |routes: &&Routes| routes.through(func[call].operand(0)).is_some();
        let Some(routes) = self.routes().filter(|routes| !is_captured(routes)) else {
            return func.call_effects(call).writes;
        };
        func.operands(call).any(|operand| {
            let path = routes.through(func.used_value(operand));
            path.is_some_and(|path| func.callee_writes(operand, path))
        })
    }

    fn is_moved_into_closure(&self, closure: Inst) -> bool {
        let func = self.func;
        let mut moved = func.operands(closure).filter(|&operand| {
            let is_address = func.is_address(func.used_value(operand));
            let is_shared = func
                .passed_by(operand)
                .is_some_and(|it| it.convention.is_inout());
            is_address && !is_shared && !func.is_on_stack_closure(closure)
        });
        self.is_reached_by(moved.by_ref().map(|operand| func.used_value(operand)))
    }

    /// Whether the memory may go when `borrow` ends; `None` if its base does not tell.
    fn is_lost_with_borrow(&self, borrow: Value) -> Option<bool> {
        let func = self.func;
        let data = &func[func.defining_inst(borrow)?];
        match data.opcode {
            Opcode::StoreBorrow => return Some(self.may_alias(borrow)),
            Opcode::LoadBorrow if self.may_alias(data.operand(0)) => return Some(true),
            Opcode::LoadBorrow | Opcode::BeginBorrow if !data.has(Flag::PointerEscape) => {}
            _ => return None,
        }
        if let Base::Pointer(_) | Base::Yield(_) | Base::Unidentified = self.access.base {
            return None;
        }
        let mut lenders = self
            .access
            .base
            .owner(func)
            .into_iter()
            .flat_map(|it| func.lenders(it));
        Some(lenders.any(|lender| lender.is_none_or(|lender| lender == borrow)))
    }

    fn find_shelter(&self) -> Shelter<'a> {
        let func = self.func;
        let scope = |begin: Inst, end| {
            let ends = func[begin]
                .results
                .iter()
                .flat_map(|&it| func.users_with(it, end));
            LiveRange::of(&func, begin.into(), ends)
        };
        if let Some(begin) = func.enclosing_accesses(self.address).next() {
            let has = |flag| func[begin].has(flag);
            return match func[begin].result() {
                // Swift's move checker can leave writes inside a static read access.
                _ if has(Flag::Static) || has(Flag::Unsafe) => Shelter::Nowhere,
                _ if has(Flag::Read) => Shelter::Within(scope(begin, Opcode::EndAccess)),
                Some(accessed) if has(Flag::Modify) => {
                    let direction = Direction::ToUses;
                    let accessed = Location {
                        direction,
                        ..Location::of(func, accessed)
                    };
                    Shelter::Exclusive(scope(begin, Opcode::EndAccess), Box::new(accessed))
                }
                _ => Shelter::Nowhere,
            };
        }
        let initializes_globals =
            || func.name() == "main" || func.has_attribute("global_init_once_fn");
        match self.access.base {
            base @ Base::Global(_) if base.is_let(func) && !initializes_globals() => {
                Shelter::Everywhere
            }
            Base::Property(inst) | Base::Tail(inst) if func[inst].has(Flag::Immutable) => {
                let is_guaranteed = |it| {
                    func.passed_as(it)
                        .is_some_and(|it| it.convention == Convention::Guaranteed)
                };
                let owner = func[inst].operand(0);
                let lender = func.lenders(owner).next().flatten().unwrap_or(owner);
                match func.defining_inst(lender) {
                    None if is_guaranteed(lender) => Shelter::Everywhere,
                    Some(begin) if func.ownership(lender) == Ownership::Guaranteed => {
                        Shelter::Within(scope(begin, Opcode::EndBorrow))
                    }
                    _ => Shelter::Nowhere,
                }
            }
            _ => Shelter::Nowhere,
        }
    }
}

impl<'a> Func<'a> {
    /// The `begin_access` instructions that an address is made from, the innermost first.
    pub fn enclosing_accesses(self, address: Value) -> impl Iterator<Item = Inst> + use<'a> {
        std::iter::successors(Some(address), move |&it| Some(self.address_source(it)?.0))
            .take(LONGEST_CHAIN)
            .filter_map(move |each| self.defining_inst(each))
            .filter(move |&inst| self.opcode(inst) == Opcode::BeginAccess)
    }

    /// The borrows and arguments that a guaranteed value lies inside, the innermost first.
    /// It ends with `None` where the trail is lost.
    fn lenders(self, value: Value) -> impl Iterator<Item = Option<Value>> + use<'a> {
        let (mut next, mut steps) = (Some(value), 0..LONGEST_CHAIN);
        std::iter::from_fn(move || {
            loop {
                let value = next
                    .take()
                    .filter(|&it| self.ownership(it) == Ownership::Guaranteed)?;
                let opcode = self.defining_inst(value).map(|inst| self.opcode(inst));
                match (opcode, &*self.forwarded_from(value)) {
                    _ if steps.next().is_none() => return Some(None),
                    (Some(Opcode::BeginBorrow), _) => {
                        next = self
                            .defined_by(value, Opcode::BeginBorrow)
                            .map(|it| it.operand(0));
                        return Some(Some(value));
                    }
                    (Some(Opcode::LoadBorrow), _) => return Some(Some(value)),
                    (_, &[source]) => next = Some(source),
                    _ => return Some(Some(value).filter(|&it| self.is_function_argument(it))),
                }
            }
        })
    }

    /// Whether a call may write the memory at `path` in one of its arguments.
    fn callee_writes(self, operand: Use, path: Path) -> bool {
        let (Some(index), Some(passed)) =
            (self.callee_argument_index(operand), self.passed_by(operand))
        else {
            return true;
        };
        let convention = passed.convention;
        // Effects lines describe an argument only up to the first load.
        let is_described = path.most_objects() <= usize::from(!convention.is_indirect());
        match self.known_callee(self[operand.user].operand(0)) {
            _ if is_described && convention == Convention::InGuaranteed => false,
            _ if convention.is_indirect() && convention.consumes() => true,
            Some(callee) if is_described => callee.argument_effects(index, path, convention).writes,
            Some(callee) => callee.total_effects().writes,
            None => true,
        }
    }
}
