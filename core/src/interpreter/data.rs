//! What a run tells its caller: plain data that can cross from the worker to the page.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use cranelift_entity::entity_impl;
use serde::{Deserialize, Serialize};

use crate::ir::{FuncId, Inst, Value};

/// An object, box, closure, stack slot or global of one run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "object");

/// Names a choice or an object by how it came about, such as "the result of the second call to
/// `make`", so that two versions of a program agree on it. It may change between releases.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Key(u64);

impl Key {
    pub(super) fn with(self, part: impl Hash) -> Key {
        let mut hasher = DefaultHasher::new();
        (self, part).hash(&mut hasher);
        // JavaScript's numbers hold 53 bits.
        Key(hasher.finish() >> 11)
    }
}

/// The option to take at each choice. Those that it leaves out take their default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(Key, usize)>", into = "Vec<(Key, usize)>")]
pub struct Script(pub BTreeMap<Key, usize>);

impl From<Vec<(Key, usize)>> for Script {
    fn from(picks: Vec<(Key, usize)>) -> Script {
        Script(picks.into_iter().collect())
    }
}

impl From<Script> for Vec<(Key, usize)> {
    fn from(script: Script) -> Self {
        script.0.into_iter().collect()
    }
}

impl Script {
    /// Takes each of these choices as it was taken.
    pub fn repeating(choices: &[Choice]) -> Script {
        Script(choices.iter().map(|each| (each.key, each.taken)).collect())
    }

    /// Repeats the choices before `index`, and takes `option` there.
    pub fn flipping(choices: &[Choice], index: usize, option: usize) -> Script {
        let mut script = Script::repeating(&choices[..index]);
        script.0.insert(choices[index].key, option);
        script
    }
}

plain_data! {
    #[derive(Copy, Hash)]
    pub struct Location {
        pub function: FuncId,
        pub inst: Inst,
    }

    /// Something that the text leaves open.
    pub struct Choice {
        pub key: Key,
        /// How many steps were done once it was made; 0 for an argument.
        pub step: u64,
        pub at: Option<Location>,
        /// What is open, such as ``the result of `make` ``.
        pub subject: String,
        pub options: Vec<String>,
        pub taken: usize,
    }

    pub struct Event {
        /// How many steps were done once it had happened.
        pub step: u64,
        pub at: Option<Location>,
        pub kind: EventKind,
        pub object: Option<ObjectId>,
        /// How many deinits were in progress around it.
        pub depth: u32,
        /// One line, such as `call trace(-3)`.
        pub text: String,
    }

    #[derive(Copy)]
    pub enum EventKind {
        /// An object, box or closure was allocated or made up.
        Alloc,
        /// A function without a body was called.
        Call,
        /// An object's last reference went, or a noncopyable value's deinit began.
        Deinit,
        Free,
        /// A weak reference was read, and its object was alive.
        WeakLoad,
        /// A weak reference was read, and its object was gone.
        WeakNil,
        Choice,
        /// Control went back to the outside: a `return`, `throw` or `yield`.
        Exit,
        /// At the end, an object is still alive because a cycle of references holds it.
        Cycle,
        /// Explains what follows.
        Note,
    }

    pub struct Outcome {
        pub ending: Ending,
        /// Code stands between backticks.
        pub message: String,
        pub at: Option<Location>,
        /// Other places that explain it, such as where the object was freed.
        pub related: Vec<(String, Location)>,
    }

    #[derive(Copy)]
    pub enum Ending {
        /// The function returned or threw, and nothing leaked.
        Finished,
        /// A `cond_fail`, an `unreachable` or a failed run-time check stopped the program.
        Trapped,
        Fault(Fault),
        /// The interpreter cannot model an instruction. This says nothing about the program.
        Unsupported,
        OverLimit,
    }

    /// What no valid program does.
    #[derive(Copy)]
    pub enum Fault {
        UseAfterFree,
        DoubleFree,
        Leak,
        Uninitialized,
        ExclusivityConflict,
    }

    /// The machine between two steps.
    pub struct Snapshot {
        pub step: u64,
        /// The innermost first. Its location is the instruction that runs next.
        pub frames: Vec<FrameView>,
        /// What is not freed, the oldest first.
        pub objects: Vec<ObjectView>,
        /// How many outer frames and older objects were left out.
        pub hidden_frames: usize,
        pub hidden_objects: usize,
    }

    pub struct FrameView {
        pub at: Location,
        pub title: String,
        /// The object or value whose deinit this frame is.
        pub deinit_of: Option<String>,
        /// The values that it has computed so far.
        pub values: Vec<(Value, FieldView)>,
    }

    pub struct ObjectView {
        pub id: ObjectId,
        /// For an instance, the same in every version of the program.
        pub key: Key,
        pub kind: ObjectKind,
        /// Such as `Node#2`.
        pub name: String,
        /// `None` for what is not reference-counted.
        pub count: Option<u32>,
        pub is_made_up: bool,
        pub is_freed: bool,
        pub is_deinitializing: bool,
        pub fields: Vec<FieldView>,
    }

    pub struct FieldView {
        pub name: String,
        pub text: String,
        pub edges: Vec<(EdgeKind, ObjectId)>,
    }

    #[derive(Copy)]
    pub enum ObjectKind {
        /// A class instance, or a made-up value of a type that the text does not open.
        Instance,
        /// Also the box of an error.
        Box,
        Closure,
        Stack,
        Global,
        /// Memory of the caller, or behind a made-up pointer.
        Outside,
    }

    #[derive(Copy)]
    pub enum EdgeKind {
        Strong,
        Weak,
        /// Unowned, unmanaged, or a closure that does not escape.
        Uncounted,
        Address,
    }
}

/// Errors end the run. The machine fills in the location.
pub(super) type Flow<T = ()> = Result<T, Box<Outcome>>;

impl Ending {
    pub(super) fn because(self, message: impl Into<String>) -> Box<Outcome> {
        Box::new(Outcome {
            ending: self,
            message: message.into(),
            at: None,
            related: Vec::new(),
        })
    }
}

impl Outcome {
    pub(super) fn noting(mut self: Box<Self>, note: &str, at: Option<Location>) -> Box<Outcome> {
        self.related.extend(at.map(|at| (note.into(), at)));
        self
    }
}

pub(super) fn unsupported(why: impl Into<String>) -> Box<Outcome> {
    Ending::Unsupported.because(why)
}

pub(super) fn over_limit(what: &str, limit: impl std::fmt::Display) -> Box<Outcome> {
    Ending::OverLimit.because(format!("the run went over the limit of {limit} {what}"))
}

impl Fault {
    pub(super) fn because(self, detail: impl std::fmt::Display) -> Box<Outcome> {
        let name = match self {
            Fault::UseAfterFree => "use after free",
            Fault::DoubleFree => "double free",
            Fault::Leak => "leak",
            Fault::Uninitialized => "uninitialized memory",
            Fault::ExclusivityConflict => "exclusivity conflict",
        };
        Ending::Fault(self).because(format!("{name}: {detail}"))
    }
}
