//! Removes a `move_value` that separates two lifetimes with the same rules.

use rustc_hash::FxHashSet;

use super::Propagation;
use super::scopes::{address_uses, escapes_at};
use crate::analysis::Lexical;
use crate::ir::{Flag, Func, Inst, OperandOwnership, Ownership, Value};
use crate::trace::{Narrator, Reason, Role};

impl Propagation<'_, '_> {
    pub fn remove_redundant_move(&mut self, inst: Inst) {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        let (source, moved) = (func[inst].operand(0), func[inst].results[0]);
        if !func.is_placed(inst) || func.ownership(source) != Ownership::Owned {
            return;
        }
        trace.turn_to(Some(moved));
        trace.phase("Remove redundant moves");
        let verdict = judge(func, inst);
        if verdict == Verdict::Redundant {
            self.editor.replace_uses(moved, source);
            self.remove_noting_dead(inst);
            self.queue(source);
        } else {
            trace.mark(inst, Role::Subject);
        }
        self.editor.step(Judged {
            source,
            moved,
            verdict,
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Redundant,
    StartsLexical,
    EndsLexical,

    FencesEscape,
    Unknown(Value),
}

fn judge(func: Func, inst: Inst) -> Verdict {
    let (source, moved) = (func[inst].operand(0), func[inst].results[0]);
    match (func.lexical(source), func[inst].has(Flag::Lexical)) {
        (Lexical::Unknown(unknown), _) => Verdict::Unknown(unknown),
        (Lexical::No, true) => Verdict::StartsLexical,
        (Lexical::Yes(_), false) => Verdict::EndsLexical,
        // A lifetime that only the move ends could not be shortened anyway.
        _ if !escapes(func, source)
            && func
                .uses(source)
                .filter(|&each| func.ends_lifetime(each))
                .count()
                == 1 =>
        {
            Verdict::Redundant
        }
        _ if escapes(func, source) == escapes(func, moved) => Verdict::Redundant,
        _ => Verdict::FencesEscape,
    }
}

/// Whether a pointer escapes from the value, from what flows into it, or from a borrow of either.
fn escapes(func: Func, value: Value) -> bool {
    let mut pending: Vec<_> = func
        .incoming(value)
        .into_iter()
        .map(|each| func.used_value(each))
        .chain([value])
        .collect();
    let mut seen = FxHashSet::default();
    while let Some(next) = pending.pop() {
        for operand in func.uses(next) {
            let onward = match func.operand_ownership(operand) {
                _ if escapes_at(func, operand) => return true,
                OperandOwnership::InteriorPointer | OperandOwnership::AnyInteriorPointer
                    if address_uses(func, operand).is_err() =>
                {
                    return true;
                }
                OperandOwnership::Borrow => func[operand.user].results.clone(),
                OperandOwnership::GuaranteedForwarding => func.forwarded_results(operand),
                OperandOwnership::Reborrow | OperandOwnership::ForwardingConsume => {
                    func.phi_for(operand).into_iter().collect()
                }
                _ => continue,
            };
            pending.extend(onward.into_iter().filter(|&each| seen.insert(each)));
        }
    }
    false
}

struct Judged {
    source: Value,
    moved: Value,
    verdict: Verdict,
}

impl Reason for Judged {
    fn sentence(&self, say: Narrator) -> String {
        let (source, moved) = (say.value(self.source), say.value(self.moved));
        match self.verdict {
            Verdict::Redundant => format!(
                "{moved} has the same kind of lifetime as {source}, so the move goes and its uses take {source}."
            ),
            Verdict::StartsLexical => format!(
                "The move into {moved} stays: it starts a lexical lifetime, which {source} does not have."
            ),
            Verdict::EndsLexical => {
                format!("The move into {moved} stays: it ends the lexical lifetime of {source}.")
            }
            Verdict::FencesEscape => format!(
                "The move into {moved} stays: a pointer escapes from only one of {source} and {moved}, and the other can still be optimized."
            ),
            Verdict::Unknown(value) => crate::passes::values::unknown_type(say, value),
        }
    }

    fn declines(&self) -> bool {
        self.verdict != Verdict::Redundant
    }
}
