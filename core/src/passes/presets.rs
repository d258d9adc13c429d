//! Swift's -Onone and -O pipelines, as far as our passes reach.

use strum::IntoEnumIterator;

use crate::settings::{OptMode, Rules};
use crate::view::Preset;

const MANDATORY_HOISTING: &str = "mandatory-destroy-hoisting";

/// In Swift's order, a line for each of its stages.
const UNOPTIMIZED: &[&str] = &[
    "capture-promotion mandatory-allocbox-to-stack mandatory-destroy-hoisting",
    "temp-rvalue-elimination",
];

const OPTIMIZED: &[&str] = &[
    "capture-promotion mandatory-allocbox-to-stack destroy-addr-hoisting mandatory-destroy-hoisting",
    "temp-rvalue-elimination copy-propagation temp-rvalue-elimination",
    FUNCTION_PASSES,
    "copy-propagation",
    FUNCTION_PASSES,
    FUNCTION_PASSES,
    "code-sinking",
];

/// Swift runs these at its high, middle and low level.
const FUNCTION_PASSES: &str = "allocbox-to-stack destroy-addr-hoisting destroy-hoisting copy-propagation \
    always-inline copy-propagation temp-rvalue-elimination destroy-hoisting copy-propagation";

/// Both pipelines under each set of rules.
pub fn presets() -> Vec<Preset> {
    let pipelines = [
        ("-Onone", OptMode::None, UNOPTIMIZED),
        ("-O", OptMode::Speed, OPTIMIZED),
    ];
    let under = |rules: Rules| {
        pipelines.map(|(name, opt_mode, stages)| {
            let passes = stages.iter().flat_map(|stage| stage.split_whitespace());
            let existed =
                |&flag: &&str| flag != MANDATORY_HOISTING || !rules.include(Rules::Before85334);
            Preset {
                name: name.into(),
                rules,
                opt_mode,
                passes: passes.filter(existed).map(String::from).collect(),
            }
        })
    };
    Rules::iter().flat_map(under).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_current_rules_have_mandatory_hoisting() {
        let presets = presets();
        assert_eq!(presets.len(), 2 * Rules::iter().count());
        for preset in presets {
            let hoists = preset.passes.iter().any(|flag| flag == MANDATORY_HOISTING);
            assert_eq!(hoists, preset.rules == Rules::Current, "{}", preset.name);
        }
    }

    #[test]
    fn every_flag_names_a_pass() {
        let flags = [UNOPTIMIZED, OPTIMIZED].concat().join(" ");
        let unknown: Vec<_> = flags
            .split_whitespace()
            .filter(|flag| crate::passes::find(flag).is_none())
            .collect();
        assert_eq!(unknown, [""; 0]);
    }
}
