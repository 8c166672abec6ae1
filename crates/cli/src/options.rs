//! The flags that every command shares, and the engine that they describe.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ColorChoice, ValueEnum};
use gruntle::api::{ReportFormat, ReportOptions};
use gruntle::{Engine, Limits, Program, Setup, Tool};
use gruntle_fs::{DiskVfs, locate};

use crate::output::Output;
use crate::place;
use crate::progress::Progress;

#[derive(Clone, Copy, ValueEnum)]
enum ToolName {
    Tofu,
    Terraform,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Print one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Show sensitive values and credentials instead of masking them
    #[arg(long, global = true)]
    pub show_sensitive: bool,
    /// Read nothing outside this folder [default: the enclosing git work tree, or outside git the tree itself]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Hand no environment variables to get_env and the backends
    #[arg(long, global = true)]
    no_env: bool,
    /// What get_terraform_command() returns
    #[arg(long, global = true, value_name = "NAME", default_value = "plan")]
    command: String,
    /// Whose rules apply where the tools differ [default: what the files point to, or else tofu]
    #[arg(long, global = true, value_enum)]
    tool: Option<ToolName>,
    /// The version of Terragrunt that runs the tree [default: what the files pin, or else the newest]
    #[arg(long, global = true, value_name = "VERSION")]
    terragrunt_version: Option<String>,
    /// The same for OpenTofu
    #[arg(long, global = true, value_name = "VERSION")]
    opentofu_version: Option<String>,
    /// The same for Terraform
    #[arg(long, global = true, value_name = "VERSION")]
    terraform_version: Option<String>,
    /// Only the deployments of this environment of gruntle.hcl
    #[arg(long, global = true, value_name = "NAME")]
    environment: Option<String>,
    /// A variable file, for each unit from whose folder it is found
    #[arg(long, global = true, value_name = "FILE")]
    var_file: Vec<PathBuf>,
    /// Set a variable of every module that declares it
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = pair)]
    var: Vec<(String, String)>,
    /// The workspace of the units whose environment names none
    #[arg(long, global = true, value_name = "NAME")]
    workspace: Option<String>,
    /// Set a Terragrunt feature flag
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = pair)]
    feature: Vec<(String, String)>,
    /// A JSON file of real outputs, as {UNIT: {NAME: VALUE}}
    #[arg(long, global = true, value_name = "FILE")]
    outputs: Option<PathBuf>,
    /// Read a remote module or stack source from a local folder, or from a git clone at each version
    #[arg(long, global = true, value_name = "SOURCE=DIR", value_parser = mapping)]
    source_map: Vec<(String, String)>,
    /// Where `fetch` keeps remote modules [default: $GRUNTLE_STORE, or gruntle/modules in the cache folder]
    #[arg(long, global = true, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Change a limit on the input, such as steps=50000000
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = limit)]
    limit: Vec<(String, u64)>,
    /// How many units to evaluate at once [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

/// A source may hold a `=` of its own, in its query.
fn mapping(text: &str) -> Result<(String, String)> {
    let (source, dir) = text.rsplit_once('=').context("expected SOURCE=DIR")?;
    Ok((source.to_owned(), dir.to_owned()))
}

fn limit(text: &str) -> Result<(String, u64)> {
    let (name, value) = pair(text)?;
    let limit = (name, value.parse().context("expected a whole number after the =")?);
    limits(std::slice::from_ref(&limit))?;
    Ok(limit)
}

fn limits(given: &[(String, u64)]) -> Result<Limits> {
    Ok(serde_json::from_value(serde_json::Value::Object(
        given.iter().map(|(name, value)| (name.clone(), (*value).into())).collect(),
    ))?)
}

fn folder(path: &Path, flag: &str) -> Result<String> {
    Ok(locate(path).with_context(|| format!("cannot open the folder {} of {flag}", path.display()))?.dir)
}

/// A path that only leads to a file from the shell's folder is meant from there.
fn var_file(dir: &Path, file: &Path) -> Result<String> {
    if file.is_file() && (file.is_absolute() || !dir.join(file).exists()) {
        let (above, name) = place::split_at_folder(file);
        return Ok(format!("{}/{name}", folder(above, "--var-file")?));
    }
    Ok(place::from_outside(file, "."))
}

impl Options {
    /// How to evaluate `dir`.
    pub fn setup(&self, dir: &Path) -> Result<Setup> {
        let mut setup = locate(dir).with_context(|| format!("cannot open the folder {}", dir.display()))?;

        setup.root = self.root.as_deref().map(|root| folder(root, "--root")).transpose()?;
        if !self.no_env {
            setup.env = environment();
        }
        setup.command.clone_from(&self.command);
        setup.tool = match self.tool {
            Some(ToolName::Tofu) => Tool::Tofu,
            Some(ToolName::Terraform) => Tool::Terraform,
            None => Tool::Auto,
        };
        for (program, flag) in [
            (Program::Terragrunt, &self.terragrunt_version),
            (Program::OpenTofu, &self.opentofu_version),
            (Program::Terraform, &self.terraform_version),
        ] {
            setup.versions.extend(flag.clone().map(|version| (program, version)));
            // These are gruntle's own settings, so `--no-env` keeps them.
            let variable = program.variable();
            setup.env.extend(std::env::var(variable).ok().map(|version| (variable.to_owned(), version)));
        }
        (setup.environment, setup.workspace) = (self.environment.clone(), self.workspace.clone());
        setup.var_files = self.var_file.iter().map(|file| var_file(dir, file)).collect::<Result<_>>()?;
        setup.vars = self.var.iter().cloned().collect();
        setup.platform = std::env::consts::OS.replace("macos", "darwin");
        setup.features = self.feature.iter().cloned().collect();
        if let Some(file) = &self.outputs {
            setup.outputs =
                read_outputs(file).with_context(|| format!("cannot read the outputs in {}", file.display()))?;
        }
        for (source, dir) in &self.source_map {
            setup.source_map.insert(source.clone(), folder(Path::new(dir), "--source-map")?);
        }
        setup.store = self.store().and_then(|store| gruntle_fs::vfs_path(&store).ok());
        setup.limits = limits(&self.limit)?;
        setup.threads = self.threads;
        Ok(setup)
    }

    /// The report to ask for about `dir`, unless JSON is wanted.
    pub fn report(&self, format: ReportFormat, dir: &Path, out: &Output) -> Option<ReportOptions> {
        let mut report = place::report_on(dir);
        (report.format, report.color) = (format, out.colored);
        (!self.json).then_some(report)
    }

    /// The folder of the store, which need not exist yet.
    pub fn store(&self) -> Option<PathBuf> {
        let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let cache =
            || folder("XDG_CACHE_HOME").or(folder("LOCALAPPDATA")).or(folder("HOME").map(|it| it.join(".cache")));
        self.store.clone().or(folder("GRUNTLE_STORE")).or_else(|| Some(cache()?.join("gruntle/modules")))
    }

    pub fn threads(&self) -> usize {
        self.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    /// Asks an engine over `dir`, with a progress line if that takes long.
    ///
    /// Neither the engine nor the answer is freed, since the process is about to end.
    pub fn ask<T>(&self, dir: &Path, question: impl FnOnce(&mut Engine) -> T) -> Result<ManuallyDrop<T>> {
        let (vfs, _line) = Progress::watch(DiskVfs);
        let mut engine = ManuallyDrop::new(Engine::new(vfs, self.setup(dir)?));
        engine.set_module_cache(0);
        Ok(ManuallyDrop::new(question(&mut engine)))
    }
}

fn read_outputs(file: &Path) -> Result<BTreeMap<String, gruntle::Value>> {
    Ok(serde_json::from_str(std::fs::read_to_string(file)?.trim_start_matches('\u{feff}'))?)
}

pub fn environment() -> BTreeMap<String, String> {
    std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())).collect()
}
