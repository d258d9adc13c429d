//! Runs passes over a module, with the verifier between them so that blame falls on the right one.

use std::collections::VecDeque;
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashSet;

use super::{Pass, Reach};
use crate::analysis::postorder_from;
use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Item, Module};
use crate::settings::{OptMode, Settings};
use crate::trace::{Editor, Narrator, Reason, Recorder, Step};
use crate::verify::verify_function;

type Problems = Rc<[Diagnostic]>;

/// A module on its way through the passes. Cloning it is cheap.
#[derive(Clone)]
pub struct Optimizer {
    pub module: Module,
    /// The verifier's findings, each with the revision of the function that they are about.
    findings: SecondaryMap<FuncId, Option<(u64, Problems)>>,
    superseded: Vec<FuncId>,
}

/// Why a pass does not run on a function.
enum Skipped<'a> {
    Invalid(&'a Diagnostic),
    OptedOut,
}

impl Reason for Skipped<'_> {
    fn sentence(&self, _: Narrator) -> String {
        match self {
            Skipped::Invalid(error) => format!(
                "The pass skips this function because it is not valid: {}.",
                error.message.trim_end_matches('.')
            ),
            Skipped::OptedOut => {
                "This function is marked `[Onone]`, so at `-O` the pass skips it.".into()
            }
        }
    }

    fn declines(&self) -> bool {
        true
    }
}

impl Optimizer {
    pub fn new(module: Module) -> Optimizer {
        Optimizer {
            module,
            findings: SecondaryMap::new(),
            superseded: Vec::new(),
        }
    }

    /// What the verifier finds in the function as it is now.
    pub fn problems(&mut self, id: FuncId) -> Problems {
        let current = self.module.func(id).function.revision;
        match &self.findings[id] {
            Some((verified, found)) if *verified == current => found.clone(),
            _ => {
                let found: Rc<[_]> = verify_function(&self.module, id).into();
                self.findings[id] = Some((current, found.clone()));
                found
            }
        }
    }

    /// Runs one pass on every function, and gives the steps for those that `records` picks.
    pub fn run(
        &mut self,
        pass: &Pass,
        settings: &Settings,
        records: impl Fn(FuncId) -> bool,
    ) -> Vec<(FuncId, Vec<Step>)> {
        let mut pending: VecDeque<_> = self.visiting_order(pass.reach).into();
        let mut traces = Vec::new();
        while let Some(id) = pending.pop_front() {
            let known = self.module.functions.len();
            let steps = self.run_on(id, pass, settings, records(id));
            traces.extend(records(id).then_some((id, steps)));
            (known..self.module.functions.len())
                .rev()
                .for_each(|added| pending.push_front(FuncId::new(added)));
        }
        self.erase_superseded();
        traces
    }

    /// Runs one pass on one function.
    pub fn run_on(
        &mut self,
        id: FuncId,
        pass: &Pass,
        settings: &Settings,
        records: bool,
    ) -> Vec<Step> {
        let trace = if records {
            Recorder::on()
        } else {
            Recorder::default()
        };
        let problems = self.problems(id);
        if let Some(error) = problems.iter().find(|problem| problem.is_error()) {
            trace.step(self.module.func(id), Skipped::Invalid(error));
        } else if pass.reach.respects_opt_out()
            && settings.opt_mode == OptMode::Speed
            && !self.module.func(id).optimizes(settings)
        {
            trace.step(self.module.func(id), Skipped::OptedOut);
        } else if self.module.func(id).entry().is_some() {
            let mut editor = Editor::new(&mut self.module, id, settings, &trace);
            (pass.run)(&mut editor);
            self.superseded.extend(editor.superseded);
        }
        trace.finish()
    }

    /// Erases each superseded function that nothing refers to and that other modules cannot see.
    fn erase_superseded(&mut self) {
        let module = &self.module;
        let is_local = |id: &FuncId| {
            let linkage = module.func(*id).function.linkage;
            linkage.is_some_and(|word| matches!(module.types.text(word), "private" | "shared"))
        };
        let erasable: FxHashSet<_> = self.superseded.drain(..).filter(is_local).collect();
        if erasable.is_empty() {
            return;
        }
        let mut references = SecondaryMap::<FuncId, u32>::new();
        let in_tables = module.tables.referenced.iter();
        (module.function_ids().flat_map(|id| referenced(module, id)))
            .chain(in_tables.filter_map(|&name| module.function_with(name)))
            .for_each(|id| references[id] += 1);
        let (mut pending, mut dead) = (Vec::from_iter(erasable.clone()), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if references[id] == 0 && erasable.contains(&id) && dead.insert(id) {
                pending.extend(referenced(module, id).inspect(|&callee| references[callee] -= 1));
            }
        }
        self.module.by_name.retain(|_, id| !dead.contains(id));
        (self.module.items).retain(|item| !matches!(item, Item::Function(id) if dead.contains(id)));
    }

    fn visiting_order(&self, reach: Reach) -> Vec<FuncId> {
        let module = &self.module;
        if reach != Reach::CalleesFirst {
            let mut order: Vec<_> = module.definitions().collect();
            if reach == Reach::ReverseOrder {
                order.reverse();
            }
            return order;
        }
        let mut order = postorder_from(module.definitions(), |id| referenced(module, id));
        order.retain(|&id| module.func(id).entry().is_some());
        order
    }
}

/// The functions that a function's body names.
fn referenced(module: &Module, id: FuncId) -> impl Iterator<Item = FuncId> {
    let body = module.func(id).body();
    body.globals().filter_map(|name| module.function_with(name))
}
