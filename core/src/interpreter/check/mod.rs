//! Compares the behaviour of two versions of a function, by running both with the same choices.
//!
//! The outside sees calls with their arguments, the result, what is left in memory that it can
//! reach, how the run ends, and deinits. Only deinits may move, and not above a deinit barrier
//! that a lexical lifetime in the first version spans.

mod compare;
mod reattribute;

use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use super::data::{Choice, Location, Script};
use super::machine::Machine;
use crate::ir::{FuncId, Module};
use compare::Finding;

/// How many moves a report lists.
const LISTED_MOVES: usize = 50;

plain_data! {
    #[derive(Copy)]
    pub struct Bounds {
        /// Combinations of choices to try, those closest to the defaults first.
        pub runs: usize,
        /// For each run.
        pub fuel: u64,
        /// No new run starts once this much is used.
        pub total_fuel: u64,
    }

    pub struct Report {
        pub verdict: Verdict,
        /// Runs that were compared to their end.
        pub compared: usize,
        /// Runs that were not, and why the first of them was not.
        pub skipped: usize,
        pub skip_reason: Option<String>,
        /// Whether every combination of choices was tried.
        pub is_exhaustive: bool,
    }

    pub enum Verdict {
        Same,
        DeinitsMoved(Vec<Move>),
        Different(Counterexample),
        NotChecked(String),
    }

    /// A deinit that runs at another time, as Swift allows.
    pub struct Move {
        /// Its name in the first version's run.
        pub object: String,
        pub rule: Rule,
        /// A weak or unowned reference shows the move to the program.
        pub is_noticed: bool,
        pub witness: Witness,
    }

    pub struct Counterexample {
        pub message: String,
        pub witness: Witness,
        /// In the first version, the barrier that a lexical lifetime had to span.
        pub barrier: Option<Location>,
    }

    /// Give `script` to a machine for each version to see it happen.
    #[derive(Default)]
    pub struct Witness {
        pub script: Script,
        /// Indices into each run's events; `None` stands for its end.
        pub before_event: Option<usize>,
        pub after_event: Option<usize>,
    }

    /// Why a deinit may move.
    #[derive(Copy, Hash)]
    pub enum Rule {
        NotLexical,
        NoBarrierCrossed,
        LexicalLifetimeEnded,
        RedundantCopy,
        ReplacedInout,
        Later,
        Reordered,
    }
}

impl Default for Bounds {
    fn default() -> Bounds {
        Bounds {
            runs: 256,
            fuel: 200_000,
            total_fuel: 2_000_000,
        }
    }
}

/// The functions of `before` that passes have changed, or all of them if `after` is another text.
pub fn functions_to_check(before: &Module, after: &Module) -> Vec<FuncId> {
    let is_same_text = Rc::ptr_eq(&before.types, &after.types);
    let is_unchanged = |id| {
        let old = before.func(id).function;
        let is_erased = after.function_with(old.name).is_none();
        is_same_text && (is_erased || old.revision == after.func(id).function.revision)
    };
    before
        .definitions()
        .filter(|&id| !is_unchanged(id))
        .collect()
}

/// Compares the function called `name` in the two modules.
pub fn check(before: &Rc<Module>, after: &Rc<Module>, name: &str, bounds: Bounds) -> Report {
    let mut report = Report {
        verdict: Verdict::Same,
        compared: 0,
        skipped: 0,
        skip_reason: None,
        is_exhaustive: true,
    };
    let (Some(old), Some(new)) = (before.function_named(name), after.function_named(name)) else {
        return report.not_checked("the function is not in both versions".into());
    };
    let conventions = |module: &Module, id| {
        let signature = module.func(id).signature()?;
        let passed = signature.arguments.iter().chain(&signature.direct_results);
        Some(passed.map(|each| each.convention).collect::<Vec<_>>())
    };
    if conventions(before, old) != conventions(after, new) {
        return report.not_checked("the two versions have different signatures".into());
    }
    let (mut search, mut moves) = (Search::new(bounds.runs), Vec::new());
    let mut fuel_used = 0;
    while let Some(fixed) = search.next() {
        let first = Machine::finished(before, old, fixed.clone(), bounds.fuel);
        let mut script = fixed.clone();
        script.0.extend(Script::repeating(first.choices()).0);
        let second = Machine::finished(after, new, script.clone(), bounds.fuel);
        let mut choices = first.choices().to_vec();
        let known = Script::repeating(&choices);
        let extra = second
            .choices()
            .iter()
            .filter(|each| !known.0.contains_key(&each.key));
        choices.extend(extra.cloned());
        script.0.extend(Script::repeating(&choices).0);
        let (finding, found_moves) = compare::runs(&first, &second);
        match finding {
            Finding::Agree => report.compared += 1,
            Finding::Undecided(why) => {
                report.skipped += 1;
                report.skip_reason.get_or_insert(why);
            }
            Finding::Differ(mut counterexample) => {
                counterexample.witness.script = script;
                report.compared += 1;
                report.is_exhaustive = false;
                report.verdict = Verdict::Different(counterexample);
                return report;
            }
        }
        for mut found in found_moves {
            let is_listed =
                |known: &Move| (&known.object, known.rule) == (&found.object, found.rule);
            if moves.len() < LISTED_MOVES && !moves.iter().any(is_listed) {
                found.witness.script = script.clone();
                moves.push(found);
            }
        }
        search.branch_from(choices, &fixed);
        fuel_used += first.fuel_used + second.fuel_used;
        if fuel_used > bounds.total_fuel {
            break;
        }
    }
    report.is_exhaustive = search.is_exhausted();
    if report.compared == 0 && !moves.iter().any(|each| each.is_noticed) {
        let why = report.skip_reason.take();
        return report.not_checked(why.unwrap_or("the bound allows no run".into()));
    }
    if !moves.is_empty() {
        report.verdict = Verdict::DeinitsMoved(moves);
    }
    report
}

/// Goes through combinations of choices breadth first: none flipped, then one, and so on.
struct Search {
    /// The choices of an earlier run, which of them to flip, and to what.
    pending: VecDeque<(Rc<[Choice]>, usize, usize)>,
    has_started: bool,
    /// How many more may be queued.
    room: usize,
    has_dropped: bool,
}

impl Search {
    fn new(runs: usize) -> Search {
        Search {
            pending: VecDeque::new(),
            has_started: runs == 0,
            room: runs.saturating_sub(1),
            has_dropped: false,
        }
    }

    fn next(&mut self) -> Option<Script> {
        if !std::mem::replace(&mut self.has_started, true) {
            return Some(Script::default());
        }
        let (choices, index, option) = self.pending.pop_front()?;
        Some(Script::flipping(&choices, index, option))
    }

    /// Queues the other options of each choice that `fixed` left open.
    fn branch_from(&mut self, choices: Vec<Choice>, fixed: &Script) {
        let choices: Rc<[Choice]> = choices.into();
        let open =
            (choices.iter().enumerate()).filter(|(_, each)| !fixed.0.contains_key(&each.key));
        for (index, choice) in open {
            for option in (0..choice.options.len()).filter(|&option| option != choice.taken) {
                let Some(room) = self.room.checked_sub(1) else {
                    self.has_dropped = true;
                    return;
                };
                self.room = room;
                self.pending.push_back((choices.clone(), index, option));
            }
        }
    }

    fn is_exhausted(&self) -> bool {
        self.pending.is_empty() && !self.has_dropped
    }
}

impl Report {
    fn not_checked(self, why: String) -> Report {
        Report {
            verdict: Verdict::NotChecked(why),
            is_exhaustive: false,
            ..self
        }
    }

    /// What was run, such as "4 runs, all choices".
    pub fn coverage(&self) -> String {
        let runs = |count| format!("{count} run{}", if count == 1 { "" } else { "s" });
        let extent = if self.is_exhaustive {
            "all choices"
        } else {
            "not all choices"
        };
        match &self.skip_reason {
            None => format!("{}, {extent}", runs(self.compared)),
            Some(why) if self.compared == 0 => why.clone(),
            Some(why) => format!(
                "{}; {} more not compared to the end: {why}",
                runs(self.compared),
                self.skipped
            ),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.verdict {
            Verdict::Same => write!(f, "the same ({})", self.coverage()),
            Verdict::DeinitsMoved(moves) => {
                let claim = match self.compared {
                    0 => "the same only until the program notices a moved deinit",
                    _ => "the same except that deinits moved",
                };
                write!(f, "{claim} ({})", self.coverage())?;
                moves.iter().try_for_each(|each| write!(f, "\n  {each}"))
            }
            Verdict::Different(found) => write!(f, "different: {}", found.message),
            Verdict::NotChecked(why) => write!(f, "not checked: {why}"),
        }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let how = match self.rule {
            Rule::NotLexical => {
                "earlier: no lexical lifetime holds it, so it may die after its last use"
            }
            Rule::NoBarrierCrossed => "earlier: it crosses no deinit barrier",
            Rule::LexicalLifetimeEnded => {
                "earlier: a lexical lifetime ends at its consume, and nothing lexical holds it afterwards"
            }
            Rule::RedundantCopy => {
                "earlier: with a redundant copy gone, a call consumes the last reference"
            }
            Rule::ReplacedInout => {
                "earlier: the old value of an `@inout` argument or a `[modify]` access may die before a barrier"
            }
            Rule::Later => "later: an object may outlive its last use",
            Rule::Reordered => "in another order: one destroy is no barrier to another",
        };
        let noticed = if self.is_noticed {
            "; a weak or unowned reference notices"
        } else {
            ""
        };
        write!(f, "`{}` dies {how}{noticed}", self.object)
    }
}
