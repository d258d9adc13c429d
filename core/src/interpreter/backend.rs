//! The one thing that LLVM does to optimized SIL that a program can see.
//!
//! With `-O`, LLVM moves each release up to the nearest instruction that touches memory, and other
//! releases do not stop it. So releases that stand together run last to first in the executable.

use super::data::*;
use super::machine::{Current, Machine};
use super::value::{Shape, Val};
use crate::ir::{Func, Inst, Module, Opcode::*, Stage};

/// Whether the text is what `swiftc -O` hands to LLVM: canonical, its ownership lowered, and with
/// effects on most functions. `-Onone` leaves them only on what it clones from the library.
pub fn is_optimized(module: &Module) -> bool {
    let own = || {
        module
            .definitions()
            .map(|id| module.func(id))
            .filter(|func| !func.is_external())
    };
    module.stage != Stage::Raw
        && own().all(|func| !func.function.has_ownership)
        && own()
            .filter(|func| !func.function.effects.is_empty())
            .count()
            * 2
            > own().count()
}

/// Whether a release can move up past the instruction.
fn lets_releases_pass(func: Func, inst: Inst) -> bool {
    match func.opcode(inst) {
        StrongRelease | ReleaseValue | DebugValue | IntegerLiteral | FloatLiteral | FunctionRef
        | Struct | StructExtract | Tuple | TupleExtract | Enum | UncheckedEnumData | Upcast
        | UncheckedRefCast | EndInitLetRef | MarkDependence | RefElementAddr
        | StructElementAddr | TupleElementAddr | ProjectBox | Builtin => true,
        Br => func[inst]
            .successors()
            .all(|block| func.single_predecessor(block).is_some()),
        _ => false,
    }
}

impl Machine {
    /// Holds a release back, for a later one to overtake.
    pub(super) fn hold_release(&mut self, value: Val) {
        match value.as_node() {
            Some(node) if node.shape == Shape::Fields && node.deinit.is_none() => {
                node.parts
                    .iter()
                    .for_each(|part| self.hold_release(part.clone()));
            }
            _ if value.needs_destroy() => self.held_releases.push(value),
            _ => {}
        }
    }

    /// After each instruction: runs the held releases if the next one does not let them pass.
    pub(super) fn flush_releases(&mut self, at: Current) {
        if self.held_releases.is_empty()
            || self
                .frame()
                .next
                .is_some_and(|next| lets_releases_pass(at.func, next))
        {
            return;
        }
        if self.held_releases.len() > 1 {
            let text = "releases that stand together run last to first, as LLVM orders them at -O";
            self.emit(EventKind::Note, None, text.into());
        }
        for value in std::mem::take(&mut self.held_releases) {
            self.destroy(value);
        }
    }
}
