//! One module per command, each with its `Args` and its `run`, and `files` for those that write.

mod atlantis;
mod check;
mod completions;
mod diff;
mod eval;
mod explain;
mod fetch;
mod files;
mod graph;
mod help;
mod ignore;
mod init;
mod list;
mod plan;
mod render;
mod resources;
mod snapshot;
mod state;
mod triggers;
mod vars;

use anyhow::Result;
use clap::Subcommand;

use crate::options::Options;
use crate::output::{Output, Status};

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(&self, options: &Options, out: &mut Output) -> Result<Status> {
                match self {
                    $(Self::$variant(args) => $module::run(args, options, out),)*
                }
            }
        }
    };
}

commands! {
    Check => check,
    Diff => diff,
    Plan => plan,
    Fetch => fetch,
    Snapshot => snapshot,
    Triggers => triggers,
    Render => render,
    Vars => vars,
    Resources => resources,
    State => state,
    Explain => explain,
    Eval => eval,
    List => list,
    Graph => graph,
    Atlantis => atlantis,
    Ignore => ignore,
    Init => init,
    Completions => completions,
    Help => help,
}
