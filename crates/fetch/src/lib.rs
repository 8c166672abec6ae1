//! Downloads remote modules into the store that the [`gruntle`] engine reads.
//!
//! The addresses may come from a stranger. So only allowed hosts are contacted, a token goes only to its own host,
//! nothing that is downloaded is run, and each package is bounded in size and time.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod archive;
mod git;
mod hosts;
mod http;
mod job;
mod registry;
mod store;
mod tokens;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use gruntle::api::{Getter, PackageAddress};
pub use hosts::AllowedHosts;
use job::Job;
use store::{Entry, Store};
pub use tokens::Tokens;

/// What may be fetched.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Where connections may go.
    pub hosts: AllowedHosts,
    /// The registries' tokens.
    pub tokens: Tokens,
    /// The most bytes that one package may take, packed or unpacked.
    pub max_size: u64,
    /// The longest that one package may take.
    pub timeout: Duration,
}

impl Settings {
    /// The public hosts and those that have a token, 512 MiB and five minutes.
    pub fn new(tokens: Tokens) -> Self {
        let mut hosts = AllowedHosts::public();
        tokens.hosts().for_each(|host| _ = hosts.allow(host));
        Self { hosts, tokens, max_size: 512 << 20, timeout: Duration::from_secs(300) }
    }
}

/// What became of a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was put into the store, or replaced there.
    Fetched,
    /// The store had it.
    Current,
}

/// Fills one store. Many threads may use it at once, and other processes may use the same store.
#[derive(Debug)]
pub struct Fetcher {
    store: Store,
    settings: Settings,
    /// By the name in the store, so that a package is downloaded once however it is spelt.
    done: Mutex<HashMap<String, Arc<Download>>>,
    /// The bytes that it has unpacked.
    size: AtomicU64,
}

type Download = OnceLock<Result<Outcome, String>>;

impl Fetcher {
    /// How many packages of the largest size one run may fetch.
    const LARGEST_PACKAGES: u64 = 16;

    /// A fetcher for the folder `store`, which is made if it is not there.
    pub fn new(store: &Path, settings: Settings) -> Result<Self> {
        Ok(Self { store: Store::open(store)?, settings, done: Mutex::default(), size: AtomicU64::new(0) })
    }

    /// Makes the store hold a package. A branch or a range of versions is looked up again; anything else that the
    /// store has needs no connection.
    pub fn fetch(&self, wanted: &PackageAddress) -> Result<Outcome> {
        let job = || Job::start(&self.settings, self.store.scratch()?);
        let address = match (wanted.getter, wanted.exact_version()) {
            (Getter::Registry, Some(exact)) if self.store.is_final(&wanted.at(exact)) => return Ok(Outcome::Current),
            (Getter::Registry, _) => registry::choose_version(&job()?, wanted)?,
            _ => wanted.clone(),
        };
        let download_once = || {
            if self.store.is_final(&address) {
                return Ok(Outcome::Current);
            }
            let job = job()?;
            let is_within_bound = self.size.load(Ordering::Relaxed) / Self::LARGEST_PACKAGES < self.settings.max_size;
            ensure!(is_within_bound, "this run has fetched {} times `--max-size` already", Self::LARGEST_PACKAGES);
            let entry = download(&job, &address)?;
            self.size.fetch_add(job::size_of(&entry.files), Ordering::Relaxed);
            self.store.publish(&address, &entry, job.dir())
        };
        let slot =
            self.done.lock().unwrap_or_else(PoisonError::into_inner).entry(address.store_name()).or_default().clone();
        let mut is_first = false;
        let outcome = slot.get_or_init(|| {
            is_first = true;
            download_once().map_err(|error: anyhow::Error| format!("{error:#}"))
        });
        outcome.clone().map(|outcome| if is_first { outcome } else { Outcome::Current }).map_err(|why| anyhow!(why))
    }
}

fn download(job: &Job, address: &PackageAddress) -> Result<Entry> {
    match address.getter {
        Getter::Git => git::download(job, address),
        Getter::Archive => archive::download(job, &address.url),
        Getter::Registry => registry::download(job, address),
        _ => {
            let getter = address.url.split_once(':').map_or("", |(getter, _)| getter);
            let what = match getter {
                "http" | "https" => "an HTTP address that is no archive".to_owned(),
                _ if !getter.is_empty() && getter.bytes().all(|byte| byte.is_ascii_alphanumeric()) => {
                    format!("the getter `{getter}`")
                }
                _ => "this kind of source".to_owned(),
            };
            bail!("{what} is not supported; download it yourself and name the folder with `--source-map`")
        }
    }
}
