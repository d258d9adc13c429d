//! The one model behind lifetimes, scopes and memory.
//!
//! A *cell* is full or empty: a value is alive, a scope is open, a field is initialized. All start
//! empty. An *event* at a row needs its cell in some state, and then may fill or drain it. A *breach*
//! is an event that some path reaches in the other state. One forward pass follows all cells at once.

mod states;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::Verifier;
use super::finding::Search;
use crate::ir::{Block, Row};
use states::{State, States};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    Full,
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    Keep,
    Fill,
    Drain,
    /// Something unknown happens, after which the cell meets any need.
    Forget,
}

#[derive(Clone, Copy)]
pub(super) struct Event<T> {
    pub cell: u32,
    pub row: Row,
    pub need: Need,
    pub effect: Effect,
    /// What the caller wants to know when it explains a breach.
    pub about: T,
}

#[derive(Clone, Copy)]
pub(super) struct Breach {
    pub event: usize,
    pub on_every_path: bool,
}

/// How a cell came to be in a state.
pub(super) struct Trail {
    /// `None` if it has been empty since the entry.
    pub cause: Option<usize>,
    pub path: Vec<Block>,
}

/// Events at one row happen in the order that they were added.
pub(super) struct Flow<'v, T> {
    verifier: &'v Verifier<'v>,
    cells: u32,
    pub events: Vec<Event<T>>,
    /// The events in the order of their rows; `starts` gives each row's first place in it.
    by_row: Vec<u32>,
    starts: Vec<u32>,
}

impl<'v, T: Copy> Flow<'v, T> {
    pub fn new(verifier: &'v Verifier<'v>) -> Self {
        Flow {
            verifier,
            cells: 0,
            events: Vec::new(),
            by_row: Vec::new(),
            starts: Vec::new(),
        }
    }

    pub fn new_cell(&mut self) -> u32 {
        self.cells += 1;
        self.cells - 1
    }

    pub fn add(&mut self, cell: u32, row: impl Into<Row>, need: Need, effect: Effect, about: T) {
        self.events.push(Event {
            cell,
            row: row.into(),
            need,
            effect,
            about,
        });
    }

    fn row_number(&self, row: Row) -> usize {
        match row {
            Row::Inst(inst) => inst.index(),
            Row::Label(block) => self.verifier.func.inst_capacity() + block.index(),
        }
    }

    fn sort_by_row(&mut self) {
        let func = self.verifier.func;
        let mut starts = vec![0; func.inst_capacity() + func.block_capacity() + 1];
        for event in &self.events {
            starts[self.row_number(event.row)] += 1;
        }
        for number in 1..starts.len() {
            starts[number] += starts[number - 1];
        }
        self.by_row = vec![0; self.events.len()];
        for (index, event) in self.events.iter().enumerate().rev() {
            let start = &mut starts[self.row_number(event.row)];
            *start -= 1;
            self.by_row[*start as usize] = index as u32;
        }
        self.starts = starts;
    }

    fn at(&self, row: Row) -> impl DoubleEndedIterator<Item = usize> {
        let number = self.row_number(row);
        let places = self.starts[number] as usize..self.starts[number + 1] as usize;
        self.by_row[places].iter().map(|&event| event as usize)
    }

    /// The breaches in reachable blocks, each after those that dominate it. Add no event afterwards.
    pub fn solve(&mut self) -> Vec<Breach> {
        if self.events.is_empty() {
            return Vec::new();
        }
        self.sort_by_row();
        let Verifier { func, order, .. } = self.verifier;
        let mut entering: SecondaryMap<Block, Option<States>> = SecondaryMap::new();
        let mut breaches: SecondaryMap<Block, Vec<Breach>> = SecondaryMap::new();
        entering.resize(func.block_capacity());
        let (mut stale, mut stale_count) = (EntitySet::new(), 1);
        entering[order[0]] = Some(States::new(self.cells));
        stale.insert(order[0]);
        for &block in order.iter().cycle() {
            if stale_count == 0 {
                break;
            }
            if !stale.remove(block) {
                continue;
            }
            stale_count -= 1;
            let mut states = entering[block].clone().expect("a stale block has states");
            let found = self.run(block, &mut states);
            // States only widen, so a block that has a breach keeps it.
            if !found.is_empty() {
                breaches[block] = found;
            }
            for next in func.successors(block) {
                let changed = match &mut entering[next] {
                    Some(known) => known.join(&states),
                    unseen => unseen.replace(states.clone()).is_none(),
                };
                stale_count += usize::from(changed && stale.insert(next));
            }
        }
        let in_order = order.iter().flat_map(|&block| &breaches[block]);
        in_order.copied().collect()
    }

    fn run(&self, block: Block, states: &mut States) -> Vec<Breach> {
        let mut breaches = Vec::new();
        self.verifier.func.rows(block).for_each(|row| {
            for index in self.at(row) {
                let event = &self.events[index];
                let state = states.get(event.cell);
                let (is_wrong, may_be_right) = match event.need {
                    Need::Nothing => (false, true),
                    Need::Full => (state.may_be_empty, state.may_be_full),
                    Need::Empty => (state.may_be_full, state.may_be_empty),
                };
                if is_wrong {
                    breaches.push(Breach {
                        event: index,
                        on_every_path: !may_be_right,
                    });
                }
                let next = State {
                    may_be_full: event.effect == Effect::Fill,
                    may_be_empty: event.effect == Effect::Drain,
                };
                if event.effect != Effect::Keep && next != state {
                    states.set(event.cell, next);
                }
            }
        });
        breaches
    }

    /// A shortest way to `event` from one with the effect `wanted`, with no other change in between.
    pub fn trail(&self, event: usize, wanted: Effect) -> Option<Trail> {
        let Event { cell, .. } = self.events[event];
        self.search_back(
            event,
            |_, _| true,
            |earlier| match earlier {
                None => Some(wanted == Effect::Drain),
                Some(earlier) if earlier.cell != cell || earlier.effect == Effect::Keep => None,
                Some(earlier) => Some(earlier.effect == wanted),
            },
        )
    }

    /// Looks back from `event` along the edges that `may_cross` allows. `judge` sees each earlier
    /// event, and `None` for the entry: it accepts it, abandons that path, or passes with `None`.
    pub fn search_back(
        &self,
        event: usize,
        may_cross: impl Fn(Block, Block) -> bool,
        mut judge: impl FnMut(Option<&Event<T>>) -> Option<bool>,
    ) -> Option<Trail> {
        let Verifier {
            func, dominators, ..
        } = self.verifier;
        let start = self.events[event].row;
        let mut search = Search::from(func.block_of_row(start));
        let mut is_first = true;
        while let Some(block) = search.next_block() {
            let bottom = match is_first {
                true => start,
                false => func.last(block).map_or(Row::Label(block), Row::Inst),
            };
            let rows = std::iter::successors(Some(bottom), |&row| match row {
                Row::Inst(inst) => Some(func.row_above(func.before(inst))),
                Row::Label(_) => None,
            });
            let verdict = rows
                .flat_map(|row| self.at(row).rev())
                .skip_while(|&other| is_first && other != event)
                .skip(usize::from(is_first))
                .find_map(|other| Some((Some(other), judge(Some(&self.events[other]))?)))
                .or_else(|| Some((None, (Some(block) == func.entry()).then(|| judge(None))??)));
            match verdict {
                Some((cause, true)) => {
                    let path = if is_first {
                        vec![block]
                    } else {
                        search.path(block)
                    };
                    return Some(Trail { cause, path });
                }
                Some((_, false)) => {}
                None => {
                    let crossed = func
                        .predecessors(block)
                        .filter(|&from| dominators.is_reachable(from) && may_cross(from, block));
                    search.reach(block, crossed);
                }
            }
            is_first = false;
        }
        None
    }

    /// A trail's path, led in from where its cell was last filled if the trail starts at a drain.
    pub fn whole_path(&self, trail: Trail) -> Vec<Block> {
        let drain = trail
            .cause
            .filter(|&cause| self.events[cause].effect == Effect::Drain);
        let lead = drain.and_then(|drain| self.trail(drain, Effect::Fill));
        let mut path = lead.map_or_else(Vec::new, |lead| lead.path);
        path.pop();
        path.extend(trail.path);
        path
    }
}
