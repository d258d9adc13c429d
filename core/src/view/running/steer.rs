//! Runs both versions with the same choices, and turns choices into picks and back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChoiceView, Pick, Program, Versions};
use crate::interpreter::{Bounds, Key, Machine, Script};

/// Each choice that leaves its default costs a run, for later choices depend on it.
const MAX_PICKS: usize = 100;

/// Both versions at the end of their runs.
pub struct Pair {
    pub before: Option<Machine>,
    pub after: Machine,
    /// Repeats either run.
    pub script: Script,
}

impl Program {
    /// It has the fuel of the check's runs, so that a counterexample plays as it was found.
    pub(super) fn start(&self, script: &Script) -> Machine {
        let fuel = Bounds::default().fuel;
        Machine::new(self.module.clone(), self.function, script.clone(), fuel)
    }
}

impl Pair {
    fn run(versions: &Versions, mut script: Script) -> Pair {
        let mut finish = |program: &Program| {
            let mut machine = program.start(&script);
            machine.run();
            script.0.extend(Script::repeating(machine.choices()).0);
            machine
        };
        let before = versions.before.as_ref().map(&mut finish);
        let after = finish(&versions.after);
        Pair {
            before,
            after,
            script,
        }
    }

    /// Those of Before, and then those that only After makes.
    pub fn choices(&self) -> Vec<(Key, ChoiceView)> {
        let (mut seen, mut counts) = (FxHashSet::default(), FxHashMap::<&str, usize>::default());
        let machines = self.before.iter().chain([&self.after]);
        let choices = machines
            .flat_map(Machine::choices)
            .filter(|choice| seen.insert(choice.key));
        let views = choices.map(|choice| {
            let count = counts.entry(&choice.subject).or_default();
            let taken = Pick {
                subject: choice.subject.clone(),
                nth: std::mem::replace(count, *count + 1),
                option: choice.taken,
            };
            let options = choice.options.clone();
            (choice.key, ChoiceView { taken, options })
        });
        views.collect()
    }

    pub fn following(versions: &Versions, picks: &[Pick]) -> Pair {
        let by_name: FxHashMap<_, _> = (picks.iter())
            .map(|pick| ((pick.subject.clone(), pick.nth), pick.option))
            .collect();
        Pair::steer(versions, |_, taken| {
            by_name.get(&(taken.subject.clone(), taken.nth)).copied()
        })
        .0
    }

    /// The runs that a script gives, and the fewest picks that give them too.
    pub fn repeating(versions: &Versions, script: &Script) -> (Pair, Vec<Pick>) {
        Pair::steer(versions, |key, _| script.0.get(&key).copied())
    }

    /// Sets right the first choice that is not as wanted, and runs again, until none is left.
    fn steer(
        versions: &Versions,
        wanted: impl Fn(Key, &Pick) -> Option<usize>,
    ) -> (Pair, Vec<Pick>) {
        let (mut script, mut picks) = (Script::default(), Vec::new());
        loop {
            let pair = Pair::run(versions, script.clone());
            let astray = pair.choices().into_iter().find_map(|(key, choice)| {
                let option = wanted(key, &choice.taken)?;
                let is_astray = option != choice.taken.option && option < choice.options.len();
                is_astray.then_some((
                    key,
                    Pick {
                        option,
                        ..choice.taken
                    },
                ))
            });
            let Some((key, pick)) = astray.filter(|_| picks.len() < MAX_PICKS) else {
                return (pair, picks);
            };
            script.0.insert(key, pick.option);
            picks.push(pick);
        }
    }
}
