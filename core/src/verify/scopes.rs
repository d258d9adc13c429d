//! Linear lifetimes. An owned value, a borrow, an access or a coroutine ends exactly once on each
//! path that leaves the function, and nothing relies on it afterwards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Verifier;
use super::finding::{Finding, severity};
use super::flow::{Breach, Effect, Flow, Need, Trail};
use super::uses::{Gatherer, Reliance, Role};
use crate::diagnostic::Severity;
use crate::ir::{Block, Opcode, Ownership, Row, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Owned,
    Borrow,
    Access,
    Coroutine,
    /// Its allocation and deallocation are for `nesting`; here only late uses count.
    Slot,
}

#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub value: Value,
    pub kind: Kind,
    pub start: Row,
}

type Timeline<'v> = Flow<'v, Option<Reliance>>;

/// Where each cell is drained in each block.
type Ends = FxHashMap<(u32, Block), Row>;

/// The words for one kind of scope.
struct Terms {
    subject: String,
    begins: &'static str,
    ended: &'static str,
}

/// The scopes that need a look at the graph, each with its cell in `flow`.
pub(super) struct Scopes<'v> {
    verifier: &'v Verifier<'v>,
    flow: Timeline<'v>,
    gatherer: Gatherer<'v>,
    scopes: Vec<Scope>,
}

impl<'v> Scopes<'v> {
    pub fn new(verifier: &'v Verifier) -> Self {
        Scopes {
            verifier,
            flow: Flow::new(verifier),
            gatherer: Gatherer::new(verifier),
            scopes: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn visit(&mut self, block: Block) {
        let verifier = self.verifier;
        verifier.func.values_in(block).for_each(|value| {
            let Some(scope) = verifier.scope_of(value) else {
                return;
            };
            self.gatherer.gather(scope.value);
            if !verifier.is_plainly_right(scope, &self.gatherer.found) {
                verifier.add_events(&mut self.flow, scope, &self.gatherer.found);
                self.scopes.push(scope);
            }
        });
    }
}

impl Verifier<'_> {
    #[inline(never)]
    pub(super) fn check_scopes(&self, gathered: Scopes) {
        let (mut flow, mut gatherer, scopes) = (gathered.flow, gathered.gatherer, gathered.scopes);
        let mut explained = FxHashSet::default();
        let breaches = flow.solve();
        let drains = flow
            .events
            .iter()
            .filter(|each| !breaches.is_empty() && each.effect == Effect::Drain);
        let ends: Ends = drains
            .map(|end| ((end.cell, self.func.block_of_row(end.row)), end.row))
            .collect();
        for breach in breaches {
            let event = flow.events[breach.event];
            let scope = scopes[event.cell as usize];
            let Some(severity) = self.judge(&flow, &ends, scope, breach) else {
                continue;
            };
            // The first late use stands for those that follow it.
            let fault = (
                event.cell,
                event.about.map(|each| each.role == Role::End),
                severity == Severity::Error,
            );
            if explained.insert(fault) && self.has_room_for(severity) {
                gatherer.gather(scope.value);
                let finding = match event.about {
                    Some(reliance) => self.explain_late(&flow, scope, breach, reliance, severity),
                    None => self.explain_leak(&flow, scope, breach, severity),
                };
                finding
                    .repaired_by(self.rebalance(scope, &gatherer.found))
                    .report();
            }
        }
    }

    fn scope_of(&self, value: Value) -> Option<Scope> {
        let func = self.func;
        let inst = func.defining_inst(value);
        let kind = match (inst.map(|inst| func.opcode(inst)), func.ownership(value)) {
            (Some(Opcode::BeginAccess), _) => Kind::Access,
            (Some(Opcode::AllocStack), _) => Kind::Slot,
            (Some(Opcode::StoreBorrow), _) => Kind::Borrow,
            (Some(Opcode::BeginApply), _) if func.coroutine_token(inst?) == Some(value) => {
                Kind::Coroutine
            }
            _ if !self.checks_ownership => return None,
            (_, Ownership::Owned) => Kind::Owned,
            (Some(_), Ownership::Guaranteed) if self.opens_borrow(value) => Kind::Borrow,
            _ => return None,
        };
        let start = func.defining_row(func.through_borrowed_from(value))?;
        Some(Scope { value, kind, start })
    }

    /// Most scopes lie in one block with their one end last, and need no look at the graph.
    fn is_plainly_right(&self, scope: Scope, reliances: &[Reliance]) -> bool {
        let func = self.func;
        let Some(end) = reliances.iter().find(|each| each.role == Role::End) else {
            return false;
        };
        let home = func.defining_block(scope.value);
        reliances.iter().all(|each| {
            Some(func.block_of(each.operand.user)) == home
                && (std::ptr::eq(each, end)
                    || (each.role != Role::End
                        && func.precedes(each.operand.user, end.operand.user)))
        })
    }

    fn add_events(&self, flow: &mut Timeline, scope: Scope, reliances: &[Reliance]) {
        let func = self.func;
        let cell = flow.new_cell();
        let must_end = if scope.kind == Kind::Slot {
            Need::Nothing
        } else {
            Need::Empty
        };
        flow.add(cell, scope.start, must_end, Effect::Fill, None);
        // A branch hands its values over together. Any other instruction that ends a scope cannot also use it.
        let turn = |each: &Reliance| match (each.role, func.opcode(each.operand.user)) {
            (Role::End, _) => 1,
            (_, Opcode::Br | Opcode::ReturnBorrow) => 0,
            _ => 2,
        };
        for now in 0..3 {
            for &each in reliances.iter().filter(|each| turn(each) == now) {
                let (need, effect) = match each.role {
                    Role::End if scope.kind == Kind::Slot => (Need::Nothing, Effect::Drain),
                    Role::End => (Need::Full, Effect::Drain),
                    Role::Use | Role::InnerEnd => (Need::Full, Effect::Keep),
                    Role::Unknown => (Need::Nothing, Effect::Forget),
                };
                flow.add(cell, each.operand.user, need, effect, Some(each));
            }
        }
        if scope.kind != Kind::Slot {
            for &exit in &self.exits {
                flow.add(cell, exit, Need::Empty, Effect::Keep, None);
            }
        }
    }

    /// Where the function cannot return, values may leak, and Swift looks for late uses only within a block.
    #[cold]
    fn judge(
        &self,
        flow: &Timeline,
        ends: &Ends,
        scope: Scope,
        breach: Breach,
    ) -> Option<Severity> {
        let event = flow.events[breach.event];
        let is_dead_end = self.is_in_dead_end(event.row);
        let Some(reliance) = event.about else {
            // Swift is content with an end that no path reaches.
            let of_cell = flow.events[..breach.event]
                .iter()
                .rev()
                .take_while(|each| each.cell == event.cell);
            let mut own_ends = of_cell
                .filter(|each| each.effect == Effect::Drain)
                .peekable();
            let is_excused = scope.kind == Kind::Owned
                && own_ends.peek().is_some()
                && own_ends.all(|end| {
                    !self
                        .dominators
                        .is_reachable(self.func.block_of_row(end.row))
                });
            return (!is_dead_end).then_some(severity(!is_excused));
        };
        let end_above = ends.get(&(event.cell, self.func.block_of_row(event.row)));
        let follows_end = end_above.is_some_and(|&end| !self.func.precedes(event.row, end))
            && !self.func.is_address(scope.value);
        Some(severity(
            reliance.role == Role::End || (reliance.is_enforced && (!is_dead_end || follows_end)),
        ))
    }

    fn terms(&self, scope: Scope) -> Terms {
        let name = self.name(scope.value);
        let (subject, begins, ended) = match scope.kind {
            Kind::Owned => (name, "owned from here", "consumed"),
            Kind::Borrow => (
                format!("the borrow {name}"),
                "the borrow begins here",
                "ended",
            ),
            Kind::Access => (
                format!("the access {name}"),
                "the access begins here",
                "ended",
            ),
            Kind::Coroutine => (
                format!("the coroutine {name}"),
                "the coroutine begins here",
                "ended",
            ),
            Kind::Slot => (
                format!("the stack slot {name}"),
                "allocated here",
                "deallocated",
            ),
        };
        Terms {
            subject,
            begins,
            ended,
        }
    }

    #[cold]
    fn explain_leak(
        &self,
        flow: &Timeline,
        scope: Scope,
        breach: Breach,
        severity: Severity,
    ) -> Finding<'_> {
        let event = flow.events[breach.event];
        let Terms {
            subject,
            begins,
            ended,
        } = self.terms(scope);
        let of_cell = flow.events[..breach.event]
            .iter()
            .rev()
            .take_while(|each| each.cell == event.cell);
        let is_redefined = event.effect == Effect::Fill;
        let end = of_cell
            .into_iter()
            .find(|each| each.effect == Effect::Drain);
        let how = match end {
            _ if is_redefined => format!("is not {ended} before the loop comes round again"),
            Some(_) => format!("is not {ended} on every path"),
            None => format!("is never {ended}"),
        };
        let message = match scope.kind {
            Kind::Owned => format!("{subject} leaks: it {how}"),
            _ => format!("{subject} {how}"),
        };
        let path = flow
            .trail(breach.event, Effect::Fill)
            .map(|trail| trail.path);
        let mut finding = self
            .finding(severity, message)
            .at_definition(scope.value, begins);
        if let Some(end) = end {
            finding = finding.at(end.row, format!("{ended} here, on another path"));
        }
        if !is_redefined {
            finding = finding.at(
                event.row,
                format!("not yet {ended} when the function leaves here"),
            );
        }
        finding.along(path.unwrap_or_default())
    }

    #[cold]
    fn explain_late(
        &self,
        flow: &Timeline,
        scope: Scope,
        breach: Breach,
        late: Reliance,
        severity: Severity,
    ) -> Finding<'_> {
        let func = self.func;
        let Terms {
            subject,
            begins,
            ended,
        } = self.terms(scope);
        let used = func.used_value(late.operand);
        let user = &func[late.operand.user];
        let trail = flow.trail(breach.event, Effect::Drain);
        let end = trail
            .as_ref()
            .and_then(|trail| flow.events[trail.cause?].about);
        let path = trail.map_or_else(Vec::new, |trail: Trail| flow.whole_path(trail));
        let Some(end) = end.map(|end| end.operand) else {
            let borrower = self.name(user.result().filter(|_| user.is_implicit).unwrap_or(used));
            return self
                .finding(severity, format!("{borrower} borrows from {subject}, which does not exist on every path to it"))
                .at_use(late.operand, "needs it here")
                .at_definition(scope.value, begins)
                .along(path);
        };
        let name = self.name(used);
        let is_repeated = end == late.operand;
        let (message, label) = match late.role {
            Role::End if is_repeated => (
                format!("{subject} is {ended} in a loop, but begins outside it"),
                format!("{ended} here each time round"),
            ),
            Role::End => (
                format!("{subject} is {ended} twice"),
                format!("{ended} again here"),
            ),
            Role::InnerEnd => (
                format!("{subject} is {ended} while {name} still borrows from it"),
                format!("{name} lasts until here"),
            ),
            _ if user.opcode == Opcode::Borrowed => {
                let phi = self.name(user.operand(0));
                (
                    format!("{subject} is {ended} while {phi} still borrows from it"),
                    format!("{phi} needs it here"),
                )
            }
            _ if end.user == late.operand.user => (
                format!("{subject} is {ended} by an instruction that also uses it"),
                "must stay alive all through this".into(),
            ),
            _ if used == scope.value => (
                format!("{subject} is used after it is {ended}"),
                "used here".into(),
            ),
            _ => (
                format!("{name} is used after {subject}, which it comes from, is {ended}"),
                "used here".into(),
            ),
        };
        let mut finding = self.finding(severity, message).at_use(late.operand, label);
        if !is_repeated {
            finding = finding.at_use(end, format!("{ended} here"));
        }
        if used != scope.value && func.defining_row(used) != func.defining_row(scope.value) {
            finding = finding.at_definition(used, format!("depends on {}", self.name(scope.value)));
        }
        finding.at_definition(scope.value, begins).along(path)
    }
}
