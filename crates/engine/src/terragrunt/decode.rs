//! The blocks of one file, evaluated to a [`Config`].

use super::config::{Config, Errors, Named, Terraform};
use super::json_pass::through_json;
use super::schema::{self, Absent, Field, Kind, Schema};
use crate::diagnostic::{Anchor, At, Result, Span, bail, codes, fault};
use crate::eval::{Scope, evaluate, evaluate_attribute};
use crate::limits::cost;
use crate::syntax::{Attribute, Block, Body, ExprKind};
use crate::value::{OriginKind, Type, Value};
use crate::world::Run;

/// Evaluates blocks in one scope, reporting what does not fit their schema.
pub(super) struct Decoder<'a, 'w> {
    pub run: &'a mut Run<'w>,
    pub scope: &'a dyn Scope,
    pub anchor: Anchor,
}

fn set(record: &Value, name: &str) -> Option<Value> {
    record.get(name).filter(|value| !value.is_null()).cloned()
}

impl Decoder<'_, '_> {
    /// An attribute as its field's type; none if it is absent or null.
    pub fn field(&mut self, body: &Body, field: &Field) -> Option<Value> {
        let value = evaluate_attribute(self.run, self.scope, self.anchor, body.attribute(field.0)?);
        self.fit(value, field)
    }

    fn fit(&mut self, value: Value, field: &Field) -> Option<Value> {
        let fitted = self.try_fit(&value, field).at(value.site());
        self.run.recover(fitted).unwrap_or_else(|| Some(Value::failed().with_site(value.site())))
    }

    fn try_fit(&self, value: &Value, &(name, kind, absent): &Field) -> Result<Option<Value>> {
        if value.is_null() {
            return match (absent, kind) {
                (Absent::Required, Kind::Text | Kind::Choice(_) | Kind::Flag | Kind::Count) => {
                    bail!(codes::INVALID_VALUE, "`{name}` must not be null")
                }
                (Absent::Required, _) => Ok(Some(value.clone())),
                _ => Ok(None),
            };
        }
        let converted = value.convert(kind.ty(), self.run.limits()).map_err(|fault| {
            let unfit = fault!(codes::INVALID_VALUE, "`{name}` must be a {}: {}", kind.ty(), fault.message);
            if fault.is_recoverable() { value.deep_marks().guard(unfit) } else { fault }
        })?;
        match kind {
            Kind::Choice(choices) if converted.as_text().is_some_and(|text| !choices.contains(&text)) => {
                bail!(codes::INVALID_VALUE, "`{name}` must be one of: {}", choices.join(", "))
            }
            Kind::Texts | Kind::TextMap if converted.members().any(Value::is_null) => {
                bail!(codes::INVALID_VALUE, "`{name}` must not hold a null")
            }
            Kind::Count if converted.as_number().is_some_and(|number| !number.is_integer()) => {
                bail!(codes::INVALID_VALUE, "`{name}` must be a whole number")
            }
            Kind::Object
                if value.as_map().is_none()
                    && !value
                        .as_unknown()
                        .is_some_and(|unknown| matches!(unknown.ty, Type::Any | Type::Map(_) | Type::Object(_))) =>
            {
                bail!(codes::INVALID_VALUE, "`{name}` must be an object, but this is {}", value.describe())
            }
            _ => Ok(Some(converted)),
        }
    }

    pub fn record(&mut self, block: &Block, schema: &Schema) -> Value {
        self.run.count(cost::FIELD * schema.fields.len() as u64);
        let fields = schema
            .fields
            .iter()
            .map(|field| (field.0, self.field(&block.body, field).unwrap_or_else(|| field.2.value())));
        let record = Value::ordered_record(fields);
        self.run.bind(record, self.anchor.span(block.range))
    }

    /// A record from the attribute form of a block, in which unknown keys are ignored.
    fn record_from(&mut self, object: &Value, schema: &Schema, optional: &str) -> Value {
        let mut field_of = |field: &Field| {
            if object.is_unknown() {
                return Value::derived(field.0, field.1.ty().clone(), [object]).with_site(object.site());
            }
            match object.get(field.0).and_then(|value| self.fit(value.clone().with_marks(object.marks()), field)) {
                Some(value) => value,
                None if field.0 == optional => Value::NULL,
                None if field.2 == Absent::Required => {
                    self.run.report(
                        fault!(codes::INVALID_BLOCK, "this object needs the attribute `{}`", field.0).at(object.site()),
                    );
                    Value::failed()
                }
                None => field.2.value(),
            }
        };
        Value::ordered_record(schema.fields.iter().map(|field| (field.0, field_of(field)))).with_site(object.site())
    }

    pub fn named(&mut self, block: &Block, schema: &Schema) -> Named {
        let name = block.labels.first().cloned().unwrap_or_default();
        Named { name, span: self.anchor.span(block.range), fields: self.record(block, schema) }
    }

    pub fn all_named(&mut self, body: &Body, kind: &str, schema: &Schema) -> Vec<Named> {
        body.blocks_of(kind).map(|block| self.named(block, schema)).collect()
    }

    /// Everything but locals, features and `dependency` blocks, which earlier stages evaluate.
    pub fn config(&mut self, body: &Body) -> Box<Config> {
        let mut config = Box::<Config>::default();
        for block in &body.blocks {
            match block.kind.as_str() {
                "terraform" => self.terraform(block, &mut config),
                "remote_state" => {
                    let record = self.record(block, &schema::REMOTE_STATE);
                    config.remote_state = Some(self.remote_state(&record));
                }
                "generate" => config.generate.push(self.named(block, &schema::GENERATE)),
                "dependencies" => config.dependencies = Some(self.dependency_paths(block)),
                "exclude" => config.exclude = Some(self.record(block, &schema::EXCLUDE)),
                "engine" => config.engine = Some(self.record(block, &schema::ENGINE)),
                "catalog" => drop(self.record(block, &schema::CATALOG)),
                "errors" => {
                    let retry = self.all_named(&block.body, "retry", &schema::RETRY);
                    config.errors =
                        Some(Errors { retry, ignore: self.all_named(&block.body, "ignore", &schema::IGNORE) });
                }
                _ => {}
            }
        }
        for attribute in &body.attributes {
            let Some(field) = schema::UNIT.fields.iter().find(|field| attribute.name == field.0) else { continue };
            match (field.0, self.field(body, field)) {
                ("inputs", Some(failed)) if failed.is_unknown() && failed.comes_from(OriginKind::Error) => {
                    config.inputs = Some(self.inputs_beside_error(attribute).unwrap_or(failed));
                }
                ("inputs", inputs) => {
                    config.inputs =
                        Some(inputs.map_or_else(|| Value::object(Vec::new()), |inputs| through_json(self.run, &inputs)))
                }
                (_, None) => {}
                ("remote_state", Some(object)) => {
                    let record = self.record_from(&object, &schema::REMOTE_STATE, "config");
                    config.remote_state = Some(self.remote_state(&record));
                }
                ("generate", Some(blocks)) => self.generate_attribute(&blocks, &mut config),
                (name, Some(value)) => config.settings.push((name, value)),
            }
        }
        self.refuse_repeated_names(&config.generate);
        config
    }

    /// The members of an object that has failed as a whole, each evaluated alone. Its error is already reported.
    fn inputs_beside_error(&mut self, attribute: &Attribute) -> Option<Value> {
        let ExprKind::Object(items) = &attribute.value.kind else { return None };
        let mut inputs = Vec::with_capacity(items.len());
        for (key, value) in items {
            let value = match evaluate(self.run, self.scope, self.anchor, value) {
                Err(fault) if !fault.is_recoverable() => return None,
                result => result.unwrap_or_else(|_| Value::failed()),
            };
            inputs.push((key.as_literal_str()?.clone(), self.run.bind(value, self.anchor.span(key.range))));
        }
        let inputs = Value::object(inputs);
        inputs.check_limits(self.run.limits()).ok()?;
        Some(through_json(self.run, &inputs))
    }

    fn terraform(&mut self, block: &Block, config: &mut Config) {
        let record = self.record(block, &schema::TERRAFORM);
        let terraform = Terraform {
            copy_lock_file: set(&record, "copy_terraform_lock_file"),
            include_in_copy: set(&record, "include_in_copy"),
            exclude_from_copy: set(&record, "exclude_from_copy"),
            before_hooks: self.all_named(&block.body, "before_hook", &schema::HOOK),
            after_hooks: self.all_named(&block.body, "after_hook", &schema::HOOK),
            error_hooks: self.all_named(&block.body, "error_hook", &schema::ERROR_HOOK),
            extra_arguments: self.all_named(&block.body, "extra_arguments", &schema::EXTRA_ARGUMENTS),
        };
        for hook in terraform.before_hooks.iter().chain(&terraform.after_hooks).chain(&terraform.error_hooks) {
            let execute = hook.field("execute");
            if execute.is_none_or(|list| {
                !list.is_unknown() && list.members().next().is_none_or(|program| program.as_text() == Some(""))
            }) {
                self.run.report(
                    fault!(codes::INVALID_VALUE, "the hook `{}` has no program in `execute`", hook.name).at(hook.span),
                );
            }
        }
        let mut source = set(&record, "source");
        if record.get("update_source_with_cas").and_then(Value::as_bool) == Some(true) {
            source = source.map(|source| super::stack::from_catalog(self.run, self.scope.base_dir(), source));
        }
        (config.source, config.terraform) = (source, Some(terraform));
    }

    fn remote_state(&mut self, record: &Value) -> Value {
        if let Some(backend) = record.get("backend").filter(|backend| backend.as_text() == Some("")) {
            self.run.report(fault!(codes::INVALID_VALUE, "`backend` must not be empty").at(backend.site()));
        }
        let generate =
            set(record, "generate").map(|object| ("generate", self.record_from(&object, &schema::STATE_GENERATE, "")));
        let objects = ["config", "encryption"]
            .map(|name| set(record, name).map(|object| (name, through_json(self.run, &object))));
        record.with_fields(generate.into_iter().chain(objects.into_iter().flatten()))
    }

    fn generate_attribute(&mut self, blocks: &Value, config: &mut Config) {
        let mut add = |name: &str, object: &Value| {
            let fields = self.record_from(&object.clone().with_marks(blocks.marks()), &schema::GENERATE, "");
            config.generate.push(Named { name: name.into(), span: object.site().or(blocks.site()), fields });
        };
        if blocks.is_unknown() {
            add("(unknown)", blocks);
        }
        blocks.entries().for_each(|(name, object)| add(name, object));
    }

    fn dependency_paths(&mut self, block: &Block) -> Vec<Value> {
        let Some(paths) = self.field(&block.body, &schema::DEPENDENCIES.fields[0]) else { return Vec::new() };
        if paths.is_unknown() {
            return vec![paths];
        }
        paths.members().map(|path| path.clone().standing_for(&paths)).collect()
    }

    fn refuse_repeated_names(&mut self, generate: &[Named]) {
        let mut seen = crate::hashing::HashSet::default();
        for block in generate.iter().filter(|block| generate.len() > 1 && !seen.insert(&block.name)) {
            self.run.report(repeated_generate(&block.name, block.span));
        }
    }
}

pub(super) fn repeated_generate(name: &str, span: Option<Span>) -> crate::diagnostic::Fault {
    fault!(codes::INVALID_BLOCK, "there are two `generate` blocks called `{name}`").at(span)
}
