//! The `configuration` of a plan. Scanners tie resources to each other by its references.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::PlanJson;
use crate::address::Address;
use crate::diagnostic::Anchor;
use crate::limits::Limits;
use crate::plan::Code;
use crate::plan::arguments::conformed;
use crate::plan::secrets::{concealed_by_name, with_documents_masked};
use crate::schema::{Attribute, Block, Flag, Nesting, Shape, local_name};
use crate::sources::without_credentials;
use crate::syntax::{self, Expr, ExprKind, Reference, StepKind};
use crate::terraform::{Arguments, Call, Mode, Repetition, Resource, Written, evaluate_constant, spell_reference};
use crate::value::{Marks, Masking, Secrets, Str, Value};
use crate::world::Run;

type Fields = Vec<(&'static str, Value)>;

pub(super) struct Configuration<'a> {
    json: &'a PlanJson<'a>,
    code: Code,
    /// Every text that is masked in some argument. A constant has no marks, wherever it goes later.
    secrets: Secrets,
}

fn gather_masked(value: &Value, is_masked: bool, secrets: &mut Secrets) {
    let is_masked = is_masked || value.marks().has(Marks::CONFIDENTIAL);
    value.as_str().into_iter().filter(|_| is_masked).for_each(|text| secrets.add(text));
    if is_masked || value.deep_marks().has(Marks::CONFIDENTIAL) {
        value.members().for_each(|member| gather_masked(member, is_masked, secrets));
    }
}

impl<'a> Configuration<'a> {
    pub fn new(json: &'a PlanJson<'a>) -> Self {
        let (evaluation, mut secrets) = (&json.plan.evaluation, json.knowledge.secrets.cloned().unwrap_or_default());
        let arguments = evaluation.instances.iter().map(|it| &it.arguments);
        arguments.chain([json.variables]).for_each(|value| gather_masked(value, false, &mut secrets));
        Self { json, code: Code::of(evaluation), secrets }
    }

    /// A value that goes by `name`, unless some part of it must be hidden.
    pub fn shown(&self, name: &str, value: &Value) -> Option<Value> {
        self.unless_hidden(value, &concealed_by_name(name, value))
    }

    /// `marked` is `value` with the marks that its place gives it.
    fn unless_hidden(&self, value: &Value, marked: &Value) -> Option<Value> {
        let (marked, masking) = (self.secrets.marked("", marked), self.json.masking);
        let is_shown = masking.placeholder(marked.deep_marks()).is_none()
            && with_documents_masked(&marked, masking, &Limits::default()).masked(masking) == marked;
        is_shown.then(|| value.clone())
    }

    fn feeds_secret(&self, prefix: &str, variable: &str) -> bool {
        self.json.secret_sources.variables.contains([prefix, variable].concat().as_str())
    }

    fn is_behind_secret(&self, written: &Written) -> bool {
        self.json.secret_sources.expressions.contains(&written.span())
    }

    pub fn write(&self, run: &mut Run) -> Value {
        let mut modules: Vec<_> = self.code.modules.iter().collect();
        modules.sort_unstable_by_key(|(prefix, _)| *prefix);
        let mut providers = BTreeMap::new();
        let named =
            |run: &Run, name: &str| vec![("name", name.into()), ("full_name", self.json.provider_address(run, name))];
        for (prefix, module) in &modules {
            let owner = prefix.strip_suffix('.');
            for provider in module.providers() {
                let mut fields = named(run, &provider.name);
                fields.extend(provider.alias.clone().map(|alias| ("alias", Value::string(alias))));
                fields.extend(owner.map(|owner| ("module_address", owner.into())));
                let expressions = self.arguments(run, &provider.arguments, None);
                let expressions = expressions.entries().filter(|(name, _)| *name != "alias");
                fields.push(("expressions", Value::record(expressions.map(|(name, it)| (name, it.clone())))));
                let start = owner.map(|owner| format!("{owner}:")).unwrap_or_default();
                let end = provider.alias.as_ref().map(|alias| format!(".{alias}")).unwrap_or_default();
                providers.insert(ecow::eco_format!("{start}{}{end}", provider.name), Value::record(fields));
            }
        }
        for resource in modules.iter().flat_map(|(_, module)| module.resources()) {
            let name = local_name(&resource.kind, resource.provider.as_deref());
            providers.entry(name.into()).or_insert_with(|| Value::record(named(run, name)));
        }
        let providers = Value::object(providers.into_iter().collect());
        Value::record([("provider_config", providers), ("root_module", self.module(run, ""))])
    }

    fn module(&self, run: &mut Run, prefix: &str) -> Value {
        let Some(module) = self.code.modules.get(prefix) else { return Value::object(Vec::new()) };
        let resources = module.resources().filter(|it| it.mode != Mode::Ephemeral).map(|it| self.resource(run, it));
        let resources = Value::tuple(resources.collect());
        let calls = Value::record(module.calls().map(|call| (call.name.as_str(), self.call(run, prefix, call))));
        let sensitive = |is_sensitive: bool| is_sensitive.then(|| ("sensitive", true.into()));
        let variables = Value::record(module.variables().map(|variable| {
            let is_secret = variable.sensitive || variable.ephemeral || self.feeds_secret(prefix, &variable.name);
            let default =
                variable.default.as_ref().and_then(|it| self.shown(&variable.name, &hidden_if(is_secret, it)));
            let default = default.map(|it| ("default", it));
            (variable.name.as_str(), Value::record(default.into_iter().chain(sensitive(variable.sensitive))))
        }));
        let outputs = Value::record(module.outputs().map(|output| {
            let is_secret = output.sensitive || output.value.as_ref().is_some_and(|it| self.is_behind_secret(it));
            let shown = |value: &Value| self.shown(&output.name, &hidden_if(is_secret, value));
            let written = output.value.as_ref().map(|it| ("expression", expression(run, it.anchor, &it.expr, &shown)));
            (output.name.as_str(), Value::record(written.into_iter().chain(sensitive(output.sensitive))))
        }));
        let fields =
            [("resources", resources), ("module_calls", calls), ("variables", variables), ("outputs", outputs)];
        Value::record(fields.into_iter().filter(|(_, value)| value.members().next().is_some()))
    }

    fn resource(&self, run: &mut Run, resource: &Resource) -> Value {
        let (provider, is_managed) = (resource.provider.as_deref(), resource.mode == Mode::Managed);
        let schema = is_managed
            .then(|| {
                self.json.schema(&resource.kind, provider).or_else(|| self.json.knowledge.masking_schema(resource))
            })
            .flatten();
        let mut fields = vec![
            ("address", Value::string(resource.address.clone())),
            ("mode", if is_managed { "managed" } else { "data" }.into()),
            ("type", Value::string(resource.kind.clone())),
            ("name", Address(&resource.address).last().name.into()),
            ("provider_config_key", provider.unwrap_or(local_name(&resource.kind, None)).into()),
            ("expressions", self.arguments(run, &resource.arguments, schema.as_ref().map(|it| &*it.block))),
        ];
        fields.extend(self.ordering(run, &resource.repetition, &resource.depends_on));
        Value::record(fields)
    }

    fn call(&self, run: &mut Run, prefix: &str, call: &Call) -> Value {
        let prefix = format!("{prefix}module.{}.", call.name);
        let child = self.code.modules.get(&prefix);
        let expressions = Value::record(call.arguments.attributes.iter().map(|(anchor, attribute)| {
            let is_sensitive =
                child.and_then(|child| child.variable(&attribute.name)).is_some_and(|it| it.sensitive || it.ephemeral)
                    || self.feeds_secret(&prefix, &attribute.name);
            let shown = |value: &Value| self.shown(&attribute.name, &hidden_if(is_sensitive, value));
            (attribute.name.as_str(), expression(run, *anchor, &attribute.value, &shown))
        }));
        let mut fields = vec![("expressions", expressions), ("module", self.module(run, &prefix))];
        for (name, written) in [("source", &call.source), ("version_constraint", &call.version)] {
            let text = written.as_ref().and_then(|it| it.expr.as_literal_str());
            let is_shown =
                |text: &&Str| self.json.masking == Masking::Nothing || without_credentials(text) == text.as_str();
            fields.extend(text.filter(is_shown).map(|text| (name, Value::string(text.clone()))));
        }
        fields.extend(self.ordering(run, &call.repetition, &call.depends_on));
        Value::record(fields)
    }

    fn ordering(&self, run: &mut Run, repetition: &Repetition, depends_on: &[Written]) -> Fields {
        let repeated = match repetition {
            Repetition::Count(written) => Some(("count_expression", written)),
            Repetition::ForEach(written) => Some(("for_each_expression", written)),
            Repetition::Once | Repetition::Enabled(_) => None,
        };
        let is_secret = repeated.is_some_and(|(_, it)| self.is_behind_secret(it));
        let shown = |value: &Value| self.shown("", &hidden_if(is_secret, value));
        let mut fields =
            Fields::from_iter(repeated.map(|(name, it)| (name, expression(run, it.anchor, &it.expr, &shown))));
        let addresses = depends_on.iter().filter_map(|it| spell_reference(&it.expr));
        fields.extend((!depends_on.is_empty()).then(|| ("depends_on", Value::string_list(addresses))));
        fields
    }

    fn arguments(&self, run: &mut Run, arguments: &Arguments, schema: Option<&Block>) -> Value {
        let attributes = arguments.attributes.iter().map(|(anchor, it)| (*anchor, &**it));
        self.body(
            run,
            attributes.collect(),
            arguments.blocks.iter().map(|(anchor, it)| (*anchor, &**it)).collect(),
            schema,
        )
    }

    /// As in a real plan, `dynamic` blocks are left out.
    fn body(
        &self,
        run: &mut Run,
        attributes: Vec<(Anchor, &syntax::Attribute)>,
        blocks: Vec<(Anchor, &syntax::Block)>,
        schema: Option<&Block>,
    ) -> Value {
        let limits = run.limits();
        // The value of `{ name = "DB_PASSWORD", value = "…" }` goes by that name.
        let own_name =
            attributes.iter().find(|(_, it)| it.name == "name").and_then(|(_, it)| it.value.as_literal_str());
        let mut fields = Vec::new();
        for (anchor, syntax::Attribute { name, value, .. }) in &attributes {
            let shown = |value: &Value| match (schema.and_then(|it| it.get(name)), own_name.filter(|_| name == "value"))
            {
                (_, Some(own_name)) if self.shown(own_name, value).is_none() => None,
                (Some(attribute), _) => self.unless_hidden(value, &conformed(attribute, value, limits)),
                (None, _) => self.shown(name, value),
            };
            fields.push((name.clone(), expression(run, *anchor, value, &shown)));
        }
        let mut kinds: BTreeMap<&Str, Vec<Value>> = BTreeMap::new();
        let nested = |kind: &str| match schema?.get(kind)? {
            Attribute { shape: Shape::Nested(nesting, block), .. } => Some((*nesting, &**block)),
            _ => None,
        };
        // No block is computed, so such a one is an attribute that may be written as blocks.
        let is_attribute = |kind: &str| schema.and_then(|it| it.get(kind)).is_some_and(|it| it.is(Flag::Computed));
        let mut references: BTreeMap<&Str, Vec<Str>> = BTreeMap::new();
        for (anchor, syntax::Block { kind, body, .. }) in blocks.into_iter().filter(|(_, it)| it.kind != "dynamic") {
            if is_attribute(kind) {
                body.references(&mut |reference| references.entry(kind).or_default().extend(spellings(reference)));
            }
            let attributes = body.attributes.iter().map(|it| (anchor, it)).collect();
            let blocks = body.blocks.iter().map(|it| (anchor, it)).collect();
            kinds.entry(kind).or_default().push(self.body(run, attributes, blocks, nested(kind).map(|it| it.1)));
        }
        fields.extend(kinds.into_iter().map(|(kind, mut all)| {
            if is_attribute(kind) {
                return (kind.clone(), as_attribute(references.remove(kind), &all));
            }
            let only = all.pop_if(|_| matches!(nested(kind), Some((Nesting::Single, _))));
            (kind.clone(), only.unwrap_or_else(|| Value::tuple(all)))
        }));
        Value::object(fields)
    }
}

/// Blocks that stand for one attribute, as its expression.
fn as_attribute(references: Option<Vec<Str>>, blocks: &[Value]) -> Value {
    let constant = |block: &Value| {
        let fields = block.entries().map(|(name, it)| Some((name.into(), it.get("constant_value")?.clone())));
        fields.collect::<Option<_>>().map(Value::object)
    };
    Value::record(match references {
        Some(references) => Some(("references", Value::string_list(references))),
        None => blocks.iter().map(constant).collect::<Option<_>>().map(|all| ("constant_value", Value::tuple(all))),
    })
}

pub(super) fn hidden_if(is_sensitive: bool, value: &Value) -> Value {
    value.clone().with_marks(if is_sensitive { Marks::SENSITIVE } else { Marks::NONE })
}

/// What an expression refers to, or else its value if it calls no function and `shown` gives it.
fn expression(run: &mut Run, anchor: Anchor, expr: &Expr, shown: &dyn Fn(&Value) -> Option<Value>) -> Value {
    let mut references = Vec::new();
    expr.references(&mut |reference| references.extend(spellings(reference)));
    if !references.is_empty() {
        return Value::record([("references", Value::string_list(references))]);
    }
    let constant = evaluate_constant(run, anchor, expr).ok().filter(Value::is_wholly_known);
    Value::record(constant.and_then(|value| shown(&value)).map(|value| ("constant_value", value)))
}

/// A reference as far as it needs no evaluation, and then each shorter one down to the thing that it names.
fn spellings(Reference { root, steps, .. }: Reference) -> Vec<Str> {
    let (mut spelt, mut all) = (root.clone(), Vec::new());
    for step in steps {
        _ = match &step.kind {
            StepKind::Attribute(name) => write!(spelt, ".{name}"),
            StepKind::Index(Expr { kind: ExprKind::Literal(key), .. }) if key.marks().is_empty() => {
                write!(spelt, "[{key}]")
            }
            _ => break,
        };
        all.push(spelt.clone());
    }
    all.into_iter().skip(usize::from(matches!(root.as_str(), "data" | "ephemeral"))).rev().collect()
}
