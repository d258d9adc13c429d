//! What each instruction does. One that is not here passes on to `control`, `memory`, `projections`
//! and `allocation` in turn.

use super::data::*;
use super::dispatch::instance_type;
use super::heap::Life;
use super::machine::{Current, Machine};
use super::value::{Address, Int, Shape, SlotName, Val};
use crate::ir::Opcode::*;
use crate::types::{Symbol, Type};

impl Machine {
    pub(super) fn execute(&mut self, at: Current) -> Flow {
        let types = at.func.types();
        let value = match at.data.opcode {
            // These only inform the compiler or the debugger. Unowned references are not counted.
            DebugValue
            | DebugStep
            | SpecifyTest
            | IncrementProfilerCounter
            | EndLifetime
            | ExtendLifetime
            | MarkDependenceAddr
            | MarkFunctionEscape
            | IgnoredUse
            | MergeIsolationRegion
            | EndCowMutationAddr
            | UnownedRetain
            | UnownedRelease => {
                return Ok(());
            }
            FixLifetime => return self.require_usable(&self.operand(at, 0)?),
            HopToExecutor => {
                self.note_barrier();
                return Ok(());
            }

            MoveValue | BeginBorrow => {
                let value = self.operand(at, 0)?;
                self.require_usable(&value)?;
                value
            }
            Borrowed
            | MarkDependence
            | UncheckedOwnershipConversion
            | UncheckedOwnership
            | EndInitLetRef
            | EndCowMutation
            | Upcast
            | UncheckedRefCast
            | ConvertFunction
            | ThinToThickFunction
            | InitExistentialRef
            | InitExistentialMetatype
            | MarkUnresolvedNonCopyableValue
            | MarkUnresolvedReferenceBinding
            | CopyableToMoveonlywrapper
            | MoveonlywrapperToCopyable
            | CopyableToMoveonlywrapperAddr
            | MoveonlywrapperToCopyableAddr
            | MoveonlywrapperToCopyableBox
            | AddressToPointer
            | RefToBridgeObject
            | BridgeObjectToRef
            | ValueToBridgeObject => self.recast(at)?,
            UncheckedTrivialBitCast | UncheckedBitwiseCast | UncheckedValueCast => {
                self.bit_cast(at)?
            }

            CopyValue | ExplicitCopyValue | StrongRetain | RetainValue | UnmanagedRetainValue => {
                let value = self.operand(at, 0)?;
                self.retain(&value)?;
                value
            }
            DestroyValue | StrongRelease | ReleaseValue | UnmanagedReleaseValue => {
                let value = self.operand(at, 0)?;
                let definition = at.func.defining_inst(at.data.operand(0));
                match value {
                    Val::Uncounted(id)
                        if definition.is_some_and(|inst| at.func.is_on_stack_closure(inst))
                            && at.data.opcode == DestroyValue =>
                    {
                        self.free(id)?
                    }
                    _ if self.is_optimized => self.hold_release(value),
                    _ => self.destroy(value),
                }
                return Ok(());
            }
            BeginCowMutation => {
                let value = self.operand(at, 0)?;
                let results = vec![self.is_unique(&value)?.into(), value];
                self.define_all(at.data.results.iter().copied(), results);
                return Ok(());
            }
            IsEscapingClosure | DestroyNotEscapedClosure => {
                let value = self.operand(at, 0)?;
                let escaped = !value.strong_references().is_empty() && !self.is_unique(&value)?;
                if at.data.opcode == DestroyNotEscapedClosure {
                    self.destroy(value);
                }
                escaped.into()
            }
            RefToUnowned
            | RefToUnmanaged
            | RefToRawPointer
            | UnownedCopyValue
            | ConvertEscapeToNoescape => self.operand(at, 0)?.with_references(Val::Uncounted)?,
            UnownedToRef | UnmanagedToRef | RawPointerToRef => {
                self.operand(at, 0)?.with_references(Val::Strong)?
            }
            StrongCopyUnownedValue | StrongRetainUnowned | StrongCopyUnmanagedValue => self
                .strengthen(
                    &self.operand(at, 0)?,
                    at.data.opcode != StrongCopyUnmanagedValue,
                )?,

            IntegerLiteral | FloatLiteral => self.number(at)?,
            StringLiteral => at.data.tokens().last().map_or(Val::Undef, Val::Text),
            FunctionRef | DynamicFunctionRef => Val::Function {
                name: at.global()?,
                is_dispatched: false,
            },
            Metatype => {
                instance_type(types, self.written_type(at)).map_or(Val::Undef, Val::Metatype)
            }
            ValueMetatype | ExistentialMetatype => {
                let value = match self.operand(at, 0)? {
                    Val::Address(address) => self.read(&address)?,
                    value => value,
                };
                Val::Metatype(self.dynamic_type(&value, self.operand_type(at, 0)))
            }
            ClassMethod | SuperMethod | ObjcMethod => {
                self.class_method(at, self.receiver_class(at)?)?
            }
            WitnessMethod => {
                let ty = at.data.types().next().unwrap_or(Type::UNKNOWN);
                self.witness_method(at, self.resolve(ty))?
            }
            OpenExistentialRef | OpenExistentialMetatype => {
                self.open_as(at, self.receiver_class(at)?);
                self.operand(at, 0)?
            }

            Struct => self.aggregate(
                Shape::Fields,
                self.written_type(at),
                self.operands_from(at, 0)?,
            )?,
            Tuple => Val::tuple(self.operands_from(at, 0)?)?,
            Enum => self.aggregate(
                at.case()?,
                self.written_type(at),
                self.operands_from(at, 0)?,
            )?,
            StructExtract | TupleExtract => self.extract(at)?,
            DestructureStruct | DestructureTuple => {
                let whole = self.operand(at, 0)?;
                let parts = (0..at.data.results.len()).map(|index| whole.part(index));
                self.define_all(at.data.results.iter().copied(), parts.collect::<Flow<_>>()?);
                return Ok(());
            }
            UncheckedEnumData => {
                let value = self.operand(at, 0)?;
                if value
                    .as_node()
                    .is_some_and(|node| Ok(node.shape) != at.case())
                {
                    let found = self.describe(&value);
                    return Err(Fault::Uninitialized.because(format_args!("the enum is `{found}`")));
                }
                value.part(0)?
            }

            Apply | TryApply | BeginApply => return self.apply(at),
            PartialApply => return self.partial_apply(at),
            EndApply | AbortApply => return self.resume(at, at.data.opcode == AbortApply),
            Builtin => return self.builtin(at),
            _ => return self.execute_control(at),
        };
        self.define(at, value)
    }

    /// The operand under another type. A reference and an optional one have the same bits.
    fn recast(&self, at: Current) -> Flow<Val> {
        let value = self.operand(at, 0)?;
        if !matches!(at.data.opcode, Upcast | UncheckedRefCast) {
            return Ok(value);
        }
        let ty = self.written_type(at);
        match (self.is_optional(ty), &value) {
            (true, Val::Strong(_)) => self.optional(ty, Some(value)),
            (false, Val::Node(_)) => value.part(0),
            _ => Ok(value),
        }
    }

    pub(super) fn is_optional(&self, ty: Type) -> bool {
        let types = &self.module.types;
        types
            .declaration(ty)
            .is_some_and(|found| types.text(found.name) == "Optional")
    }

    pub(super) fn optional(&self, ty: Type, payload: Option<Val>) -> Flow<Val> {
        let case = self
            .module
            .types
            .symbol(if payload.is_some() { "some" } else { "none" });
        Val::node(Shape::Case(case), ty, payload.into_iter().collect(), None)
    }

    /// Values have no layout here, so only casts that need none can run.
    fn bit_cast(&self, at: Current) -> Flow<Val> {
        let (value, ty) = (self.operand(at, 0)?, self.written_type(at));
        match value {
            _ if ty == self.operand_type(at, 0) => Ok(value),
            Val::Undef => Ok(value),
            Val::Strong(_) if self.is_reference(ty) => Ok(value),
            Val::Metatype(_) if instance_type(at.func.types(), ty).is_some() => Ok(value),
            Val::Int(int) if self.integer_width(ty) == Some(int.width) => Ok(value),
            _ => Err(unsupported("the result depends on how values are laid out")),
        }
    }

    fn number(&self, at: Current) -> Flow<Val> {
        let text = at
            .data
            .tokens()
            .next()
            .map_or("", |token| at.func.types().text(token));
        let bits = match text.strip_prefix("0x") {
            Some(digits) => u128::from_str_radix(digits, 16).map(|bits| bits as i128),
            None => text.parse(),
        };
        let width = match at.data.opcode {
            FloatLiteral => Some(128),
            _ => self.integer_width(self.written_type(at)),
        };
        let int = bits
            .ok()
            .zip(width)
            .map(|(bits, width)| Int::wrapping(bits, width));
        int.map(Val::Int)
            .ok_or_else(|| unsupported("it needs more than 128 bits"))
    }

    fn extract(&mut self, at: Current) -> Flow<Val> {
        match (self.operand(at, 0)?, at.data.members().next()) {
            (Val::Undef, _) => Ok(Val::Undef),
            (Val::Strong(id), Some(member)) if self.objects[id].invented.is_some() => self.peek(
                &Address::new(id, SlotName::Property(member), self.result_type(at)),
            ),
            (Val::Node(node), Some(_)) if node.parts.len() == 1 => Ok(node.parts[0].clone()),
            (whole, _) => whole.part(self.field_index(at)?),
        }
    }

    /// The class in which a method lookup starts.
    fn receiver_class(&self, at: Current) -> Flow<Type> {
        let types = at.func.types();
        if at.data.opcode == SuperMethod {
            let declared = self.operand_type(at, 0);
            let own = instance_type(types, declared).unwrap_or(declared);
            return Ok(types.superclass(own).unwrap_or(Type::UNKNOWN));
        }
        match self.operand(at, 0)? {
            Val::Metatype(ty) => Ok(ty),
            Val::Undef => Ok(Type::UNKNOWN),
            _ => Ok(self.objects[self.object(at, 0)?].ty),
        }
    }

    pub(super) fn is_unique(&mut self, value: &Val) -> Flow<bool> {
        self.require_usable(value)?;
        let first = value.strong_references().first().copied();
        let is_unique = first.is_some_and(|id| self.objects[id].count == Some(1));
        self.record.uniqueness.push(is_unique);
        Ok(is_unique)
    }

    /// An owned value from an unowned reference, which is checked, or an unmanaged one.
    pub(super) fn strengthen(&mut self, reference: &Val, is_checked: bool) -> Flow<Val> {
        self.note_barrier();
        let value = reference.with_references(Val::Strong)?;
        for id in value.strong_references() {
            let object = &self.objects[id];
            let is_alive = object.life == Life::Alive;
            let gone = format!(
                "an unowned reference to `{}` is read after its deinit",
                object.name
            );
            let ended_at = object.ended_at;
            self.note_probe(id, is_alive);
            if is_checked && !is_alive {
                return Err(Ending::Trapped
                    .because(gone)
                    .noting("its life ended here", ended_at));
            }
        }
        self.retain(&value)?;
        Ok(value)
    }
}

impl Current<'_> {
    pub fn member(self) -> Flow<Symbol> {
        (self.data.members().next()).ok_or_else(|| unsupported("it names no member"))
    }

    pub fn global(self) -> Flow<Symbol> {
        (self.data.globals().next()).ok_or_else(|| unsupported("it names no global"))
    }

    pub fn case(self) -> Flow<Shape> {
        Ok(self.case_named(self.member()?))
    }

    pub fn case_named(self, member: Symbol) -> Shape {
        let types = self.func.types();
        Shape::Case(types.symbol(types.member_name(member)))
    }
}
