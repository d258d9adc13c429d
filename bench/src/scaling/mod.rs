//! What ten times the input costs, natively, in CPU time and in heap.

mod shapes;

use std::hint::black_box;
use std::rc::Rc;

use cpu_time::ThreadTime;
use mimalloc::MiMalloc;
use ossa::import::{extract, log::Index};
use ossa::interpreter::{Ending, FUEL, Machine, Script};
use ossa::ir::{Func, Module};
use ossa::layout::{Node, Successor, layout};
use ossa::passes::{self, Optimizer, Pass};
use ossa::settings::{OptMode, Settings};
use ossa::syntax::{parse, print_module};
use ossa::verify::verify_function;
use peakmem_alloc::{PeakMemAlloc, PeakMemAllocTrait};
use shapes::{SHAPES, Shape};

use crate::{Options, median, print_heading, print_row};

/// As in `ossa-opt`.
#[global_allocator]
static HEAP: PeakMemAlloc<MiMalloc> = PeakMemAlloc::new(MiMalloc);

/// One size of one shape, in each form that some work starts from.
struct Input {
    text: String,
    log: String,
    module: Rc<Module>,
    verified: Optimizer,
    graphs: Vec<Vec<Node>>,
}

impl Input {
    fn new(shape: &Shape, size: usize) -> Input {
        let text = shape.text(size);
        let parsed = parse(&text);
        assert_eq!(parsed.diagnostics, []);
        let module = parsed.module;
        let mut verified = Optimizer::new(module.clone());
        for id in module.definitions() {
            assert_eq!(*verified.problems(id), []);
        }
        Input {
            text,
            log: shape.log(size),
            graphs: module
                .definitions()
                .map(|id| graph(module.func(id)))
                .collect(),
            module: Rc::new(module),
            verified,
        }
    }

    /// Gives whether the pass changed anything.
    fn optimize(&self, pass: &Pass, records: bool) -> bool {
        let settings = Settings {
            opt_mode: OptMode::Speed,
            ..Settings::default()
        };
        let mut optimizer = self.verified.clone();
        black_box(optimizer.run(pass, &settings, |_| records));
        let module = &optimizer.module;
        (module.definitions()).any(|id| module.func(id).function.is_changed())
    }

    fn interpret(&self) {
        for id in (0..).map_while(|number| self.module.function_named(&format!("f{number}"))) {
            let mut machine = Machine::new(self.module.clone(), id, Script::default(), FUEL);
            assert_eq!(machine.run().ending, Ending::Finished);
        }
    }
}

pub fn measure(options: &Options) {
    let is_chosen = |shape: &&Shape| {
        options.shapes.is_empty() || options.shapes.iter().any(|word| shape.name.contains(word))
    };
    for shape in SHAPES.iter().filter(is_chosen) {
        print_heading(
            &format!("Ten times the input: {}", shape.name),
            &[
                "Work",
                "Small",
                "Medium",
                "Large",
                "Times the time",
                "Times the memory",
            ],
        );
        let inputs = [1, 10, 100].map(|scale| Input::new(shape, shape.size * scale / 10));
        let row = |name: &str, work: &dyn Fn(&Input)| compare(options, name, &inputs, work);
        row("parser", &|it| _ = black_box(parse(&extract(&it.text).sil)));
        row("verifier", &|it| {
            (it.module.definitions()).for_each(|id| _ = black_box(verify_function(&it.module, id)))
        });
        for pass in passes::all() {
            let has_work = inputs[0].optimize(pass, false);
            assert!(has_work || !shape.has_all_work, "-{} is idle", pass.flag);
            let note = if has_work { "" } else { " (no change)" };
            row(&format!("-{}{note}", pass.flag), &|it| {
                _ = it.optimize(pass, false)
            });
        }
        row("all passes, traced", &|it| {
            passes::all().for_each(|pass| _ = it.optimize(pass, true))
        });
        row("printer", &|it| _ = black_box(print_module(&it.module)));
        row("layout", &|it| {
            (it.graphs.iter()).for_each(|nodes| _ = black_box(layout(nodes)))
        });
        row("interpreter", &Input::interpret);
        row("log import", &|it| {
            _ = black_box(Index::of(it.log.as_bytes()))
        });
    }
}

/// Prints one row. The sizes take turns, so that all meet the same machine and none a warm cache.
fn compare(options: &Options, name: &str, inputs: &[Input; 3], work: &dyn Fn(&Input)) {
    let (mut times, mut heaps) = ([const { Vec::new() }; 3], [0.0; 3]);
    for _ in 0..options.runs {
        for (size, input) in inputs.iter().enumerate() {
            HEAP.reset_peak_memory();
            let start = ThreadTime::now();
            work(input);
            times[size].push(start.elapsed().as_secs_f64() * 1e3);
            heaps[size] = HEAP.get_peak_memory() as f64;
        }
    }
    // The machine's speed drifts, so each ratio is taken within one turn.
    let time_steps = [0, 1].map(|size| {
        let turns = times[size].iter().zip(&times[size + 1]);
        median(turns.map(|(smaller, larger)| larger / smaller).collect())
    });
    let heap_steps = [0, 1].map(|size| heaps[size + 1] / heaps[size]);
    let mut cells = vec![name.to_owned()];
    cells.extend(times.map(|times| format!("{:.2} ms", median(times))));
    cells
        .extend([time_steps, heap_steps].map(|[first, second]| format!("{first:.1}, {second:.1}")));
    print_row(&cells);
}

/// The entry is the first block that a text names, so blocks' own numbers serve as nodes'.
fn graph(func: Func) -> Vec<Node> {
    let mut blocks: Vec<_> = func.blocks().collect();
    blocks.sort();
    let successor = |block: ossa::ir::Block| Successor {
        node: block.as_u32() as usize,
        label_width: 0,
    };
    let node = |block| Node {
        width: 400,
        height: 20 * func.rows(block).count() as i32,
        successors: func.successors(block).map(successor).collect(),
    };
    blocks.into_iter().map(node).collect()
}
