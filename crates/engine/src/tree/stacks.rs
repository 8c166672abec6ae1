//! A stack is generated with the versions of its folder, and in the environments of its units.

use std::sync::Arc;

use super::{Session, versions};
use crate::diagnostic::{Anchor, Severity, codes, fault};
use crate::files::Mount;
use crate::terragrunt::{Invocation, Mocks, STACK_FILE, Ungenerated};
use crate::vfs::path;
use crate::world::Run;

impl Session<'_> {
    /// The copies that the stack in `dir` makes, by destination.
    pub fn generate(&self, run: &mut Run, dir: &str) -> Vec<(String, Mount)> {
        let mut generate = |environment| self.enter_stack(run, dir, environment).generate(run, dir);
        let environments = self.project.environments_of_stack(dir);
        let first = generate(environments.first().copied());
        let is_alike = |other: Vec<(String, Mount)>| {
            other.iter().map(|(at, it)| (at, &it.source)).eq(first.iter().map(|(at, it)| (at, &it.source)))
        };
        if environments.into_iter().skip(1).map(Some).map(generate).all(is_alike) {
            return first;
        }
        // One folder cannot hold the copies of each.
        let fault =
            fault!(codes::UNSUPPORTED, "this stack is not evaluated, since its paths or sources differ by environment");
        let place = Anchor::File(self.world.files.id(&path::child(dir, STACK_FILE))).span(Default::default());
        let help = "keep one `environment` block for it, or give each environment a stack of its own";
        run.report(fault.with_severity(Severity::Warning).help(help.to_owned()).at(place));
        Vec::new()
    }

    /// The blocks of the stack in `dir` of which there is no copy.
    pub fn ungenerated(&self, run: &mut Run, dir: &str) -> Vec<Ungenerated> {
        // No environment speaks for the others.
        let only = if let [only] = self.project.environments_of_stack(dir)[..] { Some(only) } else { None };
        self.enter_stack(run, dir, only).ungenerated(run, dir)
    }

    fn enter_stack<'s>(&'s self, run: &mut Run, dir: &'s str, environment: Option<usize>) -> Invocation<'s> {
        run.versions = versions::of_folder(run, self, dir);
        // What is wrong with the block is told with each unit.
        run.environment = environment.map(|index| Arc::new(self.project.environment(&mut run.aside(), index, dir)));
        Invocation::new(&self.caches.terragrunt, Mocks::Unknown, dir)
    }
}
