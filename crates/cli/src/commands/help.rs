//! `gruntle help`.

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;
use gruntle::api::CodesRequest;
use gruntle::{Engine, MemoryVfs, Setup};

use crate::Cli;
use crate::options::Options;
use crate::output::{BOLD, Output, Status, visible};

/// Explain a command or the code of a finding
#[derive(clap::Args)]
pub struct Args {
    /// A command, a code such as state-collision, or `codes` to list them
    topic: Option<String>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut cli = Cli::command();
    cli.build();
    let answer = Engine::new(MemoryVfs::new(), Setup::default()).codes(&CodesRequest::default());
    match args.topic.as_deref() {
        None => write!(out, "{}", cli.render_help().ansi())?,
        Some("codes") if options.json => out.json(&answer)?,
        Some("codes") => {
            let width = answer.codes.keys().map(|code| code.len()).max().unwrap_or(0);
            answer
                .codes
                .iter()
                .try_for_each(|(code, help)| writeln!(out, "{BOLD}{code:width$}{BOLD:#}  {}", help.summary))?;
        }
        Some(topic) => match (cli.find_subcommand_mut(topic), answer.codes.get(topic)) {
            (Some(command), _) => write!(out, "{}", command.render_long_help().ansi())?,
            (None, Some(help)) if options.json => out.json(help)?,
            (None, Some(help)) => writeln!(out, "{BOLD}{topic}{BOLD:#}: {}\n\n{}", help.summary, help.explanation)?,
            (None, None) => {
                let message = format!(
                    "`{}` is neither a command nor a finding's code; `gruntle help codes` lists those",
                    visible(topic)
                );
                crate::errors::exit_with_usage(&cli.error(ErrorKind::InvalidValue, message))
            }
        },
    }
    Ok(Status::Fine)
}
