//! `cargo xtask providers`: asks real providers what their arguments do, and writes the answers as packs.

mod cases;
mod catalog;
mod cloud;
mod conditions;
mod declared;
mod go_memory;
mod go_program;
mod observed;
mod own_code;
mod pack;
mod plugin;
mod probe;
mod protocol;
mod resource;
mod samples;
mod session;
mod survey;
mod tree;
mod values;

use std::env;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail, ensure};
use xtask::process::Finish;
use xtask::{files, isolated, repository};

use catalog::Provider;
use survey::Survey;

const USAGE: &str = "\
usage: cargo xtask providers [PACK...]               writes the packs, probing the types that the cache lacks
       cargo xtask providers --again PACK TYPE...    probes these types again
       cargo xtask providers --record [PACK...]      plans the edits in tests/cases/providers
       cargo xtask providers --own PROVIDER.json OUT writes a pack for a provider of your own";

/// How this program calls itself in a network of loopback alone.
const PROBE: &str = "--isolated-probe";
const READ: &str = "--isolated-read";
const RECORD: &str = "--isolated-record";

fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [PROBE, provider, ref types @ ..] => survey::run(&serde_json::from_str(provider)?, types),
        [READ, provider] => survey::read_declarations(&serde_json::from_str(provider)?),
        [RECORD, provider] => cases::record(&serde_json::from_str(provider)?),
        ["--own", description, pack] => {
            let provider: Provider = serde_json::from_str(&files::read(Path::new(description))?)
                .with_context(|| format!("{description} does not describe a provider"))?;
            let binary = absolute(description)?.with_file_name(&provider.binary);
            ensure!(binary.is_file(), "`binary` must be the provider's program, and {} is none", binary.display());
            write_pack(&provider.at(binary), &[], Path::new(pack))
        }
        ["--again", name, ref types @ ..] => {
            chosen(&[name])?.iter().try_for_each(|provider| write_pack(provider, types, &committed(provider)))
        }
        ["--record", ref names @ ..] => chosen(names)?.iter().try_for_each(|provider| isolate(RECORD, provider, &[])),
        [option, ..] if option.starts_with('-') => bail!("{USAGE}"),
        ref names => chosen(names)?.iter().try_for_each(|provider| write_pack(provider, &[], &committed(provider))),
    }
}

/// The providers of the catalog with these packs, or all, installed.
fn chosen(names: &[&str]) -> Result<Vec<Provider>> {
    let all = catalog::all()?;
    let known: Vec<String> = all.iter().map(Provider::pack_name).collect();
    if let Some(name) = names.iter().find(|name| !known.iter().any(|known| known == *name)) {
        bail!("`{name}` is not one of {}", known.join(", "));
    }
    let is_chosen = |provider: &Provider| names.is_empty() || names.contains(&provider.pack_name().as_str());
    all.into_iter().filter(is_chosen).map(Provider::installed).collect()
}

fn committed(provider: &Provider) -> PathBuf {
    repository().join(format!("crates/engine/packs/{}.pack", provider.pack_name()))
}

fn isolate(task: &str, provider: &Provider, args: &[&str]) -> Result<()> {
    let mut command = isolated::bare(env::current_exe()?)?;
    command.env("GRUNTLE_CACHE", files::cache()?).arg(task).arg(serde_json::to_string(provider)?).args(args);
    command.read().map(drop)
}

fn write_pack(provider: &Provider, again: &[&str], file: &Path) -> Result<()> {
    if !again.is_empty() || Survey::load(provider)?.is_none_or(|survey| survey.unprobed().next().is_some()) {
        isolate(PROBE, provider, again)?;
    }
    if Survey::declarations(provider)?.is_none() {
        isolate(READ, provider, &[])?;
    }
    let declarations = Survey::declarations(provider)?.context("no declarations are in the cache")?;
    let survey = Survey::load(provider)?.context("the probes left nothing in the cache")?;
    let doubts = survey.doubts(provider).inspect_err(|error| {
        eprintln!("No update will be certain, since {} cannot be scanned: {error:#}", provider.binary.display());
    });
    files::write(file, pack::write(provider, &survey, &declarations, doubts.ok().as_ref())?)
}
