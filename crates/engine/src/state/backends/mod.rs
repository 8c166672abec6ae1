//! What each backend makes of its arguments.

mod azure;
mod buckets;
mod consul;
mod http;
mod kubernetes;
mod local;
mod place;
mod postgres;
mod releases;
mod remote;
mod s3;

pub(super) use http::hide_query;
use place::Place;
pub(super) use place::Role;
pub(super) use releases::{check_arguments, check_expression};

use super::settings::{Layer, Route, Settings};
use crate::diagnostic::{Result, codes, did_you_mean, fault};
use crate::versions::Tool;

#[derive(Debug)]
pub(super) struct Backend {
    pub name: &'static str,
    /// How its addresses start. Backends with one scheme reach the same stores.
    pub scheme: &'static str,
    pub naming: Naming,
    /// Those of [`NAMING_ARGUMENTS`] that it has.
    takes: &'static [&'static str],
    /// What Terragrunt takes for itself from `remote_state.config`, and the backend refuses.
    terragrunt_only: &'static [&'static str],
    pub locate: fn(&mut Settings) -> Result<Place>,
}

/// The kind of name that a backend's objects have, and so what a distinct one looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Naming {
    /// A path that ends in a file name.
    Key,
    /// A path to which the backend adds a file name.
    Prefix,
    /// At most 63 lower-case letters, digits and hyphens.
    Label,
    File,
    Url,
}

/// Arguments that name the state in some backend. Full lists would go stale with each release and raise false
/// alarms; these are the ones that people carry over from another backend.
const NAMING_ARGUMENTS: &[&str] =
    &["bucket", "container_name", "key", "path", "prefix", "schema_name", "secret_suffix", "workspace_key_prefix"];

const fn backend(
    name: &'static str,
    scheme: &'static str,
    naming: Naming,
    takes: &'static [&'static str],
    locate: fn(&mut Settings) -> Result<Place>,
) -> Backend {
    Backend { name, scheme, naming, takes, terragrunt_only: &[], locate }
}

static BACKENDS: &[Backend] = &[
    Backend {
        terragrunt_only: s3::TERRAGRUNT_ONLY,
        ..backend("s3", "s3://", Naming::Key, &["bucket", "key", "workspace_key_prefix"], s3::locate)
    },
    Backend {
        terragrunt_only: buckets::GCS_TERRAGRUNT_ONLY,
        ..backend("gcs", "gs://", Naming::Prefix, &["bucket", "prefix"], buckets::gcs)
    },
    backend("azurerm", "azurerm://", Naming::Key, &["container_name", "key"], azure::locate),
    backend("local", "file://", Naming::File, &["path"], local::locate),
    backend("kubernetes", "kubernetes://", Naming::Label, &["secret_suffix"], kubernetes::locate),
    backend("consul", "consul://", Naming::Key, &["path"], consul::locate),
    backend("pg", "pg://", Naming::Label, &["schema_name"], postgres::locate),
    backend("http", "", Naming::Url, &[], http::locate),
    backend("cos", "cos://", Naming::Key, &["bucket", "key", "prefix"], buckets::cos),
    backend("oss", "oss://", Naming::Key, &["bucket", "key", "prefix"], buckets::oss),
    backend("oci", "oci://", Naming::Key, &["bucket", "key", "workspace_key_prefix"], buckets::oci),
    backend("remote", "remote://", Naming::Label, &[], remote::backend),
    backend("cloud", "remote://", Naming::Label, &[], remote::cloud),
];

/// The backend that keeps nothing.
pub(super) const IN_MEMORY: &str = "inmem";

/// The backend called `name`; none for [`IN_MEMORY`].
pub(super) fn named(name: &str, tool: Tool) -> Result<Option<&'static Backend>> {
    if name == "oci" && tool != Tool::Terraform {
        let fault = fault!(codes::STATE_INVALID, "OpenTofu has no oci backend");
        return Err(fault.help("if this tree is run with Terraform, pass `--tool terraform`".to_owned()));
    }
    match BACKENDS.iter().find(|backend| backend.name == name) {
        None if name != IN_MEMORY => Err(fault!(codes::STATE_INVALID, "there is no backend of this type")
            .help(did_you_mean(name, BACKENDS.iter().map(|backend| backend.name)))),
        found => Ok(found),
    }
}

impl Backend {
    /// Refuses arguments that belong to another backend, or to Terragrunt.
    pub fn check_names(&self, layer: &Layer) -> Result<()> {
        let filtered = matches!(layer.route, Route::RemoteState | Route::RemoteStateFlags);
        for (name, value) in layer.fields.entries() {
            let help = if NAMING_ARGUMENTS.contains(&name) && !self.takes.contains(&name) {
                let takes: Vec<String> = self.takes.iter().map(|name| format!("`{name}`")).collect();
                (!takes.is_empty()).then(|| format!("it names its state with {}", takes.join(", ")))
            } else if !filtered && self.terragrunt_only.contains(&name) {
                Some("this is a setting of Terragrunt, which reads it only in `remote_state.config`".to_owned())
            } else {
                continue;
            };
            let fault = fault!(codes::STATE_INVALID, "the {} backend has no argument `{name}`", self.name);
            return Err(fault.help(help).at(value.site().or(layer.site)));
        }
        Ok(())
    }
}
