//! `diff`: what a change touches and replaces, and why.

mod answer;
mod argument;
mod blind_spot;
mod faults;

use std::collections::BTreeMap;

pub use answer::*;
pub use argument::*;
pub use blind_spot::*;
use faults::reads_alike;
use serde::Deserialize;

use super::ReportOptions;
use super::files::GivenFiles;
use crate::diagnostic::{Result, bail, codes};
use crate::diff::{self, Comparison, Earlier, Edits, Version};
use crate::engine::{Engine, OldFiles};
use crate::footprint::Surroundings;
use crate::plan::KeyedHasher;
use crate::tree::Entry;
use crate::value::Masking;
use crate::vfs::Shareable;
use crate::world::World;

/// Asks how the engine's tree differs from an older version, which exactly one of the `before_` fields gives.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The text of a snapshot.
    pub before_snapshot: Option<String>,
    /// Another folder of the same file system, absolute or from the evaluated one.
    pub before_dir: Option<String>,
    /// The text of every file of the old version, by its path from the evaluated folder or from the top of the
    /// repository, whichever fits the engine's files best. It is an error if none is in the evaluated folder.
    pub before_files: Option<BTreeMap<String, String>>,
    /// More files for `before_files`, of any bytes, in Base64.
    pub before_files_base64: BTreeMap<String, String>,
    /// The key that the snapshot was made with.
    pub key: Option<String>,
    /// Lists unchanged units and `no-op` resources too.
    pub all: bool,
    /// Leaves out of `affected` each dependent whose inputs are shown to stay the same. A data source can still tie such
    /// a dependent to a change.
    pub narrow: bool,
    /// Shows sensitive values and those from the environment instead of masking them.
    pub show_sensitive: bool,
    /// Asks for the answer as text too.
    pub report: Option<ReportOptions>,
}

impl DiffRequest {
    fn masking(&self) -> Masking {
        if self.show_sensitive { Masking::Nothing } else { Masking::SensitiveAndEnvironment }
    }
}

impl Engine {
    /// Compares what each unit evaluates to with what it did, and plans its resources against the old values.
    pub fn diff(&self, request: &DiffRequest) -> DiffAnswer {
        let world = self.fresh_world();
        let refusal = |fault| DiffAnswer::of_nothing(vec![world.diagnostic(&fault, Masking::Sensitive)]);
        let answer = self.diff_as_requested(&world, request).unwrap_or_else(refusal);
        DiffAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }

    /// Compares with the files of another engine, such as one over a git revision. Of that engine's setup only the
    /// folders count, and the request's `before_` fields are not looked at.
    pub fn diff_against(&self, before: &Engine, request: &DiffRequest) -> DiffAnswer {
        let answer = self.diff_against_files(&OldFiles::of(before), request);
        DiffAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }

    fn diff_as_requested(&self, world: &World, request: &DiffRequest) -> Result<DiffAnswer> {
        let has_files = request.before_files.is_some() || !request.before_files_base64.is_empty();
        match (&request.before_snapshot, &request.before_dir, has_files) {
            (Some(snapshot), None, false) => {
                let hasher = KeyedHasher::new(request.key.as_deref());
                let (old, digests) = self.on_large_stack(|| diff::read_snapshot(snapshot, &hasher))?;
                Ok(self.at_fixed_path().with_surroundings(|around| {
                    let edits = Edits::since(digests.clone(), around.session.world.fresh(), hasher);
                    let comparison = Comparison {
                        old: &old,
                        earlier: None,
                        edits: &edits,
                        hasher,
                        reads_alike,
                        all: request.all,
                        json: None,
                    };
                    self.compare(around, &comparison, request)
                }))
            }
            (None, Some(dir), false) => {
                let Some(setup) = world.setup_for(dir)? else {
                    bail!(codes::INVALID_REQUEST, "there is no folder {dir}");
                };
                Ok(self.diff_against_files(&OldFiles::new(world.files.vfs.clone(), setup), request))
            }
            (None, None, true) => {
                let files = GivenFiles::new(request.before_files.as_ref(), &request.before_files_base64)?;
                let vfs = files.as_old_version(world)?;
                Ok(self.diff_against_files(&OldFiles::new(vfs, world.setup.clone()), request))
            }
            _ => bail!(codes::INVALID_REQUEST, "give one of `before_snapshot`, `before_dir` and `before_files`"),
        }
    }

    fn diff_against_files(&self, old: &OldFiles, request: &DiffRequest) -> DiffAnswer {
        self.with_comparison(old, !request.all, |around, comparison| {
            self.compare(around, &Comparison { all: request.all, ..*comparison }, request)
        })
    }

    /// Evaluates the old version for `work`, but for the units that the change misses if those `may_be_skipped`.
    pub(super) fn with_comparison<T: Shareable>(
        &self,
        old: &OldFiles,
        may_be_skipped: bool,
        work: impl Fn(&Surroundings, &Comparison) -> T + Shareable,
    ) -> T {
        self.with_earlier(old, may_be_skipped, |around, before, edits| {
            before.with_surroundings(|earlier| {
                let (mut old, links) = Version::evaluate(earlier, edits, around);
                let examine = |around: &Surroundings, entry: &Entry| Version::evaluate_outside(around, entry, edits);
                let outside = self.outside(earlier.session.world, &Vec::from_iter(&links), examine);
                old.outside = outside.into_iter().map(|(side, _)| side).collect();
                let (earlier, hasher) = (Some(Earlier { around: earlier, links: &links }), KeyedHasher::default());
                work(around, &Comparison { old: &old, earlier, edits, hasher, reads_alike, all: false, json: None })
            })
        })
    }

    /// `around` is the new version, at the fixed path.
    fn compare(&self, around: &Surroundings, comparison: &Comparison, request: &DiffRequest) -> DiffAnswer {
        let (world, outcome) = (around.session.world, comparison.compare_tree(around));
        let outside = self.outside(world, &outcome.links(), |around, entry| comparison.compare_outside(around, entry));
        if let Some(fault) = comparison.cancellation(world) {
            return DiffAnswer::of_nothing(vec![world.diagnostic(&fault, Masking::Sensitive)]);
        }
        let spread = outcome.spread(&outside);
        DiffAnswer { unread_files: comparison.edits.unread(), ..DiffAnswer::of(world, outcome, spread, request) }
    }
}
