//! What ten times the input costs, natively, in time and in heap.

use std::hint::black_box;
use std::time::Instant;

use ossa::import::{extract, log::Index};
use ossa::layout::{Node, Successor, layout};
use ossa::passes::{self, Optimizer};
use ossa::settings::{OptMode, Settings};
use ossa::syntax::parse;
use ossa::verify::verify_function;
use peak_alloc::PeakAlloc;

use crate::{Options, inputs, median, print_heading, print_row};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

pub fn measure(options: &Options) {
    print_heading(
        "Ten times the input",
        &[
            "Work",
            "Small",
            "Large",
            "Times the time",
            "Times the memory",
        ],
    );
    compare(
        options,
        "layout",
        |scale| nodes(1000 * scale),
        |nodes| layout(nodes),
    );

    // Each shape turns a scale into a number of functions and the blocks in each.
    type Shape = fn(usize) -> (usize, usize);
    let shapes: [(&str, Shape); 2] = [
        ("more functions", |scale| (100 * scale, 10)),
        ("one longer function", |scale| (1, 1000 * scale)),
    ];
    for (shape, size) in shapes {
        let module = |scale| inputs::module(size(scale).0, size(scale).1).collect::<String>();
        let log = |scale| inputs::log(size(scale).0, size(scale).1);
        compare(
            options,
            &format!("finding the SIL, {shape}"),
            module,
            |text| extract(text).sil.len(),
        );
        optimizer_rows(options, shape, module);
        compare(options, &format!("log import, {shape}"), log, |text| {
            Index::of(text.as_bytes())
        });
    }
}

fn optimizer_rows(options: &Options, shape: &str, text: impl Fn(usize) -> String + Copy) {
    let row = |work: &str| format!("{work}, {shape}");
    let read = |scale| parse(&text(scale)).module;
    compare(options, &row("parser"), text, |text| parse(text).module);
    compare(options, &row("verifier"), read, |module| {
        module
            .definitions()
            .map(|id| verify_function(module, id).len())
            .sum::<usize>()
    });

    let verified = |scale| {
        let mut optimizer = Optimizer::new(read(scale));
        for id in optimizer.module.definitions().collect::<Vec<_>>() {
            assert!(
                optimizer.problems(id).iter().all(|found| !found.is_error()),
                "the input is valid"
            );
        }
        optimizer
    };
    let settings = Settings {
        opt_mode: OptMode::Speed,
        ..Settings::default()
    };
    for pass in passes::all() {
        let run = |optimizer: &Optimizer, records: bool| {
            optimizer.clone().run(pass, &settings, |_| records)
        };
        compare(
            options,
            &row(&format!("-{}", pass.flag)),
            verified,
            |optimizer| run(optimizer, false),
        );
        if pass.flag == "copy-propagation" {
            compare(options, &row("its trace"), verified, |optimizer| {
                run(optimizer, true)
            });
        }
    }
}

/// Prints one row. Making the input is not measured.
fn compare<Input, Output>(
    options: &Options,
    name: &str,
    make: impl Fn(usize) -> Input,
    work: impl Fn(&Input) -> Output,
) {
    let [(small_time, small_heap), (large_time, large_heap)] = [1, 10].map(|scale| {
        let input = make(scale);
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage();
        black_box(work(&input));
        let heap = HEAP.peak_usage() - before;
        let times = (0..options.runs).map(|_| {
            let start = Instant::now();
            black_box(work(&input));
            start.elapsed().as_secs_f64() * 1e3
        });
        (median(times.collect()), heap)
    });
    print_row(&[
        name.to_owned(),
        format!("{small_time:.2} ms"),
        format!("{large_time:.2} ms"),
        format!("{:.1}", large_time / small_time),
        match large_heap {
            0 => "none used".to_owned(),
            _ => format!("{:.1}", large_heap as f64 / small_heap as f64),
        },
    ]);
}

fn nodes(size: usize) -> Vec<Node> {
    let node = |block: inputs::Block| Node {
        width: block.width,
        height: block.height,
        successors: block
            .successors
            .iter()
            .map(|&node| Successor {
                node,
                label_width: 0,
            })
            .collect(),
    };
    inputs::control_flow(size).into_iter().map(node).collect()
}
