//! What each use of an address needs of the memory, and does to it.

use smallvec::{SmallVec, smallvec};

use crate::ir::{Flag, Inst, Opcode, OperandOwnership, Row, Use, Value};
use crate::types::{Convention, Type};
use crate::verify::Verifier;
use crate::verify::flow::Effect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Demand {
    Nothing,
    /// Every field is initialized.
    Read,
    /// As `Read`, but Swift takes the callee's effects lines as leave to pass anything.
    ReadByCallee,
    /// The fields that need a destroy are initialized.
    Destroy,
    /// The fields that need a destroy are not.
    Vacant,
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub row: Row,
    pub demand: Demand,
    pub effect: Effect,
    /// It stores something with no ownership, such as `nil`, which needs no destroy.
    pub stores_trivial: bool,
}

impl Touch {
    pub fn new(row: impl Into<Row>, demand: Demand, effect: Effect) -> Touch {
        Touch {
            row: row.into(),
            demand,
            effect,
            stores_trivial: false,
        }
    }
}

type Touches = SmallVec<[Touch; 2]>;

impl Verifier<'_> {
    /// `None` for a use after which the memory cannot be followed.
    pub(super) fn touches(&self, operand: Use) -> Option<Touches> {
        use Demand::*;
        use Effect::*;
        let (user, data) = (operand.user, &self.func[operand.user]);
        let taken = if data.has(Flag::Take) { Drain } else { Keep };
        let (demand, effect) = match (data.opcode, operand.index) {
            (Opcode::Load | Opcode::CopyAddr, 0) => (Read, taken),
            (Opcode::Store, 1) if data.has(Flag::Trivial) => {
                let store = Touch::new(user, Nothing, Fill);
                return Some(smallvec![Touch {
                    stores_trivial: true,
                    ..store
                }]);
            }
            (Opcode::Store | Opcode::CopyAddr, 1) if data.has(Flag::Init) => (Vacant, Fill),
            (Opcode::Store | Opcode::CopyAddr, 1) => (Destroy, Fill),
            (Opcode::StoreBorrow, 1) => (Nothing, Fill),
            (Opcode::EndBorrow, _) => (Nothing, Drain),
            (Opcode::DestroyAddr, _) => (Destroy, Drain),
            (Opcode::DeallocStack, _) => (Vacant, Drain),
            (Opcode::InitExistentialAddr, _) => (Vacant, Keep),
            (Opcode::InjectEnumAddr, _) => return Some(smallvec![self.injection(user)?]),
            (Opcode::LoadBorrow, _) => return self.borrowed_until_ends(user),
            (Opcode::UncheckedRefCastAddr | Opcode::UnconditionalCheckedCastAddr, 0) => {
                (Read, Drain)
            }
            (Opcode::UncheckedRefCastAddr | Opcode::UnconditionalCheckedCastAddr, _) => {
                (Vacant, Fill)
            }
            (Opcode::CheckedCastAddrBr, _) => return self.cast(operand),
            (
                Opcode::Apply
                | Opcode::TryApply
                | Opcode::BeginApply
                | Opcode::PartialApply
                | Opcode::Yield,
                _,
            ) => {
                return self.passed(operand);
            }
            (
                Opcode::OpenExistentialAddr
                | Opcode::UncheckedTakeEnumDataAddr
                | Opcode::SelectEnumAddr
                | Opcode::ExistentialMetatype
                | Opcode::ValueMetatype
                | Opcode::IsUnique
                | Opcode::FixLifetime,
                _,
            ) => (Read, Keep),
            (
                Opcode::BeginAccess
                | Opcode::EndAccess
                | Opcode::StructElementAddr
                | Opcode::TupleElementAddr
                | Opcode::InitEnumDataAddr
                | Opcode::SwitchEnumAddr
                | Opcode::WitnessMethod
                | Opcode::MarkDependence
                | Opcode::DebugValue,
                _,
            ) => return Some(Touches::new()),
            _ => return None,
        };
        Some(smallvec![Touch::new(user, demand, effect)])
    }

    /// A case without a payload initializes the whole enum; any other only completes it.
    fn injection(&self, inst: Inst) -> Option<Touch> {
        let (func, types, data) = (self.func, self.func.types(), &self.func[inst]);
        let (whole, case) = (
            types.object(func.ty(data.operand(0))),
            data.members().next()?,
        );
        let payload = types
            .find_member(whole, case)?
            .1
            .ty
            .map(|_| types.member_type(whole, case));
        let touch = match payload {
            None | Some(Type::UNIT) => Touch::new(inst, Demand::Vacant, Effect::Fill),
            Some(payload) if self.holds_something(payload) => {
                Touch::new(inst, Demand::Nothing, Effect::Keep)
            }
            Some(_) => return None,
        };
        let stores_trivial =
            payload.is_none_or(|payload| func.facts(payload).trivial != Some(false));
        Some(Touch {
            stores_trivial,
            ..touch
        })
    }

    fn borrowed_until_ends(&self, load: Inst) -> Option<Touches> {
        let func = self.func;
        let mut touches = Touches::new();
        for operand in func.uses(func[load].results[0]) {
            match func.opcode(operand.user) {
                Opcode::Br if func.operand_ownership(operand) != OperandOwnership::TrivialUse => {
                    return None;
                }
                Opcode::EndBorrow if !func[load].has(Flag::Unchecked) => {
                    touches.push(Touch::new(operand.user, Demand::Read, Effect::Keep))
                }
                _ => {}
            }
        }
        Some(touches)
    }

    /// The label of a successor, for what happens only on the edge to it.
    fn edge(&self, terminator: Inst, position: usize) -> Option<Row> {
        let target = self.func[terminator].successors().nth(position)?;
        self.func
            .single_predecessor(target)
            .map(|_| Row::Label(target))
    }

    fn cast(&self, operand: Use) -> Option<Touches> {
        let cast = operand.user;
        let on_success = |effect| Some(Touch::new(self.edge(cast, 0)?, Demand::Nothing, effect));
        if operand.index == 1 {
            return Some(smallvec![
                Touch::new(cast, Demand::Vacant, Effect::Keep),
                on_success(Effect::Fill)?
            ]);
        }
        let read = |effect| Touch::new(cast, Demand::Read, effect);
        Some(
            match self.func.types().text(self.func[cast].tokens().next()?) {
                "take_always" => smallvec![read(Effect::Drain)],
                "take_on_success" => smallvec![read(Effect::Keep), on_success(Effect::Drain)?],
                _ => smallvec![read(Effect::Keep)],
            },
        )
    }

    fn passed(&self, operand: Use) -> Option<Touches> {
        use Convention::*;
        let (func, call, data) = (self.func, operand.user, &self.func[operand.user]);
        let convention = func.passed_by(operand)?.convention;
        if data
            .result()
            .is_some_and(|result| data.opcode == Opcode::Apply && func.is_address(result))
        {
            return None;
        }
        let (demand, effect) = match (data.opcode, convention) {
            (Opcode::PartialApply, In | InConstant | InCxx | InGuaranteed)
                if !data.has(Flag::OnStack) =>
            {
                (Demand::Read, Effect::Drain)
            }
            (Opcode::PartialApply, _)
            | (Opcode::BeginApply, InGuaranteed | Inout | InoutAliasable) => {
                return Some(Touches::new());
            }
            (Opcode::BeginApply, _) => return None,
            // Effects lines may show that the callee leaves a trivial value in place.
            (_, In)
                if self.has_effects_lines(data.operand(0))
                    && func.facts(func.ty(func.used_value(operand))).trivial != Some(false) =>
            {
                (Demand::Read, Effect::Forget)
            }
            (_, In | InConstant | InCxx) => (Demand::Read, Effect::Drain),
            (_, InGuaranteed | Inout | InoutAliasable)
                if self.has_effects_lines(data.operand(0)) =>
            {
                (Demand::ReadByCallee, Effect::Keep)
            }
            (_, InGuaranteed | Inout | InoutAliasable) => (Demand::Read, Effect::Keep),
            (_, Out) => return self.indirect_result(operand),
            _ => return None,
        };
        Some(smallvec![Touch::new(call, demand, effect)])
    }

    fn indirect_result(&self, operand: Use) -> Option<Touches> {
        let call = operand.user;
        let callee = self.func.callee_signature(call)?;
        let is_error = callee.error.is_some_and(|error| error.convention.is_out())
            && operand.index as usize == callee.indirect_results;
        let vacant = |effect| Touch::new(call, Demand::Vacant, effect);
        Some(match self.func.opcode(call) {
            Opcode::TryApply => {
                let filled = Touch::new(
                    self.edge(call, usize::from(is_error))?,
                    Demand::Nothing,
                    Effect::Fill,
                );
                smallvec![vacant(Effect::Keep), filled]
            }
            _ if is_error => smallvec![vacant(Effect::Forget)],
            _ => smallvec![vacant(Effect::Fill)],
        })
    }

    fn has_effects_lines(&self, callee: Value) -> bool {
        let callee = self.func.referenced_function(callee);
        callee.is_some_and(|id| !self.func.module.func(id).function.effects.is_empty())
    }

    /// Whether the callee's effects lines say that it reads the whole of this argument.
    pub(super) fn callee_reads(&self, operand: Use) -> bool {
        let func = self.func;
        let Some(callee) = func.referenced_function(func[operand.user].operand(0)) else {
            return false;
        };
        let prefix = format!("%{}:", operand.index - 1);
        let lines = func.module.func(callee).function.effects.iter();
        let mut effects = lines
            .filter_map(|&line| func.types().text(line).strip_prefix(&prefix))
            .flat_map(|line| line.split(','));
        effects.any(|effect| effect.trim().starts_with("read"))
    }
}
