//! Changes to the text that remove a problem.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Verifier;
use super::scopes::{Kind, Scope};
use super::uses::{Reliance, Role};
use crate::diagnostic::{Repair, Span};
use crate::ir::{Block, Flag, Inst, Name, Opcode, Position, Row, Use, Value};

type Change = (Span, String);

fn repair(title: String, changes: Vec<Change>) -> Option<Repair> {
    Some(Repair { title, changes })
}

impl Verifier<'_> {
    pub(super) fn remove(&self, inst: Inst) -> Option<Repair> {
        repair(
            format!("Remove the {}", self.opcode(inst)),
            vec![self.removal(inst)?],
        )
    }

    pub(super) fn change_opcode(&self, inst: Inst, opcode: Opcode) -> Option<Repair> {
        self.change_words(inst, self.func.opcode(inst).name(), opcode.name())
    }

    pub(super) fn change_flag(&self, inst: Inst, old: Flag, new: Flag) -> Option<Repair> {
        let [old, new] = [old, new].map(|flag| format!("[{}]", flag.text(self.func.types())));
        self.change_words(inst, &old, &new)
    }

    fn change_words(&self, inst: Inst, old: &str, new: &str) -> Option<Repair> {
        let span = self.func[inst].span.written()?;
        let start = span.start as usize + self.func.module.text(span).find(old)?;
        let change = (Span::new(start, start + old.len()), new.into());
        repair(format!("Change `{old}` to `{new}`"), vec![change])
    }

    pub(super) fn copy_before(&self, consume: Use) -> Option<Repair> {
        let name = self.name(self.func.used_value(consume));
        repair(
            format!("Consume a copy of {name}"),
            self.copies(&[consume])?,
        )
    }

    /// Puts `opcode value` above an instruction.
    pub(super) fn insert_before(&self, inst: Inst, opcode: Opcode, value: Value) -> Option<Repair> {
        let change = self.insertion(inst, &self.statement(opcode, value)?)?;
        repair(
            format!("Add `{} {}`", opcode.name(), self.func.value_name(value)),
            vec![change],
        )
    }

    /// An instruction with one operand, in the function's dialect.
    fn statement(&self, opcode: Opcode, value: Value) -> Option<String> {
        let (func, types) = (self.func, self.func.types());
        let mut text = format!("{} {}", opcode.name(), func.value_name(value));
        if func.function.prints_operand_types
            && opcode != Opcode::EndApply
            && types.is_known(func.ty(value))
        {
            text = format!("{text} : ${}", types.display(func.ty(value)));
        }
        (func[value].name != Name::Missing).then_some(text)
    }

    /// The spaces before an instruction.
    fn indent(&self, span: Span) -> &str {
        let before = &self.func.module.source[..span.start as usize];
        &before[before.trim_end_matches([' ', '\t']).len()..]
    }

    fn insertion(&self, before: Inst, statement: &str) -> Option<Change> {
        let span = self.func[before].span.written()?;
        let indent = self.indent(span);
        let at = span.start as usize - indent.len();
        Some((Span::new(at, at), format!("{indent}{statement}\n")))
    }

    /// Takes the whole line, with its comment.
    fn removal(&self, inst: Inst) -> Option<Change> {
        let data = &self.func[inst];
        let span = data.span.written()?;
        let start = span.start as usize - self.indent(span).len();
        let end = span.end.max(data.comments.after.end) as usize;
        let source = &self.func.module.source;
        let rest = source[end..].trim_start_matches([' ', '\t', '\r']);
        let whole_line = rest
            .strip_prefix('\n')
            .filter(|_| source[..start].ends_with('\n'));
        let end = whole_line.map_or(end, |rest| source.len() - rest.len());
        Some((Span::new(start, end), String::new()))
    }

    /// Gives each consume a copy of its own.
    fn copies(&self, consumes: &[Use]) -> Option<Vec<Change>> {
        let func = self.func;
        let text = func.module.text(func.function.span);
        let (mut changes, mut number) = (Vec::new(), 0);
        for &consume in consumes {
            let value = func.used_value(consume);
            if func.facts(func.ty(value)).copyable == Some(false) {
                return None;
            }
            let name = loop {
                number += 1;
                let suffix = if number == 1 {
                    String::new()
                } else {
                    number.to_string()
                };
                let name = format!("{}_copy{suffix}", func.value_name(value));
                if !text.contains(&name) {
                    break name;
                }
            };
            let copy = format!("{name} = {}", self.statement(Opcode::CopyValue, value)?);
            changes.push(self.insertion(consume.user, &copy)?);
            changes.push((
                func[consume.user].operands[consume.index as usize]
                    .span
                    .written()?,
                name,
            ));
        }
        Some(changes)
    }

    /// Makes a scope end exactly where it is last needed. An end that comes too early is removed, or
    /// gets a copy if it does more than end the scope; a path with no end gets one.
    #[cold]
    pub(super) fn rebalance(&self, scope: Scope, reliances: &[Reliance]) -> Option<Repair> {
        let func = self.func;
        let closer = match scope.kind {
            Kind::Owned => Opcode::DestroyValue,
            Kind::Borrow => Opcode::EndBorrow,
            Kind::Access => Opcode::EndAccess,
            Kind::Coroutine => Opcode::EndApply,
            Kind::Slot => return None,
        };
        if reliances.iter().any(|each| each.role == Role::Unknown) {
            return None;
        }
        let (early, gaps) = self.ideal_ends(scope.start, reliances)?;
        let (removed, copied): (Vec<Use>, Vec<Use>) = early
            .iter()
            .partition(|end| func.opcode(end.user) == closer);
        if scope.kind != Kind::Owned && !copied.is_empty() {
            return None;
        }
        let mut changes = self.copies(&copied)?;
        for end in &removed {
            changes.push(self.removal(end.user)?);
        }
        let statement = self.statement(closer, scope.value)?;
        for &gap in &gaps {
            changes.push(self.insertion(gap, &statement)?);
        }
        changes.sort_by_key(|(span, _)| (span.start, span.end));
        let is_disjoint = changes
            .windows(2)
            .all(|pair| pair[0].0.end <= pair[1].0.start);
        let (name, closer) = (func.value_name(scope.value), closer.name());
        let title = match (&copied[..], &removed[..], &gaps[..]) {
            ([], [], []) => return None,
            ([_, ..], _, []) => format!("Consume a copy of `{name}`"),
            ([_, ..], ..) => {
                format!("Consume a copy of `{name}`, and destroy `{name}` after its last use")
            }
            ([], [], [gap]) => format!(
                "Add `{closer} {name}` in {}",
                self.block(func.block_of(*gap))
            ),
            ([], [], _) => format!("Add `{closer} {name}` on each path that lacks it"),
            ([], _, []) => format!("Remove the earlier `{closer} {name}`"),
            ([], ..) => format!("Move `{closer} {name}` below the last use"),
        };
        repair(title, changes).filter(|_| is_disjoint)
    }

    /// The ends that something follows, and the instructions above which an end is missing.
    fn ideal_ends(&self, start: Row, reliances: &[Reliance]) -> Option<(Vec<Use>, Vec<Inst>)> {
        let func = self.func;
        let home = func.block_of_row(start);
        let mut last: FxHashMap<Block, Row> = [(home, start)].into_iter().collect();
        let reachable = || {
            reliances.iter().filter(|each| {
                self.dominators
                    .is_reachable(func.block_of(each.operand.user))
            })
        };
        for user in reachable().map(|each| each.operand.user) {
            let known = last.entry(func.block_of(user)).or_insert(user.into());
            if func.precedes(*known, user) {
                *known = user.into();
            }
        }
        let mut pending: Vec<Block> = last.keys().copied().collect();
        let (mut live_in, mut live_out) = (FxHashSet::default(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if !self.dominators.dominates(home, block) {
                return None;
            }
            if block != home && live_in.insert(block) {
                let reached = func
                    .predecessors(block)
                    .filter(|&from| self.dominators.is_reachable(from));
                pending.extend(reached.filter(|&from| live_out.insert(from)));
            }
        }
        let (mut early, mut ended) = (Vec::new(), FxHashSet::default());
        let sharers: FxHashSet<Inst> = reachable()
            .filter(|each| each.role != Role::End && func.opcode(each.operand.user) != Opcode::Br)
            .map(|each| each.operand.user)
            .collect();
        for end in reachable()
            .filter(|each| each.role == Role::End)
            .map(|each| each.operand)
        {
            let block = func.block_of(end.user);
            let is_final = !live_out.contains(&block)
                && last[&block] == end.user.into()
                && !sharers.contains(&end.user);
            if !(is_final && ended.insert(block)) {
                early.push(end);
            }
        }
        let mut gaps = Vec::new();
        for &block in self
            .order
            .iter()
            .filter(|&block| (*block == home || live_in.contains(block)) && !ended.contains(block))
        {
            let inside = last
                .get(&block)
                .map(|&row| func.after(row))
                .filter(|at| at.before.is_some());
            match inside.filter(|_| !live_out.contains(&block)) {
                Some(at) => gaps.push(self.first_free(at)?),
                None if func
                    .last(block)
                    .is_some_and(|last| func.opcode(last).leaves_function()) =>
                {
                    return None;
                }
                None => {
                    for next in func.successors(block) {
                        if !live_in.contains(&next) && !self.dead_ends.contains(next) {
                            func.single_predecessor(next)?;
                            gaps.push(self.first_free(func.start_of(next))?);
                        }
                    }
                }
            }
        }
        Some((early, gaps))
    }

    /// A block's `borrowed … from` instructions stay at its top.
    fn first_free(&self, at: Position) -> Option<Inst> {
        let mut below = std::iter::successors(at.before, |&inst| self.func.next(inst));
        below.find(|&inst| self.func.opcode(inst) != Opcode::Borrowed)
    }
}
