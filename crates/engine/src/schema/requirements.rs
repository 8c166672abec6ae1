//! Which providers a root module asks for, and in which versions.

use std::collections::BTreeMap;

use crate::diagnostic::Anchor;
use crate::syntax::{self, Expr, ExprKind};
use crate::value::Str;
use crate::world::Run;

#[derive(Clone, Debug, Default)]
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

    /// Adds the versions in a lock file. One that cannot be read locks nothing.
    pub fn lock(&mut self, run: &mut Run, file: &str) {
        let parsed = run.read(file).and_then(|it| syntax::parse_body(it.hcl()?, Anchor::File(it.file), run.limits()));
        for block in parsed.iter().flat_map(|body| body.blocks_of("provider")) {
            let version = block.body.attribute("version").and_then(|version| version.value.as_literal_str());
            self.locked.extend(block.labels.first().map(|source| without_host(source)).zip(version.cloned()));
        }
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
