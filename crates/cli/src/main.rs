//! The `gruntle` command: arguments and presentation, over the engine's `api`.

mod commands;
mod errors;
mod options;
mod output;
mod place;
mod progress;
mod snippets;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use commands::Command;
use options::Options;
use output::Output;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Evaluates Terragrunt, Terraform and OpenTofu repositories from their files alone.
#[derive(Parser)]
#[command(name = "gruntle", version, disable_help_subcommand = true)]
struct Cli {
    #[command(subcommand)]
    subcommand: Command,
    #[command(flatten)]
    options: Options,
}

impl Cli {
    /// clap cannot declare a conflict with a global flag that comes before the command.
    fn from_command_line() -> Result<Self, clap::Error> {
        let matches = Self::command().try_get_matches()?;
        let cli = Self::from_arg_matches(&matches)?;
        // The format of `graph` is that of a drawing, which its JSON can hold.
        let has_format = |(command, given): (&str, &ArgMatches)| {
            command != "graph"
                && given.ids().any(|id| id == "format")
                && given.value_source("format") == Some(ValueSource::CommandLine)
        };
        if cli.options.json && matches.subcommand().is_some_and(has_format) {
            return Err(Self::command().error(ErrorKind::ArgumentConflict, "'--json' cannot be used with '--format'"));
        }
        Ok(cli)
    }
}

fn main() -> ExitCode {
    let Cli { subcommand, options } = Cli::from_command_line().unwrap_or_else(|error| errors::exit_with_usage(&error));
    let mut output = Output::new(options.color);
    let status = subcommand.run(&options, &mut output).and_then(|status| Ok(output.finish().map(|()| status)?));
    ExitCode::from(status.unwrap_or_else(|error| output.fail(&error, options.json)) as u8)
}
