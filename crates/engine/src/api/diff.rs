//! `diff`: what a change touches and replaces, and why.

mod answer;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use answer::*;
use serde::Deserialize;

use crate::diagnostic::{Diagnostic, Fault, Result, bail, codes};
use crate::diff::{self, Options, Side};
use crate::engine::Engine;
use crate::host::Setup;
use crate::terragrunt::Mocks;
use crate::triggers::Printer;
use crate::value::Masking;
use crate::vfs::{MemoryVfs, Vfs, path};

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
    /// The text of every file of the old version, by its path from the evaluated folder.
    pub before_files: Option<BTreeMap<String, String>>,
    /// The key that the snapshot was made with.
    pub key: Option<String>,
    /// Lists unchanged units and `no-op` resources too.
    pub all: bool,
    /// Shows sensitive values and those from the environment instead of masking them.
    pub show_sensitive: bool,
}

impl DiffRequest {
    fn masking(&self) -> Masking {
        if self.show_sensitive { Masking::Nothing } else { Masking::SensitiveAndEnvironment }
    }
}

impl Engine {
    /// Compares what each unit evaluates to with what it did, and plans its resources against the old values.
    pub fn diff(&mut self, request: &DiffRequest) -> DiffAnswer {
        self.run(|engine| engine.diff_as_requested(request).unwrap_or_else(|fault| engine.refusal(&fault)))
    }

    /// Compares with the files of another engine, such as one over a git revision. Of that engine's setup only the
    /// folders count, and the request's `before_` fields are not looked at.
    pub fn diff_against(&mut self, before: &Engine, request: &DiffRequest) -> DiffAnswer {
        let (vfs, setup) = (Arc::new(before.world().files.vfs.clone()), &before.world().setup);
        self.run(|engine| engine.diff_against_files(vfs.clone(), setup, request))
    }

    fn refusal(&self, fault: &Fault) -> DiffAnswer {
        DiffAnswer::of_nothing(vec![self.world().diagnostic(fault, Masking::Sensitive)])
    }

    fn diff_as_requested(&self, request: &DiffRequest) -> Result<DiffAnswer> {
        let world = self.world();
        match (&request.before_snapshot, &request.before_dir, &request.before_files) {
            (Some(snapshot), None, None) => {
                let printer = Printer::new(request.key.as_deref());
                Ok(self.diff_against_sides(&diff::read_snapshot(snapshot, &printer)?, Vec::new(), printer, request))
            }
            (None, Some(dir), None) => {
                let Some(setup) = world.setup_for(dir)? else {
                    bail!(codes::INVALID_REQUEST, "there is no folder {dir}");
                };
                Ok(self.diff_against_files(Arc::new(world.files.vfs.clone()), &setup, request))
            }
            (None, None, Some(files)) => {
                let mut vfs = MemoryVfs::new();
                files.iter().for_each(|(name, text)| vfs.insert(&path::resolve(&world.setup.dir, name), text.as_str()));
                Ok(self.diff_against_files(Arc::new(vfs), &world.setup, request))
            }
            _ => bail!(codes::INVALID_REQUEST, "give one of `before_snapshot`, `before_dir` and `before_files`"),
        }
    }

    fn diff_against_files(&self, vfs: Arc<dyn Vfs>, setup: &Setup, request: &DiffRequest) -> DiffAnswer {
        let placement = diff::fixed_placement(self.world()).for_other(setup, diff::declared_top(setup));
        let (sides, diagnostics) = self.mounted(vfs, &placement).with_tree(Mocks::Unknown, |session, tree| {
            let sides = diff::sides(session, tree, Masking::SensitiveAndEnvironment).into_iter().map(|(side, _)| side);
            let faults = diff::old_faults(tree).map(|fault| session.world.diagnostic(&fault, request.masking()));
            (sides.collect::<Vec<_>>(), faults.collect())
        });
        self.diff_against_sides(&sides, diagnostics, Printer::default(), request)
    }

    fn diff_against_sides(
        &self,
        before: &[Side],
        diagnostics: Vec<Diagnostic>,
        printer: Printer,
        request: &DiffRequest,
    ) -> DiffAnswer {
        // Addresses must be spelt as a snapshot has them, whatever is shown of the values.
        let options = Options { masking: Masking::SensitiveAndEnvironment, printer, all: request.all };
        self.at_fixed_path().with_tree(Mocks::Unknown, |session, tree| {
            let faults = tree.loose_faults().filter(|fault| before.is_empty() || !fault.is(&codes::NO_UNITS));
            let diagnostics = [diagnostics.clone(), session.world.diagnostics(faults, request.masking())].concat();
            let outcome = diff::compare(session, tree, before, &options);
            DiffAnswer::of(session.world, tree, outcome, diagnostics, request)
        })
    }
}
