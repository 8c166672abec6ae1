//! Asks a provider for the plans of the edits in `tests/cases/providers`, which the tests hold gruntle to.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};
use prost::Message;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xtask::{files, repository};

use crate::catalog::Provider;
use crate::protocol::Schemas;
use crate::resource::Resource;
use crate::samples::Samples;
use crate::session::{Refusal, Session};
use crate::tree::Tree;
use crate::values::are_alike;

/// One line of a file. Each kind of block is a list.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    #[serde(rename = "type")]
    type_name: String,
    before: Map<String, Value>,
    /// The arguments that change; null removes one.
    edit: Map<String, Value>,
    /// What the provider planned.
    #[serde(default)]
    action: String,
    /// Whether gruntle cannot tell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_open: bool,
}

pub fn record(provider: &Provider) -> Result<()> {
    let file = repository().join(format!("tests/cases/providers/{}.jsonl", provider.pack_name()));
    if !file.exists() {
        return Ok(());
    }
    let (mut session, schemas) = Session::start(provider)?;
    let schemas = Schemas::decode(schemas)?;
    let (mut recorded, mut refused) = (String::new(), BTreeSet::new());
    for line in files::read(&file)?.lines() {
        let mut case: Case = serde_json::from_str(line).with_context(|| line.to_owned())?;
        let schema = schemas.resources.get(&case.type_name).with_context(|| format!("no such type: {line}"))?;
        let tree = Tree::new(&schema.block);
        let samples = Samples::new(&tree, |path| provider.samples(&case.type_name, path));
        match action(&mut Resource::new(&mut session, &case.type_name, &tree, samples), &case) {
            Ok(action) => case.action = action.to_owned(),
            Err(refusal) => refused.extend(refusal.iter().map(|it| format!("{line}\n  {}", it.text()))),
        }
        recorded += &(serde_json::to_string(&case)? + "\n");
    }
    files::write(&file, recorded)?;
    refused.into_iter().reduce(|a, b| a + "\n" + &b).map_or(Ok(()), |all| Err(anyhow!("refused:\n{all}")))
}

fn action(resource: &mut Resource, case: &Case) -> Result<&'static str, Refusal> {
    let mut after = case.before.clone();
    after.extend(case.edit.clone());
    after.retain(|_, value| !value.is_null());
    let prior = resource.settle(&case.before.clone().into())?.state.clone()?;
    let plan = resource.plan(&prior, &after.into())?;
    // A made-up state may differ from its own configuration, which is not the edit's doing.
    let unedited = resource.plan(&prior, &case.before.clone().into())?.state;
    let is_same =
        [prior, unedited].iter().any(|it| plan.state == *it || (plan.is_legacy && are_alike(&plan.state, it)));
    Ok(match (plan.forced.is_empty(), is_same) {
        (false, _) => "replace",
        (true, false) => "update",
        (true, true) => "no-op",
    })
}
