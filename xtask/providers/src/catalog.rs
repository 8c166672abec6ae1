//! The providers that have packs, and what each needs before it will plan.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xtask::files;
use xtask::tools::Toolset;

use crate::cloud;
use crate::tree::{ROOT, Tree};

/// A provider as `catalog.json` or a user describes it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// Its address without a host, such as `hashicorp/aws`.
    pub source: String,
    pub version: String,
    pub licence: String,
    /// Empty in the catalog, whose providers come from conda-forge.
    #[serde(default)]
    pub binary: PathBuf,
    /// The body of its `provider` block. `$SERVER` stands for the URL of the server that refuses everything.
    #[serde(default)]
    configuration: serde_json::Map<String, Value>,
    /// Values to probe with, by `type.path` or `*.path`, where the validators do not say what is wanted.
    #[serde(default)]
    samples: BTreeMap<String, Vec<Value>>,
    /// Optional arguments, as `type.path`, without which a type refuses to plan.
    #[serde(default)]
    needs: Vec<String>,
    /// Types so large that one plan takes the provider many seconds. Their arguments get no answer.
    #[serde(default)]
    pub skipped: Vec<String>,
}

/// The providers of the catalog, one for each version.
pub fn all() -> Result<Vec<Provider>> {
    let entries: Vec<Value> = serde_json::from_str(include_str!("../catalog.json"))?;
    let mut providers = Vec::new();
    for mut entry in entries {
        let versions =
            entry.as_object_mut().and_then(|it| it.remove("versions")).context("an entry has no versions")?;
        for version in versions.as_array().into_iter().flatten() {
            entry["version"] = version.clone();
            providers.push(serde_json::from_value(entry.clone())?);
        }
    }
    Ok(providers)
}

impl Provider {
    /// As in `aws`.
    pub fn name(&self) -> &str {
        self.source.rsplit('/').next().unwrap_or_default()
    }

    /// As in `aws-6`.
    pub fn pack_name(&self) -> String {
        format!("{}-{}", self.name(), self.version.split('.').next().unwrap_or_default())
    }

    /// Installs a provider of the catalog.
    pub fn installed(self) -> Result<Self> {
        let (name, version) = (self.name(), &self.version);
        let spec = format!("terraform-provider-{name}={version}");
        let tools = Toolset::pinned(&format!("provider-{}", self.pack_name()), &[&spec])?;
        let folder = tools.prefix().join("plugins/registry.terraform.io").join(&self.source).join(version);
        let platform = std::fs::read_dir(&folder)?.next().with_context(|| format!("{spec} has no build"))??.path();
        let binary = std::fs::read_dir(platform)?.next().with_context(|| format!("{spec} has no program"))??.path();
        Ok(self.at(binary))
    }

    pub fn at(self, binary: PathBuf) -> Self {
        Self { binary, ..self }
    }

    /// Where what was learnt from it is kept.
    pub fn cache(&self) -> Result<PathBuf> {
        Ok(files::cache()?.join("probes").join(format!("{}-{}", self.source.replace('/', "-"), self.version)))
    }

    pub fn samples(&self, type_name: &str, path: &str) -> Option<Vec<Value>> {
        let given = [type_name, "*"].iter().find_map(|owner| self.samples.get(&format!("{owner}.{path}")));
        given.filter(|values| !values.is_empty()).cloned()
    }

    pub fn needs(&self, type_name: &str, path: &str) -> bool {
        self.needs.iter().any(|it| it.split_once('.') == Some((type_name, path)))
    }

    pub fn configuration(&self, schema: &Tree, server: &str) -> Value {
        let text = Value::Object(self.configuration.clone()).to_string().replace("$SERVER", server);
        let text = text.replace("$TOKEN_PATH", cloud::TOKEN_PATH).replace("$UUID", cloud::DUMMY_UUID);
        let mut configuration: Value = serde_json::from_str(&text).unwrap_or_default();
        // Google has an argument for each of its services.
        for node in schema[ROOT].children.iter().map(|&id| &schema[id]) {
            if node.name.ends_with("_custom_endpoint") {
                configuration[&node.name] = format!("{server}/v1/").into();
            }
        }
        configuration
    }

    pub fn environment(&self, server: &str) -> Vec<(String, String)> {
        let provider_log = format!("TF_LOG_PROVIDER_{}", self.name().to_uppercase());
        let logs =
            ["TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_HELPER_SCHEMA", "TF_LOG_SDK_MUX"];
        let silent = logs.into_iter().chain([provider_log.as_str()]).map(|name| (name, "off"));
        let redirected = ["HTTP_PROXY", "HTTPS_PROXY", "AWS_ENDPOINT_URL"].map(|name| (name, server));
        let rest = [
            ("GCE_METADATA_HOST", server.trim_start_matches("http://")),
            ("ARM_PROVIDER_ENHANCED_VALIDATION", "false"),
            // Otherwise most of the time goes to collecting garbage and to threads that wait for work.
            ("GOGC", "400"),
            ("GOMAXPROCS", "1"),
        ];
        silent.chain(redirected).chain(rest).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}
