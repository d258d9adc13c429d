//! Instructions that decide: branches, switches, casts and traps.

use super::data::*;
use super::dispatch::instance_type;
use super::machine::{Current, Machine};
use super::value::{Shape, Val};
use crate::ir::Opcode::*;
use crate::types::{DeclKind, Type};

impl Machine {
    pub(super) fn execute_control(&mut self, at: Current) -> Flow {
        match at.data.opcode {
            Br => self.take_edge(at, 0, self.operands_from(at, 0)?),
            CondBr => {
                let edge = match self.known_integer(&self.operand(at, 0)?)? {
                    Some(condition) => usize::from(condition == 0),
                    None => self.choose_edge(at),
                };
                let target = at.data.successors().nth(edge);
                let passed = at
                    .data
                    .branch_arguments()
                    .filter(|&(_, block, _)| Some(block) == target);
                let arguments = passed.map(|(index, ..)| self.operand(at, index));
                self.take_edge(at, edge, arguments.collect::<Flow<_>>()?)
            }
            SwitchValue => {
                let Some(subject) = self.known_integer(&self.operand(at, 0)?)? else {
                    let edge = self.choose_edge(at);
                    return self.take_edge(at, edge, Vec::new());
                };
                let cases = self.operands_from(at, 1)?;
                let edge = (cases.iter())
                    .position(|case| matches!(case, Val::Int(int) if int.signed == subject));
                self.take_edge(at, edge.unwrap_or(cases.len()), Vec::new())
            }
            SwitchEnum | SwitchEnumAddr => {
                let subject = self.enum_subject(at)?;
                let edge = self
                    .case_index(at, &subject)?
                    .unwrap_or_else(|| self.choose_edge(at));
                let is_default = edge == at.data.members().count();
                let payload = if is_default {
                    subject
                } else {
                    subject.part(0)?
                };
                self.take_edge(at, edge, vec![payload])
            }
            SelectEnum | SelectEnumAddr => {
                let subject = self.enum_subject(at)?;
                let picked = self
                    .case_index(at, &subject)?
                    .map(|index| self.operand(at, index + 1));
                self.define(at, picked.unwrap_or(Ok(Val::Undef))?)
            }
            CheckedCastBr => {
                let value = self.operand(at, 0)?;
                let fails = self.cast(at, &value)?.is_none();
                self.take_edge(at, fails.into(), vec![value])
            }
            UnconditionalCheckedCast => {
                let value = self.operand(at, 0)?;
                self.cast(at, &value)?.ok_or_else(failed_cast)?;
                self.define(at, value)
            }
            CheckedCastAddrBr | UnconditionalCheckedCastAddr => self.cast_in_memory(at),
            CondFail => {
                let fails = self
                    .known_integer(&self.operand(at, 0)?)?
                    .map(|condition| condition != 0);
                let fails = fails.unwrap_or_else(|| {
                    let key = self.record.next_key("cond_fail");
                    self.choose_between(
                        key,
                        "`cond_fail` of an undefined value",
                        ["passes", "traps"],
                    )
                });
                let message = at
                    .data
                    .tokens()
                    .next()
                    .map(|text| at.func.types().text(text));
                match fails {
                    true => Err(Ending::Trapped
                        .because(format!("trap: {}", message.unwrap_or("`cond_fail`")))),
                    false => Ok(()),
                }
            }
            Unreachable => Err(Ending::Trapped.because("trap: the run reached `unreachable`")),
            Return | ReturnBorrow => self.leave(at, self.operand(at, 0)?, false),
            Throw => self.leave(at, self.operand(at, 0)?, true),
            ThrowAddr => self.leave(at, Val::Undef, true),
            Unwind => self.leave(at, Val::tuple(Vec::new())?, false),
            Yield => self.yield_values(at),
            _ => self.execute_on_memory(at),
        }
    }

    /// `None` for a value that the text leaves open.
    pub(super) fn known_integer(&self, value: &Val) -> Flow<Option<i128>> {
        match value {
            Val::Int(int) => Ok(Some(int.signed)),
            _ if self.is_open(value) => Ok(None),
            _ => Err(value.is_not("an integer")),
        }
    }

    /// Undefined, or made up for a type that may be trivial.
    fn is_open(&self, value: &Val) -> bool {
        matches!(value, Val::Undef)
            || (value.referent().map(|id| &self.objects[id]))
                .is_some_and(|object| object.invented.is_some() && object.count.is_none())
    }

    fn choose_edge(&mut self, at: Current) -> usize {
        let targets = at
            .data
            .successors()
            .map(|block| at.func.block_name(block).into());
        let subject = format!(
            "the branch in `{}`",
            at.func.block_name(at.func.block_of(at.inst))
        );
        let key = self.record.next_key("branch");
        self.choose(key, &subject, targets.collect())
    }

    fn enum_subject(&mut self, at: Current) -> Flow<Val> {
        let subject = match self.operand(at, 0)? {
            Val::Address(address) => self.read(&address)?,
            value => value,
        };
        Ok(if self.is_open(&subject) {
            Val::Undef
        } else {
            subject
        })
    }

    /// The position of the enum's case among those listed, or else that of the default.
    fn case_index(&self, at: Current, subject: &Val) -> Flow<Option<usize>> {
        match subject {
            Val::Undef => Ok(None),
            Val::Node(node) => {
                let others = at
                    .data
                    .members()
                    .take_while(|&case| at.case_named(case) != node.shape);
                Ok(Some(others.count()))
            }
            _ => Err(subject.is_not("an enum that the text declares")),
        }
    }

    /// Gives the value's own type if it is of the instruction's target type.
    fn cast(&mut self, at: Current, value: &Val) -> Flow<Option<Type>> {
        self.require_usable(value)?;
        let types = at.func.types();
        let mut target = self.cast_target(at);
        let mut own = self.dynamic_type(value, self.operand_type(at, 0));
        if let (Val::Metatype(ty), Some(instance)) = (value, instance_type(types, target)) {
            (own, target) = (*ty, instance);
        }
        let is_exact = at.data.flags.iter().any(|flag| flag.text(types) == "exact");
        let known = if is_exact {
            Some(own == target)
        } else {
            self.is_instance(own, target)
        };
        let invented = value
            .referent()
            .filter(|&id| self.objects[id].invented.is_some());
        let succeeds = match (known, invented) {
            (Some(true), _) => true,
            // A made-up object may be of any subclass.
            (_, Some(id)) => {
                let subject = format!("`{}` as `{}`", self.objects[id].name, types.display(target));
                let key = self.objects[id].key.with(types.display(target));
                let earlier = self.failing_casts.get(&key).copied();
                let fails = earlier
                    .unwrap_or_else(|| self.choose_between(key, &subject, ["succeeds", "fails"]));
                self.failing_casts.insert(key, fails);
                !fails
            }
            (Some(false), None) => false,
            (None, None) => {
                let (own, target) = (types.display(own), types.display(target));
                return Err(unsupported(format!(
                    "the text does not say whether `{own}` is `{target}`"
                )));
            }
        };
        Ok(succeeds.then_some(own))
    }

    fn cast_target(&self, at: Current) -> Type {
        self.resolve(at.data.swift_types().next_back().unwrap_or(Type::UNKNOWN))
    }

    fn cast_in_memory(&mut self, at: Current) -> Flow {
        let types = at.func.types();
        let (source, destination) = (self.address(at, 0)?, self.address(at, 1)?);
        let mode = at
            .data
            .tokens()
            .next()
            .map_or("take_always", |mode| types.text(mode));
        let whole = self.read(&source)?;
        let (mut value, mut is_in_box) = (whole.clone(), false);
        while value
            .as_node()
            .is_some_and(|node| node.shape == Shape::Existential)
        {
            value = value.part(0)?;
        }
        let own = self.cast(at, &whole)?;
        let target = self.cast_target(at);
        let is_existential = types.under(target, "any").is_some()
            || types
                .declaration(target)
                .is_some_and(|found| found.kind == DeclKind::Protocol);
        let error_box = value
            .referent()
            .filter(|&id| self.objects[id].kind == ObjectKind::Box);
        if let Some(own) = own {
            if let Some(id) = error_box.filter(|_| !is_error(types.display(target))) {
                (value, is_in_box) = (self.peek(&self.box_contents(id, own))?, true);
            }
            if is_existential && !matches!(value, Val::Strong(_)) {
                if is_error(types.display(target)) {
                    return Err(unsupported("it would have to box the value as an error"));
                }
                value = Val::node(Shape::Existential, own, vec![value], None)?;
            }
            if is_in_box || mode == "copy_on_success" {
                self.retain(&value)?;
            }
            self.write(&destination, value)?;
        }
        if mode == "take_always" || (mode == "take_on_success" && own.is_some()) {
            let taken = self.take(&source)?;
            if is_in_box || own.is_none() {
                self.destroy(taken);
            }
        }
        match at.data.opcode {
            CheckedCastAddrBr => self.take_edge(at, own.is_none().into(), Vec::new()),
            _ => own.map(drop).ok_or_else(failed_cast),
        }
    }
}

fn is_error(spelling: &str) -> bool {
    matches!(spelling, "any Error" | "Error")
}

fn failed_cast() -> Box<Outcome> {
    Ending::Trapped.because("trap: a forced cast failed")
}
