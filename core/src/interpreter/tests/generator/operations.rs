//! Straight-line code.

use super::Kind::*;
use super::{Body, Callee, Kind, Live, Ty, pick};

impl Live {
    pub fn is_value(self) -> bool {
        matches!(self.kind, Owned | Borrow | Guaranteed)
    }

    fn is_writable(self) -> bool {
        matches!(self.kind, Temporary | Inout | Access)
    }
}

impl Body<'_> {
    pub fn operations(&mut self, most: usize) {
        for _ in 0..most {
            let Some(left) = self.budget.checked_sub(1) else {
                return;
            };
            self.budget = left;
            match self.rng.usize(..32) {
                0..=6 => {
                    let callee = &self.callees[self.rng.usize(..self.callees.len())];
                    self.call(callee);
                }
                7..=9 => {
                    if let Some(live) = self.find(|body, each| {
                        !each.is_needed && each.kind != Shared && body.is_free(each)
                    }) {
                        self.end(live);
                    }
                }
                10..=15 => self.use_value(),
                16..=20 => self.use_memory(),
                21 => {
                    let ty = pick(self.rng, &[Ty::Class, Ty::Class, Ty::Pair]);
                    self.temporary(ty);
                }
                22 => self.variable(),
                23 | 24 => {
                    let closure = self.closure();
                    self.add(closure, Owned, Ty::Closure, None);
                }
                25 | 29 | 30 => self.touch_barrier(),
                26 | 27 => self.branch(),
                28 => self.repeat(),
                _ => self.early_exit(),
            }
        }
    }

    fn call(&mut self, callee: &Callee) -> Option<Live> {
        let (mut arguments, mut lent) = (Vec::new(), Vec::new());
        for &(kind, ty) in &callee.parameters {
            let argument = match kind {
                Owned => self.owned(ty),
                Guaranteed => self.value(ty).name,
                _ => self.memory_argument(kind, ty),
            };
            // Stands for the call, so that a later argument neither consumes nor aliases this one.
            let claim = self.fresh();
            self.add(claim, Shared, Ty::Box, Some(argument));
            lent.push(claim);
            arguments.push(format!("%{argument}"));
        }
        let function = self.define(format!("function_ref @{} : {}", callee.name, callee.ty()));
        let result = self.define(format!(
            "apply %{function}({}) : {}",
            arguments.join(", "),
            callee.ty()
        ));
        lent.into_iter().for_each(|claim| self.forget(claim));
        callee
            .returns_object
            .then(|| self.add(result, Owned, Ty::Class, None))
    }

    fn memory_argument(&mut self, kind: Kind, ty: Ty) -> usize {
        let fits = |body: &Self, each: Live| {
            let is_allowed = match kind {
                Temporary => each.kind == Temporary && !each.is_needed,
                Inout => each.is_writable(),
                _ => each.is_writable() || each.kind == ReadOnly,
            };
            is_allowed && each.ty == ty && body.is_free(each)
        };
        let found = self.find(fits).filter(|_| !self.chance(3));
        let name = found.unwrap_or_else(|| self.temporary(ty)).name;
        if kind == Temporary {
            self.forget(name);
        }
        name
    }

    /// A value to use without consuming it.
    pub fn value(&mut self, ty: Ty) -> Live {
        self.find(|_, each| each.is_value() && each.ty == ty)
            .unwrap_or_else(|| {
                let name = self.construct(ty);
                self.add(name, Owned, ty, None)
            })
    }

    /// A value that the caller has to consume.
    pub fn owned(&mut self, ty: Ty) -> usize {
        let found = self.find(|_, each| each.is_value() && each.ty == ty);
        match found.filter(|_| !self.chance(4)) {
            Some(live)
                if live.kind == Owned
                    && !live.is_needed
                    && self.is_free(live)
                    && self.rng.bool() =>
            {
                self.forget(live.name);
                live.name
            }
            Some(live) => self.define(format!("copy_value %{}", live.name)),
            None => self.construct(ty),
        }
    }

    fn construct(&mut self, ty: Ty) -> usize {
        match ty {
            Ty::Class => {
                let made = self
                    .call(&self.callees[0])
                    .expect("`make` returns an object");
                self.forget(made.name);
                made.name
            }
            Ty::Pair => {
                let (a, b) = (self.owned(Ty::Class), self.owned(Ty::Class));
                self.define(format!("struct $Pair (%{a}, %{b})"))
            }
            Ty::Optional => {
                let payload = self.owned(Ty::Class);
                self.define(format!(
                    "enum $Optional<C>, #Optional.some!enumelt, %{payload}"
                ))
            }
            Ty::Box => {
                self.variable();
                self.owned(Ty::Box)
            }
            Ty::Closure => self.closure(),
        }
    }

    /// A captured `var`, as SILGen writes it or without the borrow.
    fn variable(&mut self) {
        let initial = self.owned(Ty::Class);
        let mut boxed = self.define("alloc_box ${ var C }, var, name \"v\"");
        self.add(boxed, Owned, Ty::Box, None);
        if !self.chance(3) {
            let borrow = self.define(format!("begin_borrow [lexical] [var_decl] %{boxed}"));
            boxed = self.add(borrow, Borrow, Ty::Box, Some(boxed)).name;
        }
        let inside = self.define(format!("project_box %{boxed}, 0"));
        self.emit(format!("store %{initial} to [init] %{inside}"));
        self.add(inside, Shared, Ty::Class, Some(boxed));
    }

    fn closure(&mut self) -> usize {
        let barrier = &self.callees[1];
        let callee = self.rng.choice(self.closures).unwrap_or(barrier);
        let captures: Vec<_> = callee
            .parameters
            .iter()
            .map(|_| format!("%{}", self.owned(Ty::Box)))
            .collect();
        let function = self.define(format!("function_ref @{} : {}", callee.name, callee.ty()));
        self.define(format!(
            "partial_apply [callee_guaranteed] %{function}({}) : {}",
            captures.join(", "),
            callee.ty()
        ))
    }

    fn temporary(&mut self, ty: Ty) -> Live {
        let flags = pick(self.rng, &["", "", "[lexical] [var_decl] "]);
        let source =
            self.find(|body, each| !each.is_value() && each.ty == ty && body.is_free(each));
        let slot = self.define(format!("alloc_stack {flags}${}", ty.text()));
        self.stack.push(slot);
        match source.filter(|_| !self.chance(4)) {
            Some(source) if source.kind == Temporary && !source.is_needed && self.chance(3) => {
                self.forget(source.name);
                self.emit(format!(
                    "copy_addr [take] %{} to [init] %{slot}",
                    source.name
                ));
            }
            Some(source) => self.emit(format!("copy_addr %{} to [init] %{slot}", source.name)),
            None => {
                let value = self.owned(ty);
                self.emit(format!("store %{value} to [init] %{slot}"));
            }
        }
        self.add(slot, Temporary, ty, None)
    }

    pub fn borrow(&mut self, value: Live) -> Live {
        let flags = if value.ty != Ty::Box && self.chance(3) {
            "[lexical] "
        } else {
            ""
        };
        let borrow = self.define(format!("begin_borrow {flags}%{}", value.name));
        self.add(borrow, Borrow, value.ty, Some(value.name))
    }

    fn use_value(&mut self) {
        let ty = self
            .find(|_, each| each.is_value())
            .map_or(Ty::Class, |each| each.ty);
        let value = self.value(ty);
        let name = value.name;
        match (self.rng.usize(..8), ty) {
            (0 | 1, _) => {
                let copy = self.define(format!("copy_value %{name}"));
                self.add(copy, Owned, ty, None);
            }
            (2, _) => {
                let (source, flags) = (
                    self.owned(ty),
                    pick(
                        self.rng,
                        &["", "[lexical] ", "[lexical] [var_decl] ", "[var_decl] "],
                    ),
                );
                let moved = self.define(format!("move_value {flags}%{source}"));
                self.add(moved, Owned, ty, None);
            }
            (3 | 4, _) => {
                self.borrow(value);
            }
            (_, Ty::Closure) => self.emit(format!("apply %{name}() : ${}", ty.text())),
            (5, Ty::Pair) => {
                let (whole, a, b) = (self.owned(ty), self.fresh(), self.fresh());
                self.emit(format!("(%{a}, %{b}) = destructure_struct %{whole}"));
                self.add(a, Owned, Ty::Class, None);
                self.add(b, Owned, Ty::Class, None);
            }
            (_, Ty::Pair) if value.kind != Owned => {
                let field = pick(self.rng, &["a", "b"]);
                let field = self.define(format!("struct_extract %{name}, #Pair.{field}"));
                self.add(field, Guaranteed, Ty::Class, Some(name));
            }
            (5 | 6, Ty::Class) if value.kind != Owned => {
                let field = self.define(format!("ref_element_addr %{name}, #C.next"));
                let field = self.add(field, Shared, Ty::Class, Some(name));
                self.use_shared(field);
                self.forget(field.name);
            }
            (5, Ty::Class) => {
                let pair = self.construct(Ty::Pair);
                self.add(pair, Owned, Ty::Pair, None);
            }
            _ => self.emit(format!(
                "debug_value %{name}, let, name \"x{}\"",
                self.names
            )),
        }
    }

    fn use_shared(&mut self, memory: Live) {
        let stored = self.chance(3).then(|| self.owned(Ty::Class));
        let mode = if stored.is_some() { "modify" } else { "read" };
        let access = self.define(format!("begin_access [{mode}] [dynamic] %{}", memory.name));
        match stored {
            Some(value) => self.emit(format!("store %{value} to [assign] %{access}")),
            None => {
                let copy = self.define(format!("load [copy] %{access}"));
                self.add(copy, Owned, Ty::Class, None);
            }
        }
        self.emit(format!("end_access %{access}"));
    }

    fn use_memory(&mut self) {
        let found = self.find(|body, each| !each.is_value() && body.is_free(each));
        let memory = found.unwrap_or_else(|| self.temporary(Ty::Class));
        let (name, ty) = (memory.name, memory.ty);
        match self.rng.usize(..8) {
            _ if memory.kind == Shared => self.use_shared(memory),
            0 | 1 if memory.is_writable() => {
                let value = self.owned(ty);
                self.emit(format!("store %{value} to [assign] %{name}"));
            }
            2 if memory.is_writable() => {
                self.forget(name);
                self.empty(memory);
                let value = self.owned(ty);
                self.emit(format!("store %{value} to [init] %{name}"));
                self.live.push(memory);
            }
            3 if memory.is_writable() => {
                let access = self.define(format!("begin_access [modify] [static] %{name}"));
                self.add(access, Access, ty, Some(name));
            }
            4 => {
                let borrow = self.define(format!("load_borrow %{name}"));
                self.add(borrow, Borrow, ty, Some(name));
            }
            5 if ty == Ty::Pair => {
                let field = self.define(format!("struct_element_addr %{name}, #Pair.b"));
                self.add(
                    field,
                    if memory.is_writable() {
                        Inout
                    } else {
                        ReadOnly
                    },
                    Ty::Class,
                    Some(name),
                );
            }
            _ => {
                let copy = self.define(format!("load [copy] %{name}"));
                self.add(copy, Owned, ty, None);
            }
        }
    }

    fn empty(&mut self, memory: Live) {
        if self.chance(3) {
            let value = self.define(format!("load [take] %{}", memory.name));
            self.add(value, Owned, memory.ty, None);
        } else {
            self.emit(format!("destroy_addr %{}", memory.name));
        }
    }

    /// A weak reference or a global.
    fn touch_barrier(&mut self) {
        let (stores, weak_slot) = (self.rng.bool(), self.weak_slot);
        let place = weak_slot.unwrap_or_else(|| self.define("global_addr @shared : $*Optional<C>"));
        let loaded = match (weak_slot, stores) {
            (Some(_), true) => {
                let value = self.value(Ty::Optional).name;
                return self.emit(format!("store_weak %{value} to %{place}"));
            }
            (None, true) => {
                let value = self.owned(Ty::Optional);
                return self.emit(format!("store %{value} to [assign] %{place}"));
            }
            (Some(_), false) => self.define(format!("load_weak %{place}")),
            (None, false) => self.define(format!("load [copy] %{place}")),
        };
        self.add(loaded, Owned, Ty::Optional, None);
        if self.rng.bool() {
            let user = self
                .callees
                .iter()
                .find(|callee| callee.name == "useOptional");
            self.call(user.expect("it is always declared"));
        }
    }

    /// Ends something on which nothing depends.
    pub fn end(&mut self, live: Live) {
        self.forget(live.name);
        match live.kind {
            Owned => self.emit(format!("destroy_value %{}", live.name)),
            Borrow => self.emit(format!("end_borrow %{}", live.name)),
            Access => self.emit(format!("end_access %{}", live.name)),
            Temporary => self.empty(live),
            Guaranteed | Inout | ReadOnly | Shared => {}
        }
    }
}
