//! `gruntle ignore`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};
use clap::ValueEnum;
use gruntle::api::{IgnoreRequest, ListOverridesRequest, ReportFormat};
use gruntle_fs::vfs_path;

use super::files;
use crate::options::Options;
use crate::output::{Output, Status, visible};
use crate::{place, snippets};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Markdown,
}

/// Show what ignore rules leave of a plan, and make the real tools follow them
#[derive(clap::Args)]
pub struct Args {
    /// The output of `tofu show -json PLAN_FILE`, or - for standard input
    #[arg(required_unless_present = "remove_override")]
    plan: Option<PathBuf>,
    /// The unit or module that the plan was made in [default: MODULE_DIR, or .]
    dir: Option<PathBuf>,
    /// Read `ignore` blocks from this file, besides gruntle.hcl
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Match the `units` of rules against this path instead of that of DIR
    #[arg(long, value_name = "PATH")]
    unit: Option<String>,
    /// How to print the changes
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also show the changes made outside the tool that no rule catches
    #[arg(long)]
    drift: bool,
    /// Exit with 3 if changes remain, or if apply would still revert an ignored value
    #[arg(long)]
    exit_code: bool,
    /// Write gruntle_override.tf, so that the next plan keeps the ignored values
    #[arg(long, value_name = "MODULE_DIR")]
    write_override: Option<PathBuf>,
    /// Promise that no other unit runs in this checkout, so that a shared module may get an override for this run
    #[arg(long, conflicts_with = "remove_override")]
    own_checkout: bool,
    /// Remove the files that --write-override wrote
    #[arg(long, value_name = "MODULE_DIR", conflicts_with_all = ["plan", "write_override", "exit_code", "rules"])]
    remove_override: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let Some(plan) = &args.plan else {
        return remove(args.remove_override.as_deref().context("no plan is given")?, options, out);
    };
    let dir = args.dir.as_deref().or(args.write_override.as_deref()).unwrap_or(Path::new("."));
    let mut request = IgnoreRequest::default();
    request.plan = Some(read_plan(plan).with_context(|| format!("cannot read the plan {}", plan.display()))?);
    if let Some(file) = &args.rules {
        let cannot = || format!("cannot read the rules in {}", file.display());
        request.rules = Some(fs::read_to_string(file).with_context(cannot)?);
        request.rules_file = vfs_path(file).ok();
    }
    if let Some(module) = &args.write_override {
        request.module =
            Some(vfs_path(module).with_context(|| format!("cannot open the folder {}", module.display()))?);
    }
    request.unit.clone_from(&args.unit);
    (request.own_checkout, request.show_drift) = (args.own_checkout, args.drift);
    let format = if args.format == Format::Markdown { ReportFormat::Markdown } else { ReportFormat::Text };
    request.report = options.report(format, dir, out);
    let _lock = args.write_override.as_ref().and_then(|_| lock_checkout(dir, options));
    let answer = options.ask(dir, |engine| engine.ignore(&request))?;

    let status = Status::of(&answer.diagnostics);
    if args.write_override.is_some() && status == Status::Fine {
        answer.overrides.iter().try_for_each(|file| put(&dir.join(&file.file), file.text.as_deref()))?;
    }
    out.answer(&*answer, answer.report.as_ref())?;
    Ok(if status == Status::Fine && args.exit_code && answer.changed { Status::Changes } else { status })
}

/// Makes units that run in parallel take turns, so that none writes a shared override over another's new entries.
fn lock_checkout(dir: &Path, options: &Options) -> Option<fs::File> {
    let setup = options.setup(dir).ok()?;
    let lock = if cfg!(windows) {
        // Windows cannot lock a folder.
        fs::File::options().create(true).truncate(false).write(true).open(env::temp_dir().join("gruntle.lock"))
    } else {
        fs::File::open(setup.repo_root.or(setup.root).unwrap_or(setup.dir))
    };
    lock.ok().filter(|lock| lock.lock().is_ok())
}

/// Bytes that are not text still go to the engine, which says what kind of file they are.
fn read_plan(plan: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if plan == Path::new("-") {
        io::Read::read_to_end(&mut io::stdin(), &mut bytes)?;
    } else {
        bytes = fs::read(plan)?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn remove(dir: &Path, options: &Options, out: &mut Output) -> Result<Status> {
    let _lock = lock_checkout(dir, options);
    let answer = options.ask(dir, |engine| engine.list_overrides(&ListOverridesRequest::default()))?;
    answer.files.iter().try_for_each(|file| put(&dir.join(file), None))?;
    if options.json {
        out.json(&*answer)?;
    } else {
        snippets::draw(out, dir, &answer.diagnostics)?;
        for file in &answer.files {
            writeln!(out, "Removed {}.", visible(&place::from_shell(dir, file)))?;
        }
        for file in &answer.shared {
            writeln!(out, "Kept {}, which other units use too.", visible(&place::from_shell(dir, file)))?;
        }
        if answer.files.is_empty() && answer.shared.is_empty() && answer.diagnostics.is_empty() {
            writeln!(out, "There is no override to remove.")?;
        }
    }
    Ok(Status::of(&answer.diagnostics))
}

/// Makes `file` hold `text`, or be absent. The engine names only files that gruntle wrote or that are not there.
fn put(file: &Path, text: Option<&str>) -> Result<()> {
    match text {
        Some(text) => files::replace(file, text).with_context(|| format!("cannot write {}", file.display())),
        None => fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display())),
    }
}
