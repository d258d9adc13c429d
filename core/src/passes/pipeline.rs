//! Runs passes over a module, with the verifier between them so that blame falls on the right one.

use std::collections::VecDeque;
use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Pass, Reach};
use crate::analysis::postorder_from;
use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Module};
use crate::settings::Settings;
use crate::trace::{Editor, Narrator, Reason, Recorder, Step};
use crate::verify::verify_function;

type Problems = Rc<[Diagnostic]>;

/// A module on its way through the passes. Cloning it is cheap.
#[derive(Clone)]
pub struct Optimizer {
    pub module: Module,
    /// The verifier's findings, each with the revision of the function that they are about.
    findings: SecondaryMap<FuncId, Option<(u64, Problems)>>,
}

/// Why a pass does not run on a function.
struct Invalid<'a>(&'a Diagnostic);

impl Reason for Invalid<'_> {
    fn sentence(&self, _: Narrator) -> String {
        format!(
            "The pass skips this function because it is not valid: {}.",
            self.0.message.trim_end_matches('.')
        )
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
            trace.step(self.module.func(id), Invalid(error));
        } else if self.module.func(id).entry().is_some() {
            (pass.run)(&mut Editor::new(&mut self.module, id, settings, &trace));
        }
        trace.finish()
    }

    fn visiting_order(&self, reach: Reach) -> Vec<FuncId> {
        let module = &self.module;
        if reach != Reach::CalleesFirst {
            return module.definitions().collect();
        }
        let callees = |id| {
            let body = module.func(id).body();
            body.all_insts()
                .flat_map(|inst| body[inst].globals())
                .filter_map(|name| module.function_with(name))
        };
        let mut order = postorder_from(module.definitions(), callees);
        order.retain(|&id| module.func(id).entry().is_some());
        order
    }
}
