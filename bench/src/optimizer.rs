//! `ossa-opt` against `sil-opt`: the time and peak memory of the whole process.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::{Options, build, cache, inputs, median, print_heading, print_row};

const FLAGS: [&str; 4] = [
    "-enable-sil-verify-all",
    "-allocbox-to-stack",
    "-destroy-addr-hoisting",
    "-copy-propagation",
];

struct Sample {
    milliseconds: f64,
    megabytes: f64,
    succeeded: bool,
}

/// Returns sil-opt's milliseconds for each file.
pub fn measure(options: &Options) -> Result<Vec<f64>> {
    // A launcher may see only the folder that it is started in.
    let folder = cache("modules")?;
    let launcher = options.launcher.as_deref().map(locate).transpose()?;
    let swift_tool = |tool: &str| {
        let mut command = Command::new(launcher.as_deref().unwrap_or(Path::new(tool)));
        command
            .args(launcher.as_ref().map(|_| tool))
            .current_dir(&folder);
        command
    };
    if !sample(swift_tool("sil-opt").arg("--version")).is_ok_and(|sample| sample.succeeded) {
        println!("\nThe optimizer row is left out: put sil-opt on PATH, or name a --launcher.");
        return Ok(Vec::new());
    }
    let ossa_opt = match &options.ossa_opt {
        Some(path) => locate(path)?,
        None => build(&["--release", "-p", "ossa", "--bin", "ossa-opt"])?,
    };
    // Asked for a tool that is not there, a launcher does all of its own work and none of Swift's.
    let mut set_up = 0.0;
    if launcher.is_some() {
        let samples =
            (0..options.runs).map(|_| Ok(sample(&mut swift_tool("no-such-tool"))?.milliseconds));
        set_up = median(samples.collect::<Result<_>>()?);
    }

    print_heading(
        &format!(
            "`{}`, less {set_up:.1} ms of launcher for sil-opt",
            FLAGS.join(" ")
        ),
        &[
            "File",
            "ossa-opt",
            "sil-opt",
            "Times faster",
            "Share of the memory",
        ],
    );
    let mut baselines = Vec::new();
    for name in prepare_files(&options.files, &folder)? {
        let module = name.split('.').next().unwrap_or(&name);
        let mut commands = [Command::new(&ossa_opt), swift_tool("sil-opt")];
        for command in &mut commands {
            command
                .current_dir(&folder)
                .args(FLAGS)
                .args(["-module-name", module, &name]);
        }
        // Taking turns exposes both to the same noise. The first turn only warms the file cache.
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..=options.runs {
            for (command, samples) in commands.iter_mut().zip(&mut samples) {
                let sample = sample(command)?;
                ensure!(sample.succeeded, "{command:?} failed");
                samples.push(sample);
            }
        }
        let [(our_time, our_memory), (their_time, their_memory)] = samples.map(|samples| {
            let of = |figure: fn(&Sample) -> f64| median(samples[1..].iter().map(figure).collect());
            (
                of(|sample| sample.milliseconds),
                of(|sample| sample.megabytes),
            )
        });
        let their_time = their_time - set_up;
        baselines.push(their_time);
        print_row(&[
            name,
            format!("{our_time:.1} ms, {our_memory:.0} MB"),
            format!("{their_time:.1} ms, {their_memory:.0} MB"),
            format!("{:.1}", their_time / our_time),
            format!("{:.2}", our_memory / their_memory),
        ]);
    }
    Ok(baselines)
}

/// Keeps a program's path good in another folder. A bare name is left for PATH.
fn locate(program: &Path) -> Result<PathBuf> {
    Ok(if program.components().count() > 1 {
        std::path::absolute(program)?
    } else {
        program.into()
    })
}

/// Puts the given files, or else generated ones, into `folder` and returns their names.
pub fn prepare_files(given: &[PathBuf], folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in given {
        let mut source =
            File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = format!(
            "{}.copy.sil",
            path.file_stem().unwrap_or_default().display()
        );
        std::io::copy(&mut source, &mut File::create(folder.join(&name))?)?;
        names.push(name);
    }
    if given.is_empty() {
        for (name, functions, blocks_each) in [("long.sil", 1, 1000), ("many.sil", 300, 10)] {
            let mut file = File::create(folder.join(name))?;
            inputs::module(functions, blocks_each)
                .try_for_each(|part| file.write_all(part.as_bytes()))?;
            names.push(name.to_owned());
        }
    }
    Ok(names)
}

fn sample(command: &mut Command) -> Result<Sample> {
    let start = Instant::now();
    let usage = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    Ok(Sample {
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
        megabytes: usage.rusage.maxrss as f64 / 1e6,
        succeeded: usage.status.success(),
    })
}
