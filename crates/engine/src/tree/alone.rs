//! One folder as a unit, without looking at any other.

use std::sync::Arc;

use super::walk::{Form, Found};
use super::{Session, Unit};
use crate::terraform::is_config_file;
use crate::terragrunt::{Mocks, UNIT_FILES, config_name, is_legacy_unit};
use crate::vfs::path;
use crate::world::Run;

impl Unit {
    /// The unit in an absolute folder. One with no unit file is taken for a root module.
    pub fn alone(session: &Session, dir: &str) -> Arc<Self> {
        let mut run = Run::new(session.world);
        let renamed = config_name(&run);
        let mut has = |name: &str| run.kind(&path::child(dir, name)).is_ok_and(|kind| kind.is_some());
        let form = match UNIT_FILES.into_iter().find(|name| has(name)) {
            _ if renamed.is_some_and(|name| has(&name)) => Form::Renamed,
            Some(name) => Form::Terragrunt(name),
            None if session.project.layers.as_ref().is_some_and(|layers| has(&layers.unit_file)) => Form::Layered,
            None => Form::Root,
        };
        let environments = session.project.environments_of(dir);
        let environment = match &session.world.setup.environment {
            Some(chosen) => {
                environments.into_iter().find(|it| session.project.environments[*it].name == chosen.as_str())
            }
            None => environments.first().copied().filter(|_| environments.len() == 1),
        };
        let found = Found { environment, ..Found::new(session.world, dir, form) };
        Self::evaluate_all(session, &[&found], Mocks::Unknown).remove(0)
    }
}

/// Whether `dir` holds what a unit would, which spares a search of everything below it when it does not.
pub(crate) fn is_unit_folder(session: &Session, dir: &str) -> bool {
    let run = &mut Run::new(session.world);
    let renamed = config_name(run);
    let makes_unit = |name: &str| {
        UNIT_FILES.contains(&name)
            || renamed.as_deref() == Some(name)
            || is_config_file(name, session.world.setup.tool)
            || session.project.layers.as_ref().is_some_and(|layers| layers.unit_file == name)
    };
    run.list(dir).is_ok_and(|entries| entries.iter().any(|(name, _)| makes_unit(name))) || is_legacy_unit(run, dir)
}
