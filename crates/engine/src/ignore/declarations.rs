//! What the configuration behind a plan adds to it: its own rules, and where overrides can go.

use super::declared_types::declared_type;
use super::folders::real_dir;
use super::outcome::Obstacle;
use super::override_file::{Entries, ExistingOverride, OVERRIDE_FILE, not_ours, read_override};
use super::plan::PlanJson;
use super::rules::{PROVIDER_ARGUMENTS, Rule, read_provider};
use super::schema::is_dynamic;
use crate::address::Address;
use crate::diagnostic::{Fault, Span, codes, fault};
use crate::hashing::{HashMap, HashSet};
use crate::terraform::{Caches, Mode, Provider, Resource, is_override_file};
use crate::tree::{Deployment, LoadedModule, load_modules};
use crate::value::{ExactPath, Key, Str, Type, Value};
use crate::vfs::path;
use crate::world::Run;

/// A `resource` block, as it is without gruntle's override.
pub(super) struct Declared {
    /// The folder for the override.
    pub dir: String,
    /// Within its module.
    pub address: Str,
    pub own: Vec<ExactPath>,
    /// The entries of the override that is there now.
    pub earlier: Entries,
    /// The types of its dynamic attributes.
    pub types: Vec<(Key, Type)>,
    obstacle: Option<Obstacle>,
}

/// Where a `resource` block is written. All calls of a module share its blocks, and so their overrides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BlockId<'a> {
    pub dir: &'a str,
    pub address: &'a str,
}

impl Declared {
    pub fn id(&self) -> BlockId<'_> {
        BlockId { dir: &self.dir, address: &self.address }
    }

    pub fn type_of(&self, attribute: &Key) -> Option<&Type> {
        self.types.iter().find(|(name, _)| name == attribute).map(|(_, ty)| ty)
    }
}

#[derive(Default)]
pub(crate) struct Declarations {
    /// By address without instance keys.
    pub(super) declared: HashMap<String, Declared>,
    /// The folders that hold an override written by gruntle.
    pub(super) overridden: Vec<String>,
    /// The first mark in each override for one run that is there now.
    pub(super) left_behind: Vec<Span>,
    /// The real folder of the unit that the plan is for, as far as it is known.
    pub(super) unit_dir: String,
    pub modules: Vec<LoadedModule>,
    /// What keeps overrides from being written.
    pub blockers: Vec<Fault>,
    is_read: bool,
}

impl Declarations {
    /// Adds the configuration's own rules to `rules`. A module that declares nothing of the plan is not the plan's,
    /// and is passed over.
    pub fn read(
        run: &mut Run,
        caches: &Caches,
        deployment: &Deployment,
        plan: &PlanJson,
        rules: &mut Vec<Rule>,
    ) -> Self {
        let blocks: HashSet<String> =
            plan.changes().chain(&plan.drift).map(|it| Address(&it.address).without_keys()).collect();
        let prefixes: HashSet<&str> = blocks.iter().flat_map(|block| prefixes(block)).collect();
        // A plan made with `-target` leaves out calls that an override would still reach.
        let called: HashSet<String> = plan.configuration.prefixes().collect();
        let mut is_called = |prefix: &str, _: &str| prefixes.contains(prefix) || called.contains(prefix);
        let mut modules = load_modules(run, caches, deployment, true, &mut is_called);
        let declares = |module: &LoadedModule, prefix: &str| {
            module.module.resources().any(|resource| blocks.contains(&format!("{prefix}{}", resource.address)))
        };
        let mut declarations = Self { unit_dir: real_dir(run, &deployment.unit.dir), ..Self::default() };
        let is_remote = deployment.runs_in_cache() && deployment.module_dir().is_none();
        if !is_remote && !blocks.is_empty() && !modules.iter().any(|module| declares(module, &module.prefix)) {
            // The folder may be that of a child module, which then stands for every call that it fits.
            let calls = plan.configuration.calls_to(path::name(&modules[0].dir));
            let calls = calls.into_iter().filter(|prefix| declares(&modules[0], prefix));
            modules = calls.map(|prefix| LoadedModule { prefix, ..modules[0].clone() }).collect();
            declarations.unit_dir = real_dir(run, &run.world.setup.dir);
        }
        declarations.is_read = !modules.is_empty();
        if !declarations.is_read || is_remote {
            let (dir, help) = (
                &deployment.unit.path,
                "name the folder that the plan was made in; for a remote source, \
                 add `--source-map` or name its copy under .terragrunt-cache",
            );
            let fault =
                fault!(codes::OVERRIDE_BLOCKED, "no module that can be read in {dir} declares the plan's resources");
            declarations.blockers.push(fault.help(help.to_owned()));
        }
        for module in &modules {
            let blocker = declarations.add(run, module, &blocks, rules);
            declarations
                .blockers
                .extend(blocker.filter(|_| module.prefix.is_empty() || prefixes.contains(&*module.prefix)));
        }
        // Terragrunt copies an override from the unit's source too.
        let source = deployment.module_dir().filter(|_| declarations.is_read);
        for dir in modules.iter().map(|module| module.dir.as_str()).chain(source) {
            let mark = read_override(run, dir).first_mark().filter(|mark| !declarations.left_behind.contains(mark));
            declarations.left_behind.extend(mark);
        }
        let root = modules.first().filter(|root| root.prefix.is_empty());
        let providers: Vec<&Provider> = root.iter().flat_map(|root| root.module.providers()).collect();
        rules.extend(provider_rules(run, caches, deployment, &providers, plan));
        Self { modules, ..declarations }
    }

    /// Adds the resources of one module, and gives what keeps an override out of its folder.
    fn add(
        &mut self,
        run: &mut Run,
        loaded: &LoadedModule,
        blocks: &HashSet<String>,
        rules: &mut Vec<Rule>,
    ) -> Option<Fault> {
        let (existing, file) = (read_override(run, &loaded.dir), path::child(&loaded.dir, OVERRIDE_FILE));
        let mut earlier = HashMap::<&Str, Entries>::default();
        let plain = match existing {
            ExistingOverride::ByGruntle(..) => {
                for resource in loaded.module.resources() {
                    earlier.insert(&resource.address, existing.entries(resource));
                }
                self.overridden.push(loaded.dir.clone());
                loaded.module.without_file(run, OVERRIDE_FILE)
            }
            _ => loaded.module.clone(),
        };
        let (obstacle, blocker) = match existing {
            ExistingOverride::ByOthers => Some((Obstacle::ForeignOverride, not_ours(&run.world.display(&file)))),
            _ => (!plain.is_complete())
                .then(|| (Obstacle::UnreadableModule, unreadable(&run.world.display(&loaded.dir)))),
        }
        .unzip();
        for resource in plain.resources().filter(|resource| resource.mode == Mode::Managed) {
            let (block, lifecycle) = (format!("{}{}", loaded.prefix, resource.address), &resource.lifecycle);
            let all = lifecycle.ignore_all.then(|| (ExactPath::default(), resource.span));
            let own = all.into_iter().chain(lifecycle.ignore_changes.iter().map(|it| (it.path.clone(), it.span)));
            let own: Vec<_> = own.collect();
            for (path, span) in own.iter().filter(|_| blocks.contains(&block)) {
                rules.push(Rule::lifecycle(&block, path.clone(), span.and_then(|span| run.world.locate(span))));
            }
            let is_outranked = own.iter().any(|(_, span)| span.is_some_and(|span| outranks(run, span)));
            let declared = Declared {
                dir: loaded.dir.clone(),
                address: resource.address.clone(),
                own: own.into_iter().map(|(path, _)| path).collect(),
                earlier: earlier.remove(&resource.address).unwrap_or_default(),
                types: dynamic_types(run, loaded, resource),
                obstacle: obstacle.or(is_outranked.then_some(Obstacle::LaterOverride)),
            };
            self.declared.insert(block, declared);
        }
        blocker
    }

    /// Why no override can be written for a resource. Without any module, nothing is known to be in the way.
    pub(super) fn obstacle(&self, declared: Option<&Declared>) -> Option<Obstacle> {
        declared.map_or(self.is_read.then_some(Obstacle::UnreadableModule), |declared| declared.obstacle)
    }
}

fn unreadable(dir: &str) -> Fault {
    fault!(codes::OVERRIDE_BLOCKED, "the module in {dir} cannot be read in full; `gruntle check` says why")
}

/// `module.a.` and `module.a.module.b.` for `module.a.module.b.t.n`.
fn prefixes(block: &str) -> impl Iterator<Item = &str> {
    Address(block).modules().filter_map(|module| block.get(..=module.address.len()))
}

/// Whether `span` is in an override file that the tools load after gruntle's.
fn outranks(run: &Run, span: Span) -> bool {
    let name = path::name(run.world.files.path(span.file));
    name > OVERRIDE_FILE && is_override_file(name)
}

fn dynamic_types(run: &mut Run, loaded: &LoadedModule, resource: &Resource) -> Vec<(Key, Type)> {
    let names = resource.arguments.attributes.iter().map(|(_, attribute)| &attribute.name);
    let dynamic = names.filter(|name| is_dynamic(&resource.kind, name));
    dynamic.filter_map(|name| Some((Key::Name(name.clone()), declared_type(run, loaded, resource, name)?))).collect()
}

/// The rules of the module's `provider` blocks, and those that only the plan's summary of them has.
fn provider_rules(
    run: &mut Run,
    caches: &Caches,
    deployment: &Deployment,
    blocks: &[&Provider],
    plan: &PlanJson,
) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (provider, argument) in PROVIDER_ARGUMENTS {
        let in_plan = plan.configuration.provider_arguments(provider, argument);
        let mut planned: Vec<Rule> =
            in_plan.iter().flat_map(|(key, it)| read_provider(key, argument, it, None)).collect();
        for block in blocks.iter().filter(|block| block.name == provider) {
            let Some(span) = block.arguments.span_of(argument) else { continue };
            let key = block.alias.as_ref().map_or_else(|| provider.to_owned(), |alias| format!("{provider}.{alias}"));
            let value = provider_argument(run, caches, deployment, block, argument);
            let is_opaque = in_plan.iter().any(|(other, value)| *other == key && !value.is_wholly_known());
            for rule in read_provider(&key, argument, &value, run.world.locate(span).as_ref()) {
                let count = planned.len();
                planned.retain(|other| (other.resource(), other.pattern()) != (rule.resource(), rule.pattern()));
                rules.push(Rule { in_plan: is_opaque || planned.len() < count, ..rule });
            }
        }
        rules.extend(planned.into_iter().map(|rule| Rule { in_plan: true, ..rule }));
    }
    rules
}

fn provider_argument(run: &mut Run, caches: &Caches, deployment: &Deployment, block: &Provider, name: &str) -> Value {
    let mut evaluate = |anchor, expr: &_| deployment.evaluate_early(run, caches, anchor, expr).unwrap_or(Value::NULL);
    if let Some(written) = block.arguments.get(name) {
        let value = evaluate(written.anchor, &written.expr);
        // JSON syntax has no blocks, only objects.
        return if value.as_map().is_some() { Value::tuple(vec![value]) } else { value };
    }
    let nested = block.arguments.blocks.iter().filter(|(_, nested)| nested.kind == name).map(|(anchor, nested)| {
        Value::object(nested.body.attributes.iter().map(|it| (it.name.clone(), evaluate(*anchor, &it.value))).collect())
    });
    Value::tuple(nested.collect())
}
