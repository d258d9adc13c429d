//! Memory lifetime: each field is initialized when it is read or destroyed, and vacant when it is
//! initialized or given back.
//!
//! Swift checks stack slots, indirect arguments and yielded addresses, as long as it understands every
//! use. The same rules give warnings for what boxes and class properties hold.

mod explain;
mod heap;
mod places;
mod touches;

use super::Verifier;
use super::flow::{Effect, Flow, Need};
use crate::ir::{Block, Flag, Inst, Opcode, Row, Use, Value};
use crate::types::Convention;
use heap::Heap;
use places::Places;
use touches::{Demand, Touch};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Slot,
    Argument(Convention),
    Yielded,
    Heap,
}

/// One field's cell.
#[derive(Clone, Copy)]
struct Cell {
    root: Value,
    origin: Origin,
    address: Value,
    is_remainder: bool,
    /// Whether the memory has no other cell.
    is_whole: bool,
}

#[derive(Clone, Copy)]
struct About {
    touch: Touch,
    /// `None` for what a convention or an allocation does.
    operand: Option<Use>,
}

pub(super) struct Memory<'v> {
    verifier: &'v Verifier<'v>,
    flow: Flow<'v, About>,
    cells: Vec<Cell>,
    places: Places,
    heap: Heap,
}

impl<'v> Memory<'v> {
    #[inline(never)]
    pub fn new(verifier: &'v Verifier) -> Self {
        let func = verifier.func;
        let mut memory = Memory {
            verifier,
            flow: Flow::new(verifier),
            cells: Vec::new(),
            places: Places::default(),
            heap: Heap::default(),
        };
        let own = func.signature().expect("the structure is sound");
        for (index, (argument, passed)) in func
            .arguments(verifier.order[0])
            .zip(&own.arguments)
            .enumerate()
        {
            let is_error = own.error.is_some_and(|error| error.convention.is_out())
                && index + 1 == own.indirect_results;
            memory.follow_argument(argument, passed.convention, is_error);
        }
        memory
    }

    #[inline(never)]
    pub fn visit(&mut self, block: Block) {
        let func = self.verifier.func;
        for inst in func.insts(block) {
            match func.opcode(inst) {
                // Whether such a slot is initialized depends on conditions that only run time knows.
                Opcode::AllocStack if !func[inst].has(Flag::DynamicLifetime) => self.follow(
                    &func[inst].results,
                    Origin::Slot,
                    &[Touch::new(inst, Demand::Nothing, Effect::Drain)],
                ),
                Opcode::BeginApply => self.follow_yields(inst),
                Opcode::ProjectBox | Opcode::RefElementAddr => self.heap.add(func, inst),
                _ => {}
            }
        }
    }

    #[inline(never)]
    pub fn finish(mut self) {
        self.follow_heap();
        self.explain_breaches();
    }

    fn follow_argument(&mut self, argument: Value, convention: Convention, is_error: bool) {
        use Convention::*;
        let (verifier, func) = (self.verifier, self.verifier.func);
        if !matches!(convention, In | InGuaranteed | Inout | Out) || !func.is_address(argument) {
            return;
        }
        let start = if convention == Out {
            Effect::Drain
        } else {
            Effect::Fill
        };
        let mut duties = vec![Touch::new(
            Row::Label(verifier.order[0]),
            Demand::Nothing,
            start,
        )];
        for &exit in &verifier.exits {
            let throws = matches!(func.opcode(exit), Opcode::Throw | Opcode::ThrowAddr);
            let is_handed_back = match convention {
                Out => throws == is_error,
                _ => convention != In,
            };
            let demand = if is_handed_back {
                Demand::Read
            } else {
                Demand::Vacant
            };
            duties.push(Touch::new(exit, demand, Effect::Keep));
        }
        self.follow(&[argument], Origin::Argument(convention), &duties);
    }

    fn follow_yields(&mut self, call: Inst) {
        let func = self.verifier.func;
        let (Some(callee), Some(token)) = (func.callee_signature(call), func.coroutine_token(call))
        else {
            return;
        };
        for (&address, yielded) in func[call].results.iter().zip(&callee.yields) {
            if func.is_address(address) {
                let demand = if yielded.convention.consumes() {
                    Demand::Vacant
                } else {
                    Demand::Destroy
                };
                let ends = func.users(token).filter(|&end| {
                    matches!(func.opcode(end), Opcode::EndApply | Opcode::AbortApply)
                });
                let mut duties = vec![Touch::new(call, Demand::Nothing, Effect::Fill)];
                duties.extend(ends.map(|end| Touch::new(end, demand, Effect::Drain)));
                self.follow(&[address], Origin::Yielded, &duties);
            }
        }
    }

    /// `addresses` all name one piece of memory, and `duties` are about the whole of it.
    fn follow(&mut self, addresses: &[Value], origin: Origin, duties: &[Touch]) {
        if self.places.split(self.verifier, addresses).is_none() {
            return;
        }
        let (first_cell, first_event) = (self.cells.len() as u32, self.flow.events.len());
        for leaf in &self.places.leaves {
            self.flow.new_cell();
            self.cells.push(Cell {
                root: addresses[0],
                origin,
                address: leaf.address,
                is_remainder: leaf.is_remainder,
                is_whole: self.places.leaves.len() == 1,
            });
        }
        // An instruction reads its sources before it writes.
        self.places.uses.sort_by_key(|(operand, _)| operand.index);
        for index in 0..self.places.uses.len() {
            let (operand, place) = self.places.uses[index];
            let Some(touches) = self.verifier.touches(operand) else {
                return self.flow.events.truncate(first_event);
            };
            for touch in touches {
                self.add(
                    first_cell,
                    place,
                    About {
                        touch,
                        operand: Some(operand),
                    },
                );
            }
        }
        for &touch in duties {
            self.add(
                first_cell,
                0,
                About {
                    touch,
                    operand: None,
                },
            );
        }
    }

    fn add(&mut self, first_cell: u32, place: usize, about: About) {
        let Touch {
            row,
            demand,
            effect,
            ..
        } = about.touch;
        for index in self.places.places[place].leaves.clone() {
            let need = match (demand, self.places.leaves[index].has_ownership) {
                (Demand::Read | Demand::ReadByCallee, _) | (Demand::Destroy, true) => Need::Full,
                (Demand::Vacant, true) => Need::Empty,
                _ => Need::Nothing,
            };
            // Memory that holds `nil` or the like is initialized and needs no destroy: it meets any need.
            let holds_nothing =
                about.touch.stores_trivial && self.places.leaves[index].has_ownership;
            let effect = if holds_nothing && effect == Effect::Fill {
                Effect::Forget
            } else {
                effect
            };
            self.flow
                .add(first_cell + index as u32, row, need, effect, about);
        }
    }
}
