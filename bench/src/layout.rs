//! Our layout in wasm against iongraph, Graphviz and dagre, each in its own Node process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{
    Options, build, cache, in_project, inputs, median, output_of, print_heading, print_row, sources,
};

const ENGINES: [&str; 4] = ["ossa", "iongraph", "dot", "dagre"];

pub fn measure(options: &Options) -> Result<()> {
    let folder = install_engines()?;
    let wasm = build(&[
        "--profile=site",
        "-p",
        "ossa-bench",
        "--lib",
        "--target",
        "wasm32-unknown-unknown",
    ])?;
    let mut wasm_opt = Command::new("wasm-opt");
    wasm_opt.arg("-Os").args(site_wasm_options()?);
    output_of(wasm_opt.arg(wasm).arg("-o").arg(folder.join("layout.wasm")))?;

    print_heading(
        "Graph layout",
        &[
            &["Blocks"],
            &ENGINES[..],
            &["Times faster than the fastest"],
        ]
        .concat(),
    );
    for &size in &options.blocks {
        let blocks = inputs::control_flow(size);
        fs::write(folder.join("graph.json"), serde_json::to_vec(&blocks)?)?;
        let mut cells = vec![blocks.len().to_string()];
        let mut times = Vec::new();
        for engine in ENGINES {
            let time = time(engine, &folder, options)?;
            cells.push(time.map_or(format!("over {} s", options.patience), |time| {
                format!("{time:.3} ms")
            }));
            times.push(time);
        }
        let fastest = times[1..].iter().flatten().copied().reduce(f64::min);
        let ratio = fastest
            .zip(times[0])
            .map(|(theirs, ours)| format!("{:.1}", theirs / ours));
        cells.push(ratio.unwrap_or("unknown".to_owned()));
        print_row(&cells);
    }
    Ok(())
}

fn site_wasm_options() -> Result<Vec<String>> {
    let page = fs::read_to_string(in_project("web/index.html"))?;
    let (options, _) = page
        .split_once("data-wasm-opt-params=\"")
        .and_then(|(_, rest)| rest.split_once('"'))
        .context("web/index.html gives no options for wasm-opt")?;
    Ok(options.split_whitespace().map(str::to_owned).collect())
}

/// The median in milliseconds, unless one layout took longer than our patience.
fn time(engine: &str, folder: &Path, options: &Options) -> Result<Option<f64>> {
    let mut node = Command::new("node");
    // iongraph and dagre recurse as deep as the graph is long.
    node.args(["--stack-size=7000", "layout.mjs", engine])
        .current_dir(folder);
    node.args([options.runs.to_string(), options.patience.to_string()]);
    let samples: Vec<f64> = serde_json::from_str(&output_of(&mut node)?)?;
    Ok((!samples.is_empty()).then(|| median(samples)))
}

fn install_engines() -> Result<PathBuf> {
    let folder = cache("layout")?;
    eprintln!(
        "Installing the other layout engines in {}",
        folder.display()
    );
    for file in ["package.json", "tsconfig.json", "layout.mts"] {
        fs::copy(sources().join("baselines").join(file), folder.join(file))?;
    }
    let npm =
        |arguments: &[&str]| output_of(Command::new("npm").args(arguments).current_dir(&folder));
    npm(&[
        "install",
        "--prefer-offline",
        "--no-audit",
        "--no-fund",
        "--omit=peer",
        "--ignore-scripts",
    ])?;
    npm(&["exec", "--no", "tsc"])?;
    Ok(folder)
}
