//! Reads the pipeline from the `RUN` lines of a lit test.

use crate::settings::OptMode;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The flags that are not known to be mere options, without their dash and in order. They may
    /// name passes that we do not have.
    pub passes: Vec<String>,
    pub opt_mode: Option<OptMode>,
}

const OPTIONS: &[&str] = &[
    "o",
    "wmo",
    "I",
    "F",
    "sdk",
    "target",
    "swift-version",
    "parse-serialized-sil",
];
const OPTION_PREFIXES: &[&str] = &[
    "enable-",
    "disable-",
    "emit-",
    "verify",
    "module-",
    "assume-",
    "debug",
    "X",
    "sil-print-",
    "sil-verify-",
    "sil-disable-",
    "sil-combine-",
    "sil-inline-",
    "dont-",
];

/// `commands` is what follows `RUN:` on each line.
pub fn runs<'a>(commands: impl Iterator<Item = &'a str>) -> Vec<Run> {
    let joined = commands
        .map(str::trim)
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\\\n", " ");
    joined
        .lines()
        .map(run)
        .filter(|run| !run.passes.is_empty())
        .collect()
}

#[cold]
fn run(command: &str) -> Run {
    let mut run = Run::default();
    let mut in_optimizer = false;
    let mut words = command.split_whitespace();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            in_optimizer |= word.contains("sil-opt") || word.ends_with("ossa-opt");
            in_optimizer &= !word.contains(['|', '&', ';']) || word.contains(">&");
            continue;
        }
        let flag = word.trim_start_matches('-');
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value)));
        let is_option = OPTIONS.contains(&name)
            || OPTION_PREFIXES
                .iter()
                .any(|prefix| name.starts_with(prefix));
        if in_optimizer && name == "opt-mode" {
            run.opt_mode = value
                .or_else(|| words.next())
                .and_then(|mode| mode.parse().ok());
        } else if in_optimizer && !is_option && value.is_none() && !name.is_empty() {
            run.passes.push(name.to_owned());
        }
    }
    run
}
