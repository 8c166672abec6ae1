//! One folder as a unit, without looking at any other.

use super::walk::{Form, Found};
use super::{Session, Unit};
use crate::terragrunt::{Mocks, UNIT_FILES};
use crate::vfs::path;
use crate::world::Run;

impl Unit {
    /// The unit in an absolute folder. One with no unit file is taken for a root module.
    pub fn alone(session: &Session, dir: &str) -> Self {
        let mut run = Run::new(session.world);
        let mut has = |name: &str| run.kind(&path::child(dir, name)).is_ok_and(|kind| kind.is_some());
        let form = match UNIT_FILES.into_iter().find(|name| has(name)) {
            Some(name) => Form::Terragrunt(name),
            None if session.project.layers.as_ref().is_some_and(|layers| has(&layers.unit_file)) => Form::Layered,
            None => Form::Root,
        };
        Self::evaluate(session, &Found::new(session.world, dir, form), Mocks::Unknown)
    }
}
