//! The lists that the page's menus and the editor's help are made from.

use strum::IntoEnumIterator;

use super::{Catalog, OpcodeInfo, PassInfo, RulesInfo};
use crate::ir::Opcode;
use crate::passes;
use crate::settings::Rules;

pub fn catalog() -> Catalog {
    Catalog {
        passes: passes::all()
            .map(|pass| PassInfo {
                flag: pass.flag.into(),
                summary: pass.summary.into(),
            })
            .collect(),
        presets: passes::presets(),
        rules: Rules::iter()
            .map(|rules| RulesInfo {
                rules,
                summary: summary(rules).into(),
            })
            .collect(),
        opcodes: Opcode::known()
            .map(|opcode| OpcodeInfo {
                name: opcode.name().into(),
                summary: opcode.description().summary.into(),
            })
            .collect(),
    }
}

fn summary(rules: Rules) -> &'static str {
    match rules {
        Rules::Current => "Swift 6.3.",
        Rules::Before85334 => {
            "The optimizer hoists destroys of non-lexical values and stack slots over deinit barriers, and the presets lack mandatory hoisting."
        }
        Rules::Before77968 => {
            "As before 85334, and copy propagation discovers defs twice, so its two traversals can disagree."
        }
        Rules::Before60478 => {
            "As before 77968, and barriers hold every stack slot, every promoted box is lexical, inlining marks no slot, and a lexical temporary is never eliminated."
        }
    }
}
