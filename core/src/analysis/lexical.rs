//! Whether a lifetime is lexical: tied to a variable's scope, so that it lasts past deinit barriers.

use rustc_hash::FxHashSet;

use crate::ir::{Flag, Func, Opcode, Ownership, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexical {
    /// Because of this value: an argument, or a result marked `[lexical]`.
    Yes(Value),
    No,
    /// This argument's type is not declared, so it may or may not be eager-move.
    Unknown(Value),
}

/// How far back to look; each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Through {
    Phis,
    Forwarding,
    Moves,
}

impl Func<'_> {
    /// Of the value itself; a phi or an `end_init_let_ref` is lexical if anything that flows into it is.
    pub fn lexical(self, value: Value) -> Lexical {
        self.first_lexical(value, Through::Phis)
    }

    /// Also of what the value is forwarded or borrowed from, whose lifetime it continues.
    pub fn lexical_source(self, value: Value) -> Lexical {
        self.first_lexical(value, Through::Forwarding)
    }

    /// Also of what it is moved from. A move ends a lexical lifetime, yet Swift's hoisting passes look through it.
    pub fn lexical_origin(self, value: Value) -> Lexical {
        self.first_lexical(value, Through::Moves)
    }

    fn first_lexical(self, value: Value, through: Through) -> Lexical {
        let (mut pending, mut seen, mut answer) = (
            smallvec::SmallVec::<[_; 4]>::from_elem(value, 1),
            FxHashSet::default(),
            Lexical::No,
        );
        while let Some(next) = pending.pop() {
            match self.is_marked_lexical(next) {
                _ if self.ownership(next) == Ownership::None => continue,
                Some(true) => return Lexical::Yes(next),
                None => answer = Lexical::Unknown(next),
                Some(false) => {}
            }
            let mut sources = self.incoming(next);
            let initialized = self
                .defining_inst(next)
                .filter(|&inst| self.opcode(inst) == Opcode::EndInitLetRef);
            sources.extend(initialized.and_then(|inst| self.operands(inst).next()));
            let maker = self
                .defining_inst(next)
                .or_else(|| self.producing_terminator(next));
            if let Some(maker) = maker.filter(|_| through >= Through::Forwarding) {
                let opcode = self.opcode(maker);
                match opcode {
                    Opcode::BeginBorrow
                    | Opcode::Borrowed
                    | Opcode::StructExtract
                    | Opcode::TupleExtract => {
                        sources.extend(self.operands(maker).next());
                    }
                    Opcode::MoveValue | Opcode::BeginDeallocRef if through == Through::Moves => {
                        sources.extend(self.operands(maker).next());
                    }
                    // Swift counts the base of a `mark_dependence` too.
                    _ if opcode.forwards() => sources.extend(self.operands(maker)),
                    _ => {}
                }
            }
            pending.extend(
                sources
                    .into_iter()
                    .map(|each| self.used_value(each))
                    .filter(|&source| seen.insert(source)),
            );
        }
        answer
    }

    /// By its own flags or its type alone; `None` for an argument of an undeclared type.
    pub fn is_marked_lexical(self, value: Value) -> Option<bool> {
        match self
            .argument(value)
            .filter(|_| self.is_function_argument(value))
        {
            Some((_, argument)) if argument.flags.contains(&Flag::EagerMove) => Some(false),
            Some((_, argument)) if argument.flags.contains(&Flag::LexicalArgument) => Some(true),
            Some(_) => self.facts(self.ty(value)).lexical,
            None => Some(
                self.defining_inst(value)
                    .is_some_and(|inst| self[inst].has(Flag::Lexical)),
            ),
        }
    }
}
