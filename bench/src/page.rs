//! The site in Chromium: its size, and how soon it answers. `bench/page.ts` takes the samples.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;

use crate::{
    Options, cache, in_project, median, optimizer, output_of, print_heading, print_row, sources,
};

/// Times are in milliseconds.
#[derive(Deserialize)]
struct Samples {
    visit: Visit,
    keystrokes: Vec<Keystroke>,
    files: Vec<FileSamples>,
}

#[derive(Deserialize)]
struct Keystroke {
    painted: f64,
    /// Between the graphs' layout and the frame that paints them.
    idle: f64,
}

/// Bytes after Brotli.
#[derive(Deserialize)]
struct Visit {
    shown: f64,
    all: f64,
}

#[derive(Deserialize)]
struct FileSamples {
    opening: Vec<f64>,
    /// Step, scrub, pan, zoom and type.
    gestures: [Gesture; 5],
    worker: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Gesture {
    frames: Vec<f64>,
    long_tasks: Vec<f64>,
}

/// `baselines` holds sil-opt's milliseconds for each file, if the optimizer row has run.
pub fn measure(options: &Options, baselines: &[f64]) -> Result<()> {
    let modules = cache("modules")?;
    let names = optimizer::prepare_files(&options.files, &modules)?;
    let mut node = Command::new("node");
    node.env("OSSA_SITE", site(options)?)
        .arg(script()?)
        .arg(options.runs.to_string())
        .args(names.iter().map(|name| modules.join(name)));
    let samples: Samples = serde_json::from_str(&output_of(&mut node)?)?;

    let columns = [
        "To the first graph",
        "With the worker",
        "Keystroke to painted graphs, median and 95th percentile",
        "The same, less the wait for their frame",
    ];
    let keys = samples.keystrokes;
    print_heading("A first visit", &columns);
    print_row(&[
        format!("{:.0} KB", samples.visit.shown / 1e3),
        format!("{:.0} KB", samples.visit.all / 1e3),
        spread(keys.iter().map(|key| key.painted).collect()),
        spread(keys.iter().map(|key| key.painted - key.idle).collect()),
    ]);

    let columns = [
        "File",
        "Opening",
        "Step",
        "Scrub",
        "Pan",
        "Zoom",
        "Type",
        "Tasks over 50 ms",
        "Worker",
        "Times faster than sil-opt",
    ];
    print_heading(
        "The page on large modules; each gesture as the median and 95th percentile of its frames",
        &columns,
    );
    for (index, (name, file)) in names.into_iter().zip(samples.files).enumerate() {
        let long_tasks: usize = file.gestures.iter().map(|each| each.long_tasks.len()).sum();
        let worker = median(file.worker);
        let ratio = baselines.get(index).map(|theirs| theirs / worker);
        let mut cells = vec![name, format!("{:.0} ms", median(file.opening))];
        cells.extend(file.gestures.map(|gesture| spread(gesture.frames)));
        cells.extend([
            long_tasks.to_string(),
            format!("{worker:.0} ms"),
            ratio.map_or("not measured".into(), |ratio| format!("{ratio:.1}")),
        ]);
        print_row(&cells);
    }
    Ok(())
}

fn spread(mut samples: Vec<f64>) -> String {
    samples.sort_by(f64::total_cmp);
    let high = samples[(samples.len() - 1) * 95 / 100];
    format!("{:.1}, {high:.1} ms", median(samples))
}

fn site(options: &Options) -> Result<PathBuf> {
    if let Some(site) = &options.site {
        return Ok(std::path::absolute(site)?);
    }
    let site = cache("site")?;
    output_of(
        Command::new(in_project("x"))
            .args(["build", "--dist"])
            .arg(&site),
    )?;
    Ok(site)
}

/// Compiled to a place from which Node finds the packages that it imports.
fn script() -> Result<PathBuf> {
    let script = in_project("node_modules/.cache/page.mjs");
    output_of(
        Command::new(in_project("node_modules/.bin/esbuild"))
            .args(["--bundle", "--format=esm", "--platform=node"])
            .args(["--packages=external", "--log-level=warning"])
            .arg(format!("--outfile={}", script.display()))
            .arg(sources().join("page.ts")),
    )?;
    Ok(script)
}
