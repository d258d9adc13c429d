//! Judges one pair of runs.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::reattribute::reattribute;
use super::{Counterexample, Move, Rule, Witness};
use crate::interpreter::data::{Ending, Fault, Key, Outcome};
use crate::interpreter::machine::Machine;
use crate::interpreter::record::{Deinit, Observation, Record, Time};

pub enum Finding {
    Agree,
    Differ(Counterexample),
    Undecided(String),
}

#[derive(Clone, Copy)]
struct Side<'a> {
    machine: &'a Machine,
    record: &'a Record,
    outcome: &'a Outcome,
}

impl Side<'_> {
    fn of(machine: &Machine) -> Side<'_> {
        Side {
            machine,
            record: &machine.record,
            outcome: machine.outcome().expect("the run has ended"),
        }
    }

    /// The interpreter gave up, so what the program would do next is not known.
    fn is_cut_short(self) -> bool {
        matches!(self.outcome.ending, Ending::Unsupported | Ending::OverLimit)
    }

    /// Whether it has inlined deinits, or has done away with something that has one in `other`.
    fn lacks_deinits_of(self, other: Side) -> bool {
        let made: FxHashSet<_> = self
            .machine
            .objects
            .values()
            .map(|object| object.key)
            .collect();
        let is_missing = |(key, deinit): (&Key, &Deinit)| {
            !deinit.is_optional && !made.contains(key) && !self.record.deinits.contains_key(key)
        };
        self.record.has_inlined_deinit
            || (self.has_finished() && other.record.deinits.iter().any(is_missing))
    }

    fn has_finished(self) -> bool {
        self.outcome.ending == Ending::Finished
    }

    fn text(self, observation: Option<&Observation>) -> String {
        match observation {
            Some(seen) => format!("`{}`", self.machine.events[seen.event].text),
            None if self.has_finished() => "nothing more".into(),
            None => format!("an end ({})", self.outcome.message),
        }
    }

    /// How many lesser barriers it passed after this many calls, and before the next.
    fn barriers_after(self, calls: usize) -> usize {
        self.record
            .call_times
            .get(calls)
            .unwrap_or(&self.record.now)
            .barriers
    }
}

pub fn runs(before: &Machine, after: &Machine) -> (Finding, Vec<Move>) {
    let (before, after) = (Side::of(before), Side::of(after));
    if let Ending::Fault(_) = before.outcome.ending {
        let why = format!("the first version misbehaves: {}", before.outcome.message);
        return (Finding::Undecided(why), Vec::new());
    }
    let by_identity = Pair::new(before, after).judge();
    if matches!(by_identity.0, Finding::Agree) || !after.lacks_deinits_of(before) {
        return by_identity;
    }
    // An optimizer that inlines deinits and removes objects leaves only the calls to go by.
    let (old, new) = reattribute(before.record, after.record);
    let before = Side {
        record: &old,
        ..before
    };
    let after = Side {
        record: &new,
        ..after
    };
    Pair::new(before, after).judge()
}

struct Pair<'a> {
    before: Side<'a>,
    after: Side<'a>,
    /// When a weak or unowned reference first showed the program a moved deinit.
    parting: Option<Time>,
}

impl<'a> Pair<'a> {
    fn new(before: Side<'a>, after: Side<'a>) -> Pair<'a> {
        let probed = before.record.probes.keys();
        let parting = probed
            .filter_map(|&key| noticed_at(before, after, key))
            .min();
        Pair {
            before,
            after,
            parting,
        }
    }

    fn judge(&self) -> (Finding, Vec<Move>) {
        let (old, new) = (self.before.record, self.after.record);
        let pairs = old.main.iter().zip(&new.main);
        let agreed = pairs
            .take_while(|(old, new)| old.exact == new.exact)
            .count();
        let mut moves = Vec::new();
        let mut latest = None;
        for (key, deinit) in &new.deinits {
            let Some(original) = old.deinits.get(key) else {
                continue;
            };
            if deinit.time.calls.min(original.time.calls) > agreed {
                continue;
            }
            if let Some(found) = self.cut_lexical_lifetime(*key, deinit, agreed) {
                return (Finding::Differ(found), moves);
            }
            let is_noticed = self.is_noticed(*key);
            let is_overtaken = latest > Some((original.time, original.event));
            let rule = match self.order(original.time, deinit.time, is_noticed) {
                Ordering::Greater => Some(self.rule_for_earlier(*key, original, deinit)),
                Ordering::Less => Some(Rule::Later),
                Ordering::Equal => {
                    latest = latest.max(Some((original.time, original.event)));
                    (is_overtaken || is_noticed).then_some(Rule::Reordered)
                }
            };
            moves.extend(rule.map(|rule| Move {
                object: original.name.to_string(),
                rule,
                is_noticed,
                witness: witness(Some(original.event), Some(deinit.event)),
            }));
        }
        // A run that traps need not reach the deinit in the first version at all.
        let mut only_after = new
            .deinits
            .iter()
            .filter(|(key, _)| !old.deinits.contains_key(*key));
        if let Some(found) =
            only_after.find_map(|(key, deinit)| self.cut_lexical_lifetime(*key, deinit, agreed))
        {
            return (Finding::Differ(found), moves);
        }
        let finding = match self.first_difference(agreed) {
            Some(found) => self
                .excuse()
                .map_or(Finding::Differ(found), Finding::Undecided),
            None => match [self.before, self.after]
                .into_iter()
                .find(|side| side.is_cut_short())
            {
                Some(side) => Finding::Undecided(side.outcome.message.clone()),
                None => Finding::Agree,
            },
        };
        (finding, moves)
    }

    /// Lesser barriers are counted, not named, so they compare only where both runs have as many.
    fn order(&self, old: Time, new: Time, is_noticed: bool) -> Ordering {
        let is_comparable =
            self.before.barriers_after(old.calls) == self.after.barriers_after(old.calls);
        match is_comparable || is_noticed {
            true => old.cmp(&new),
            false => old.calls.cmp(&new.calls),
        }
    }

    fn cut_lexical_lifetime(
        &self,
        key: Key,
        deinit: &Deinit,
        agreed: usize,
    ) -> Option<Counterexample> {
        let holds = &self.before.record.claims.get(&key)?.lexical;
        let is_noticed = self.is_noticed(key);
        // Once a weak reference has shown a move, the second run need not begin the same lifetimes.
        let hold = holds.iter().find(|hold| {
            self.order(hold.until, deinit.time, is_noticed).is_gt()
                // The barrier must still be there: the second run may have lost it, or ended sooner.
                && self.after.record.has_barrier_between(deinit.time, hold.until.calls)
                && self
                    .parting
                    .is_none_or(|parting| hold.since.max(deinit.time) < parting)
        })?;
        let holder = &hold.holder;
        (deinit.time.calls <= agreed).then(|| Counterexample {
            message: format!(
                "`{}` now dies before a deinit barrier, though the lexical lifetime of `{holder}` spans that barrier",
                deinit.name
            ),
            witness: witness(self.before.record.deinits.get(&key).map(|old| old.event), Some(deinit.event)),
            barrier: hold.place,
        })
    }

    fn rule_for_earlier(&self, key: Key, original: &Deinit, deinit: &Deinit) -> Rule {
        match self.before.record.claims.get(&key) {
            _ if deinit.time >= original.last_barrier => Rule::NoBarrierCrossed,
            Some(claim) => claim.released_by,
            None => Rule::NotLexical,
        }
    }

    fn is_noticed(&self, key: Key) -> bool {
        noticed_at(self.before, self.after, key).is_some()
    }

    fn first_difference(&self, agreed: usize) -> Option<Counterexample> {
        let (before, after) = (self.before, self.after);
        let differ = |message, old, new| Counterexample {
            message,
            witness: witness(old, new),
            barrier: None,
        };
        if let Ending::Fault(_) = after.outcome.ending
            && !before.is_cut_short()
        {
            let message = format!("the second version misbehaves: {}", after.outcome.message);
            return Some(differ(message, None, None));
        }
        let mismatch = |place: &str, old: Option<&Observation>, new: Option<&Observation>| {
            let (was, is) = (before.text(old), after.text(new));
            let message = match was == is {
                true => format!("{place}{was} now sees other objects, or other values in memory"),
                false => format!("{place}{was} became {is}"),
            };
            differ(
                message,
                old.map(|seen| seen.event),
                new.map(|seen| seen.event),
            )
        };
        match (
            before.record.main.get(agreed),
            after.record.main.get(agreed),
        ) {
            (None, None) => {}
            (None, _) if before.is_cut_short() => {}
            (_, None) if after.is_cut_short() => {}
            (old, new) => return Some(mismatch("", old, new)),
        }
        if before.is_cut_short() || after.is_cut_short() {
            return None;
        }
        if before.outcome.ending != after.outcome.ending {
            return Some(mismatch("", None, None));
        }
        for (key, original) in &before.record.deinits {
            let Some(deinit) = after.record.deinits.get(key) else {
                if before.has_finished() && !original.is_optional {
                    let message = format!("the deinit of `{}` no longer runs", original.name);
                    return Some(differ(message, Some(original.event), None));
                }
                continue;
            };
            let (old, new) = (&original.observations, &deinit.observations);
            let index = (0..old.len().max(new.len())).find(|&index| {
                old.get(index).map(|seen| seen.exact) != new.get(index).map(|seen| seen.exact)
            });
            if let Some(index) = index {
                let place = format!("in the deinit of `{}`, ", original.name);
                return Some(mismatch(&place, old.get(index), new.get(index)));
            }
        }
        let mut added = after.record.deinits.iter();
        let (_, added) = added.find(|(key, deinit)| {
            after.has_finished() && !deinit.is_optional && !before.record.deinits.contains_key(*key)
        })?;
        let message = format!(
            "the deinit of `{}` runs only in the second version",
            added.name
        );
        Some(differ(message, None, Some(added.event)))
    }

    /// Something that Swift allows, and after which the program may rightly do something else.
    fn excuse(&self) -> Option<String> {
        let (old, new) = (self.before.record, self.after.record);
        if self.after.outcome.ending == Ending::Fault(Fault::Leak) {
            return None;
        }
        if self.parting.is_some() {
            return Some(
                "a weak or unowned reference saw a deinit move, and the runs then part".into(),
            );
        }
        if old
            .uniqueness
            .iter()
            .zip(&new.uniqueness)
            .any(|(old, new)| old != new)
        {
            return Some("a uniqueness test saw a copy come or go, and the runs then part".into());
        }
        let moment = |record: &Record, key: &Key| {
            let (index, _, deinit) = record.deinits.get_full(key)?;
            Some((index, deinit.time, deinit.shared_accesses))
        };
        let mut deinits = old.deinits.iter().chain(&new.deinits);
        let (_, moved) = deinits
            .find(|(key, deinit)| deinit.shares_memory && moment(old, key) != moment(new, key))?;
        Some(format!(
            "the deinit of `{}` moved and uses shared memory, and the runs then part",
            moved.name
        ))
    }
}

/// When, in the first run, a look at the object first had another answer than in the second.
fn noticed_at(before: Side, after: Side, key: Key) -> Option<Time> {
    let mut looks = before
        .record
        .probes
        .get(&key)?
        .iter()
        .zip(after.record.probes.get(&key)?);
    looks
        .find(|(old, new)| old.1 != new.1)
        .map(|(old, _)| old.0)
}

fn witness(before_event: Option<usize>, after_event: Option<usize>) -> Witness {
    Witness {
        before_event,
        after_event,
        ..Witness::default()
    }
}
