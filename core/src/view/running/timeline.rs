//! Lines up the events of two runs in shared columns.
//!
//! Calls are matched first, and deinits only between them. So it is the deinit that is seen to
//! move, and never the call that it crossed.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::narrate::shortened;
use super::rows::{self, Span};
use super::{Cell, Course, Lifetime};
use crate::interpreter::{Ending, Event, EventKind, Fault, Key, Machine, ObjectKind};

const MAX_EVENTS: usize = 300;
const MAX_LABEL_CHARACTERS: usize = 40;

pub struct Timelines {
    pub before: Option<Course>,
    pub after: Course,
    pub columns: usize,
    pub shares_rows: bool,
    pub is_abridged: bool,
}

/// What two runs agree to call an object.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Identity {
    Instance(Key),
    Named(String),
}

/// Events with the same sort may share a column.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Sort {
    Birth(Identity),
    Death(Identity),
    WeakRead(Identity),
    Call(String),
    Exit,
    Other(String),
}

struct Entry {
    sort: Sort,
    name: String,
    cell: Cell,
}

impl Entry {
    fn of(machine: &Machine, event: &Event) -> Option<Entry> {
        let object = event.object.map(|id| machine.view_of(id));
        let is_instance = object
            .as_ref()
            .is_some_and(|view| view.kind == ObjectKind::Instance);
        let identity = object.as_ref().map(|view| match is_instance {
            true => Identity::Instance(view.key),
            false => Identity::Named(view.name.clone()),
        });
        let text = event.text.strip_prefix("call ").unwrap_or(&event.text);
        let callee = text.split('(').next().unwrap_or(text);
        let (sort, label) = match (event.kind, identity) {
            (EventKind::Alloc, Some(id)) if object.as_ref()?.is_made_up => {
                (Sort::Birth(id), "made up")
            }
            (EventKind::Alloc, Some(id)) => (Sort::Birth(id), "alloc"),
            (EventKind::Deinit, Some(id)) => (Sort::Death(id), "deinit"),
            (EventKind::Free, Some(id)) if !is_instance => (Sort::Death(id), "freed"),
            (EventKind::WeakLoad, Some(id)) => (Sort::WeakRead(id), "weak: alive"),
            (EventKind::WeakNil, Some(id)) => (Sort::WeakRead(id), "weak: nil"),
            (EventKind::Call, _) => (Sort::Call(callee.into()), text),
            (EventKind::Exit, _) => (Sort::Exit, text),
            (EventKind::Deinit | EventKind::Cycle, _) => (Sort::Other(text.into()), text),
            _ => return None,
        };
        Some(Entry {
            sort,
            name: object.map(|view| view.name).unwrap_or_default(),
            cell: Cell {
                in_deinit: event.depth > 0,
                ..cell(event.step, Some(event.kind), label)
            },
        })
    }

    fn identity(&self) -> Option<&Identity> {
        match &self.sort {
            Sort::Birth(id) | Sort::Death(id) | Sort::WeakRead(id) => Some(id),
            _ => None,
        }
    }

    fn is_anchor(&self) -> bool {
        !self.cell.in_deinit && matches!(self.sort, Sort::Call(_) | Sort::Exit | Sort::WeakRead(_))
    }
}

fn cell(step: u64, kind: Option<EventKind>, label: &str) -> Cell {
    Cell {
        column: 0,
        step,
        kind,
        label: shortened(label, MAX_LABEL_CHARACTERS),
        in_deinit: false,
        lifetime: None,
        differs: false,
    }
}

/// The events to draw, and whether there are more.
fn entries(machine: &Machine) -> (Vec<Entry>, bool) {
    let mut all = machine
        .events()
        .iter()
        .filter_map(|event| Entry::of(machine, event));
    let mut entries: Vec<_> = all.by_ref().take(MAX_EVENTS).collect();
    let label = machine.outcome().and_then(|outcome| {
        Some(match outcome.ending {
            Ending::Finished => return None,
            Ending::Trapped => "trap",
            Ending::Unsupported => "cannot run on",
            Ending::OverLimit => "over the limit",
            Ending::Fault(Fault::UseAfterFree) => "use after free",
            Ending::Fault(Fault::DoubleFree) => "double free",
            Ending::Fault(Fault::Leak) => "leak",
            Ending::Fault(Fault::Uninitialized) => "uninitialized memory",
            Ending::Fault(Fault::ExclusivityConflict) => "exclusivity conflict",
        })
    });
    entries.extend(label.map(|label| Entry {
        sort: Sort::Other(label.into()),
        name: String::new(),
        cell: cell(machine.steps(), None, label),
    }));
    (entries, all.next().is_some())
}

type Filter = fn(&Entry) -> bool;

/// Each round matches entries only between the matches of earlier rounds: which of Before, which
/// of After, and whether their labels must agree too.
const ROUNDS: [(Filter, Filter, bool); 5] = [
    (Entry::is_anchor, Entry::is_anchor, true),
    // The calls of a deinit that the optimizer has inlined.
    (|entry| entry.cell.in_deinit, Entry::is_anchor, true),
    (Entry::is_anchor, Entry::is_anchor, false),
    (|_| true, |_| true, true),
    (|_| true, |_| true, false),
];

/// The indices of the entries that take part in a round, and what they are matched by.
fn candidates(
    entries: &[Entry],
    within: Range<usize>,
    takes_part: Filter,
    is_exact: bool,
) -> (Vec<usize>, Vec<(&Sort, Option<&str>)>) {
    let chosen = within
        .map(|index| (index, &entries[index]))
        .filter(|(_, entry)| takes_part(entry));
    chosen
        .map(|(index, entry)| (index, (&entry.sort, is_exact.then_some(&*entry.cell.label))))
        .unzip()
}

/// Pairs of indices that share a column, in order, and then the pair of lengths.
fn matches(old: &[Entry], new: &[Entry]) -> Vec<(usize, usize)> {
    let mut pairs = vec![(old.len(), new.len())];
    for (in_old, in_new, is_exact) in ROUNDS {
        let mut from = (0, 0);
        for fixed in std::mem::take(&mut pairs) {
            let (lefts, old_keys) = candidates(old, from.0..fixed.0, in_old, is_exact);
            let (rights, new_keys) = candidates(new, from.1..fixed.1, in_new, is_exact);
            for change in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
                if let (DiffTag::Equal, left, right) = change.as_tag_tuple() {
                    pairs.extend(
                        left.zip(right)
                            .map(|(left, right)| (lefts[left], rights[right])),
                    );
                }
            }
            pairs.push(fixed);
            from = (fixed.0 + 1, fixed.1 + 1);
        }
    }
    pairs
}

/// Gives each entry its column, and returns how many there are.
fn assign_columns(old: &mut [Entry], new: &mut [Entry]) -> usize {
    let (mut column, mut from) = (0, (0, 0));
    for (left, right) in matches(old, new) {
        for alone in old[from.0..left].iter_mut().chain(&mut new[from.1..right]) {
            (alone.cell.column, alone.cell.differs) = (column, true);
            column += 1;
        }
        if let (Some(was), Some(is)) = (old.get_mut(left), new.get_mut(right)) {
            let differs = was.cell.label != is.cell.label;
            for cell in [&mut was.cell, &mut is.cell] {
                (cell.column, cell.differs) = (column, differs);
            }
            column += 1;
        }
        from = (left + 1, right + 1);
    }
    column
}

/// Every object of either run, with the columns that it needs in both.
fn spans(runs: [&[Entry]; 2]) -> IndexMap<Identity, Span> {
    let mut spans = IndexMap::new();
    for entries in runs {
        let mut alive = FxHashSet::default();
        for entry in entries {
            let Some(id) = entry.identity() else { continue };
            let column = entry.cell.column;
            let span = spans.entry(id.clone()).or_insert(Span {
                from: column,
                to: column,
                differs: false,
            });
            (span.from, span.to) = (span.from.min(column), span.to.max(column));
            span.differs |= entry.cell.differs;
            match entry.sort {
                Sort::Birth(_) => _ = alive.insert(id),
                Sort::Death(_) => _ = alive.remove(id),
                _ => {}
            }
        }
        alive.into_iter().for_each(|id| spans[id].to = usize::MAX);
    }
    spans
}

fn lifetimes(entries: &[Entry], rows: &FxHashMap<Identity, usize>) -> IndexMap<Identity, Lifetime> {
    let mut found = IndexMap::new();
    for entry in entries {
        match &entry.sort {
            Sort::Birth(id) if rows.contains_key(id) => {
                found.entry(id.clone()).or_insert(Lifetime {
                    name: entry.name.clone(),
                    row: rows[id],
                    from: entry.cell.column,
                    to: None,
                    moved_from: None,
                });
            }
            Sort::Death(id) => {
                found
                    .entry(id.clone())
                    .and_modify(|lifetime| lifetime.to = Some(entry.cell.column));
            }
            _ => {}
        }
    }
    found
}

fn course(machine: &Machine, entries: Vec<Entry>, lives: IndexMap<Identity, Lifetime>) -> Course {
    let cells = entries.into_iter().filter_map(|entry| {
        let lifetime = match entry.identity() {
            Some(id) => Some(lives.get_index_of(id)?),
            None => None,
        };
        Some(Cell {
            lifetime,
            ..entry.cell
        })
    });
    let outcome = machine.outcome().expect("the run has ended");
    Course {
        steps: machine.steps(),
        ending: outcome.ending,
        message: outcome.message.clone(),
        cells: cells.collect(),
        lifetimes: lives.into_values().collect(),
    }
}

pub fn align(before: Option<&Machine>, after: &Machine) -> Timelines {
    let (mut old, is_old_cut) = entries(before.unwrap_or(after));
    let (mut new, is_new_cut) = entries(after);
    let columns = assign_columns(&mut old, &mut new);
    let spans = spans([&old, &new]);
    let rows = rows::assign(&spans);
    let (old_lives, mut new_lives) = (lifetimes(&old, &rows), lifetimes(&new, &rows));
    for (id, lifetime) in &mut new_lives {
        let earlier_end = old_lives.get(id).and_then(|old| old.to);
        lifetime.moved_from = earlier_end.filter(|&end| lifetime.to.is_some_and(|to| to != end));
    }
    Timelines {
        before: before.map(|machine| course(machine, old, old_lives)),
        after: course(after, new, new_lives),
        columns,
        shares_rows: spans.len() > rows::MAX_ROWS,
        is_abridged: is_old_cut || is_new_cut || rows.len() < spans.len(),
    }
}
