//! The parts of a Terragrunt file that only some releases accept.

use super::schema::REMOVED;
use crate::diagnostic::{Anchor, Fault, Severity, Span, codes, fault};
use crate::syntax::Body;
use crate::versions::Behaviour;
use crate::world::Run;

/// A block, the path to an argument inside it, and what that needs.
const GATED: &[(&str, &[&str], Behaviour)] = &[
    ("errors", &[], Behaviour::ErrorsBlock),
    ("exclude", &[], Behaviour::ExcludeBlock),
    ("exclude", &["no_run"], Behaviour::NoRun),
    ("feature", &[], Behaviour::FeatureBlock),
    ("remote_state", &["encryption"], Behaviour::RemoteStateEncryption),
    ("terraform", &["exclude_from_copy"], Behaviour::ExcludeFromCopy),
    ("terraform", &["mutable"], Behaviour::Mutable),
    ("terraform", &["update_source_with_cas"], Behaviour::UpdateSourceWithCas),
];

#[derive(Default)]
pub(super) struct Needs {
    gated: Vec<(Behaviour, Option<Span>)>,
    /// The warning for each attribute that newer releases have dropped.
    removed: Vec<Fault>,
}

impl Needs {
    pub fn of(body: &Body, anchor: Anchor) -> Self {
        let mut needs = Self::default();
        for block in &body.blocks {
            for (_, names, behaviour) in GATED.iter().filter(|(kind, ..)| block.kind == *kind) {
                needs.gated.extend(block.range_at(names).map(|range| (*behaviour, anchor.span(range))));
            }
        }
        for source in body.blocks_of("terraform").filter_map(|block| block.body.attribute("source")) {
            source.value.references(&mut |used| {
                let need = (Behaviour::SourceFromDependency, anchor.span(used.range));
                needs.gated.extend((used.root == "dependency").then_some(need));
            });
        }
        for ((name, ..), replacement) in REMOVED {
            needs.removed.extend(body.attribute(name).map(|attribute| {
                fault!(codes::REMOVED_ATTRIBUTE, "`{name}` was removed in Terragrunt 0.93")
                    .help(format!("use {replacement}"))
                    .at(anchor.span(attribute.range))
            }));
        }
        needs
    }

    pub fn report(&self, run: &mut Run) {
        run.require_all(&self.gated);
        if !self.removed.is_empty() && run.may_lack(Behaviour::SkipAttribute) {
            let severity = if run.may_have(Behaviour::SkipAttribute) { Severity::Warning } else { Severity::Error };
            self.removed.iter().for_each(|fault| run.report(fault.clone().with_severity(severity)));
        }
    }
}
