//! The site in Chromium: its size, and how soon it answers. `bench/page.ts` takes the samples.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::{Options, cache, median, optimizer, output_of, print_heading, print_row, sources};

/// `baselines` holds sil-opt's milliseconds for each file, if the optimizer row has run.
pub fn measure(options: &Options, baselines: &[f64]) -> Result<()> {
    let (root, modules) = (sources().join(".."), cache("modules")?);
    let site = match &options.site {
        Some(site) => std::path::absolute(site)?,
        None => {
            let site = cache("site")?;
            output_of(
                Command::new(root.join("x"))
                    .args(["build", "--dist"])
                    .arg(&site),
            )?;
            site
        }
    };
    // Beside the packages that it imports.
    let script = root.join("node_modules/.cache/page.mjs");
    let mut esbuild = Command::new(root.join("node_modules/.bin/esbuild"));
    esbuild.args([
        "--bundle",
        "--format=esm",
        "--platform=node",
        "--packages=external",
        "--log-level=warning",
    ]);
    output_of(
        esbuild
            .arg(sources().join("page.ts"))
            .arg(format!("--outfile={}", script.display())),
    )?;
    let files = optimizer::prepare_files(&options.files, &modules)?;
    let mut node = Command::new("node");
    node.env("OSSA_SITE", site)
        .arg(script)
        .arg(options.runs.to_string());
    let results: Value = serde_json::from_str(&output_of(
        node.args(files.iter().map(|name| modules.join(name))),
    )?)?;

    let mut keystrokes = numbers(&results["first"]["keystrokes"]);
    keystrokes.sort_by(f64::total_cmp);
    print_heading(
        "The first example",
        &[
            "First visit, Brotli",
            "Keystroke to graphs, median",
            "95th percentile",
        ],
    );
    print_row(&[
        format!("{:.0} KB", number(&results["first"]["bytes"]) / 1e3),
        format!("{:.1} ms", median(keystrokes.clone())),
        format!("{:.1} ms", keystrokes[keystrokes.len() * 95 / 100]),
    ]);

    let columns = [
        "File",
        "To the first graph",
        "Step",
        "Scrub",
        "Pan",
        "Zoom",
        "Longest task",
        "Worker",
        "Times faster than sil-opt",
    ];
    print_heading(
        "Large modules; gestures in main-thread CPU time for each frame",
        &columns,
    );
    for (index, file) in items(&results["files"]).enumerate() {
        let longest = items(&file["gestures"])
            .map(|gesture| number(&gesture["longest"]))
            .fold(0.0, f64::max);
        let worker = median(numbers(&file["worker"]));
        let mut cells = vec![
            files[index].clone(),
            format!("{:.0} ms", median(numbers(&file["opening"]))),
        ];
        cells.extend(
            items(&file["gestures"]).map(|gesture| format!("{:.1} ms", number(&gesture["each"]))),
        );
        cells.push(if longest > 0.0 {
            format!("{longest:.0} ms")
        } else {
            "under 50 ms".into()
        });
        cells.push(format!("{worker:.0} ms"));
        cells.push(
            baselines
                .get(index)
                .map_or("not measured".into(), |theirs| {
                    format!("{:.1}", theirs / worker)
                }),
        );
        print_row(&cells);
    }
    Ok(())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

fn numbers(array: &Value) -> Vec<f64> {
    items(array).map(number).collect()
}
