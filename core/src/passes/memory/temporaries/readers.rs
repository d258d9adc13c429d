//! Finds what reads a temporary, and makes sure that nothing does more than read it.

use super::Temporary;
use super::reasons::Obstacle;
use crate::analysis::LiveRange;
use crate::ir::{Flag, Func, Inst, Opcode, Row, Use, Value};
use crate::types::Convention;

pub struct Readers {
    /// With the ends of the scopes that they open.
    pub all: Vec<Inst>,
    /// The copy itself if nothing reads the temporary.
    pub last: Inst,
    /// They need no value, and follow the temporary as long as it has one.
    pub debug_values: Vec<Inst>,
}

/// What one use of an address in the temporary amounts to.
enum Reading {
    Nothing,
    Debug,
    Now,
    /// Until the instructions that end this value's scope.
    Throughout(Value),
    /// Through the address that it makes.
    Onward,
}

impl Readers {
    pub fn of(func: Func, temporary: Temporary) -> Result<Readers, Obstacle> {
        let Temporary { slot, fill, .. } = temporary;
        let mut readers = Readers {
            all: Vec::new(),
            last: fill,
            debug_values: Vec::new(),
        };
        let mut pending = vec![slot];
        while let Some(address) = pending.pop() {
            for operand in func.uses(address).filter(|each| each.user != fill) {
                let user = operand.user;
                match reading(func, temporary, operand)? {
                    Reading::Nothing => continue,
                    Reading::Debug => readers.debug_values.push(user),
                    Reading::Now => readers.add(func, fill, user)?,
                    Reading::Onward => pending.extend(func[user].result()),
                    Reading::Throughout(scope) => {
                        readers.add(func, fill, user)?;
                        for end in scope_ends(func, scope)? {
                            readers.add(func, fill, end)?;
                        }
                    }
                }
                check_place(func, fill, user)?;
            }
        }
        if !func.function.has_ownership {
            check_destroyed_openly(func, temporary)?;
        }
        Ok(readers)
    }

    fn add(&mut self, func: Func, fill: Inst, reader: Inst) -> Result<(), Obstacle> {
        check_place(func, fill, reader)?;
        self.all.push(reader);
        if func.precedes(self.last, reader) {
            self.last = reader;
        }
        Ok(())
    }
}

fn check_place(func: Func, fill: Inst, user: Inst) -> Result<(), Obstacle> {
    if func.block_of(user) != func.block_of(fill) {
        Err(Obstacle::OtherBlock(user))
    } else if func.precedes(user, fill) {
        Err(Obstacle::UsedEarlier(user))
    } else {
        Ok(())
    }
}

fn reading(func: Func, temporary: Temporary, operand: Use) -> Result<Reading, Obstacle> {
    use Opcode::*;
    let (user, data) = (operand.user, &func[operand.user]);
    let is_whole = func.used_value(operand) == temporary.slot;
    let scope = |value: Option<Value>| {
        value
            .map(Reading::Throughout)
            .ok_or(Obstacle::Untracked(user))
    };
    match data.opcode {
        // Without ownership, loaded values may rely on the memory right up to its destroy.
        DestroyAddr if is_whole && temporary.takes && !func.function.has_ownership => {
            Ok(Reading::Now)
        }
        DestroyAddr | DeallocStack if is_whole => Ok(Reading::Nothing),
        WitnessMethod => Ok(Reading::Nothing),
        DebugValue => Ok(Reading::Debug),
        Store | StoreWeak | StoreUnowned | Assign | InjectEnumAddr => Err(Obstacle::Written(user)),
        CopyAddr if operand.index == 1 => Err(Obstacle::Written(user)),
        DestroyAddr => Err(Obstacle::PartlyTaken(user)),
        Load | CopyAddr if data.has(Flag::Take) && !is_whole => Err(Obstacle::PartlyTaken(user)),
        Load | CopyAddr | FixLifetime => Ok(Reading::Now),
        LoadBorrow => scope(data.result()),
        BeginAccess if data.has(Flag::Read) => scope(data.result()),
        BeginAccess => Err(Obstacle::Written(user)),
        Apply | TryApply | BeginApply | PartialApply | Yield => {
            match (
                func.passed_by(operand).map(|passed| passed.convention),
                data.opcode,
            ) {
                (Some(Convention::InGuaranteed), BeginApply) => scope(func.coroutine_token(user)),
                (Some(Convention::InGuaranteed), PartialApply) => {
                    scope(data.result().filter(|_| data.has(Flag::OnStack)))
                }
                (Some(Convention::InGuaranteed), Apply)
                    if data.result().is_some_and(|it| func.is_address(it)) =>
                {
                    Err(Obstacle::Untracked(user))
                }
                (Some(Convention::InGuaranteed), _) => Ok(Reading::Now),
                (Some(Convention::In), Apply | TryApply | BeginApply)
                    if is_whole && temporary.takes =>
                {
                    Ok(Reading::Now)
                }
                (Some(convention), _) if convention.consumes() => Err(Obstacle::Consumed(user)),
                _ => Err(Obstacle::Written(user)),
            }
        }
        OpenExistentialAddr
            if data
                .tokens()
                .any(|it| func.types().text(it) == "mutable_access") =>
        {
            Err(Obstacle::Written(user))
        }
        // Projecting the payload may scramble an enum, though never an `Optional`.
        UncheckedTakeEnumDataAddr
            if !data
                .members()
                .any(|it| func.types().text(it).starts_with("Optional.")) =>
        {
            Err(Obstacle::Written(user))
        }
        AddressToPointer | DropDeinit => Err(Obstacle::Untracked(user)),
        opcode if operand.index == 0 && opcode.stays_in_storage() => Ok(Reading::Onward),
        _ => Err(Obstacle::Untracked(user)),
    }
}

/// What ends the borrow, access, coroutine or closure that `scope` stands for.
fn scope_ends(func: Func, scope: Value) -> Result<Vec<Inst>, Obstacle> {
    use Opcode::*;
    let (mut ends, mut pending) = (Vec::new(), vec![scope]);
    while let Some(value) = pending.pop() {
        for operand in func.uses(value) {
            let (user, data) = (operand.user, &func[operand.user]);
            match data.opcode {
                EndAccess | EndBorrow | EndApply | AbortApply | DestroyValue | DeallocStack
                    if value == scope =>
                {
                    ends.push(user)
                }
                // Folding a destroy can leave a take inside a read access.
                Load | CopyAddr if operand.index == 0 && data.has(Flag::Take) => {
                    return Err(Obstacle::Consumed(user));
                }
                DestroyAddr => return Err(Obstacle::Consumed(user)),
                _ if func.ends_lifetime(operand) => return Err(Obstacle::Untracked(user)),
                opcode if opcode.stays_in_storage() && func.is_address(value) => {
                    pending.extend(data.result())
                }
                _ => {}
            }
        }
    }
    Ok(ends)
}

/// Without ownership, a `load` and a release can destroy the value unseen, so each path must end in a plain destroy.
fn check_destroyed_openly(func: Func, temporary: Temporary) -> Result<(), Obstacle> {
    let users = func
        .users(temporary.slot)
        .filter(|&it| func.opcode(it) != Opcode::DeallocStack);
    let definition = func
        .defining_row(temporary.slot)
        .ok_or(Obstacle::HiddenDestroy)?;
    let range = LiveRange::of(&func, definition, users);
    let destroys = |inst: Inst| {
        func.opcode(inst) == Opcode::DestroyAddr
            || (inst != temporary.fill && func[inst].has(Flag::Take))
    };
    let is_unused = range.ends().eq([temporary.fill.into()]);
    let is_open = range
        .ends()
        .all(|end| matches!(end, Row::Inst(inst) if destroys(inst)));
    (is_unused || is_open)
        .then_some(())
        .ok_or(Obstacle::HiddenDestroy)
}
