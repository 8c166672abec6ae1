//! A configured provider that plans as the tools would ask it to, and is started again when it panics.

use std::path::PathBuf;

use anyhow::{Result, bail};
use prost::Message;
use prost::bytes::Bytes;
use serde_json::Value;

use crate::catalog::Provider;
use crate::cloud;
use crate::plugin::{Method, Plugin};
use crate::protocol::{AttributePath, ConfigRequest, ConfigResponse, Diagnostic, PlanRequest, PlanResponse, Schemas};
use crate::tree::{Nesting, NodeId, ROOT, Tree};
use crate::values::{decode, encode};

const TOOL_VERSION: &str = "1.11.5";

pub struct Session {
    binary: PathBuf,
    env: Vec<(String, String)>,
    configuration: ConfigRequest,
    plugin: Option<Plugin>,
    pub crashes: usize,
}

pub struct Plan {
    pub state: Value,
    /// The paths that force a replacement, as dotted names.
    pub forced: Vec<String>,
    /// Whether the type is written with SDKv2.
    pub is_legacy: bool,
}

/// The errors with which a provider refused.
pub type Refusal = Vec<Diagnostic>;

impl Session {
    /// Also gives the provider's encoded [`Schemas`].
    pub fn start(provider: &Provider) -> Result<(Self, Bytes)> {
        let url = cloud::start()?;
        let env = provider.environment(&url);
        let mut plugin = Plugin::start(&provider.binary, &env)?;
        let schemas = plugin.call(Method::Schema, &())?;
        let tree = Tree::new(&Schemas::decode(schemas.clone())?.provider.block);
        let config = encode(&tree, &provider.configuration(&tree, &url));
        let configuration = ConfigRequest { subject: TOOL_VERSION.to_owned(), config };
        configure(&mut plugin, &configuration)?;
        Ok((Self { binary: provider.binary.clone(), env, configuration, plugin: Some(plugin), crashes: 0 }, schemas))
    }

    fn call<T: Message + Default>(&mut self, method: Method, request: &impl Message) -> Result<T, Refusal> {
        let mut attempt = || -> Result<T> {
            let mut plugin = self.plugin.take().map_or_else(|| self.restart(), Ok)?;
            let response = T::decode(plugin.call(method, request)?)?;
            self.plugin = Some(plugin);
            Ok(response)
        };
        attempt().map_err(|error| {
            self.crashes += 1;
            vec![Diagnostic::error(format!("the provider stopped: {error:#}"))]
        })
    }

    fn restart(&self) -> Result<Plugin> {
        let mut plugin = Plugin::start(&self.binary, &self.env)?;
        configure(&mut plugin, &self.configuration)?;
        Ok(plugin)
    }

    /// What the provider's validators say of a configuration.
    pub fn validate(&mut self, name: &str, tree: &Tree, config: &Value) -> Vec<Diagnostic> {
        let request = ConfigRequest { subject: name.to_owned(), config: encode(tree, config) };
        self.call(Method::Validate, &request).map_or_else(|refusal| refusal, |it: ConfigResponse| it.diagnostics)
    }

    /// Plans `config` against `prior`, which is null for a resource that is to be created.
    pub fn plan(&mut self, name: &str, tree: &Tree, prior: &Value, config: &Value) -> Result<Plan, Refusal> {
        let request = PlanRequest {
            type_name: name.to_owned(),
            prior_state: encode(tree, prior),
            proposed_state: encode(tree, &propose(tree, ROOT, prior, config)),
            config: encode(tree, config),
        };
        let mut response: PlanResponse = self.call(Method::Plan, &request)?;
        response.diagnostics.retain(Diagnostic::is_error);
        if !response.diagnostics.is_empty() {
            return Err(response.diagnostics);
        }
        let state = decode(&response.planned_state).map_err(|error| vec![Diagnostic::error(error.to_string())])?;
        // The tools overlook a path whose value stays.
        let differs = |path: &&AttributePath| follow(prior, path) != follow(&state, path);
        let forced = response.requires_replace.iter().filter(differs).map(AttributePath::names).collect();
        Ok(Plan { state, forced, is_legacy: response.legacy_type_system })
    }
}

fn configure(plugin: &mut Plugin, request: &ConfigRequest) -> Result<()> {
    let response = ConfigResponse::decode(plugin.call(Method::Configure, request)?)?;
    match response.diagnostics.iter().find(|it| it.is_error()) {
        Some(error) => bail!("the provider refused its configuration: {}", error.text()),
        None => Ok(()),
    }
}

fn follow<'a>(value: &'a Value, path: &AttributePath) -> &'a Value {
    path.steps.iter().fold(value, |value, step| match step.attribute.as_ref().or(step.key.as_ref()) {
        Some(name) => &value[name],
        None => &value[step.index.unwrap_or_default() as usize],
    })
}

/// The state that the tools propose: the configuration, with the prior value of each computed attribute left unset.
fn propose(tree: &Tree, id: NodeId, prior: &Value, config: &Value) -> Value {
    let node = &tree[id];
    if node.computed && config.is_null() {
        return prior.clone();
    }
    let priors = node.objects(prior);
    node.map_objects(config, |index, config| {
        let merge = |prior: &Value| -> Value {
            let member = |&child: &NodeId| {
                let name = &tree[child].name;
                let given = config.get(name).cloned().unwrap_or_else(|| tree[child].absent());
                (name.clone(), propose(tree, child, &prior[name], &given))
            };
            tree[node.twin.unwrap_or(id)].children.iter().map(member).collect()
        };
        let counterpart = match node.nesting {
            Some(Nesting::Set) => priors.iter().find(|prior| merge(prior) == ***prior),
            _ => priors.get(index),
        };
        merge(counterpart.unwrap_or(&&Value::Null))
    })
}
