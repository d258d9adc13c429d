//! `ossa-opt`: verifies SIL, runs passes on it, and prints it, as `sil-opt` does.

mod arguments;
mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use arguments::Arguments;
use ossa::passes::{self, Optimizer};
use ossa::syntax;
use report::Reporter;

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
    let path = &arguments.file;
    let text = if path == "-" {
        io::read_to_string(io::stdin())
    } else {
        std::fs::read_to_string(path)
    };
    let text = text.map_err(|error| unreadable(format_args!("cannot read {path}: {error}")))?;
    let reporter = Reporter { path, text: &text };
    let parsed = syntax::parse(&text);
    parsed
        .diagnostics
        .iter()
        .for_each(|diagnostic| reporter.print(diagnostic, None));
    if !parsed.is_readable() {
        return Err(Failure::Unreadable);
    }
    let mut optimizer = Optimizer::new(parsed.module);
    let mut is_valid = verify(&mut optimizer, &reporter, None);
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
        is_valid = is_valid && verify(&mut optimizer, &reporter, Some(pass.flag));
    }
    if is_valid || arguments.explain {
        write(
            arguments,
            &[&narration, &syntax::print_module(&optimizer.module)],
        )?;
    }
    // The process is about to end, and freeing a large module takes as long as a pass.
    std::mem::forget(optimizer);
    if is_valid {
        Ok(())
    } else {
        Err(Failure::Invalid)
    }
}

/// Prints the input's problems, or the errors that a pass brought in. Gives whether there is no error.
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
    let written = match arguments.output.as_deref() {
        None | Some("-") => parts
            .iter()
            .try_for_each(|part| io::stdout().write_all(part.as_bytes())),
        Some(path) => std::fs::write(path, parts.concat()),
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(unreadable(format_args!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
