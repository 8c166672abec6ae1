//! `gruntle completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;
use crate::options::Options;
use crate::output::{Output, Status};

/// Print a completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, _: &Options, out: &mut Output) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gruntle", &mut script);
    out.raw(&String::from_utf8(script)?)?;
    Ok(Status::Fine)
}
