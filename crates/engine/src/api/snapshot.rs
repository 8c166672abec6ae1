//! `snapshot`: one version of a tree, kept to compare a later one with.

use serde::{Deserialize, Serialize};

use super::Coverage;
use crate::diagnostic::{Diagnostic, codes, fault};
use crate::diff::Recorded;
use crate::engine::Engine;
use crate::footprint::Surroundings;
use crate::plan::KeyedHasher;
use crate::value::Masking;

/// Asks for a snapshot.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SnapshotRequest {
    /// A secret that goes into every fingerprint, so that nobody without it can test a guess at a value.
    /// Without one, sensitive values are left out, and a unit that has any is unknown against the snapshot.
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
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// The errors and warnings of the tree and of each unit. A unit with an error is recorded as incomplete.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Records state addresses, and fingerprints of all else. The text is the same wherever the tree is checked out.
    pub fn snapshot(&self, request: &SnapshotRequest) -> SnapshotAnswer {
        let hasher = KeyedHasher::new(request.key.as_deref());
        self.at_fixed_path().with_surroundings(|around| self.record(around, &hasher))
    }

    fn record(&self, around: &Surroundings, hasher: &KeyedHasher) -> SnapshotAnswer {
        let (world, masking) = (around.session.world, Masking::SensitiveAndEnvironment);
        let ((units, version), excluded) = (Recorded::all(around), around.tree.excluded().count());
        let (mut inside, links): (Vec<_>, Vec<_>) = units.into_iter().unzip();
        let outside =
            self.outside(world, &Vec::from_iter(&links), Recorded::outside).into_iter().map(|(unit, _)| unit).collect();

        let mut diagnostics = world.diagnostics(around.tree.loose_faults(), masking);
        for unit in &inside {
            let of_unit =
                |fault| Diagnostic { units: vec![unit.path().to_owned()], ..world.diagnostic(fault, masking) };
            diagnostics.extend(unit.faults.iter().map(of_unit));
        }
        let withheld = inside.iter().filter(|unit| unit.has_secret() && hasher.key_check().is_none());
        let units: Vec<String> = withheld.map(|unit| unit.path().to_owned()).collect();
        if !units.is_empty() {
            let fault = fault!(
                codes::SNAPSHOT_WITHOUT_KEY,
                "there is no key, so values that are sensitive or not from the repository are left out"
            )
            .note("`diff` will call a unit that has one unknown")
            .help("pass `--key-file` to both `snapshot` and `diff`".to_owned());
            diagnostics.push(Diagnostic { units, ..world.diagnostic(&fault, masking) });
        }
        let coverage = Coverage::of(inside.iter_mut().map(|unit| std::mem::take(&mut unit.gaps))).excluding(excluded);
        let unit_count = inside.len() as u32;
        let snapshot = version.write(world, inside, outside, hasher);
        let untold = world.cancellation().filter(|fault| diagnostics.iter().all(|it| it.code != fault.code.name));
        diagnostics.extend(world.diagnostics(&untold, masking));
        SnapshotAnswer { snapshot, unit_count, coverage, diagnostics }
    }
}
