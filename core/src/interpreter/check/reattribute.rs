//! Finds the first run's deinits among the calls of a second run that has inlined them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::interpreter::data::Key;
use crate::interpreter::record::{Deinit, Observation, Record, Time};

/// Both records with objects known by type only, and without the deinits that call nothing.
/// A call of the second run continues the main strand if it can, and else a deinit of the first.
pub fn reattribute(before: &Record, after: &Record) -> (Record, Record) {
    let loosen = |seen: &mut Observation| seen.exact = seen.loose;
    let mut old = before.clone();
    old.deinits
        .retain(|_, deinit| !deinit.observations.is_empty());
    old.main.iter_mut().for_each(loosen);
    let strands = old.deinits.values_mut();
    strands
        .flat_map(|deinit| &mut deinit.observations)
        .for_each(loosen);

    let strands = after
        .deinits
        .values()
        .flat_map(|deinit| &deinit.observations);
    let mut calls: Vec<_> = after.main.iter().chain(strands).copied().collect();
    calls.iter_mut().for_each(loosen);
    calls.sort_unstable_by_key(|seen| seen.event);

    // For each call, the deinits that make it next.
    let mut waiting = FxHashMap::<Key, VecDeque<Key>>::default();
    for (&key, deinit) in &old.deinits {
        waiting
            .entry(deinit.observations[0].exact)
            .or_default()
            .push_back(key);
    }
    let mut new = Record::default();
    for seen in calls {
        let continues_main = old
            .main
            .get(new.main.len())
            .is_some_and(|next| next.exact == seen.exact);
        let candidates = waiting.get_mut(&seen.exact).filter(|_| !continues_main);
        let Some(key) = candidates.and_then(VecDeque::pop_front) else {
            new.main.push(seen);
            new.now.calls = new.main.len();
            new.pass_barrier(None);
            continue;
        };
        let original = &old.deinits[&key];
        // Only calls can be placed, so the deinit keeps its place among the lesser barriers.
        let calls = new.main.len();
        let time = Time {
            calls,
            barriers: usize::MAX,
        };
        let deinit = new.deinits.entry(key).or_insert_with(|| Deinit {
            event: seen.event,
            time: if calls == original.time.calls {
                original.time
            } else {
                time
            },
            observations: Vec::new(),
            ..original.clone()
        });
        deinit.observations.push(seen);
        if let Some(next) = original.observations.get(deinit.observations.len()) {
            waiting.entry(next.exact).or_default().push_front(key);
        }
    }
    // Objects are not matched, so all that can be told is whether as many looks found one gone.
    let gone = |record: &Record| {
        record
            .probes
            .values()
            .flatten()
            .filter(|(_, was_alive)| !was_alive)
            .count()
    };
    let is_same = gone(before) == gone(after);
    old.probes = [(Key::default(), vec![(before.now, true)])]
        .into_iter()
        .collect();
    new.probes = [(Key::default(), vec![(before.now, is_same)])]
        .into_iter()
        .collect();
    new.uniqueness.clone_from(&after.uniqueness);
    (old, new)
}
