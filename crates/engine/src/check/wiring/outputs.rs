//! References and mocks that name an output which the dependency's module lacks.

use super::missing::MOST_NAMES_COMPARED;

use crate::check::findings::Findings;
use crate::check::verdict::{Link, Verdict};
use crate::diagnostic::{Fault, FileId, Span, codes, did_you_mean, fault};
use crate::hashing::HashMap;
use crate::syntax::Step;
use crate::terraform::Module;
use crate::terragrunt::File;
use crate::tree::{Session, Unit};
use crate::value::{Marks, Str, Value};
use crate::vfs::path;
use crate::world::Run;

pub(super) fn links(run: &Run, unit: &Unit) -> Vec<Link> {
    let Some(config) = unit.config().filter(|config| !config.dependency.is_empty()) else { return Vec::new() };
    let read = config
        .dependency
        .iter()
        .filter(|it| it.block.field("skip_outputs").is_none_or(|it| it.as_bool() == Some(false)));
    let links = read.filter_map(|dependency| {
        let target = run.world.files.id(path::dir(dependency.target.as_ref()?));
        let used = unit.record.outputs.iter().filter(|used| used.dependency == dependency.block.name);
        let used = used.map(|used| used.output.clone()).collect();
        Some(Link { block: dependency.block.clone(), target, used, passed: Vec::new() })
    });
    links.collect()
}

/// The units whose modules are known, by their folders and environments.
type Sources<'a> = HashMap<(FileId, Option<&'a Str>), (&'a Verdict, &'a Module)>;

pub(super) fn findings<'a>(session: &Session, verdicts: &[&'a Verdict], findings: &mut Findings<'a>) {
    let mut modules: Option<Sources> = None;
    for (verdict, link) in verdicts.iter().flat_map(|&it| it.wiring.links.iter().map(move |link| (it, link))) {
        let modules = modules.get_or_insert_with(|| {
            let known = verdicts.iter().filter_map(|it| Some((&it.unit, (*it, it.wiring.module.as_ref()?))));
            // Any environment of a folder answers for a dependent that is in none of them.
            known.flat_map(|(unit, module)| [None, unit.environment_name()].map(|it| ((unit.id, it), module))).collect()
        });
        let in_own_environment = modules.get(&(link.target, verdict.unit.environment_name()));
        let Some((source, module)) = in_own_environment.or(modules.get(&(link.target, None))) else { continue };
        let mismatches = super::types::mismatches(session, verdict, link, source);
        for fault in link.faults(session, &verdict.unit, module).into_iter().chain(mismatches) {
            findings.add(&fault, Some(&verdict.unit));
        }
    }
}

impl Link {
    fn faults(&self, session: &Session, unit: &Unit, module: &Module) -> Vec<Fault> {
        let dependency = &self.block.name;
        let hint =
            |name: &str| did_you_mean(name, module.outputs().take(MOST_NAMES_COMPARED).map(|it| it.name.as_str()));
        let mocks = self.block.field("mock_outputs").filter(|mocks| !mocks.marks().has(Marks::CONFIDENTIAL));
        let (mut faults, mut reported) = (Vec::new(), Vec::new());
        for name in self.used.iter().filter(|name| module.output(name).is_none()).take(MOST_NAMES_COMPARED) {
            if self.block.field("mock_outputs").is_some_and(|mocks| self.mock_lasts(mocks, name, module)) {
                continue;
            }
            for span in references(session, unit, dependency, name) {
                let fault =
                    fault!(codes::MISSING_OUTPUT, "the module of the dependency `{dependency}` has no output `{name}`");
                faults.push(fault.help(hint(name)).at(span));
                reported.push(name.as_str());
            }
        }
        // A module with no outputs needs some mock, or Terragrunt refuses to read it at all.
        let mocked = mocks.filter(|_| module.outputs().next().is_some()).into_iter().flat_map(Value::entries);
        for (name, value) in mocked.filter(|(name, _)| module.output(name).is_none() && !reported.contains(name)) {
            let fault =
                fault!(codes::STALE_MOCK, "the module of the dependency `{dependency}` has no output `{name}` to mock");
            faults.push(fault.help(hint(name)).at(value.site()).at(self.block.span));
        }
        faults
    }

    /// Whether a mock would still stand in for `name` once the dependency is applied.
    fn mock_lasts(&self, mocks: &Value, name: &str, module: &Module) -> bool {
        let strategy = self.block.field("mock_outputs_merge_strategy_with_state");
        let is_merged = strategy.is_some_and(|strategy| strategy.as_text() != Some("no_merge"))
            || self.block.field("mock_outputs_merge_with_state").is_some_and(|flag| flag.as_bool() != Some(false));
        (mocks.is_unknown() || mocks.get(name).is_some()) && (is_merged || module.outputs().next().is_none())
    }
}

/// Where the unit's files name an output, outside `try` and `can`.
fn references(session: &Session, unit: &Unit, dependency: &str, output: &str) -> Vec<Span> {
    let (mut run, mut spans) = (Run::new(session.world), Vec::new());
    for id in unit.file.iter().chain(unit.config().into_iter().flat_map(|config| &config.includes)) {
        let Ok(file) = File::load(&mut run, &session.caches.terragrunt, session.world.files.path(*id)) else {
            continue;
        };
        file.body.references(&mut |reference| {
            let names = reference.steps.iter().map_while(Step::as_name).take(3).map(Str::as_str);
            if reference.root == "dependency" && !reference.attempted && names.eq([dependency, "outputs", output]) {
                spans.push(Span { file: file.id, range: reference.range });
            }
        });
    }
    spans
}
