//! Settings as lessons and examples write them.

use std::str::FromStr;

use crate::settings::Settings;

/// Reads `ossa-opt`'s passes, `-opt-mode=` and `-rules=`.
impl FromStr for Settings {
    type Err = String;

    fn from_str(flags: &str) -> Result<Settings, String> {
        let mut settings = Settings::default();
        for flag in flags
            .split_whitespace()
            .map(|flag| flag.trim_start_matches('-'))
        {
            let unknown = || format!("unknown option `-{flag}`");
            match flag.split_once('=') {
                None => settings.passes.push(flag.to_owned()),
                Some(("opt-mode", mode)) => {
                    settings.opt_mode = mode.parse().map_err(|_| unknown())?
                }
                Some(("rules", rules)) => settings.rules = rules.parse().map_err(|_| unknown())?,
                Some(_) => return Err(unknown()),
            }
        }
        Ok(settings)
    }
}
