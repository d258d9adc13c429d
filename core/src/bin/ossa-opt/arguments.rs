//! The command line. As in `sil-opt`, an option takes one dash or two, and passes run in the order given.

use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser};
use ossa::passes;
use ossa::settings::{OptMode, Rules, Settings};
use strum::VariantNames;

/// Verifies SIL, runs passes on it, and prints it.
#[derive(Parser)]
#[command(name = "ossa-opt", version, args_override_self = true)]
#[command(
    after_help = "Exit status: 0 fine; 1 the SIL is invalid or misbehaves; 2 it could not be read, or the call is wrong."
)]
pub struct Arguments {
    /// A SIL file, or - for standard input
    #[arg(default_value = "-")]
    pub file: String,

    /// Write here instead of to standard output
    #[arg(short, value_name = "FILE")]
    pub output: Option<String>,

    /// -Onone or -O
    #[arg(long, default_value = "speed", value_parser = one_of::<OptMode>())]
    opt_mode: OptMode,

    /// The optimizer's rules as they stood before one of Swift's pull requests
    #[arg(long, default_value = "current", value_parser = one_of::<Rules>())]
    rules: Rules,

    /// Print each step's narration, as comments above the module
    #[arg(long)]
    pub explain: bool,

    /// Interpret a function after the passes, and print one event a line
    #[arg(long, value_name = "FUNCTION", group = "action")]
    pub run: Option<String>,

    /// Take another option at one of the run's numbered choices, as in 2=bb3
    #[arg(long, value_name = "NUMBER=OPTION", requires = "run", value_parser = numbered_option)]
    pub choose: Vec<(NonZeroUsize, String)>,

    /// Compare the behaviour of each function before and after the passes
    #[arg(long, group = "action")]
    pub check: bool,

    /// Compare with this text instead, once the passes have run on it
    #[arg(long, value_name = "FILE", requires = "check")]
    pub against: Option<String>,

    /// Check only this function, changed or not
    #[arg(long, value_name = "FUNCTION", requires = "check")]
    pub function: Option<String>,

    /// How many combinations of choices to check for each function
    #[arg(long, value_name = "COUNT", requires = "check")]
    pub runs: Option<NonZeroUsize>,

    /// How many instructions one run may take
    #[arg(long, value_name = "COUNT")]
    pub fuel: Option<u64>,

    /// Print a permalink to this input and these passes
    #[arg(long, value_name = "BASE_URL", group = "action", num_args = 0..=1, default_missing_value = "")]
    pub link: Option<String>,

    /// List the function bodies that a compiler log prints around its passes
    #[arg(long, group = "action")]
    pub list_snapshots: bool,

    /// Accepted as by sil-opt; no result depends on it
    #[arg(long, value_name = "NAME")]
    module_name: Option<String>,

    /// Accepted as by sil-opt; every pass's output is always verified
    #[arg(long)]
    enable_sil_verify_all: bool,

    #[arg(skip)]
    passes: Vec<String>,
}

fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

fn numbered_option(text: &str) -> Result<(NonZeroUsize, String), &'static str> {
    let parts = text.split_once('=');
    let parsed = parts.and_then(|(number, option)| Some((number.parse().ok()?, option.into())));
    parsed.ok_or("expected a choice's number from 1, then =, then an option")
}

impl Arguments {
    /// Exits with status 2 if the call is wrong.
    pub fn from_command_line() -> Arguments {
        let pass_flags = passes::all().map(|pass| {
            let flag = Arg::new(pass.flag)
                .long(pass.flag)
                .help(pass.summary)
                .help_heading("Passes");
            flag.action(ArgAction::Append)
                .num_args(0)
                .default_missing_value(pass.flag)
        });
        let matches =
            Arguments::command()
                .args(pass_flags)
                .get_matches_from(std::env::args_os().map(|word| {
                    match word.to_str().filter(|word| {
                        word.len() > 2 && word.starts_with('-') && !word.starts_with("--")
                    }) {
                        Some(option) => format!("-{option}").into(),
                        None => word,
                    }
                }));
        let mut given: Vec<_> = passes::all()
            .flat_map(|pass| {
                matches
                    .indices_of(pass.flag)
                    .into_iter()
                    .flatten()
                    .map(|index| (index, pass.flag))
            })
            .collect();
        given.sort_unstable();
        let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        Arguments {
            passes: given.into_iter().map(|(_, flag)| flag.into()).collect(),
            ..arguments
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            passes: self.passes.clone(),
            opt_mode: self.opt_mode,
            rules: self.rules,
        }
    }
}
