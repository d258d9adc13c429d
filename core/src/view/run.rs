//! Runs no more of a pipeline than the function in view needs.

use super::Query;
use crate::ir::{Func, FuncId, Module};
use crate::passes::{self, Optimizer, Pass, Reach};
use crate::settings::Settings;
use crate::trace::Step;

pub struct Runs {
    settings: Settings,
    /// The whole module before each pass, as far as any pass has needed all of it. The first is the input.
    whole: Vec<Optimizer>,
    /// The function last asked about, and the states that follow the last needed one of `whole`.
    /// They are right for that function alone.
    own: Option<(FuncId, Vec<Optimizer>)>,
}

/// A link may name a pass that this version lacks; it then changes nothing.
fn pass_at(settings: &Settings, stage: usize) -> Option<&'static Pass> {
    passes::find(settings.passes.get(stage)?)
}

fn revision(state: &Optimizer, id: FuncId) -> u64 {
    state.module.func(id).function.revision
}

fn states_of(own: &mut Option<(FuncId, Vec<Optimizer>)>, id: FuncId) -> &mut Vec<Optimizer> {
    own.take_if(|(of, _)| *of != id);
    &mut own.get_or_insert((id, Vec::new())).1
}

impl Runs {
    pub fn new(input: Optimizer) -> Runs {
        Runs {
            settings: Settings::default(),
            whole: vec![input],
            own: None,
        }
    }

    pub fn input(&self) -> &Module {
        &self.whole[0].module
    }

    /// The one asked for; else the first with an error, the first that the pass changes, or the longest.
    pub fn choose_function(&mut self, query: &Query) -> Option<FuncId> {
        let ids: Vec<_> = self.input().definitions().collect();
        let named = query
            .function
            .as_deref()
            .and_then(|name| self.input().function_named(name));
        named
            .filter(|id| ids.contains(id))
            .or_else(|| {
                ids.iter().copied().find(|&id| {
                    self.whole[0]
                        .problems(id)
                        .iter()
                        .any(|found| found.is_error())
                })
            })
            .or_else(|| self.first_changed_or_longest(query, &ids))
    }

    /// The longest function costs most to try, so it is tried only if that can affect the choice.
    fn first_changed_or_longest(&mut self, query: &Query, ids: &[FuncId]) -> Option<FuncId> {
        let size = |&index: &usize| self.input().func(ids[index]).inst_capacity();
        let longest = (0..ids.len()).rev().max_by_key(size)?;
        let mut first_of = |ids| self.first_changed(&query.settings, query.stage, ids);
        first_of(&ids[..longest])
            .or_else(|| {
                let later = first_of(&ids[longest + 1..])?;
                first_of(&ids[longest..=longest]).or(Some(later))
            })
            .or(Some(ids[longest]))
    }

    fn first_changed(
        &mut self,
        settings: &Settings,
        stage: usize,
        ids: &[FuncId],
    ) -> Option<FuncId> {
        let pass = pass_at(settings, stage)?;
        let whole = Self::whole_stages(settings);
        let mut ids = ids.iter().copied();
        if stage < whole {
            self.whole_before(settings, stage + 1);
            let [before, after] = [&self.whole[stage], &self.whole[stage + 1]];
            return ids.find(|&id| revision(before, id) != revision(after, id));
        }
        let mut state = self.whole_before(settings, whole).clone();
        ids.find(|&id| {
            for earlier in (whole..stage).filter_map(|stage| pass_at(settings, stage)) {
                state.run_on(id, earlier, settings, false);
            }
            let before = revision(&state, id);
            state.run_on(id, pass, settings, false);
            before != revision(&state, id)
        })
    }

    fn whole_before(&mut self, settings: &Settings, stage: usize) -> &Optimizer {
        if self.settings != *settings {
            (self.settings, self.own) = (settings.clone(), None);
            self.whole.truncate(1);
        }
        for next in self.whole.len() - 1..stage {
            let mut state = self.whole[next].clone();
            pass_at(settings, next).map(|pass| state.run(pass, settings, |_| false));
            self.whole.push(state);
        }
        &self.whole[stage]
    }

    /// How many passes must run on every function, because they or a later one read other bodies.
    fn whole_stages(settings: &Settings) -> usize {
        let reads_others = |&stage: &usize| {
            pass_at(settings, stage).is_some_and(|pass| pass.reach != Reach::OwnBody)
        };
        (0..settings.passes.len())
            .rfind(reads_others)
            .map_or(0, |last| last + 1)
    }

    /// The state before `stage`, right for `id` at least.
    fn before(&mut self, settings: &Settings, stage: usize, id: FuncId) -> &mut Optimizer {
        let whole = Self::whole_stages(settings);
        self.whole_before(settings, whole.min(stage));
        if stage <= whole {
            return &mut self.whole[stage];
        }
        let own = states_of(&mut self.own, id);
        for next in whole + own.len()..stage {
            let mut state = own.last().unwrap_or(&self.whole[whole]).clone();
            pass_at(settings, next).map(|pass| state.run_on(id, pass, settings, false));
            own.push(state);
        }
        &mut own[stage - whole - 1]
    }

    /// For each pass, whether it changes the function.
    pub fn changes(&mut self, settings: &Settings, id: FuncId) -> Vec<bool> {
        let mut at = |stage| revision(self.before(settings, stage, id), id);
        (0..settings.passes.len())
            .map(|stage| at(stage) != at(stage + 1))
            .collect()
    }

    /// The states before and after one pass, and its steps on one function.
    pub fn record(
        &mut self,
        settings: &Settings,
        stage: usize,
        id: FuncId,
    ) -> (Optimizer, Optimizer, Vec<Step>) {
        let before = self.before(settings, stage.min(settings.passes.len()), id);
        // Verified here, the function is not verified again in each copy.
        before.problems(id);
        let before = before.clone();
        let mut after = before.clone();
        let steps = match pass_at(settings, stage) {
            None => Vec::new(),
            Some(pass) if pass.reach == Reach::OwnBody => after.run_on(id, pass, settings, true),
            Some(pass) => after
                .run(pass, settings, |each| each == id)
                .into_iter()
                .flat_map(|(_, steps)| steps)
                .collect(),
        };
        after.problems(id);
        // The next pass starts from here, so this one need not run a second time.
        if let Some(done) = stage.checked_sub(Self::whole_stages(settings)) {
            let own = states_of(&mut self.own, id);
            own.extend((own.len() == done).then(|| after.clone()));
        }
        (before, after, steps)
    }

    /// The whole module before one pass, and after it.
    pub fn around(&mut self, settings: &Settings, stage: usize) -> (Module, Module) {
        let mut at = |stage: usize| {
            self.whole_before(settings, stage.min(settings.passes.len()))
                .module
                .clone()
        };
        (at(stage), at(stage.saturating_add(1)))
    }
}

/// One function at any step of a trace.
pub struct Replay {
    pub module: Module,
    pub id: FuncId,
    pub steps: Vec<Step>,
    pub done: usize,
}

impl Replay {
    pub fn at_end(module: Module, id: FuncId, steps: Vec<Step>) -> Replay {
        Replay {
            module,
            id,
            done: steps.len(),
            steps,
        }
    }

    pub fn func(&self) -> Func<'_> {
        self.module.func(self.id)
    }

    pub fn seek(&mut self, done: usize) {
        let done = done.min(self.steps.len());
        let edits = |range: std::ops::Range<usize>| {
            self.steps
                .get(range)
                .into_iter()
                .flatten()
                .flat_map(|step| &step.edits)
        };
        let body = &mut self.module.function_mut(self.id).body;
        edits(self.done..done).for_each(|edit| body.apply(edit));
        edits(done..self.done)
            .rev()
            .for_each(|edit| body.apply(&edit.inverse()));
        self.done = done;
    }
}
