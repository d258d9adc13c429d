//! Folds a destroy into the copies just above it, where they read out all that it would destroy.
//!
//! ```text
//! %a = load [copy] %first     =>   %a = load [take] %first
//! copy_addr %second to …           copy_addr [take] %second to …
//! destroy_addr %pair
//! ```

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::storage::Storage;
use crate::analysis::memory::{Index, Step};
use crate::ir::{Flag, Func, Inst, Opcode, Value};
use crate::limits;
use crate::types::Type;

/// The copies that can take the value, so that no destroy is needed below `stop`.
pub fn copies_ending_at(
    func: Func,
    storage: &Storage,
    flow: &Flow,
    stop: Inst,
) -> Option<Vec<Inst>> {
    let root = storage.root;
    let lowest = match func.opcode(stop) {
        // A take runs no deinit, so it may stand inside an access to this very variable, unless that only reads.
        Opcode::EndAccess => {
            func.defined_by(func[stop].operand(0), Opcode::BeginAccess)
                .filter(|begin| !begin.has(Flag::Read))?;
            let accessed = |address| behind_accesses(func, address);
            (accessed(func[stop].operand(0)) == accessed(root)).then(|| func.previous(stop))??
        }
        _ => stop,
    };
    let (mut copies, mut parts) = (Vec::new(), Parts::default());
    for inst in std::iter::successors(Some(lowest), |&inst| func.previous(inst)) {
        let data = &func[inst];
        let copies_out = match data.opcode {
            Opcode::Load => data.has(Flag::Copy),
            Opcode::CopyAddr => !data.has(Flag::Take) && func.storage_root(data.operand(1)) != root,
            _ => false,
        };
        // Swift looks past a modify access to the variable behind it, and so never folds for the access.
        if copies_out && func.storage_root(data.operand(0)) == root {
            parts.take(&fields_to(func, root, data.operand(0))?)?;
            copies.push(inst);
        } else if storage.hold_at(func, inst).is_some() || flow.ends_closed_access(func, inst) {
            return None;
        }
        if parts.cover(func, func.types().object(func.ty(root)), &mut Vec::new()) {
            return Some(copies);
        }
    }
    None
}

fn behind_accesses(func: Func, address: Value) -> Option<Value> {
    let outer = |&it: &Value| Some(func.defined_by(it, Opcode::BeginAccess)?.operand(0));
    std::iter::successors(Some(address), outer)
        .take(limits::NESTING)
        .last()
}

/// The positions of the fields that lead from `root` to `address`; `None` if a cast lies between.
fn fields_to(func: Func, root: Value, mut address: Value) -> Option<Vec<u32>> {
    let mut fields = Vec::new();
    while address != root {
        let (source, step) = func.address_source(address)?;
        match step {
            Some(Step::Field(Index::At(index)) | Step::Element(index)) => fields.push(index),
            None if func.ty(source) == func.ty(address)
                && func.defined_by(address, Opcode::PointerToAddress).is_none() => {}
            _ => return None,
        }
        address = source;
    }
    fields.reverse();
    Some(fields)
}

/// The parts of the variable that are read out, each named by the fields that lead to it.
#[derive(Default)]
struct Parts {
    taken: FxHashSet<Vec<u32>>,
    /// The aggregates around them.
    opened: FxHashSet<Vec<u32>>,
}

impl Parts {
    /// Fails if some of the part is taken already.
    fn take(&mut self, part: &[u32]) -> Option<()> {
        let around = || (0..part.len()).map(|length| &part[..length]);
        let overlaps = self.opened.contains(part) || around().any(|it| self.taken.contains(it));
        self.opened.extend(around().map(<[u32]>::to_vec));
        (self.taken.insert(part.to_vec()) && !overlaps).then_some(())
    }

    /// Whether nothing in `part` is left to destroy. `storage_root` has bounded the depth.
    fn cover(&self, func: Func, ty: Type, part: &mut Vec<u32>) -> bool {
        if self.taken.contains(part) || func.facts(ty).trivial == Some(true) {
            return true;
        }
        let fields = self
            .opened
            .contains(part)
            .then(|| func.types().field_types(ty))
            .flatten();
        fields.is_some_and(|fields| {
            (0..).zip(fields).all(|(index, field)| {
                part.push(index);
                let is_covered = self.cover(func, field, part);
                part.pop();
                is_covered
            })
        })
    }
}
