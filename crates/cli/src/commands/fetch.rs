//! `gruntle fetch`, the one command that uses the network.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gruntle::api::report::{BOLD, GREEN, RED, count, visible};
use gruntle::api::{Getter, NeededPackage, PackageOrigin, SourcesRequest};
use gruntle::{Diagnostic, Engine};
use gruntle_fetch::{Fetcher, Outcome, Settings, Tokens};
use gruntle_fs::{DiskVfs, GitVfs};
use serde::Serialize;

use crate::errors;
use crate::options::{Options, environment};
use crate::output::{Output, Status, stderr};

/// Download the remote modules that a tree needs into the store
#[derive(clap::Args)]
pub struct Args {
    /// The folder whose units need them
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also fetch what this git revision needs, for `diff`; may be repeated
    #[arg(long, value_name = "REVISION")]
    since: Vec<String>,
    /// Also allow HOST[:PORT] over HTTPS and SSH, or http://HOST[:PORT]; may be repeated
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Also fetch a source that is made from a secret, which sends the secret to its host
    #[arg(long)]
    allow_secrets: bool,
    /// List what is missing, and open no connection
    #[arg(long)]
    dry_run: bool,
    /// The largest package, in MiB
    #[arg(long, value_name = "MIB", default_value = "512")]
    max_size: u32,
    /// The longest time for one package
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Fetched,
    Current,
    Missing,
    Failed,
}

#[derive(Serialize)]
struct Row {
    /// The host, the path and the version, with no credentials.
    package: String,
    state: State,
    error: Option<String>,
    needed_by: Vec<String>,
}

#[derive(Default, Serialize)]
struct Answer {
    packages: Vec<Row>,
    diagnostics: Vec<Diagnostic>,
}

pub fn run(args: &Args, options: &Options, out: &mut Output) -> Result<Status> {
    const MOST_PACKAGES: usize = 2000;
    let store = options.store().context("there is no home folder for the store; name a folder with --store")?;
    let mut settings = Settings::new(Tokens::find(&environment())?);
    for host in &args.allow_host {
        settings.hosts.allow(host).with_context(|| format!("cannot allow the host {host}"))?;
    }
    (settings.max_size, settings.timeout) = (u64::from(args.max_size) << 20, Duration::from_secs(args.timeout.into()));
    let fetcher = (!args.dry_run).then(|| Fetcher::new(&store, settings)).transpose()?;

    // A package may need others, which show once it is in the store.
    let (mut answer, mut seen) = (Answer::default(), BTreeSet::new());
    loop {
        let mut wanted = wanted(args, options, &mut answer.diagnostics)?;
        wanted.retain(|name, _| seen.insert(name.clone()));
        ensure!(seen.len() <= MOST_PACKAGES, "the tree needs more than {MOST_PACKAGES} packages");
        let wanted: Vec<_> = wanted.into_values().collect();
        let rows = match &fetcher {
            Some(fetcher) => fetch_all(fetcher, &wanted, args, options),
            None => wanted.iter().map(|package| unfetched(package, options)).collect(),
        };
        // Another run may have put a missing package there meanwhile.
        let is_same = rows.iter().all(|row| row.state != State::Fetched) && wanted.iter().all(is_stored);
        answer.packages.extend(rows);
        if is_same || args.dry_run {
            break;
        }
    }
    answer.packages.sort_by(|a, b| a.package.cmp(&b.package));
    let has_failed = answer.packages.iter().any(|row| row.state == State::Failed);
    if options.json {
        out.json(&answer)?;
    } else {
        errors::tell(&args.dir, &answer.diagnostics)?;
        summarise(out, &answer.packages, args.dry_run)?;
    }
    Ok(if has_failed { Status::Errors } else { Status::of(&answer.diagnostics) })
}

/// What all versions of the tree take from the store or lack, by its name there.
fn wanted(
    args: &Args,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<String, NeededPackage>> {
    let mut request = SourcesRequest::default();
    request.show_sensitive = true;
    let now = Engine::new(DiskVfs, options.setup(&args.dir)?).sources(&request);
    let mut packages = now.packages;
    *diagnostics = now.diagnostics;
    for revision in &args.since {
        let files = GitVfs::open(&args.dir, revision).with_context(|| format!("cannot read {revision}"))?;
        packages.extend(Engine::new(files, options.setup(&args.dir)?).sources(&request).packages);
    }
    let mut wanted: BTreeMap<String, NeededPackage> = BTreeMap::new();
    // A tool's copy of a branch or a range may be of any age.
    let is_wanted = |it: &NeededPackage| match it.found {
        Some(PackageOrigin::Copy) => it.approximate,
        found => matches!(found, None | Some(PackageOrigin::Store)),
    };
    for package in packages.into_iter().filter(is_wanted) {
        let known = wanted.entry(package.address.store_name()).or_insert_with(|| package.clone());
        known.sensitive |= package.sensitive;
        known.needed_by.extend(package.needed_by);
        known.needed_by.sort_unstable();
        known.needed_by.dedup();
    }
    Ok(wanted)
}

fn is_stored(package: &NeededPackage) -> bool {
    package.found == Some(PackageOrigin::Store)
}

fn unfetched(package: &NeededPackage, options: &Options) -> Row {
    let address = &package.address;
    let name = match &address.version {
        _ if package.sensitive && !options.show_sensitive => "(sensitive)".to_owned(),
        Some(version) if address.getter != Getter::Unsupported => format!("{} {version}", address.location()),
        _ => address.location(),
    };
    let state = if is_stored(package) { State::Current } else { State::Missing };
    Row { package: name, state, error: None, needed_by: package.needed_by.clone() }
}

fn fetch_all(fetcher: &Fetcher, packages: &[NeededPackage], args: &Args, options: &Options) -> Vec<Row> {
    const AT_ONCE: usize = 8;
    let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let fetch = |package: &NeededPackage| {
        let mut row = unfetched(package, options);
        if package.sensitive && !args.allow_secrets {
            let why = "its address is made from a secret, which only `--allow-secrets` sends";
            return if row.state == State::Current {
                row
            } else {
                Row { state: State::Failed, error: Some(why.to_owned()), ..row }
            };
        }
        (row.state, row.error) = match fetcher.fetch(&package.address) {
            Ok(Outcome::Fetched) => (State::Fetched, None),
            Ok(Outcome::Current) => (State::Current, None),
            Err(_) if package.sensitive && !options.show_sensitive => {
                (State::Failed, Some("the source is sensitive, so only `--show-sensitive` says why".to_owned()))
            }
            Err(error) => (State::Failed, Some(format!("{error:#}"))),
        };
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if row.state == State::Fetched {
            _ = writeln!(stderr(), "[{done}/{}] {GREEN}fetched{GREEN:#} {}", packages.len(), visible(&row.package));
        }
        row
    };
    let work =
        || std::iter::from_fn(|| packages.get(next.fetch_add(1, Ordering::Relaxed))).map(fetch).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..AT_ONCE.min(packages.len())).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
            .collect()
    })
}

fn summarise(out: &mut Output, rows: &[Row], is_dry_run: bool) -> Result<()> {
    for row in rows.iter().filter(|row| matches!(row.state, State::Missing | State::Failed)) {
        let (first, others) = (row.needed_by.first().map_or("", String::as_str), row.needed_by.len().saturating_sub(1));
        let more = if others == 0 { String::new() } else { format!(" and {others} more") };
        let what = format!("{}, for {}{more}", visible(&row.package), visible(first));
        match &row.error {
            Some(why) => writeln!(out, "{RED}{BOLD}failed{BOLD:#} {what}: {}", visible(why))?,
            None => writeln!(out, "missing {what}")?,
        }
    }
    let of = |state| rows.iter().filter(|row| row.state == state).count();
    let (all, current) = (count(rows.len(), "package"), of(State::Current));
    if is_dry_run {
        writeln!(out, "{all}: {} missing, {current} in the store.", of(State::Missing))?;
    } else {
        writeln!(
            out,
            "{all}: {} fetched, {current} already in the store, {} failed.",
            of(State::Fetched),
            of(State::Failed)
        )?;
    }
    Ok(())
}
