//! Every use of one variable in memory, and whether its destroys may move at all.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::ir::{Flag, Func, Inst, Opcode, Use, Value};
use crate::limits;
use crate::passes::values::lifetime::Hold;
use crate::trace::{Cue, Recorder, Role};

pub struct Storage {
    pub root: Value,
    /// Each `destroy_addr` of the whole, and each assignment to it, which destroys just before it stores.
    pub destroys: Vec<Inst>,
    pub users: IndexSet<Inst, FxBuildHasher>,
    /// They hold no destroy back; one that a destroy passes is removed.
    pub debug_values: FxHashSet<Inst>,
    pub refusal: Option<Refusal>,
    respects_barriers: bool,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    Noncopyable,
    MaybeNoncopyable,
    Aliasable,
    /// Definite initialization has yet to say where the variable holds a value.
    Unchecked,
    UntrackedUse(Inst),
    PointerEscapes(Inst),
    PartlyDestroyed(Inst),
}

impl Refusal {
    pub fn culprit(self) -> Option<Inst> {
        match self {
            Self::UntrackedUse(inst) | Self::PointerEscapes(inst) | Self::PartlyDestroyed(inst) => {
                Some(inst)
            }
            _ => None,
        }
    }
}

impl Storage {
    pub fn of(
        func: Func,
        root: Value,
        respects_barriers: bool,
        keeps_debug_values: bool,
    ) -> Storage {
        let refusal = match func.facts(func.ty(root)).copyable {
            _ if awaits_initialization_check(func, root) => Some(Refusal::Unchecked),
            Some(false) => Some(Refusal::Noncopyable),
            None => Some(Refusal::MaybeNoncopyable),
            _ if func.is_function_argument(root) && !func.is_exclusive_argument(root) => {
                Some(Refusal::Aliasable)
            }
            _ => None,
        };
        let mut storage = Storage {
            root,
            destroys: Vec::new(),
            users: IndexSet::default(),
            debug_values: FxHashSet::default(),
            refusal,
            respects_barriers,
        };
        // Each address comes with whether it names the whole variable.
        let (mut pending, mut phis) = (vec![(root, true)], FxHashSet::default());
        while let Some((address, is_whole)) = pending.pop() {
            for operand in func.uses(address).rev() {
                let (user, data) = (operand.user, &func[operand.user]);
                match data.opcode {
                    Opcode::DebugValue if !keeps_debug_values => {
                        storage.debug_values.insert(user);
                    }
                    Opcode::Br if respects_barriers => {
                        pending.extend(
                            func.phi_for(operand)
                                .filter(|&it| phis.insert(it))
                                .map(|it| (it, false)),
                        );
                    }
                    opcode if operand.index == 0 && only_renames(opcode) => {
                        let is_whole =
                            is_whole && func.step_of(user).is_none() && opcode != Opcode::TailAddr;
                        pending.extend(data.result().map(|result| (result, is_whole)));
                    }
                    _ => {
                        let refusal = storage.add(func, operand, is_whole).err();
                        storage.refusal = storage.refusal.or(refusal);
                    }
                }
            }
        }
        storage
    }

    fn add(&mut self, func: Func, operand: Use, is_whole: bool) -> Result<(), Refusal> {
        use Opcode::*;
        let (user, data) = (operand.user, &func[operand.user]);
        let is_pointer = !func.is_address(func.used_value(operand));
        let destroys = match data.opcode {
            DeallocStack | EndAccess | EndBorrow => return Ok(()),
            DebugValue => false,
            // Whatever reads through the pointer later is a deinit barrier.
            _ if is_pointer && self.respects_barriers => return Ok(()),
            _ if is_pointer => return Err(Refusal::PointerEscapes(user)),
            DestroyAddr => true,
            Store => data.has(Flag::Assign),
            // A copy from the variable into itself needs the old value until it is done.
            CopyAddr if operand.index == 1 && !data.has(Flag::Init) => {
                let source = data.operand(0);
                func.storage_root(source) != func.storage_root(self.root)
                    || !is_whole
                    || func
                        .access_path(source)
                        .is_distinct(func.access_path(self.root), func)
            }
            CopyAddr | ExplicitCopyAddr | Load | LoadWeak | LoadUnowned | StoreWeak
            | StoreUnowned | InjectEnumAddr | ExistentialMetatype | Apply | TryApply => false,
            BeginApply => {
                let token = func
                    .coroutine_token(user)
                    .ok_or(Refusal::UntrackedUse(user))?;
                self.users.extend(func.users(token));
                false
            }
            _ => return Err(Refusal::UntrackedUse(user)),
        };
        if data.opcode != DestroyAddr {
            self.users.insert(user);
        }
        match (destroys, is_whole) {
            (true, true) => self.destroys.push(user),
            (true, false) => return Err(Refusal::PartlyDestroyed(user)),
            (false, _) => {}
        }
        Ok(())
    }

    /// Access scopes aside, which depend on the rest of the climb.
    pub fn hold_at(&self, func: Func, inst: Inst) -> Option<Hold> {
        if func.defining_inst(self.root) == Some(inst) {
            Some(Hold::Definition)
        } else if self.users.contains(&inst) {
            Some(Hold::Use(inst))
        } else {
            self.respects_barriers
                .then(|| func.deinit_barrier(inst))?
                .map(|cause| Hold::Barrier(inst, cause))
        }
    }

    pub fn is_destroy_of_root(&self, func: Func, inst: Inst) -> bool {
        func.opcode(inst) == Opcode::DestroyAddr && func[inst].operand(0) == self.root
    }

    pub fn show(&self, func: Func, trace: &Recorder) {
        trace.show(|| {
            let definition = func
                .defining_row(self.root)
                .map(|row| (row, Role::Definition));
            let users = self.users.iter().map(|&user| (user.into(), Role::Use));
            let destroys = self.destroys.iter().map(|&it| (it.into(), Role::Subject));
            (definition.into_iter().chain(users).chain(destroys))
                .map(|(row, role)| Cue::Mark { row, role })
        });
    }
}

/// Whether it makes another address in the same variable without touching the contents.
fn only_renames(opcode: Opcode) -> bool {
    opcode.stays_in_storage()
        && !matches!(
            opcode,
            Opcode::OpenExistentialAddr | Opcode::UncheckedTakeEnumDataAddr
        )
}

fn awaits_initialization_check(func: Func, root: Value) -> bool {
    let sources = std::iter::successors(Some(root), |&it| Some(func.address_source(it)?.0));
    let is_marked = |address| {
        func.defined_by(address, Opcode::MarkUninitialized)
            .is_some()
    };
    sources.take(limits::NESTING).any(is_marked)
        || func
            .users_with(root, Opcode::MarkUninitialized)
            .next()
            .is_some()
}
