//! What a function says of itself: its effects lines, or else attributes such as `[readonly]`.
//!
//! ```text
//! [%0: noescape **, read s0.v**]
//! [%1: escape v** -> %r.v**]
//! [global: read,deinit_barrier]
//! ```

use super::{Effects, Path};
use crate::ir::Func;
use crate::types::Convention;

/// One `noescape` or `escape` entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Escape {
    pub argument: usize,
    pub path: Path,
    pub to: EscapeTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EscapeTarget {
    Nowhere,
    /// It is exclusive if nothing else can be found there.
    Result {
        path: Path,
        is_exclusive: bool,
    },
    Argument {
        index: usize,
        path: Path,
    },
}

/// One item of an effects line, such as `read v**`.
struct Entry<'a> {
    /// `None` on the `global` line.
    argument: Option<usize>,
    word: &'a str,
    rest: &'a str,
}

impl Entry<'_> {
    fn is_about_escapes(&self) -> bool {
        self.word.ends_with("escape")
    }

    fn effects(&self) -> Effects {
        Effects {
            reads: self.word == "read",
            writes: self.word == "write",
            releases: self.word == "destroy",
        }
    }

    fn escape(&self) -> Option<Escape> {
        let (from, to) = match self.word {
            "noescape" => (self.rest, EscapeTarget::Nowhere),
            "escape" => {
                let (from, target) = self.rest.split_once('>')?;
                let target = target.trim().strip_prefix('%')?;
                let (place, path) = target.split_once('.').unwrap_or((target, ""));
                let path = Path::parse(path);
                let to = match place {
                    "r" => EscapeTarget::Result {
                        path,
                        is_exclusive: from.ends_with('='),
                    },
                    _ => EscapeTarget::Argument {
                        index: place.parse().ok()?,
                        path,
                    },
                };
                (from.trim_end_matches(['-', '=']), to)
            }
            _ => return None,
        };
        Some(Escape {
            argument: self.argument?,
            path: Path::parse(from),
            to,
        })
    }
}

impl<'a> Func<'a> {
    /// The last first, since the `global` line is last and answers most questions.
    fn effect_entries(self) -> impl Iterator<Item = Entry<'a>> {
        let lines = self.function.effects.iter().rev();
        let lines = lines.filter_map(move |&line| self.types().text(line).split_once(':'));
        lines.flat_map(|(subject, items)| {
            let number = subject.trim().strip_prefix('%');
            let argument = number.and_then(|number| number.parse().ok());
            items.split(',').map(move |item| {
                let item = item.trim();
                let (word, rest) = item.split_once(' ').unwrap_or((item, ""));
                Entry {
                    argument,
                    word: word.trim_end_matches('!'),
                    rest,
                }
            })
        })
    }

    /// Whether effects lines list all that it does.
    pub fn lists_side_effects(self) -> bool {
        self.effect_entries().any(|entry| !entry.is_about_escapes())
    }

    pub(super) fn lists_deinit_barrier(self) -> bool {
        let mut global = self.effect_entries().filter(|it| it.argument.is_none());
        global.any(|entry| entry.word == "deinit_barrier")
    }

    pub fn escapes(self) -> impl Iterator<Item = Escape> {
        self.effect_entries().filter_map(|entry| entry.escape())
    }

    /// All that a call of this function may do.
    pub fn total_effects(self) -> Effects {
        if self.lists_side_effects() {
            return self.effect_entries().map(|entry| entry.effects()).collect();
        }
        let signature = self.signature();
        let arguments = signature.iter().flat_map(|signature| &signature.arguments);
        let implied = arguments.map(|passed| implied_by(passed.convention));
        implied.chain([self.effects_by_attribute()]).collect()
    }

    /// What a call may do to the memory at `path` in one argument, which must not lie behind a load.
    pub fn argument_effects(self, index: usize, path: Path, convention: Convention) -> Effects {
        if !self.lists_side_effects() {
            return self.effects_by_attribute() | implied_by(convention);
        }
        self.effect_entries()
            .filter(|entry| entry.argument == Some(index) && !entry.is_about_escapes())
            .filter(|entry| Path::parse(entry.rest).may_overlap(path))
            .map(|entry| entry.effects())
            .collect()
    }

    fn effects_by_attribute(self) -> Effects {
        let has = |attribute| self.has_attribute(attribute);
        if has("readnone") {
            Effects::NONE
        } else if has("readonly") || has("_semantics \"programtermination_point\"") {
            Effects::READ
        } else if has("releasenone") {
            Effects::READ_WRITE
        } else {
            Effects::ALL
        }
    }
}

/// Even a `[readnone]` function reads its indirect arguments and writes its indirect results.
fn implied_by(convention: Convention) -> Effects {
    match convention {
        _ if convention.is_out() => Effects::WRITE,
        _ if convention.is_indirect() && !convention.is_inout() => Effects::READ,
        _ => Effects::NONE,
    }
}
