//! Escape analysis: every value through which one piece of memory can be reached.
//!
//! The search goes back from an address to the allocation or argument that it lies in, then forward
//! through everything made from that. It fails where the function loses sight of the memory.

use rustc_hash::FxHashMap;

use super::path::Index;
use super::{EscapeTarget, Path, Step};
use crate::ir::{Flag, Func, Inst, Opcode, Use, Value};

/// The values that lead to the memory, each with the way there.
pub(super) struct Routes(FxHashMap<Value, Route>);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Route {
    path: Path,
    /// The search came back through a load, so whatever was stored there may lead to the memory too.
    follows_stores: bool,
    /// A pointer to the memory was itself stored.
    is_stored: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ToOrigin,
    ToUses,
}

/// `None` means that the memory escapes.
type Contained = Option<()>;

const CONTAINED: Contained = Some(());

/// Swift gives each search this many steps, divided by the size of the function.
const BUDGET: usize = 1_000_000;

impl Routes {
    /// `None` if code elsewhere may reach the memory at `address`.
    pub fn to(func: Func, address: Value, direction: Direction) -> Option<Routes> {
        let mut search = Search {
            func,
            known: Default::default(),
            pending: Vec::new(),
        };
        let whole = Route {
            path: Path::of(Step::AnyFields),
            follows_stores: false,
            is_stored: false,
        };
        search.visit(direction, address, whole);
        let mut budget = BUDGET / func.inst_capacity().max(1);
        while let Some((direction, value)) = search.pending.pop() {
            let route = search.known[direction as usize][&value];
            if direction == Direction::ToOrigin {
                budget = budget.checked_sub(1)?;
                search.origin_of(value, route)?;
                continue;
            }
            for operand in func.uses(value) {
                budget = budget.checked_sub(1)?;
                search.use_of(operand, route)?;
            }
        }
        let [_, onward] = search.known;
        Some(Routes(onward))
    }

    pub fn through(&self, value: Value) -> Option<Path> {
        self.0.get(&value).map(|route| route.path)
    }
}

impl Route {
    fn along(self, path: Path) -> Route {
        Route { path, ..self }
    }

    /// Somewhere in a value whose fields have been rearranged.
    fn blurred(self) -> Route {
        self.along(self.path.past_fields().behind(Step::AnyFields))
    }

    /// Whether a value loaded from here can still lead to the memory.
    fn follows_loads(self) -> bool {
        self.is_stored || self.path.most_objects() > 0
    }

    /// Destroying the memory's own object cannot leak its address, but an outer object's deinit can.
    fn survives_destroy(self) -> Contained {
        (self.path.most_objects() <= 1).then_some(())
    }
}

struct Search<'a> {
    func: Func<'a>,
    /// By direction.
    known: [FxHashMap<Value, Route>; 2],
    pending: Vec<(Direction, Value)>,
}

impl Search<'_> {
    fn visit(&mut self, direction: Direction, value: Value, route: Route) {
        if route.path.least_objects() > 0 && self.func.is_plain_data(self.func.ty(value)) {
            return;
        }
        let known = &mut self.known[direction as usize];
        let merged = known.get(&value).map_or(route, |old| Route {
            path: old.path.merged(route.path),
            follows_stores: old.follows_stores || route.follows_stores,
            is_stored: old.is_stored || route.is_stored,
        });
        if known.insert(value, merged) != Some(merged) {
            self.pending.push((direction, value));
        }
    }

    fn back(&mut self, values: impl IntoIterator<Item = Value>, route: Route) -> Contained {
        (values.into_iter()).for_each(|value| self.visit(Direction::ToOrigin, value, route));
        CONTAINED
    }

    fn onward(&mut self, values: impl IntoIterator<Item = Value>, route: Route) -> Contained {
        (values.into_iter()).for_each(|value| self.visit(Direction::ToUses, value, route));
        CONTAINED
    }

    fn origin_of(&mut self, value: Value, route: Route) -> Contained {
        use Opcode::*;
        let func = self.func;
        if func.is_function_argument(value) {
            let is_private = func.is_exclusive_argument(value) && !route.follows_stores;
            (is_private && !route.follows_loads()).then_some(())?;
            return self.onward([value], route);
        }
        if func.is_phi(value) {
            let incoming = func.incoming(value).into_iter();
            return self.back(incoming.map(|each| func.used_value(each)), route);
        }
        if func.is_allocation(value) {
            return self.onward([value], route);
        }
        let inst = (func.defining_inst(value)).or_else(|| func.producing_terminator(value))?;
        let data = &func[inst];
        let first = data.operand_values().next();
        if let Some(step) = func.step_of(inst) {
            return self.back(first, route.along(route.path.behind(step)));
        }
        match data.opcode {
            opcode if passes_on(opcode) => self.back(first, route),
            opcode if rearranges(opcode) => self.back(data.operand_values(), route.blurred()),
            StoreBorrow => self.back([data.operand(1)], route),
            Load | LoadBorrow | LoadWeak | LoadUnowned if route.follows_loads() => {
                let follows_stores = true;
                self.back(
                    first,
                    Route {
                        follows_stores,
                        ..route
                    },
                )
            }
            Apply => self.back_through_call(inst, route),
            TryApply if data.successors().next() == func.defining_block(value) => {
                self.back_through_call(inst, route)
            }
            _ => None,
        }
    }

    /// A result can be traced only where the callee says that it is an argument and nothing else.
    fn back_through_call(&mut self, call: Inst, route: Route) -> Contained {
        let func = self.func;
        let mut traced = None;
        for escape in func.known_callee(func[call].operand(0))?.escapes() {
            if let EscapeTarget::Result {
                path,
                is_exclusive: true,
            } = escape.to
                && route.path.is_within(path)
            {
                let argument = func.passed_for(call, escape.argument)?;
                traced = self.back([argument], route.along(escape.path));
            }
        }
        traced
    }

    fn use_of(&mut self, operand: Use, route: Route) -> Contained {
        use Opcode::*;
        let (func, user) = (self.func, operand.user);
        let (data, is_first) = (&func[user], operand.index == 0);
        let results = data.results.iter().copied();
        if let Some(step) = func.step_of(user) {
            let inside = route.path.after(step).filter(|_| is_first);
            return inside.map_or(CONTAINED, |path| self.onward(results, route.along(path)));
        }
        if let Some(step) = func.step_to_operand(operand) {
            return self.onward(results, route.along(route.path.behind(step)));
        }
        match data.opcode {
            opcode if passes_on(opcode) => self.onward(results.filter(|_| is_first), route),
            opcode if rearranges(opcode) => {
                let payloads = data
                    .successors()
                    .flat_map(|block| func.body().arguments(block));
                self.onward(results.chain(payloads), route.blurred())
            }
            Br | CondBr => self.onward(func.phi_for(operand), route),
            Store | StoreWeak | StoreUnowned if is_first => {
                let is_stored = route.is_stored || !route.follows_loads();
                self.back([data.operand(1)], Route { is_stored, ..route })
            }
            CopyAddr if is_first => {
                self.back(route.follows_loads().then(|| data.operand(1)), route)
            }
            Store | StoreWeak | StoreUnowned | CopyAddr => {
                route
                    .survives_destroy()
                    .or(data.has(Flag::Init).then_some(()))?;
                self.back(route.follows_stores.then(|| data.operand(0)), route)
            }
            StoreBorrow if !is_first => self.onward(results, route),
            Load | LoadBorrow | LoadWeak | LoadUnowned => {
                self.onward(results.filter(|_| route.follows_loads()), route)
            }
            UncheckedAddrCast if !route.follows_loads() => {
                // Past a cast the path means nothing, so it must be the last projection.
                let mut users = results.clone().flat_map(|cast| func.body().users(cast));
                let ends_here = |user| {
                    matches!(
                        func.opcode(user),
                        IsUnique | Load | LoadBorrow | Apply | TryApply
                    )
                };
                users.all(ends_here).then(|| self.onward(results, route))?
            }
            DestroyValue | DestroyAddr | ReleaseValue | StrongRelease => route.survives_destroy(),
            Apply | TryApply | BeginApply => self.passed(operand, route),
            PartialApply => {
                self.passed(operand, route)?;
                let copies_contents = func.passed_by(operand).is_some_and(|passed| {
                    passed.convention.is_indirect() && !passed.convention.is_inout()
                });
                let is_captured = route.follows_loads() || !copies_contents;
                self.onward(results.filter(|_| is_captured), route)
            }
            // What is returned can no longer be reached from inside the function.
            Return | DeallocStack | DeallocStackRef | DeallocRef | EndAccess | EndBorrow
            | InjectEnumAddr | IsUnique | FixLifetime | DebugValue | StrongRetain | RetainValue
            | ValueMetatype | ExistentialMetatype | ClassMethod | SuperMethod | ObjcMethod
            | ObjcSuperMethod | WitnessMethod | ClassifyBridgeObject | BridgeObjectToWord => {
                CONTAINED
            }
            _ => None,
        }
    }

    fn passed(&mut self, operand: Use, route: Route) -> Contained {
        let (func, call) = (self.func, operand.user);
        let Some(index) = func.callee_argument_index(operand) else {
            return CONTAINED;
        };
        // A callee cannot keep an address that it is lent, though it can hand back a part of it.
        if !route.follows_loads() && func.is_address(func.used_value(operand)) {
            let results = func[call].results.iter().copied();
            return self.onward(results.filter(|&it| func.is_address(it)), route.blurred());
        }
        if func.is_noescape_closure(func.used_value(operand)) {
            return CONTAINED;
        }
        let callee = func.known_callee(func[call].operand(0));
        let callee = callee.filter(|_| !route.follows_stores)?;
        let escapes = || callee.escapes().filter(|escape| escape.argument == index);
        let owner = route.path.to_last_object();
        if escapes().any(|it| it.to == EscapeTarget::Nowhere && owner.is_within(it.path)) {
            return CONTAINED;
        }
        let mut followed = None;
        for escape in escapes().filter(|escape| route.path.is_within(escape.path)) {
            followed = match escape.to {
                EscapeTarget::Nowhere => followed,
                EscapeTarget::Argument { index, path } => {
                    self.back([func.passed_for(call, index)?], route.along(path))
                }
                EscapeTarget::Result { path, .. } if func.opcode(call) == Opcode::Apply => {
                    self.onward(func[call].result(), route.along(path))
                }
                EscapeTarget::Result { .. } => return None,
            };
        }
        followed
    }
}

/// Whether the result is the first operand under another name.
fn passes_on(opcode: Opcode) -> bool {
    use Opcode::*;
    opcode.marks_address()
        || (opcode.keeps_identity() && opcode != UncheckedRefCast)
        || matches!(
            opcode,
            AddressToPointer
                | PointerToAddress
                | ConvertFunction
                | RefToBridgeObject
                | BridgeObjectToRef
        )
}

/// Whether the results hold the same references as the operands, wrapped in another way.
fn rearranges(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Struct
            | Tuple
            | Enum
            | DestructureStruct
            | DestructureTuple
            | SwitchEnum
            | InitExistentialRef
            | OpenExistentialRef
            | UncheckedRefCast
            | BeginCowMutation
    )
}

impl Func<'_> {
    /// Where a `struct`, `tuple` or `enum` puts an operand.
    fn step_to_operand(self, operand: Use) -> Option<Step> {
        let data = &self[operand.user];
        Some(match data.opcode {
            Opcode::Struct => Step::Field(Index::At(operand.index)),
            Opcode::Tuple => Step::Element(operand.index),
            Opcode::Enum => {
                Step::Case(self.member_index(self.ty(data.result()?), data.members().next()?))
            }
            _ => return None,
        })
    }

    /// What a call passes as one of the callee's arguments.
    fn passed_for(self, call: Inst, index: usize) -> Option<Value> {
        let mut operands = self.operands(call);
        let operand = operands.find(|&each| self.callee_argument_index(each) == Some(index))?;
        Some(self.used_value(operand))
    }

    pub(super) fn is_noescape_closure(self, value: Value) -> bool {
        let function = self.types().as_function(self.ty(value));
        function.is_some_and(|function| self.types().has_attribute(function, "@noescape"))
    }
}
