//! A plan in the shape of `tofu show -json`, which scanners and policy engines read.

mod attributes;
mod configuration;

use std::collections::BTreeMap;
use std::sync::Arc;

use attributes::{Completion, known_parts, sensitive_parts, unknown_parts};
use configuration::{Configuration, hidden_if};

use super::prior::UNREAD;
use super::{Action, Knowledge, Plan, Prior, Providers, Reason, ResourceChange, SecretSources, Verdict};
use crate::address::Address;
use crate::diagnostic::Anchor;
use crate::hashing::HashMap;
use crate::schema::{ResourceSchema, local_name, split_host};
use crate::syntax::{self, ExprKind};
use crate::terraform::Instance;
use crate::value::{Marks, Masking, Str, Value};
use crate::versions::Tool;
use crate::world::Run;

/// Readers insist on a release, and go by `format_version`. This is the one whose format is followed.
const FOLLOWED_RELEASE: &str = "1.11.5";

pub(crate) struct PlanJson<'a> {
    pub plan: &'a Plan,
    pub prior: &'a Prior,
    /// The object that the root module sees as `var`.
    pub variables: &'a Value,
    pub secret_sources: &'a SecretSources,
    pub knowledge: Knowledge<'a>,
    /// The old and the new.
    pub providers: [&'a Providers; 2],
    pub masking: Masking,
    pub has_errors: bool,
}

/// The planned resources of one module instance, and of those that it calls by their addresses.
#[derive(Default)]
struct PlannedModule {
    resources: Vec<Value>,
    children: BTreeMap<Str, PlannedModule>,
}

impl PlannedModule {
    fn into_value(self, address: Option<Str>) -> Value {
        let children = self.children.into_iter().map(|(address, child)| child.into_value(Some(address)));
        let lists = [("resources", self.resources), ("child_modules", children.collect())];
        let lists = lists.into_iter().filter(|(_, it)| !it.is_empty()).map(|(name, it)| (name, Value::tuple(it)));
        Value::record(lists.chain(address.map(|address| ("address", Value::string(address)))))
    }
}

impl PlanJson<'_> {
    /// The result is masked, and holds no unknown.
    pub fn write(&self, run: &mut Run) -> Value {
        let evaluation = &self.plan.evaluation;
        let instances: HashMap<&Str, &Instance> = evaluation.instances.iter().map(|it| (&it.address, it)).collect();
        let mut steps: Vec<_> = self.plan.steps.iter().filter(|it| it.kind != UNREAD && !it.kind.is_empty()).collect();
        steps.sort_unstable_by_key(|step| &step.address);
        let (mut root, mut changes) = (PlannedModule::default(), Vec::new());
        for step in steps {
            let instance = instances.get(&step.address).copied();
            let (identity, modules) = self.identity(run, step, instance);
            let [before, after] = self.sides(run, step, instance);
            if instance.is_some() {
                let module = modules.iter().fold(&mut root, |outer, it| outer.children.entry(it.clone()).or_default());
                let values = [("values", known_parts(&after)), ("sensitive_values", sensitive_parts(&after))];
                module.resources.push(identity.with_fields(values));
            }
            let mut fields = vec![("change", change(step, instance, [&before, &after]))];
            fields.extend(modules.last().map(|module| ("module_address", Value::string(module.clone()))));
            fields.extend(step.moved_from.clone().map(|old| ("previous_address", Value::string(old))));
            let is_open = matches!(step.action, Action::Change | Action::Unknown);
            fields
                .extend((is_open || instance.is_some_and(|it| it.is_speculative)).then(|| ("uncertain", true.into())));
            changes.push(identity.with_fields(fields));
        }

        let configuration = Configuration::new(self);
        let with_value = |name: &str, value: &Value, others: Option<(&str, Value)>| {
            let shown = configuration.shown(name, value).filter(Value::is_wholly_known);
            (Str::from(name), Value::record(shown.map(|value| ("value", value)).into_iter().chain(others)))
        };
        let variables = self.variables.entries().map(|(name, value)| {
            with_value(
                name,
                &hidden_if(self.secret_sources.variables.contains(name) || value.marks().has(Marks::EPHEMERAL), value),
                None,
            )
        });
        let outputs = evaluation.outputs.iter().map(|(name, value)| {
            with_value(name, value, Some(("sensitive", value.deep_marks().has(Marks::CONFIDENTIAL).into())))
        });
        let planned = [("outputs", Value::object(outputs.collect())), ("root_module", root.into_value(None))];
        let document = Value::record([
            ("format_version", "1.2".into()),
            ("terraform_version", FOLLOWED_RELEASE.into()),
            ("variables", Value::object(variables.collect())),
            ("planned_values", Value::record(planned)),
            ("resource_changes", Value::tuple(changes)),
            ("configuration", configuration.write(run)),
            ("errored", self.has_errors.into()),
        ]);
        run.printable(document)
    }

    /// The fields that name an instance, and the addresses of the modules around it from the outermost on.
    fn identity(&self, run: &Run, step: &ResourceChange, instance: Option<&Instance>) -> (Value, Vec<Str>) {
        let (address, last) = (Address(&step.address), Address(&step.address).last());
        let modules: Vec<Str> = address.modules().map(|module| module.address.into()).collect();
        let (name, key) = (last.name, last.bare_key());
        let index =
            key.map(|key| match syntax::parse_expression(key, Anchor::Nowhere, run.limits()).map(|it| it.kind) {
                Ok(ExprKind::Literal(index)) => index,
                _ => key.into(),
            });
        let provider = instance.and_then(|it| it.resource.provider.as_deref());
        let fields = [
            ("address", Value::string(step.address.clone())),
            ("mode", "managed".into()),
            ("type", Value::string(step.kind.clone())),
            ("name", name.into()),
            ("provider_name", self.provider_address(run, local_name(&step.kind, provider))),
        ];
        (Value::record(fields.into_iter().chain(index.map(|index| ("index", index)))), modules)
    }

    fn provider_address(&self, run: &Run, local_name: &str) -> Value {
        let source = self.knowledge.schemas.map_or_else(|| local_name.into(), |it| it.source_of(local_name));
        match run.tool() {
            _ if local_name == "terraform" => "terraform.io/builtin/terraform".into(),
            _ if split_host(&source).0.is_some() => Value::string(source),
            Tool::Terraform => format!("registry.terraform.io/{source}").into(),
            _ => format!("registry.opentofu.org/{source}").into(),
        }
    }

    fn schema(&self, kind: &str, provider: Option<&str>) -> Option<Arc<ResourceSchema>> {
        self.knowledge.schemas?.of(kind, provider)
    }

    /// All attributes before and after, masked. An instance that a side lacks is null there.
    fn sides(&self, run: &Run, step: &ResourceChange, instance: Option<&Instance>) -> [Value; 2] {
        let stored = || {
            let arguments = self.prior.objects.get(&step.address)?.arguments.iter();
            Some(Value::object(
                arguments.filter_map(|(name, old)| Some((name.clone(), old.value()?.clone()))).collect(),
            ))
        };
        let before = step.comparison.as_ref().map(|it| it.old.clone()).or_else(stored);
        // What is created is built from the configuration as it is, with nothing ignored.
        let planned = step.comparison.as_ref().filter(|_| step.action != Action::Replace).map(|it| &it.planned);
        let after = instance.map(|it| planned.unwrap_or(&it.arguments).clone());
        let schema = self.schema(&step.kind, instance.and_then(|it| it.resource.provider.as_deref()));
        let completion = Completion::new(schema.as_deref(), run.limits(), self.masking);
        let addresses = [step.moved_from.as_ref().unwrap_or(&step.address), &step.address];
        let complete = |side: usize, arguments: Option<Value>| {
            let provider = (self.providers[side], addresses[side].as_str(), step.kind.as_str());
            arguments.map_or(Value::NULL, |arguments| completion.resource(schema.as_deref(), &arguments, provider))
        };
        [complete(0, before), complete(1, after)]
    }
}

/// The format has no word for "may", so an open action is given as the worst that it may be.
fn change(step: &ResourceChange, instance: Option<&Instance>, [before, after]: [&Value; 2]) -> Value {
    let differences = step.comparison.iter().flat_map(|it| &it.differences);
    let forcing = differences.filter(|it| it.replaces != Verdict::No).map(|it| Value::string_list([it.name.clone()]));
    let forcing: Vec<Value> = forcing.collect();
    let may_replace = step.renewal.id != Verdict::No || step.causes.iter().any(|it| it.reason == Reason::Provider);
    let flag = instance.and_then(|it| it.resource.lifecycle.create_before_destroy.as_ref());
    let creates_first =
        flag.is_some_and(|it| matches!(&it.expr.kind, ExprKind::Literal(it) if it.as_bool() == Some(true)));
    let replacement: &[&str] = match (step.keeps_old, creates_first) {
        (true, _) => &["forget", "create"],
        (false, true) => &["create", "delete"],
        (false, false) => &["delete", "create"],
    };
    let actions: &[&str] = match step.action {
        Action::NoOp => &["no-op"],
        Action::Forget => &["forget"],
        Action::Update => &["update"],
        _ if before.is_null() => &["create"],
        _ if after.is_null() => &["delete"],
        Action::Unknown if !may_replace => &["update"],
        _ => replacement,
    };
    // Readers take an unknown id for a new object. What an object keeps is only absent, since the state holds it.
    let is_open = |name: &str| match actions {
        ["no-op"] => false,
        ["update"] => !matches!(name, "arn" | "id"),
        _ => true,
    };
    let unknown = unknown_parts(after);
    let after_unknown =
        Value::record(unknown.entries().filter(|(name, _)| is_open(name)).map(|(name, it)| (name, it.clone())));
    let fields = [
        ("actions", Value::string_list(actions.iter().copied())),
        ("before", known_parts(before)),
        ("after", known_parts(after)),
        ("after_unknown", after_unknown),
        ("before_sensitive", sensitive_parts(before)),
        ("after_sensitive", sensitive_parts(after)),
    ];
    Value::record(fields.into_iter().chain((!forcing.is_empty()).then(|| ("replace_paths", Value::tuple(forcing)))))
}
