//! Probes all of a provider's types, and keeps the results in the cache as it goes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result};
use prost::Message;
use xtask::files;

use crate::catalog::Provider;
use crate::go_program::Program;
use crate::observed::ObservedType;
use crate::own_code::{self, Doubts};
use crate::probe::probe;
use crate::protocol::Schemas;
use crate::session::Session;
use crate::tree::Tree;

const SCHEMAS: &str = "schemas.protobuf";
/// One type to a line. Of two lines for one type the later counts.
const OBSERVED: &str = "observed.jsonl";
const DOUBTS: &str = "doubts.json";

pub struct Survey {
    pub schemas: Schemas,
    pub observed: BTreeMap<String, ObservedType>,
}

impl Survey {
    /// What the cache holds, unless the provider has never been started.
    pub fn load(provider: &Provider) -> Result<Option<Self>> {
        let cache = provider.cache()?;
        let Ok(schemas) = fs::read(cache.join(SCHEMAS)) else { return Ok(None) };
        let lines = fs::read_to_string(cache.join(OBSERVED)).unwrap_or_default();
        // A line that an interrupted run left unfinished is probed again.
        let observed = lines.lines().filter_map(|line| serde_json::from_str::<ObservedType>(line).ok());
        let observed = observed.map(|it| (it.name.clone(), it)).collect();
        Ok(Some(Self { schemas: Schemas::decode(schemas.as_slice())?, observed }))
    }

    /// What the provider's own code puts in doubt.
    pub fn doubts(&self, provider: &Provider) -> Result<Doubts> {
        let file = provider.cache()?.join(DOUBTS);
        if !file.exists() {
            let types = self.schemas.resources.iter().map(|(name, it)| (name.as_str(), Tree::new(&it.block)));
            let doubts = own_code::doubts(&Program::parse(&fs::read(&provider.binary)?)?, &types.collect());
            files::write(&file, serde_json::to_string_pretty(&doubts)?)?;
        }
        Ok(serde_json::from_str(&files::read(&file)?)?)
    }

    pub fn unprobed(&self) -> impl Iterator<Item = &str> {
        self.schemas.resources.keys().filter(|name| !self.observed.contains_key(*name)).map(String::as_str)
    }
}

/// Probes the types in `again`, or else all that the cache lacks.
pub fn run(provider: &Provider, again: &[&str]) -> Result<()> {
    let (mut session, schemas) = Session::start(provider)?;
    let cache = provider.cache()?;
    files::write(&cache.join(SCHEMAS), schemas)?;
    let survey = Survey::load(provider)?.context("the schemas were not stored")?;
    let mut log = File::options().create(true).append(true).open(cache.join(OBSERVED))?;
    let names: Vec<&str> = if again.is_empty() { survey.unprobed().collect() } else { again.to_vec() };
    for (index, name) in names.iter().enumerate() {
        let schema = survey.schemas.resources.get(*name).with_context(|| format!("there is no type {name}"))?;
        let started = Instant::now();
        let observed = probe(&mut session, provider, name, &Tree::new(&schema.block));
        log.write_all(format!("\n{}", serde_json::to_string(&observed)?).as_bytes())?;
        eprintln!("{}/{} {name}: {} plans in {:.1?}", index + 1, names.len(), observed.plans, started.elapsed());
    }
    Ok(())
}
