//! What the configuration behind a plan adds to it: its own rules, and where overrides can go.

use super::modules::{Reached, declared_type, reach_modules};
use super::overrides::{Entries, OVERRIDE_FILE, Written, not_ours, read_override};
use super::plan::Plan;
use super::rules::{PROVIDER_ARGUMENTS, Rule, read_provider};
use super::schema::is_dynamic;
use crate::diagnostic::{Fault, Span, codes, fault};
use crate::terraform::{Caches, Mode, Provider, Resource, is_override_file, without_keys};
use crate::tree::Deployment;
use crate::value::{ExactPath, Key, Str, Type, Value};
use crate::vfs::path;
use crate::world::{HashMap, HashSet, Run};

const UNREAD: &str = "its module cannot be read here, and an override must repeat the resource's own `ignore_changes`";
const OCCUPIED: &str = "its module has a gruntle_override.tf that gruntle did not write";
const OUTRANKED: &str = "an override file with a later name sets its `ignore_changes`, and that one wins";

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
    obstacle: Option<&'static str>,
}

impl Declared {
    pub fn place(&self) -> (&str, &str) {
        (&self.dir, &self.address)
    }

    pub fn type_of(&self, attribute: &Key) -> Option<&Type> {
        self.types.iter().find(|(name, _)| name == attribute).map(|(_, ty)| ty)
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    /// By address without instance keys.
    pub(super) declared: HashMap<String, Declared>,
    /// The folders that hold an override written by gruntle.
    pub(super) overridden: Vec<String>,
    /// What keeps overrides from being written.
    pub blockers: Vec<Fault>,
    is_read: bool,
}

impl Sources {
    /// Adds the configuration's own rules to `rules`. A module that declares nothing of the plan is not the plan's,
    /// and is passed over.
    pub fn read(run: &mut Run, caches: &Caches, deployment: &Deployment, plan: &Plan, rules: &mut Vec<Rule>) -> Self {
        let blocks: HashSet<String> = plan.changes().chain(&plan.drift).map(|it| without_keys(&it.address)).collect();
        let prefixes: HashSet<&str> = blocks.iter().flat_map(|block| prefixes(block)).collect();
        let mut modules = reach_modules(run, caches, deployment, true, &mut |prefix, _| prefixes.contains(prefix));
        let declares = |module: &Reached, prefix: &str| {
            module.module.resources().any(|resource| blocks.contains(&format!("{prefix}{}", resource.address)))
        };
        let mut sources = Self::default();
        let is_remote = deployment.runs_in_cache() && deployment.module_dir().is_none();
        if !is_remote && !blocks.is_empty() && !modules.iter().any(|module| declares(module, &module.prefix)) {
            // The folder may be that of a child module, which then stands for every call that it fits.
            let calls = plan.configuration.calls_to(path::name(&modules[0].dir));
            let calls = calls.into_iter().filter(|prefix| declares(&modules[0], prefix));
            modules = calls.map(|prefix| Reached { prefix, ..modules[0].clone() }).collect();
        }
        sources.is_read = !modules.is_empty();
        if !sources.is_read || is_remote {
            let (dir, help) = (
                &deployment.unit.path,
                "name the folder that the plan was made in; for a remote source, \
                 add `--source-map` or name its copy under .terragrunt-cache",
            );
            let fault =
                fault!(codes::OVERRIDE_BLOCKED, "no module that can be read in {dir} declares the plan's resources");
            sources.blockers.push(fault.help(help.to_owned()));
        }
        modules.iter().for_each(|module| sources.add(run, module, &blocks, rules));
        let root = modules.first().filter(|root| root.prefix.is_empty());
        let providers: Vec<&Provider> = root.iter().flat_map(|root| root.module.providers()).collect();
        rules.extend(provider_rules(run, caches, deployment, &providers, plan));
        sources
    }

    fn add(&mut self, run: &mut Run, reached: &Reached, blocks: &HashSet<String>, rules: &mut Vec<Rule>) {
        let (written, file) = (read_override(run, &reached.dir), path::child(&reached.dir, OVERRIDE_FILE));
        let mut earlier = HashMap::<&Str, Entries>::default();
        let plain = match written {
            Written::ByGruntle(..) => {
                for resource in reached.module.resources() {
                    earlier.insert(&resource.address, written.entries(resource));
                }
                self.overridden.push(reached.dir.clone());
                reached.module.without_file(run, OVERRIDE_FILE)
            }
            _ => reached.module.clone(),
        };
        let obstacle = match written {
            Written::ByOthers => Some(OCCUPIED),
            _ => (!plain.is_complete()).then_some(UNREAD),
        };
        let shown = run.world.display(if obstacle == Some(OCCUPIED) { &file } else { &reached.dir });
        self.blockers.extend(obstacle.map(|obstacle| match obstacle {
            OCCUPIED => not_ours(&shown),
            _ => fault!(
                codes::OVERRIDE_BLOCKED,
                "the module in {shown} cannot be read in full; `gruntle check` says why"
            ),
        }));
        for resource in plain.resources().filter(|resource| resource.mode == Mode::Managed) {
            let (block, lifecycle) = (format!("{}{}", reached.prefix, resource.address), &resource.lifecycle);
            let all = lifecycle.ignore_all.then(|| (ExactPath::default(), resource.span));
            let own = all.into_iter().chain(lifecycle.ignore_changes.iter().map(|it| (it.path.clone(), it.span)));
            let own: Vec<_> = own.collect();
            for (path, span) in own.iter().filter(|_| blocks.contains(&block)) {
                rules.push(Rule::lifecycle(&block, path.clone(), span.and_then(|span| run.world.locate(span))));
            }
            let is_outranked = own.iter().any(|(_, span)| span.is_some_and(|span| outranks(run, span)));
            let declared = Declared {
                dir: reached.dir.clone(),
                address: resource.address.clone(),
                own: own.into_iter().map(|(path, _)| path).collect(),
                earlier: earlier.remove(&resource.address).unwrap_or_default(),
                types: dynamic_types(run, reached, resource),
                obstacle: obstacle.or(is_outranked.then_some(OUTRANKED)),
            };
            self.declared.insert(block, declared);
        }
    }

    /// Why no override can be written for a resource. Without any module, nothing is known to be in the way.
    pub(super) fn obstacle(&self, declared: Option<&Declared>) -> Option<&'static str> {
        declared.map_or(self.is_read.then_some(UNREAD), |declared| declared.obstacle)
    }
}

/// `module.a.` and `module.a.module.b.` for `module.a.module.b.t.n`.
fn prefixes(block: &str) -> impl Iterator<Item = &str> {
    block.match_indices('.').skip(1).step_by(2).map(|(dot, _)| &block[..=dot])
}

/// Whether `span` is in an override file that the tools load after gruntle's.
fn outranks(run: &Run, span: Span) -> bool {
    let name = path::name(run.world.files.path(span.file));
    name > OVERRIDE_FILE && is_override_file(name)
}

fn dynamic_types(run: &mut Run, reached: &Reached, resource: &Resource) -> Vec<(Key, Type)> {
    let names = resource.arguments.attributes.iter().map(|(_, attribute)| &attribute.name);
    let dynamic = names.filter(|name| is_dynamic(&resource.kind, name));
    dynamic.filter_map(|name| Some((Key::Name(name.clone()), declared_type(run, reached, resource, name)?))).collect()
}

/// The rules of the module's `provider` blocks, and those that only the plan's summary of them has.
fn provider_rules(
    run: &mut Run,
    caches: &Caches,
    deployment: &Deployment,
    blocks: &[&Provider],
    plan: &Plan,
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
                planned.retain(|other| (other.resource(), &other.text) != (rule.resource(), &rule.text));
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
