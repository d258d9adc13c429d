//! What the user chooses about a run of the optimizer.

use serde::{Deserialize, Serialize};
use strum::{EnumIter, EnumString, IntoStaticStr, VariantNames};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum OptMode {
    /// `-Onone`
    #[default]
    None,
    /// `-O`
    Speed,
}

/// The optimizer's rules at one time. Later variants go further back and include the earlier ones.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumIter,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
pub enum Rules {
    #[default]
    #[serde(rename = "current")]
    #[strum(serialize = "current")]
    Current,
    #[serde(rename = "before-85334")]
    #[strum(serialize = "before-85334")]
    Before85334,
    #[serde(rename = "before-77968")]
    #[strum(serialize = "before-77968")]
    Before77968,
    #[serde(rename = "before-60478")]
    #[strum(serialize = "before-60478")]
    Before60478,
}

impl Rules {
    /// Whether these rules lack the change that `era` precedes.
    pub fn include(self, era: Rules) -> bool {
        self >= era
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// `sil-opt` flags without their dash, in the order they run.
    pub passes: Vec<String>,
    pub opt_mode: OptMode,
    pub rules: Rules,
}
