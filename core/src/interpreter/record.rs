//! What the behaviour check needs to know about a run.
//!
//! A run is a main strand plus one strand for each deinit. Each strand numbers its own calls and
//! allocations, so moving a deinit renames nothing. Time is told by the main strand alone, because
//! a destroy is no barrier to another destroy.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::check::Rule;
use super::data::*;
use super::describe::Naming;
use super::machine::{Current, Machine, Task};
use super::value::{Address, Tenure, Val};
use crate::ir::{Flag, Func, Value};
use crate::table::Barrier;

/// Calls to the outside so far, and the other deinit barriers since the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    pub calls: usize,
    pub barriers: usize,
}

/// A call to the outside, or a return to it.
#[derive(Clone, Copy)]
pub struct Observation {
    pub event: usize,
    /// Covers which objects are passed, and what the program stored in them.
    pub exact: Key,
    /// Covers only their types.
    pub loose: Key,
}

#[derive(Clone, Default)]
pub struct Deinit {
    pub name: Rc<str>,
    pub event: usize,
    pub time: Time,
    pub last_barrier: Time,
    /// How often the main strand had used memory that a deinit could see.
    pub shared_accesses: u64,
    pub observations: Vec<Observation>,
    /// It used memory that is not its own, so when it runs can change what the program does.
    pub shares_memory: bool,
    /// Its object exists only in runs that read the field that holds it.
    pub is_optional: bool,
}

/// A lexical lifetime that spans at least one barrier.
#[derive(Clone)]
pub struct Hold {
    pub holder: Rc<str>,
    /// The last barrier before it, and the last in it, with that one's place.
    pub since: Time,
    pub until: Time,
    pub place: Option<Location>,
}

/// How long an object has to live, and why it need not live longer.
#[derive(Clone)]
pub struct Claim {
    pub lexical: Vec<Hold>,
    pub released_by: Rule,
}

#[derive(Clone)]
struct OpenDeinit {
    key: Key,
    object: Option<ObjectId>,
    /// Allocations from this one on are its own.
    first_allocation: usize,
}

#[derive(Clone, Default)]
pub struct Record {
    pub main: Vec<Observation>,
    pub deinits: IndexMap<Key, Deinit, FxBuildHasher>,
    pub claims: FxHashMap<Key, Claim>,
    /// For each object, when a weak or unowned reference to it was read, and whether it was alive.
    pub probes: FxHashMap<Key, Vec<(Time, bool)>>,
    pub has_inlined_deinit: bool,
    /// The answer of each uniqueness test.
    pub uniqueness: Vec<bool>,
    /// For each call in `main`, the time just before it.
    pub call_times: Vec<Time>,
    pub now: Time,
    barrier_place: Option<Location>,
    /// For each stretch between calls that has a barrier, the time just after its last one.
    barrier_times: Vec<Time>,
    shared_accesses: u64,
    open: Vec<OpenDeinit>,
    counters: FxHashMap<Key, u32>,
    /// For an object that a call consumed: the last barrier before that call, and the last in it.
    handed_over: FxHashMap<ObjectId, (Time, Time)>,
}

impl Record {
    pub fn deinit_depth(&self) -> u32 {
        self.open.len() as u32
    }

    pub fn is_in_deinit(&self) -> bool {
        !self.open.is_empty()
    }

    pub(super) fn pass_barrier(&mut self, place: Option<Location>) {
        self.barrier_place = place;
        self.barrier_times
            .pop_if(|last| last.calls == self.now.calls);
        self.barrier_times.push(self.now);
    }

    /// The time just after the last barrier.
    pub fn last_barrier(&self) -> Time {
        self.barrier_times.last().copied().unwrap_or_default()
    }

    /// Whether the run passes a barrier after `time`, having made no more than `calls` calls.
    pub fn has_barrier_between(&self, time: Time, calls: usize) -> bool {
        let next = self
            .barrier_times
            .partition_point(|&barrier| barrier <= time);
        self.barrier_times
            .get(next)
            .is_some_and(|barrier| barrier.calls <= calls)
    }

    pub fn end_deinit(&mut self) {
        self.open.pop();
    }

    /// The key of the next thing of this sort in the current strand.
    pub fn next_key(&mut self, sort: impl std::hash::Hash) -> Key {
        let strand = self.open.last().map(|open| open.key).unwrap_or_default();
        self.numbered(strand.with(sort))
    }

    fn numbered(&mut self, sort: Key) -> Key {
        let count = self.counters.entry(sort).or_default();
        *count += 1;
        sort.with(*count)
    }

    fn current_deinit(&mut self) -> Option<&mut Deinit> {
        self.deinits.get_mut(&self.open.last()?.key)
    }

    fn claim(&mut self, object: Key, released_by: Rule) -> &mut Claim {
        let claim = self.claims.entry(object).or_insert(Claim {
            lexical: Vec::new(),
            released_by,
        });
        claim.released_by = released_by;
        claim
    }
}

impl Machine {
    /// Notes the event just emitted as something that the outside sees.
    pub(super) fn observe(&mut self, name: &str, values: &[Val], memory: Key, is_barrier: bool) {
        let key = |naming| {
            let texts = values.iter().map(|value| self.describe_as(value, naming));
            texts.fold(Key::default().with(name), Key::with)
        };
        let observation = Observation {
            event: self.events.len() - 1,
            exact: key(Naming::Contents).with(memory),
            loose: key(Naming::Type),
        };
        let passed = values.iter().flat_map(Val::strong_references);
        self.fuel_used += passed
            .map(|id| self.objects[id].slots.len() as u64 / 8)
            .sum::<u64>();
        let record = &mut self.record;
        if let Some(deinit) = record.current_deinit() {
            return deinit.observations.push(observation);
        }
        record.main.push(observation);
        record.call_times.push(record.now);
        record.now = Time {
            calls: record.main.len(),
            barriers: 0,
        };
        if is_barrier {
            record.pass_barrier(self.location);
        }
    }

    pub(super) fn note_barrier(&mut self) {
        let record = &mut self.record;
        if !record.is_in_deinit() {
            record.now.barriers += 1;
            record.pass_barrier(self.location);
        }
    }

    pub(super) fn note_probe(&mut self, id: ObjectId, was_alive: bool) {
        let looks = self.record.probes.entry(self.objects[id].key);
        looks.or_default().push((self.record.now, was_alive));
    }

    pub(super) fn note_access(&mut self, address: &Address) {
        let opcode = self
            .location
            .map(|at| self.module.func(at.function).opcode(at.inst));
        if address.is_barrier
            && opcode.is_some_and(|opcode| opcode.description().barrier == Barrier::ThroughPointer)
        {
            self.note_barrier();
        }
        let (id, record) = (address.object, &mut self.record);
        let is_local = self.objects[id].kind == ObjectKind::Stack;
        let Some(open) = record.open.last() else {
            record.shared_accesses += u64::from(!is_local);
            return;
        };
        let is_own = open.object == Some(id) || id.index() >= open.first_allocation;
        if (self.objects[id].kind == ObjectKind::Global || !is_own)
            && let Some(deinit) = record.current_deinit()
        {
            deinit.shares_memory = true;
        }
    }

    pub(super) fn begin_object_deinit(&mut self, id: ObjectId) {
        let object = &self.objects[id];
        let is_optional = object.invented.is_some_and(|depth| depth > 0);
        self.begin_deinit(object.key, object.name.clone(), Some(id), is_optional);
    }

    /// A noncopyable value has no identity but its contents, and lives until it is destroyed.
    pub(super) fn begin_value_deinit(&mut self, value: &Val, name: &str) {
        let contents = Key::default().with(self.describe_as(value, Naming::Key));
        let record = &mut self.record;
        let key = record.numbered(contents);
        if !record.is_in_deinit() {
            let hold = Hold {
                holder: name.into(),
                since: Time::default(),
                until: record.last_barrier(),
                place: record.barrier_place,
            };
            record.claim(key, Rule::NoBarrierCrossed).lexical.push(hold);
        }
        self.begin_deinit(key, name.into(), None, false);
    }

    fn begin_deinit(
        &mut self,
        key: Key,
        name: Rc<str>,
        object: Option<ObjectId>,
        is_optional: bool,
    ) {
        let record = &mut self.record;
        let deinit = Deinit {
            name,
            event: self.events.len() - 1,
            time: record.now,
            last_barrier: record.last_barrier(),
            shared_accesses: record.shared_accesses,
            is_optional,
            ..Deinit::default()
        };
        record.deinits.insert(key, deinit);
        record.open.push(OpenDeinit {
            key,
            object,
            first_allocation: self.objects.len(),
        });
        self.tasks.push(Task::EndDeinit);
    }

    /// The instances that a value keeps alive, itself or through boxes and closures.
    pub(super) fn instances_held_by(&mut self, value: &Val) -> Vec<ObjectId> {
        let (mut pending, mut found) = (value.strong_references(), Vec::new());
        let mut seen = FxHashSet::default();
        while let Some(id) = pending.pop() {
            let object = &self.objects[id];
            if object.kind == ObjectKind::Instance {
                found.push(id);
            } else if seen.insert(id) {
                pending.extend(object.strong_references());
            }
        }
        self.fuel_used += (seen.len() + found.len()) as u64 / 8;
        found
    }

    /// Called before each instruction, to see lexical lifetimes begin and end.
    pub(super) fn track_lifetimes(&mut self, at: Current) {
        let last_barrier = self.record.last_barrier();
        if let Some((before, objects)) = self.frame_mut().handing_over.take()
            && before < last_barrier
        {
            let times = objects.into_iter().map(|id| (id, (before, last_barrier)));
            self.record.handed_over.extend(times);
        }
        if !self.frame().lexical.is_empty() {
            for operand in at.func.operands(at.inst) {
                let value = at.func.used_value(operand);
                if self.frame().lexical.contains_key(&value) && at.func.ends_lifetime(operand) {
                    self.end_lexical_value(at.func, value);
                }
            }
        }
        if at.data.has(Flag::Lexical)
            && let Some(result) = at
                .data
                .result()
                .filter(|&result| !at.func.is_address(result))
        {
            self.frame_mut().lexical.insert(result, last_barrier);
        }
    }

    pub(super) fn end_lexical_value(&mut self, func: Func, value: Value) {
        let held = match self.value(func, value) {
            Ok(Val::Address(address)) => self.peek(&address),
            other => other,
        };
        if let (Some(since), Ok(held)) = (self.frame_mut().lexical.remove(&value), held) {
            self.end_lexical(func.value_name(value).into(), since, &held);
        }
    }

    /// The value is leaving the memory at `address`.
    pub(super) fn end_tenure(&mut self, address: &Address, value: &Val) {
        let memory = &self.objects[address.object];
        match address.tenure {
            Tenure::Plain => {}
            Tenure::Lexical => self.end_lexical(memory.name.clone(), memory.written_at, value),
            Tenure::Exclusive => {
                for id in self.instances_held_by(value) {
                    self.record.claim(self.objects[id].key, Rule::ReplacedInout);
                }
            }
        }
    }

    fn end_lexical(&mut self, holder: Rc<str>, since: Time, value: &Val) {
        if self.record.is_in_deinit() {
            return;
        }
        for id in self.instances_held_by(value) {
            let record = &mut self.record;
            // With the copy gone, the call that took it would consume the lexical value itself.
            let (until, place, rule) = match record.handed_over.get(&id) {
                Some(&(before, last)) if last == record.last_barrier() => {
                    (before, None, Rule::RedundantCopy)
                }
                _ => (
                    record.last_barrier(),
                    record.barrier_place,
                    Rule::LexicalLifetimeEnded,
                ),
            };
            let claim = record.claim(self.objects[id].key, rule);
            if until > since {
                let holder = holder.clone();
                claim.lexical.push(Hold {
                    holder,
                    since,
                    until,
                    place,
                });
            }
        }
    }
}
