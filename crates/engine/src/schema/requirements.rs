//! Which providers a root module asks for, and in which versions.

use std::collections::BTreeMap;

use crate::sources::{OPENTOFU_REGISTRY, TERRAFORM_REGISTRY};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Str, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Requirements {
    /// By local name.
    sources: BTreeMap<Str, Str>,
    /// These two are by source.
    constraints: BTreeMap<Str, Vec<Str>>,
    locked: BTreeMap<Str, Str>,
}

impl Requirements {
    /// Adds an entry of `required_providers`.
    pub fn require(&mut self, local_name: &str, entry: &Expr) {
        let field = |name: &str| match &entry.kind {
            ExprKind::Object(items) => {
                items.iter().find(|(key, _)| key.as_literal_str().is_some_and(|key| key == name))?.1.as_literal_str()
            }
            _ => entry.as_literal_str().filter(|_| name == "version"),
        };
        self.sources.extend(field("source").map(|source| (local_name.into(), normal_source(source))));
        self.constraints.entry(self.source_of(local_name)).or_default().extend(field("version").cloned());
    }

    /// Adds the versions of a lock file, which are an object by address.
    pub fn lock(&mut self, versions: &Value) {
        let locked = versions.entries().filter_map(|(source, it)| Some((normal_source(source), it.as_str()?.clone())));
        self.locked.extend(locked);
    }

    /// Whether it says anything of versions.
    pub fn has_versions(&self) -> bool {
        !self.locked.is_empty() || self.constraints.values().any(|all| !all.is_empty())
    }

    /// The address of the provider that a module calls `local_name`. It has a host only if that is a private one.
    pub fn source_of(&self, local_name: &str) -> Str {
        self.sources.get(local_name).cloned().unwrap_or_else(|| normal_source(local_name))
    }

    /// Whether some provider is not HashiCorp's in a public registry.
    pub(super) fn has_other_namespace(&self) -> bool {
        self.sources.values().any(|source| !source.starts_with("hashicorp/"))
    }

    pub fn locked(&self, source: &str) -> Option<&Str> {
        self.locked.get(source)
    }

    pub(super) fn constraints(&self, source: &str) -> &[Str] {
        self.constraints.get(source).map_or(&[], Vec::as_slice)
    }
}

fn normal_source(source: &str) -> Str {
    let source = source.to_ascii_lowercase();
    let mut parts = source.rsplit('/');
    let name = parts.next().unwrap_or_default();
    // OpenTofu's registry serves HashiCorp's providers under both names.
    let namespace = parts.next().filter(|namespace| *namespace != "opentofu").unwrap_or("hashicorp");
    match parts.next() {
        None | Some(OPENTOFU_REGISTRY | TERRAFORM_REGISTRY) => ecow::eco_format!("{namespace}/{name}"),
        Some(_) => source.as_str().into(),
    }
}

/// The host of a private registry, if an address from [`Requirements::source_of`] has one, and the rest.
pub(crate) fn split_host(source: &str) -> (Option<&str>, &str) {
    source
        .split_once('/')
        .filter(|(_, rest)| rest.contains('/'))
        .map_or((None, source), |(host, rest)| (Some(host), rest))
}
