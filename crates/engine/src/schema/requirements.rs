//! Which providers a root module asks for, and in which versions.

use std::collections::BTreeMap;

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
        self.sources.extend(field("source").map(|source| (local_name.into(), without_host(source))));
        self.constraints.entry(self.source_of(local_name)).or_default().extend(field("version").cloned());
    }

    /// Adds the versions of a lock file, which are an object by address.
    pub fn lock(&mut self, versions: &Value) {
        let locked = versions.entries().filter_map(|(source, it)| Some((without_host(source), it.as_str()?.clone())));
        self.locked.extend(locked);
    }

    /// Whether it says anything of versions.
    pub fn has_versions(&self) -> bool {
        !self.locked.is_empty() || self.constraints.values().any(|all| !all.is_empty())
    }

    /// The address, without a host, of the provider that a module calls `local_name`.
    pub fn source_of(&self, local_name: &str) -> Str {
        self.sources.get(local_name).cloned().unwrap_or_else(|| without_host(local_name))
    }

    pub fn locked(&self, source: &str) -> Option<&Str> {
        self.locked.get(source)
    }

    pub(super) fn constraints(&self, source: &str) -> &[Str] {
        self.constraints.get(source).map_or(&[], Vec::as_slice)
    }
}

fn without_host(source: &str) -> Str {
    let mut parts = source.rsplit('/');
    let name = parts.next().unwrap_or_default();
    // OpenTofu's registry serves HashiCorp's providers under both names.
    let namespace = parts.next().filter(|namespace| *namespace != "opentofu").unwrap_or("hashicorp");
    ecow::eco_format!("{namespace}/{name}").to_ascii_lowercase()
}
