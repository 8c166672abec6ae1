//! `snapshot`: one version of a tree, kept to compare a later one with.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::diff;
use crate::engine::Engine;
use crate::terragrunt::Mocks;
use crate::triggers::Printer;
use crate::value::Masking;

/// Asks for a snapshot.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SnapshotRequest {
    /// A secret that goes into every fingerprint, so that nobody without it can test a guess at a value.
    pub key: Option<String>,
}

/// A snapshot.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SnapshotAnswer {
    /// The text of the file, which serves as `before_snapshot` in a `diff`.
    pub snapshot: String,
    /// How many units it holds.
    pub unit_count: u32,
    /// The errors and warnings of the tree and of each unit. A unit with an error is recorded as incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Records state addresses, and fingerprints of all else. The text is the same wherever the tree is checked out.
    pub fn snapshot(&mut self, request: &SnapshotRequest) -> SnapshotAnswer {
        let masking = Masking::SensitiveAndEnvironment;
        self.at_fixed_path().with_tree(Mocks::Unknown, |session, tree| {
            let (mut sides, mut diagnostics) = (Vec::new(), session.world.diagnostics(tree.loose_faults(), masking));
            for (side, faults) in diff::sides(session, tree, masking) {
                let of_unit =
                    |fault| Diagnostic { units: vec![side.path.clone()], ..session.world.diagnostic(fault, masking) };
                diagnostics.extend(faults.iter().map(of_unit));
                sides.push(side);
            }
            let snapshot = diff::write_snapshot(&sides, &Printer::new(request.key.as_deref()));
            SnapshotAnswer { snapshot, unit_count: sides.len() as u32, diagnostics }
        })
    }
}
