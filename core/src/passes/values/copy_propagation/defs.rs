//! The one traversal of an owned value: it discovers the defs and computes where they are needed.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::scopes::{address_uses, escapes_at, scope_ends};
use crate::ir::{Block, Func, Inst, Opcode, OperandOwnership, Row, Use, Value};
use crate::passes::values::lifetime::{Hold, Lifetime, RANGE};
use crate::settings::Rules;
use crate::trace::{Cue, Narrator, Reason, Recorder, Role};

const WORKLIST: &str = "Worklist";
pub const DISCOVERED: &str = "Discovered defs";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DefKind {
    Root,
    Copy,
    Reborrow,
    BorrowedFrom,
    /// Only the rules before pull request 77968 enter these, and only for liveness.
    CopyOfReborrow,
}

#[derive(Clone, Copy, Debug)]
pub struct Def {
    pub value: Value,
    pub kind: DefKind,
}

/// A value together with its copies.
pub struct Family {
    pub root: Value,
    /// Each after the def that it was found from.
    pub defs: Vec<Def>,
    pub lifetime: Lifetime,
    pub destroys: Vec<Inst>,
    pub consumes: Vec<Use>,
    pub debug_uses: Vec<Inst>,
}

/// A use past which the pass cannot tell how long the value is needed.
#[derive(Clone, Copy)]
pub enum Obstacle {
    Escapes(Inst),
    Reborrowed { borrow: Inst, branch: Inst },
}

struct Traversal<'a> {
    func: Func<'a>,
    trace: &'a Recorder,
    rules: Rules,
    family: Family,
    worklist: Vec<Def>,
    seen: FxHashSet<Value>,
}

pub fn discover(
    func: Func,
    root: Value,
    definition: Row,
    rules: Rules,
    trace: &Recorder,
) -> Result<Family, Obstacle> {
    let family = Family {
        root,
        defs: Vec::new(),
        lifetime: Lifetime::new(func, definition),
        destroys: Vec::new(),
        consumes: Vec::new(),
        debug_uses: Vec::new(),
    };
    let mut traversal = Traversal {
        func,
        trace,
        rules,
        family,
        worklist: Vec::new(),
        seen: FxHashSet::default(),
    };
    traversal.push(root, DefKind::Root);
    trace.mark(definition, Role::Definition);
    trace.step(func, Found::Root(root));
    for phi in adjacent_reborrows(func, root) {
        traversal.push(phi, DefKind::Reborrow);
        trace.step(func, Found::Adjacent { phi, root });
    }
    while let Some(def) = traversal.worklist.pop() {
        let Some(row) = func.defining_row(def.value) else {
            continue;
        };
        trace.show(|| {
            [Cue::Pop {
                list: WORKLIST.into(),
                row,
                value: Some(def.value),
            }]
        });
        trace.mark(row, Role::Definition);
        trace.step(func, Found::Pops(def.value));
        for operand in func.uses(def.value) {
            trace.show(|| {
                [Cue::Follow {
                    from: row,
                    to: operand.user.into(),
                }]
            });
            let meaning = traversal.visit(def, operand)?;
            trace.mark(operand.user, Role::Use);
            trace.step(
                func,
                Found::Use {
                    def: def.value,
                    user: operand.user,
                    meaning,
                },
            );
        }
    }
    Ok(traversal.family)
}

/// The guaranteed phis in the block of an owned phi that borrow from it.
fn adjacent_reborrows(func: Func, root: Value) -> SmallVec<[Value; 1]> {
    let phis = func
        .users_with(root, Opcode::Borrowed)
        .map(|inst| func[inst].operand(0));
    phis.filter(|&phi| func[phi].definition == func[root].definition)
        .collect()
}

impl Traversal<'_> {
    /// Gives whether the def is new.
    fn push(&mut self, value: Value, kind: DefKind) -> bool {
        // Only phis can be met twice.
        let is_new = matches!(kind, DefKind::Root | DefKind::Copy) || self.seen.insert(value);
        if is_new {
            self.family.defs.push(Def { value, kind });
            self.worklist.push(Def { value, kind });
            self.trace.show(|| {
                let entry = Narrator { func: self.func }.value_entry(value, <&str>::from(kind));
                entry.into_iter().flat_map(|entry| {
                    [WORKLIST, DISCOVERED].map(|list| Cue::Push {
                        list: list.into(),
                        entry: entry.clone(),
                    })
                })
            });
        }
        is_new
    }

    fn need(&mut self, user: Inst, consumes: bool) {
        let (func, lifetime) = (self.func, &mut self.family.lifetime);
        let mut grown: SmallVec<[Block; 4]> = SmallVec::new();
        match self.trace.is_narrating() {
            true => (lifetime.needed).extend_noting(&func, user, |block| grown.push(block)),
            false => lifetime.needed.extend_to(&func, user),
        }
        // An instruction that also reads the value cannot be its final consume, but a branch reads nothing.
        let was_consume = lifetime
            .hold_at(user)
            .map(|hold| hold == Hold::Consume(user));
        let consumes = match was_consume {
            Some(earlier) if func.opcode(user) == Opcode::Br => earlier || consumes,
            earlier => earlier.unwrap_or(true) && consumes,
        };
        lifetime.set_hold(
            user,
            if consumes {
                Hold::Consume(user)
            } else {
                Hold::Use(user)
            },
        );
        self.trace.show(|| {
            [Cue::Range {
                name: RANGE.into(),
                stretches: grown
                    .iter()
                    .map(|&block| lifetime.needed.stretch(block))
                    .collect(),
            }]
        });
    }

    fn enter(&mut self, value: Value, kind: DefKind) -> Meaning {
        if self.push(value, kind) {
            Meaning::NewDef(value, kind)
        } else {
            Meaning::KnownDef(value)
        }
    }

    fn visit(&mut self, def: Def, operand: Use) -> Result<Meaning, Obstacle> {
        let (func, user) = (self.func, operand.user);
        let is_owned_family = matches!(def.kind, DefKind::Root | DefKind::Copy);
        Ok(match func.opcode(user) {
            Opcode::CopyValue if is_owned_family => {
                self.enter(func[user].results[0], DefKind::Copy)
            }
            Opcode::CopyValue if self.rules.include(Rules::Before77968) => {
                self.enter(func[user].results[0], DefKind::CopyOfReborrow)
            }
            Opcode::CopyValue => Meaning::CopyOfBorrow,
            Opcode::Borrowed => self.enter(func[user].results[0], DefKind::BorrowedFrom),
            Opcode::DebugValue => {
                self.family.debug_uses.push(user);
                Meaning::Debug
            }
            Opcode::DestroyValue if is_owned_family => {
                self.family.destroys.push(user);
                Meaning::Destroy
            }
            Opcode::DestroyValue => self.read(user),
            _ => self.visit_by_ownership(operand)?,
        })
    }

    fn read(&mut self, user: Inst) -> Meaning {
        self.need(user, false);
        Meaning::Read
    }

    fn visit_by_ownership(&mut self, operand: Use) -> Result<Meaning, Obstacle> {
        use OperandOwnership::*;
        let (func, user) = (self.func, operand.user);
        Ok(match func.operand_ownership(operand) {
            _ if escapes_at(func, operand) => return Err(Obstacle::Escapes(user)),
            NonUse => Meaning::Nothing,
            ForwardingUnowned | PointerEscape | Unknown => return Err(Obstacle::Escapes(user)),
            TrivialUse
            | InstantaneousUse
            | UnownedInstantaneousUse
            | BitwiseEscape
            | GuaranteedForwarding
            | EndBorrow => self.read(user),
            ForwardingConsume | DestroyingConsume => {
                self.family.consumes.push(operand);
                self.need(user, true);
                Meaning::Consume
            }
            Borrow => {
                for end in scope_ends(func, operand).ok_or(Obstacle::Escapes(user))? {
                    if func.operand_ownership(end) == Reborrow {
                        return Err(Obstacle::Reborrowed {
                            borrow: user,
                            branch: end.user,
                        });
                    }
                    self.need(end.user, false);
                }
                Meaning::Scope
            }
            InteriorPointer | AnyInteriorPointer => {
                let inside =
                    address_uses(func, operand).map_err(|escape| Obstacle::Escapes(escape.user))?;
                inside
                    .into_iter()
                    .for_each(|each| self.need(each.user, false));
                Meaning::Scope
            }
            // Where the branch also takes the owner, the borrow goes on under the owner's phi.
            Reborrow
                if func[user]
                    .operand_values()
                    .any(|value| value == self.family.root) =>
            {
                self.need(user, true);
                Meaning::LeavesWithOwner
            }
            Reborrow => {
                self.need(user, false);
                self.enter(
                    func.phi_for(operand).ok_or(Obstacle::Escapes(user))?,
                    DefKind::Reborrow,
                )
            }
        })
    }
}

/// What one use tells the traversal.
#[derive(Clone, Copy)]
enum Meaning {
    NewDef(Value, DefKind),
    KnownDef(Value),
    CopyOfBorrow,
    Debug,
    Destroy,
    Read,
    Consume,
    Scope,
    LeavesWithOwner,
    Nothing,
}

enum Found {
    Root(Value),
    Adjacent {
        phi: Value,
        root: Value,
    },
    Pops(Value),
    Use {
        def: Value,
        user: Inst,
        meaning: Meaning,
    },
}

impl Reason for Found {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Found::Root(root) => format!(
                "{} is an owned value, so it starts the worklist as the root.",
                say.value(root)
            ),
            Found::Adjacent { phi, root } => format!(
                "The phi {} borrows from {} beside it, so it joins the worklist.",
                say.value(phi),
                say.value(root)
            ),
            Found::Pops(def) => match say.func.uses(def).len() {
                0 => format!("{} leaves the worklist, and has no uses.", say.value(def)),
                1 => format!(
                    "{} leaves the worklist, with one use to follow.",
                    say.value(def)
                ),
                count => format!(
                    "{} leaves the worklist, with {count} uses to follow.",
                    say.value(def)
                ),
            },
            Found::Use { def, user, meaning } => {
                meaning.sentence(say, &say.value(def), &say.inst_in_block(user))
            }
        }
    }
}

impl Meaning {
    fn sentence(self, say: Narrator, def: &str, user: &str) -> String {
        match self {
            Meaning::NewDef(value, kind) => {
                let value = say.value(value);
                match kind {
                    DefKind::Root | DefKind::Copy => format!(
                        "{value} is a copy of {def}, the same object under another name, so it joins the worklist."
                    ),
                    DefKind::Reborrow => {
                        format!("{user} reborrows {def} as {value}, so {value} joins the worklist.")
                    }
                    DefKind::BorrowedFrom => format!(
                        "The `borrowed … from` that defines {value} uses {def}, so {value} joins the worklist."
                    ),
                    DefKind::CopyOfReborrow => format!(
                        "{value} copies {def}, which is only borrowed; under these rules liveness enters it all the same."
                    ),
                }
            }
            Meaning::KnownDef(value) => format!(
                "{user} leads to {}, which is already discovered.",
                say.value(value)
            ),
            Meaning::CopyOfBorrow => format!(
                "{user} copies {def}, which is only borrowed: that copy may outlive the borrow, so it is not entered."
            ),
            Meaning::Debug => {
                format!("{user} only names {def} for the debugger, and does not keep it alive.")
            }
            Meaning::Destroy => {
                format!("{user} ends {def} but does not need it, so liveness does not grow.")
            }
            Meaning::Read => format!("{user} uses {def}, so liveness reaches it."),
            Meaning::Consume => format!(
                "{user} consumes {def}, so liveness reaches it; if nothing comes later, it needs no copy."
            ),
            Meaning::Scope => {
                format!("{user} borrows {def}, so liveness reaches the end of that borrow.")
            }
            Meaning::LeavesWithOwner => format!(
                "{user} passes {def} on together with its owner, so both lifetimes end here."
            ),
            Meaning::Nothing => format!("{user} names {def} but does not need it alive."),
        }
    }
}
