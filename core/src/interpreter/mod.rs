//! Runs SIL one instruction at a time, and compares the behaviour of two versions.
//!
//! It reads only the IR and the types, never an analysis, so that it can catch their mistakes.
//! The text need not be valid: what goes wrong is the run's [`Outcome`].
//!
//! # Running
//!
//! ```
//! use std::rc::Rc;
//! use ossa::interpreter::{Ending, FUEL, Machine, Script};
//!
//! let text = "sil @f : $@convention(thin) (Builtin.Int1) -> Builtin.Int1 {
//! bb0(%0 : $Builtin.Int1):
//!   return %0
//! }";
//! let module = Rc::new(ossa::syntax::parse(text).module);
//! let function = module.function_named("f").unwrap();
//! let mut machine = Machine::new(module.clone(), function, Script::default(), FUEL);
//! assert_eq!(machine.run().ending, Ending::Finished);
//! assert_eq!(machine.events()[1].text, "return false");
//!
//! let flipped = Script::flipping(machine.choices(), 0, 1);
//! let mut machine = Machine::new(module, function, flipped, FUEL);
//! machine.run();
//! assert_eq!(machine.events()[1].text, "return true");
//! ```
//!
//! A run is decided by its module, function and [`Script`]. A player calls [`Machine::run`] once
//! for all [`Event`]s, [`Choice`]s and the number of steps, then [`Machine::seek`] and
//! [`Machine::snapshot`] for the call stack and the heap at any step. Seeking back runs again from
//! the start; keep clones of the machine to make that cheaper.
//!
//! # Checking
//!
//! [`check`] gives a [`Report`]. Each [`Move`] and [`Counterexample`] has a [`Witness`], whose
//! script replays it in both versions and whose event indices say where to look.

/// Gives each listed item the traits that let it cross from the worker.
macro_rules! plain_data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        $item
    )*};
}

mod allocation;
mod backend;
mod bounds;
mod builtins;
mod calls;
mod check;
mod control;
mod coroutines;
mod data;
mod describe;
mod dispatch;
mod execute;
mod heap;
mod invent;
mod machine;
mod memory;
mod outside;
mod projections;
mod record;
mod release;
#[cfg(test)]
mod tests;
mod value;

pub use bounds::FUEL;
pub use check::{
    Bounds, Counterexample, Move, Report, Rule, Verdict, Witness, check, functions_to_check,
};
pub use data::*;
pub use machine::Machine;
