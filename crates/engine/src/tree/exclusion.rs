//! The units that never run, and so collide with nothing and are planned by nothing.

use super::filters::Filters;
use super::{Role, Session, Survey, Tree, Unit};
use crate::hashing::HashSet;
use crate::terragrunt::Mocks;
use crate::world::Run;

impl Tree {
    pub(super) fn exclude(&mut self, run: &mut Run, session: &Session, survey: &Survey) {
        let (filters, chosen) = (Filters::of_files(run), &session.world.setup.environment);
        let mut with_dependents = HashSet::default();
        for entry in self.entries.iter_mut().filter(|entry| entry.is_deployed()) {
            let (unit, never_runs) = (&entry.unit, never_runs(session, &entry.unit));
            if never_runs && unit.config().is_some_and(|config| config.excludes_dependencies()) {
                with_dependents.extend(unit.needs.iter().map(|needed| (*needed, unit.environment_name().cloned())));
            }
            unit.enter(run);
            let of_setting = Filters::of_setting(run);
            let is_filtered =
                unit.config().is_some() && filters.iter().chain(&of_setting).any(|it| it.leaves_out(unit));
            let is_unchosen = chosen.is_some() && chosen.as_deref() != unit.environment_name().map(|it| it.as_str());
            if never_runs || is_filtered || session.project.excludes(&unit.dir) {
                entry.role = Role::Excluded;
            } else if is_unchosen {
                entry.role = Role::Unchosen;
            }
        }
        run.environment = None;
        for entry in self.entries.iter_mut().filter(|entry| entry.is_deployed() && !with_dependents.is_empty()) {
            if with_dependents.contains(&(entry.unit.id, entry.unit.environment_name().cloned())) {
                entry.role = Role::Excluded;
            }
        }
        for (stack, (dir, _)) in self.stacks.iter_mut().zip(&survey.stacks) {
            if stack.role == Role::Deployment && session.project.excludes(dir) {
                stack.role = Role::Excluded;
            }
        }
    }
}

/// A condition that holds only for one command, or while an environment variable is unset, does not hold for every run.
fn never_runs(session: &Session, unit: &Unit) -> bool {
    let is_run_alone = unit.dir == session.world.setup.dir.as_str();
    let holds_in_any_run = || {
        let run = &mut Run::new(session.world);
        run.is_open = true;
        unit.reevaluate(run, session, Mocks::Unknown).config().is_some_and(|it| !it.may_run_otherwise())
    };
    unit.config().is_some_and(|config| config.never_runs(&unit.versions, is_run_alone))
        && (!unit.record.assumes() || holds_in_any_run())
}
