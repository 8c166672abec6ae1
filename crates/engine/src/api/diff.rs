//! `diff`: what a change touches and replaces, and why.

mod answer;
mod argument;
mod blind_spot;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use answer::*;
pub use argument::*;
pub use blind_spot::*;
use serde::Deserialize;

use super::ReportOptions;
use super::files::GivenFiles;
use crate::diagnostic::{Fault, Result, bail, codes};
use crate::diff::{self, Comparison, Earlier, Edits, Version};
use crate::engine::Engine;
use crate::host::Setup;
use crate::plan::KeyedHasher;
use crate::value::Masking;
use crate::vfs::Vfs;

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
    pub fn diff(&mut self, request: &DiffRequest) -> DiffAnswer {
        let answer =
            self.run(|engine| engine.diff_as_requested(request).unwrap_or_else(|fault| engine.refusal(&fault)));
        DiffAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }

    /// Compares with the files of another engine, such as one over a git revision. Of that engine's setup only the
    /// folders count, and the request's `before_` fields are not looked at.
    pub fn diff_against(&mut self, before: &Engine, request: &DiffRequest) -> DiffAnswer {
        let (vfs, setup) = (Arc::new(before.world().files.vfs.clone()), &before.world().setup);
        let answer = self.run(|engine| engine.diff_against_files(vfs.clone(), setup, request));
        DiffAnswer { report: self.report(request.report.as_ref(), &answer), ..answer }
    }

    fn refusal(&self, fault: &Fault) -> DiffAnswer {
        DiffAnswer::of_nothing(vec![self.world().diagnostic(fault, Masking::Sensitive)])
    }

    fn diff_as_requested(&self, request: &DiffRequest) -> Result<DiffAnswer> {
        let world = self.world();
        let has_files = request.before_files.is_some() || !request.before_files_base64.is_empty();
        match (&request.before_snapshot, &request.before_dir, has_files) {
            (Some(snapshot), None, false) => {
                let hasher = KeyedHasher::new(request.key.as_deref());
                let ((old, digests), new) =
                    (diff::read_snapshot(snapshot, &hasher)?, self.at_fixed_path().for_posting());
                let edits = Edits::since(digests, new.fresh_world(), hasher);
                Ok(new.compare(
                    &Comparison { old: &old, earlier: None, edits: &edits, hasher, all: request.all },
                    request,
                ))
            }
            (None, Some(dir), false) => {
                let Some(setup) = world.setup_for(dir)? else {
                    bail!(codes::INVALID_REQUEST, "there is no folder {dir}");
                };
                Ok(self.diff_against_files(Arc::new(world.files.vfs.clone()), &setup, request))
            }
            (None, None, true) => {
                let files = GivenFiles::new(request.before_files.as_ref(), &request.before_files_base64)?;
                let vfs = files.as_old_version(world)?;
                Ok(self.diff_against_files(Arc::new(vfs), &world.setup, request))
            }
            _ => bail!(codes::INVALID_REQUEST, "give one of `before_snapshot`, `before_dir` and `before_files`"),
        }
    }

    fn diff_against_files(&self, vfs: Arc<dyn Vfs>, setup: &Setup, request: &DiffRequest) -> DiffAnswer {
        let placement = diff::fixed_placement(self.world()).for_other(setup, diff::declared_top(setup));
        let (mut before, new) = (self.mounted(vfs, &placement).for_posting(), || self.at_fixed_path().for_posting());
        let mut edits = Edits::between(before.fresh_world(), new().fresh_world());
        before.adopt_environments(&mut new());
        edits.is_in_place = setup.dir == self.world().setup.dir;
        let (mut old, links) = before.with_surroundings(|around| Version::evaluate(around, &edits));
        let outside =
            before.outside(&Vec::from_iter(&links), |around, entry| Version::evaluate_outside(around, entry, &edits));
        old.outside = outside.into_iter().map(|(side, _)| side).collect();
        before.with_surroundings(|around| {
            let (earlier, hasher) = (Some(Earlier { around, links: &links }), KeyedHasher::default());
            new().compare(&Comparison { old: &old, earlier, edits: &edits, hasher, all: request.all }, request)
        })
    }

    /// This engine is at the fixed path.
    fn compare(mut self, comparison: &Comparison, request: &DiffRequest) -> DiffAnswer {
        let outcome = self.with_surroundings(|around| comparison.tree(around));
        let spread = outcome.spread(&self.outside(&outcome.links(), |around, entry| comparison.outside(around, entry)));
        DiffAnswer { unread_files: comparison.edits.unread(), ..DiffAnswer::of(self.world(), outcome, spread, request) }
    }
}
