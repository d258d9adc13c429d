//! Branches, loops and exits, with the values and borrows that cross them.

use super::Kind::*;
use super::{Body, Live, Ty, pick};

/// What a join receives.
#[derive(Clone, Copy)]
enum Phi {
    Owned(Ty),
    /// A borrow of a value that stays alive.
    Reborrow(Live),
    /// An owned value together with a borrow of it.
    Adjacent,
    /// A field of a guaranteed pair.
    Forwarded(Live),
}

impl Body<'_> {
    /// Ends everything that is not needed, in any order that dependencies allow.
    fn end_unneeded(&mut self, stack_depth: usize) {
        while let Some(live) = self.find(|body, each| !each.is_needed && body.is_free(each)) {
            self.end(live);
        }
        while self.stack.len() > stack_depth {
            let slot = self.stack.pop().expect("the stack is not empty");
            self.emit(format!("dealloc_stack %{slot}"));
        }
    }

    pub fn leave(&mut self) {
        self.live.iter_mut().for_each(|each| each.is_needed = false);
        let result = self.own.returns_object.then(|| self.owned(Ty::Class));
        self.end_unneeded(0);
        self.jump(self.exit, result.as_slice());
    }

    fn jump(&mut self, block: usize, values: &[usize]) {
        let values: Vec<_> = values.iter().map(|value| format!("%{value}")).collect();
        match values.is_empty() {
            true => self.emit(format!("br bb{block}")),
            false => self.emit(format!("br bb{block}({})", values.join(", "))),
        }
    }

    /// Starts the first of two blocks, and gives the second.
    fn fork(&mut self) -> usize {
        let (first, second) = (self.fresh(), self.fresh());
        self.emit(format!("cond_br undef, bb{first}, bb{second}"));
        self.label(first, &[]);
        second
    }

    /// A side path that returns, or stops with any lifetimes still open.
    pub fn early_exit(&mut self) {
        let (other, live, stack) = (self.fork(), self.live.clone(), self.stack.clone());
        self.live.iter_mut().for_each(|each| each.is_needed = false);
        self.operations(3);
        match self.chance(3) {
            true => self.emit("unreachable"),
            false => self.leave(),
        }
        (self.live, self.stack) = (live, stack);
        self.label(other, &[]);
    }

    fn plan_phis(&mut self) -> Vec<Phi> {
        let plan = |_| match self.rng.usize(..5) {
            0 => self
                .find(|_, each| each.is_needed && each.is_value())
                .map(Phi::Reborrow),
            1 => Some(Phi::Adjacent),
            2 => self
                .find(|_, each| {
                    each.is_needed
                        && each.ty == Ty::Pair
                        && matches!(each.kind, Borrow | Guaranteed)
                })
                .map(Phi::Forwarded),
            3 => Some(Phi::Owned(pick(
                self.rng,
                &[Ty::Class, Ty::Class, Ty::Pair],
            ))),
            _ => None,
        };
        (0..2).filter_map(plan).collect()
    }

    /// Ends an arm, passing a value for each phi.
    fn join(&mut self, block: usize, phis: &[Phi], stack_depth: usize) {
        let mut values = Vec::new();
        for &phi in phis {
            match phi {
                Phi::Owned(ty) => values.push(self.owned(ty)),
                Phi::Reborrow(base) => {
                    let open = self.find(|body, each| {
                        each.kind == Borrow
                            && each.base == Some(base.name)
                            && !each.is_needed
                            && body.is_free(each)
                    });
                    let borrow = open.unwrap_or_else(|| self.borrow(base)).name;
                    self.forget(borrow);
                    values.push(borrow);
                }
                Phi::Adjacent => {
                    let owned = self.owned(Ty::Class);
                    values.extend([owned, self.define(format!("begin_borrow %{owned}"))]);
                }
                Phi::Forwarded(pair) => {
                    let field = pick(self.rng, &["a", "b"]);
                    values
                        .push(self.define(format!("struct_extract %{}, #Pair.{field}", pair.name)));
                }
            }
        }
        self.end_unneeded(stack_depth);
        self.jump(block, &values);
    }

    fn receive(&mut self, block: usize, phis: &[Phi]) {
        let (mut arguments, mut borrowed) = (Vec::new(), Vec::new());
        for &phi in phis {
            let name = self.fresh();
            let (kind, ty, base) = match phi {
                Phi::Owned(ty) => (Owned, ty, None),
                Phi::Reborrow(base) => (Borrow, base.ty, Some(base.name)),
                Phi::Forwarded(pair) => (Guaranteed, Ty::Class, Some(pair.name)),
                Phi::Adjacent => {
                    let owned = self.fresh();
                    arguments.push(format!("%{owned} : @owned $C"));
                    (
                        Borrow,
                        Ty::Class,
                        Some(self.add(owned, Owned, Ty::Class, None).name),
                    )
                }
            };
            let ownership = match kind {
                Owned => "@owned",
                Borrow => "@reborrow",
                _ => "@guaranteed",
            };
            arguments.push(format!("%{name} : {ownership} ${}", ty.text()));
            borrowed.push((name, kind, ty, base));
        }
        self.label(block, &arguments);
        for (mut name, kind, ty, base) in borrowed {
            if let Some(base) = base {
                name = self.define(format!("borrowed %{name} from (%{})", self.scope_of(base)));
            }
            self.add(name, kind, ty, base);
        }
    }

    /// The value that introduces the scope which a projection is in.
    fn scope_of(&self, name: usize) -> usize {
        let live = self.live.iter().find(|each| each.name == name);
        let projected = live
            .filter(|each| each.kind == Guaranteed)
            .and_then(|each| each.base);
        projected.map_or(name, |base| self.scope_of(base))
    }

    /// Marks what outlives the construct, and gives how things were marked before.
    fn keep_alive(&mut self, keeps_all: bool) -> Vec<usize> {
        let needed = self.live.iter().filter(|each| each.is_needed);
        let already = needed.map(|each| each.name).collect();
        let mut pending: Vec<_> = self.live.iter().map(|each| each.name).collect();
        pending.retain(|_| keeps_all || !self.chance(4));
        while let Some(name) = pending.pop() {
            let live = self.live.iter_mut().find(|each| each.name == name);
            let live = live.expect("a base outlives what depends on it");
            live.is_needed = true;
            pending.extend(live.base);
        }
        already
    }

    fn restore(&mut self, needed: &[usize]) {
        self.live
            .iter_mut()
            .for_each(|each| each.is_needed = needed.contains(&each.name));
    }

    pub fn branch(&mut self) {
        let subject = self.chance(4).then(|| self.owned(Ty::Optional));
        let needed = self.keep_alive(false);
        let (phis, join, live, depth) = (
            self.plan_phis(),
            self.fresh(),
            self.live.clone(),
            self.stack.len(),
        );
        let other = match subject {
            None => self.fork(),
            Some(subject) => {
                let (some, none, payload) = (self.fresh(), self.fresh(), self.fresh());
                self.emit(format!("switch_enum %{subject}, case #Optional.some!enumelt: bb{some}, case #Optional.none!enumelt: bb{none}"));
                self.label(some, &[format!("%{payload} : @owned $C")]);
                self.add(payload, Owned, Ty::Class, None);
                none
            }
        };
        self.arm(join, &phis, depth);
        self.live = live;
        self.label(other, &[]);
        self.arm(join, &phis, depth);
        self.restore(&needed);
        self.receive(join, &phis);
    }

    fn arm(&mut self, join: usize, phis: &[Phi], stack_depth: usize) {
        let length = self.rng.usize(..5);
        self.operations(length);
        self.join(join, phis, stack_depth);
    }

    /// A loop with its test anywhere in the body.
    pub fn repeat(&mut self) {
        let needed = self.keep_alive(true);
        let (phis, header, depth) = (self.plan_phis(), self.fresh(), self.stack.len());
        self.join(header, &phis, depth);
        self.receive(header, &phis);
        let length = self.rng.usize(..4);
        self.operations(length);
        let (exit, live, stack) = (self.fork(), self.live.clone(), self.stack.clone());
        self.arm(header, &phis, depth);
        (self.live, self.stack) = (live, stack);
        self.label(exit, &[]);
        self.restore(&needed);
    }
}
