//! Each row measures both of its sides in one run, and prints medians and their ratio.

mod inputs;
mod layout;
mod optimizer;
mod page;
mod scaling;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

/// Times OSSA Lab against the tools it stands beside.
#[derive(Parser)]
#[command(bin_name = "./x bench")]
struct Options {
    /// SIL files for the optimizer and page rows, in place of the generated ones
    files: Vec<PathBuf>,
    /// Which rows to measure [default: all]
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Row>,
    /// The sizes of the layout row's graphs
    #[arg(long, value_delimiter = ',', default_value = "100,1000,5000")]
    blocks: Vec<usize>,
    /// Only the scaling row's shapes whose names hold one of these words
    #[arg(long, value_delimiter = ',')]
    shapes: Vec<String>,
    /// How many samples each median is taken from
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Seconds after which a layout engine is stopped
    #[arg(long, default_value_t = 120)]
    patience: u64,
    /// A command that runs Swift's tools, as in `LAUNCHER sil-opt FILE` [default: find them on PATH]
    #[arg(long, env = "SWIFT_LAUNCHER")]
    launcher: Option<PathBuf>,
    /// An ossa-opt to measure [default: build one]
    #[arg(long)]
    ossa_opt: Option<PathBuf>,
    /// A built site to measure [default: build one]
    #[arg(long)]
    site: Option<PathBuf>,
}

/// The optimizer comes first: a child's peak memory is never reported as less than its parent's.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Row {
    /// ossa-opt against sil-opt, whole process
    Optimizer,
    /// The graph layout in wasm against iongraph, Graphviz and dagre
    Layout,
    /// Ten times the input against itself
    Scaling,
    /// The site in Chromium, and its worker against sil-opt
    Page,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut baselines = Vec::new();
    let rows = Row::value_variants().iter();
    for row in rows.filter(|row| options.rows.is_empty() || options.rows.contains(row)) {
        match row {
            Row::Optimizer => baselines = optimizer::measure(&options)?,
            Row::Page => page::measure(&options, &baselines)?,
            Row::Layout => layout::measure(&options)?,
            Row::Scaling => scaling::measure(&options),
        }
    }
    Ok(())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Starts a Markdown table.
fn print_heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}

fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

fn sources() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn in_project(path: impl AsRef<Path>) -> PathBuf {
    sources().join("..").join(path)
}

/// A folder outside the checkout that lasts between runs.
fn cache(name: &str) -> Result<PathBuf> {
    let root = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let root = root.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = root
        .context("there is no home folder")?
        .join("ossa-lab/bench")
        .join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    let text = String::from_utf8(output.stdout)?;
    ensure!(output.status.success(), "{command:?} failed\n{text}");
    Ok(text)
}

/// Builds with Cargo, and returns the last file that it made.
fn build(arguments: &[&str]) -> Result<PathBuf> {
    eprintln!("Building {}", arguments.join(" "));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--quiet",
        "--message-format=json-render-diagnostics",
    ]);
    let messages = output_of(cargo.args(arguments).current_dir(sources()))?;
    let artifact = messages.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        Some(PathBuf::from(message["filenames"][0].as_str()?))
    });
    artifact.context("Cargo built nothing")
}
