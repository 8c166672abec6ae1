//! `gruntle plan`.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use gruntle::Engine;
use gruntle::api::{PlanAnswer, PlanRequest};
use gruntle_fs::GitVfs;

use super::files;
use crate::options::Options;
use crate::output::{Output, Status, stderr, visible};
use crate::{errors, snippets};

const FILE: &str = "tfplan.json";

/// Write plans as `tofu show -json` does, for scanners and policy engines
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units to plan
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Only the unit at this path from DIR
    #[arg(long, value_name = "PATH")]
    unit: Option<String>,
    /// Plan what changed since this git revision, not a first apply; `main...` is where the branch left main
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
    /// Write each unit's plan to FOLDER/UNIT/tfplan.json, instead of printing that of a single unit
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    let mut request = PlanRequest::default();
    (request.unit, request.show_sensitive) = (args.unit.clone(), options.show_sensitive);
    let open = |revision: &String| -> Result<Engine> {
        let files = GitVfs::open(&args.dir, revision).with_context(|| format!("cannot compare with {revision}"))?;
        Ok(Engine::new(files, options.setup(&args.dir)?))
    };
    let before = args.since.as_ref().map(open).transpose()?;
    let answer = options.ask(&args.dir, |engine| match &before {
        Some(before) => engine.plan_against(before, &request),
        None => engine.plan(&request),
    })?;
    let mut diagnostics = answer.diagnostics.clone();
    diagnostics.extend(snippets::fold(answer.units.iter().map(|(path, unit)| (path, &unit.diagnostics))));
    let status = Status::of(&diagnostics);
    let written = args.out.as_deref().map(|folder| write(&answer, folder)).transpose()?;
    if options.json {
        out.json(&*answer)?;
        return Ok(status);
    }
    errors::tell(&args.dir, &diagnostics)?;
    // A scanner would pass what it is not shown.
    for (path, unit) in &answer.units {
        if unit.plan.is_none() {
            writeln!(stderr(), "warning: {} has no plan: its module cannot be read", visible(path))?;
        }
        for module in &unit.not_analysed {
            writeln!(
                stderr(),
                "warning: the plan of {} lacks {}; try `gruntle fetch`",
                visible(path),
                visible(module)
            )?;
        }
    }
    match (written, &Vec::from_iter(answer.units.values())[..]) {
        (Some(files), _) => files.iter().try_for_each(|it| writeln!(out, "{}", visible(&it.to_string_lossy())))?,
        (None, [only]) => out.json(only.plan.as_ref().context("there is no plan to print")?)?,
        (None, []) => ensure!(!answer.diagnostics.is_empty(), "no unit has changed; pass --unit or --out"),
        (None, all) => bail!("there are {} plans; pass --unit to print one, or --out to write all", all.len()),
    }
    Ok(status)
}

fn write(answer: &PlanAnswer, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut written = Vec::new();
    for (path, plan) in answer.units.iter().filter_map(|(path, unit)| Some((Path::new(path), unit.plan.as_ref()?))) {
        let inside = path.components().filter(|part| matches!(part, Component::Normal(_)));
        let dir = folder.join(inside.collect::<PathBuf>());
        let (file, text) = (dir.join(FILE), serde_json::to_string_pretty(plan)? + "\n");
        let done = fs::create_dir_all(&dir).and_then(|()| files::replace(&file, &text));
        done.with_context(|| format!("cannot write {}", file.display()))?;
        written.push(file);
    }
    Ok(written)
}
