//! The `gruntle` command: arguments and presentation, over the engine's `api`.

mod commands;
mod errors;
mod markdown;
mod options;
mod output;
mod place;
mod progress;
mod snippets;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use options::Options;
use output::{Output, Status};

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

fn main() -> ExitCode {
    let Cli { subcommand, options } = Cli::parse();
    let mut output = Output::new(options.color);
    let status = subcommand.run(&options, &mut output).and_then(|status| Ok(output.finish().map(|()| status)?));
    ExitCode::from(status.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return Status::Fine;
        }
        output.fail(&error, options.json)
    }) as u8)
}
