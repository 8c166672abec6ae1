//! Probes all of a provider's types, and keeps the results in the cache as it goes.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;

use anyhow::{Context, Result};
use prost::Message;
use xtask::files;

use crate::catalog::Provider;
use crate::declared::{self, Declarations};
use crate::go_memory::Memory;
use crate::go_program::Program;
use crate::observed::ObservedType;
use crate::own_code::{self, Doubts};
use crate::plugin::{Method, Plugin};
use crate::probe::probe;
use crate::protocol::Schemas;
use crate::session::Session;
use crate::tree::Tree;
use crate::{cloud, conditions};

const SCHEMAS: &str = "schemas.protobuf";
/// One type to a line. Of two lines for one type the later counts.
const OBSERVED: &str = "observed.jsonl";
const DECLARED: &str = "declared.json";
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
            let doubts = own_code::doubts(&Program::parse(&fs::read(&provider.binary)?)?, &self.trees());
            files::write(&file, serde_json::to_string_pretty(&doubts)?)?;
        }
        Ok(serde_json::from_str(&files::read(&file)?)?)
    }

    /// What the provider declares, unless that has not been read.
    pub fn declarations(provider: &Provider) -> Result<Option<Declarations>> {
        let text = fs::read_to_string(provider.cache()?.join(DECLARED)).ok();
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
    }

    fn trees(&self) -> BTreeMap<&str, Tree> {
        self.schemas.resources.iter().map(|(name, it)| (name.as_str(), Tree::new(&it.block))).collect()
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

/// Reads what the types of SDKv2 declare from the memory of the provider, and probes the conditions in that.
pub fn read_declarations(provider: &Provider) -> Result<()> {
    let survey = Survey::load(provider)?.context("the schemas were not stored")?;
    let mut env = provider.environment(&cloud::start()?);
    env.push(("GOGC".to_owned(), "off".to_owned()));
    let mut plugin = Plugin::start(&provider.binary, &env)?;
    plugin.call(Method::Schema, &())?;
    let memory = Memory::of_child(plugin.id())?;
    drop(plugin);
    let trees = survey.trees();
    // Without its code, nothing that it declares can be understood.
    let bytes = fs::read(&provider.binary)?;
    let mut declarations = Program::parse(&bytes).map(|it| declared::read(&memory, &it, &trees)).unwrap_or_default();
    drop((memory, bytes));
    // A small type of the framework may have the arguments of another type.
    let may_be_legacy = |it: &ObservedType| it.is_legacy || it.arguments.is_empty();
    declarations.retain(|name, _| survey.observed.get(name).is_none_or(may_be_legacy));
    let (mut session, _) = Session::start(provider)?;
    for (name, declared) in &mut declarations {
        for (path, conditions) in conditions::probe(&mut session, provider, (name, &trees[name.as_str()]), declared) {
            declared.entry(path).or_default().conditions = Some(conditions);
        }
    }
    files::write(&provider.cache()?.join(DECLARED), serde_json::to_string(&declarations)?)
}
