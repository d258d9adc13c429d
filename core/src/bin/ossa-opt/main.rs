//! `ossa-opt`: verifies SIL, runs passes on it, and prints it, as `sil-opt` does.

mod arguments;
mod behaviour;
mod input;
mod report;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use arguments::Arguments;
use behaviour::{write_check, write_run};
use input::Input;
use ossa::passes::{self, Optimizer};
use ossa::syntax;
use report::Reporter;

/// The system's allocator hands large tables back, and then faults their pages in again.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Why the program stops early. What the user needs to know has been printed.
enum Failure {
    Invalid = 1,
    Unreadable = 2,
}

fn main() -> ExitCode {
    run(&Arguments::from_command_line()).map_or_else(
        |failure| ExitCode::from(failure as u8),
        |()| ExitCode::SUCCESS,
    )
}

fn unreadable(message: impl std::fmt::Display) -> Failure {
    eprintln!("error: {message}");
    Failure::Unreadable
}

fn run(arguments: &Arguments) -> Result<(), Failure> {
    if arguments.list_snapshots {
        return write(arguments, &[&input::list_snapshots(&arguments.file)?]);
    }
    let first = Input::read(&arguments.file)?;
    if let Some(base) = &arguments.link {
        return write(arguments, &[&first.link(base, arguments.settings())?]);
    }
    let second = arguments.against.as_deref().map(Input::read).transpose()?;
    let mut optimizer = Optimizer::new(first.parse()?);
    let mut is_valid = verify(&mut optimizer, &first.reporter(), None);
    let original = arguments.check.then(|| optimizer.module.clone());
    if let Some(second) = &second {
        optimizer = Optimizer::new(second.parse()?);
        is_valid &= verify(&mut optimizer, &second.reporter(), None);
    }
    let reporter = second.as_ref().unwrap_or(&first).reporter();
    let narration = optimize(&mut optimizer, arguments, &reporter, &mut is_valid);
    // The process is about to end, and freeing a large module takes as long as a pass.
    let module = &ManuallyDrop::new(optimizer).module;
    if let Some(name) = &arguments.run {
        write_run(arguments, &narration, module, name, &reporter)?;
    } else if let Some(original) = original {
        write_check(arguments, &narration, original, module)?;
    } else if is_valid || arguments.explain {
        write_pieces(arguments, |put| {
            put(&narration);
            syntax::write_module(module, put);
        })?;
    }
    is_valid.then_some(()).ok_or(Failure::Invalid)
}

/// Runs the passes, and gives their narration if it is asked for.
fn optimize(
    optimizer: &mut Optimizer,
    arguments: &Arguments,
    reporter: &Reporter,
    is_valid: &mut bool,
) -> String {
    let (settings, mut narration) = (arguments.settings(), String::new());
    for pass in settings.passes.iter().filter_map(|flag| passes::find(flag)) {
        for (id, steps) in optimizer.run(pass, &settings, |_| arguments.explain) {
            if !steps.is_empty() {
                narration += &format!(
                    "// -{} on @{}\n",
                    pass.flag,
                    optimizer.module.func(id).name()
                );
                steps
                    .iter()
                    .for_each(|step| narration += &format!("//   {}\n", step.sentence));
            }
        }
        // Each pass verifies its input anyway, so checking its output costs nothing more.
        *is_valid = *is_valid && verify(optimizer, reporter, Some(pass.flag));
    }
    narration
}

/// Prints the input's problems, or the errors found after a pass. Gives whether there is no error.
fn verify(optimizer: &mut Optimizer, reporter: &Reporter, after: Option<&str>) -> bool {
    let mut is_valid = true;
    for id in optimizer.module.definitions().collect::<Vec<_>>() {
        for problem in optimizer
            .problems(id)
            .iter()
            .filter(|problem| after.is_none() || problem.is_error())
        {
            is_valid &= !problem.is_error();
            reporter.print(problem, Some((optimizer.module.func(id), after)));
        }
    }
    is_valid
}

fn write(arguments: &Arguments, parts: &[&str]) -> Result<(), Failure> {
    write_pieces(arguments, |put| parts.iter().for_each(|part| put(part)))
}

fn write_pieces(
    arguments: &Arguments,
    produce: impl FnOnce(&mut dyn FnMut(&str)),
) -> Result<(), Failure> {
    let output: io::Result<Box<dyn Write>> = match arguments.output.as_deref() {
        None | Some("-") => Ok(Box::new(io::stdout())),
        Some(path) => std::fs::File::create(path).map(|file| Box::new(file) as _),
    };
    let written = output.and_then(|mut output| {
        let mut written = Ok(());
        produce(&mut |piece| {
            if written.is_ok() {
                written = output.write_all(piece.as_bytes());
            }
        });
        written
    });
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(unreadable(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
