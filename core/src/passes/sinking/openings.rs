//! An instruction that names an opened type depends on the one that opened it, with no operand to say so.

use rustc_hash::FxHashMap;

use crate::ir::{Func, Inst, Opcode};
use crate::types::{Type, TypeKind, Types};

#[derive(Default)]
pub struct Openings {
    dependents: FxHashMap<Inst, Vec<Inst>>,
}

/// The identifier in `@opened("…", any P)` or `@pack_element("…")`, quotes included.
pub fn opened_name(types: &Types, ty: Type) -> Option<&str> {
    let TypeKind::Attributed { attribute, .. } = *types.kind(ty) else {
        return None;
    };
    let (kind, inside) = types.text(attribute).split_once('(')?;
    let name = inside.split([',', ')']).next();
    name.filter(|_| matches!(kind, "@opened" | "@pack_element"))
}

impl<'a> Func<'a> {
    /// The opened types that an instruction writes out.
    fn opened_names(self, inst: Inst) -> Vec<&'a str> {
        let mut names = Vec::new();
        for ty in self[inst].types().chain(self[inst].swift_types()) {
            self.types().contains(ty, &mut |part| {
                names.extend(opened_name(self.types(), part));
                false
            });
        }
        names
    }

    /// The identifier of the type that an instruction opens.
    pub(crate) fn opens(self, inst: Inst) -> Option<&'a str> {
        use Opcode::*;
        match self.opcode(inst) {
            OpenExistentialAddr
            | OpenExistentialRef
            | OpenExistentialValue
            | OpenExistentialMetatype
            | OpenExistentialBox
            | OpenExistentialBoxValue => self.opened_names(inst).first().copied(),
            OpenPackElement => Some(self.types().text(self[inst].tokens().last()?)),
            _ => None,
        }
    }
}

impl Openings {
    pub fn of(func: Func) -> Openings {
        let openers: FxHashMap<_, _> = func
            .all_insts()
            .filter_map(|inst| Some((func.opens(inst)?, inst)))
            .collect();
        let mut openings = Openings::default();
        for inst in func.all_insts().take_while(|_| !openers.is_empty()) {
            let names = func.opened_names(inst).into_iter();
            for &opener in names.filter_map(|name| openers.get(name)) {
                if opener != inst {
                    openings.dependents.entry(opener).or_default().push(inst);
                }
            }
        }
        openings
    }

    pub fn dependents(&self, opener: Inst) -> impl Iterator<Item = Inst> {
        self.dependents.get(&opener).into_iter().flatten().copied()
    }
}
