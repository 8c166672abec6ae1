//! How a value reaches a variable, and what it is when it arrives.

use super::constraint::Defaults;
use super::{Caches, Module, Variable, constant};
use crate::diagnostic::{Anchor, At, Fault, FileId, Result, Severity, codes, fault};
use crate::eval::Located;
use crate::limits::Limits;
use crate::syntax::{self, Body, Parsed};
use crate::value::{Data, MapKind, Marks, OriginKind, Str, TextBuilder, Type, Unknown, Value, key_order};
use crate::versions::Behaviour;
use crate::world::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    /// Terragrunt's `inputs`, which travel as the text of `TF_VAR_` variables.
    Input,
    /// A `TF_VAR_` variable of the shell or of `env_vars`.
    Environment,
    File(FileId),
    GeneratedFile,
    /// `-var`.
    Argument,
}

/// One value for a variable of the root module, as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    pub name: Str,
    pub value: Value,
    pub from: Channel,
}

/// The object that the root module sees as `var`. Without a module it is simply what is given.
pub(crate) fn receive(run: &mut Run, module: Option<&Module>, given: &[Given]) -> Value {
    let mut by_name: Vec<&Given> = given.iter().collect();
    by_name.sort_by(|a, b| key_order(&a.name, &b.name));
    let mut values = Vec::with_capacity(module.map_or(by_name.len(), |module| module.variable_count()));
    let guarded = |name: &str, value: Value| {
        value.with_marks(if module.is_some_and(|module| module.is_damaged(name)) { Marks::SECRET } else { Marks::NONE })
    };
    let is_partial = module.is_none_or(|module| !module.is_complete());
    if is_partial {
        for rivals in by_name.chunk_by(|a, b| a.name == b.name) {
            let named =
                |(given, value): (&Given, Value)| (given.name.clone(), guarded(&given.name, cautious(given, value)));
            values.extend(strongest(run, None, rivals).map(named));
        }
    }
    let mut later = by_name.as_slice();
    for variable in module.into_iter().flat_map(Module::variables) {
        let order = |given: &Given| key_order(&given.name, &variable.name);
        later = &later[later.iter().take_while(|given| order(given).is_lt()).count()..];
        let rivals = &later[..later.iter().take_while(|given| given.name == variable.name).count()];
        let arrived = strongest(run, variable.default.as_ref(), rivals).map(|(given, value)| {
            let value = if is_partial { guarded(&variable.name, value) } else { value };
            let decoded = decode(run, variable, given.from, &value).map_err(|fault| variable.rejects(&value, fault));
            run.recover(decoded).unwrap_or_else(Value::failed)
        });
        let value = variable.settle(run, arrived).unwrap_or_else(|| {
            let unknown = Unknown::source(OriginKind::Input, format!("var.{}", variable.name), Type::Any, &[]);
            variable.settle(run, Some(unknown.into())).unwrap_or_else(Value::failed)
        });
        values.push((variable.name.clone(), value));
    }
    if is_partial { Value::object(values) } else { Value::ordered(MapKind::Object, values) }
}

/// A declaration that cannot be seen may well be sensitive, and the shell is where secrets are passed.
fn cautious(given: &Given, value: Value) -> Value {
    let is_from_shell = matches!(given.from, Channel::Environment) && value.marks().has(Marks::ENVIRONMENT);
    value.with_marks(if is_from_shell { Marks::SECRET } else { Marks::NONE })
}

/// The last of `rivals`, and its value with a note of each that it beat.
fn strongest<'a>(run: &mut Run, default: Option<&Value>, rivals: &[&'a Given]) -> Option<(&'a Given, Value)> {
    let last = rivals.last()?;
    if run.trace.is_none() {
        return Some((last, last.value.clone()));
    }
    let values = default.into_iter().chain(rivals.iter().map(|given| &given.value)).cloned();
    Some((last, values.reduce(|loser, winner| run.overriding(winner, &loser))?))
}

impl Variable {
    pub(super) fn typed(&self, value: &Value, limits: &Limits) -> Result<Value> {
        let Some(ty) = &self.ty else { return Ok(value.clone()) };
        self.defaults.apply(value).convert(ty, limits)
    }

    /// Whether it cannot take `value` from a file.
    pub fn refuses(&self, value: &Value, limits: &Limits) -> bool {
        (value.is_null() && !self.nullable && self.default.is_none()) || self.typed(value, limits).is_err()
    }

    /// Why the variable cannot take `value` as one of Terragrunt's `inputs`.
    pub fn refusal_of_input(&self, run: &mut Run, value: &Value) -> Option<Fault> {
        let typed = decode(run, self, Channel::Input, value).and_then(|it| self.typed(&it, run.limits()));
        typed.err().filter(|cause| cause.is_recoverable()).map(|cause| self.rejects(value, cause))
    }

    /// What the module sees when it is given `value`; none if it needs a value and has none.
    pub(super) fn settle(&self, run: &mut Run, value: Option<Value>) -> Option<Value> {
        let settled = match value {
            Some(null) if null.is_null() && !self.nullable => self.default.clone().unwrap_or_else(|| {
                run.report(self.rejects(&null, fault!(codes::INVALID_VALUE, "it is not nullable, and this is null")));
                Value::failed()
            }),
            Some(value) => {
                run.count(if self.ty.as_ref().is_some_and(|ty| *ty != Type::Any) { value.parts() } else { 0 });
                let typed = self.typed(&value, run.limits()).map_err(|fault| self.rejects(&value, fault));
                run.recover(typed).unwrap_or_else(Value::failed)
            }
            None => self.default.clone()?,
        };
        let settled = settled.with_marks(if self.ephemeral { Marks::EPHEMERAL } else { Marks::NONE });
        let settled = settled.with_marks(if self.sensitive { Marks::SENSITIVE } else { Marks::NONE }).named(&self.name);
        run.record.has_secret |= settled.holds_known_secret();
        run.record.awaits_secret |= self.sensitive && settled.comes_from(OriginKind::Input);
        Some(settled)
    }

    /// What the declaration would put into a value where that is null, if anything.
    pub(super) fn filled_defaults(&self) -> Option<Value> {
        fn describe(defaults: &Defaults) -> Value {
            match defaults {
                Defaults::None => Value::NULL,
                Defaults::Elements(each) => describe(each),
                Defaults::Tuple(parts) => Value::tuple(parts.iter().map(describe).collect()),
                Defaults::Object(attributes) => Value::record(attributes.iter().map(|(name, default, inner)| {
                    (name.as_str(), Value::tuple(vec![default.clone().unwrap_or(Value::NULL), describe(inner)]))
                })),
            }
        }
        let (optional, whole) = (describe(&self.defaults), self.default.clone().filter(|_| !self.nullable));
        (!optional.is_null() || whole.is_some()).then(|| Value::tuple(vec![optional, whole.unwrap_or(Value::NULL)]))
    }

    #[cold]
    fn rejects(&self, value: &Value, cause: Fault) -> Fault {
        if !cause.is_recoverable() {
            return cause.at(self.span);
        }
        let marks = value.deep_marks() | if self.sensitive { Marks::SENSITIVE } else { Marks::NONE };
        let mut fault = marks.guard(Fault::new(&codes::VARIABLE_TYPE, cause.message.as_str()));
        fault.message = format!("the variable `{}` cannot take this value: {}", self.name, fault.message);
        fault.at(value.site()).at(self.span)
    }
}

/// What the tool makes of a value that came by this channel.
fn decode(run: &mut Run, variable: &Variable, from: Channel, value: &Value) -> Result<Value> {
    // Text is taken literally unless the variable's type calls for more than a primitive.
    let is_literal = variable.ty.as_ref().is_none_or(Type::is_primitive);
    let text = match (from, value.data()) {
        (Channel::File(_) | Channel::GeneratedFile, _) => return Ok(value.clone()),
        (_, Data::Null(_)) => return Ok(value.untyped()),
        (Channel::Input, Data::String(text))
            if !is_literal && text.contains("${") && run.has(Behaviour::EscapedStrings) =>
        {
            escaped(value)
        }
        (_, Data::String(_)) => value.clone(),
        (_, Data::Unknown(unknown)) if unknown.ty == Type::String => value.clone(),
        (_, Data::Unknown(_)) if is_literal && variable.ty.is_some() && value.ty() == Type::Any => value.clone(),
        _ if !is_literal && !has_template_sequence(value) => return Ok(value.untyped()),
        _ => {
            let text = value.to_json_with_holes()?;
            let may_have_sequence =
                text.as_text().is_none_or(|it| memchr::memchr2(b'$', b'%', it.as_bytes()).is_some());
            match may_have_sequence && has_template_sequence(value) && run.has(Behaviour::EscapedCollections) {
                true => escaped(value).to_json_with_holes()?,
                false => text,
            }
        }
    };
    let decoded = match text.as_str() {
        _ if is_literal => text,
        Some(text) => {
            let expr = syntax::parse_expression(text, Anchor::Nowhere, run.limits());
            expr.and_then(|expr| constant::evaluate(run, Anchor::Nowhere, &expr)).map_err(|mut fault| {
                fault.message = format!("it arrives as text that is read as an expression, where {}", fault.message);
                fault
            })?
        }
        None => Value::derived("parse", Type::Any, [&text]),
    };
    // The tool cannot know what was sensitive in Terragrunt, but it must still not be shown.
    Ok(decoded.without_marks(Marks::ALL).with_site(value.site()).with_marks(value.deep_marks().unseen()))
}

fn has_template_sequence(value: &Value) -> bool {
    let opens =
        |text: &str| memchr::memchr(b'{', text.as_bytes()).is_some() && (text.contains("${") || text.contains("%{"));
    match value.data() {
        Data::String(text) => opens(text),
        Data::Seq(seq) => seq.items().iter().any(has_template_sequence),
        Data::Map(map) => map.entries().iter().any(|(key, member)| opens(key) || has_template_sequence(member)),
        _ => false,
    }
}

/// Terragrunt doubles the `$` of each `${` that is not yet doubled, in the strings of a collection but not in its keys.
fn escaped(value: &Value) -> Value {
    let Some(text) = value.as_text() else { return value.map_members(escaped) };
    let (mut result, mut done) = (TextBuilder::default(), 0);
    for (start, _) in text.match_indices("${").filter(|(start, _)| !text[..*start].ends_with('$')) {
        result.push_str(&text[done..start]);
        result.push_str("$");
        done = start;
    }
    result.push_str(&text[done..]);
    result.finish()
}

/// The values of a variable file as an object, each placed at its name; none once a fault has been reported.
pub(crate) fn read_var_file(run: &mut Run, caches: &Caches, file: &Located) -> Option<Value> {
    match file {
        Located::Path(path) => run.memo(&caches.var_files, run.world.files.id(path), |run| {
            let values = read(run, path).map_err(|fault| match fault.is(&codes::UNAVAILABLE) {
                true => fault.with_severity(Severity::Warning),
                false => fault,
            });
            run.recover(values)
        }),
        Located::Generated(text) => {
            let anchor = text.site().map_or(Anchor::Nowhere, Anchor::Computed);
            let is_json = |text: &str| text.trim_start().starts_with('{');
            let body = match text.as_text() {
                Some(json) if is_json(json) => syntax::parse_json_literals(json, anchor, run.limits()),
                _ => syntax::parse_computed(text, None, anchor, run.limits()),
            };
            match body {
                Err(fault) if fault.is(&codes::UNSUPPORTED) || text.is_unknown() => None,
                Err(fault) => run.recover(Err(text.marks().guard(fault))),
                Ok(body) => Some(constants(run, anchor, &body).map_members(|it| it.clone().with_marks(text.marks()))),
            }
        }
    }
}

fn read(run: &mut Run, path: &str) -> Result<Value> {
    let content = run.read(path)?;
    let (text, anchor, limits) = (content.hcl()?, Anchor::File(content.file), run.limits());
    let Parsed { body, errors } = if path.ends_with(".json") {
        syntax::parse_json_literals(text, anchor, limits).map_err(Fault::in_configuration)?.into()
    } else if let Ok(Some(legacy)) = syntax::parse_legacy(text, anchor, limits) {
        legacy.variables.into()
    } else {
        syntax::parse_file(text, anchor, limits)?
    };
    let is_whole = errors.is_empty();
    errors.into_iter().for_each(|fault| run.report(fault.in_configuration()));
    if let Some(block) = body.blocks.first().filter(|_| is_whole) {
        let fault = fault!(codes::INVALID_BLOCK, "a variable file holds no blocks");
        return Err(fault.help(format!("write `{} = {{`", block.kind))).at(anchor.span(block.range));
    }
    Ok(constants(run, anchor, &body))
}

fn constants(run: &mut Run, anchor: Anchor, body: &Body) -> Value {
    let entries = body.attributes.iter().map(|attribute| {
        let value = constant::evaluate(run, anchor, &attribute.value);
        let value = run.recover(value).unwrap_or_else(Value::failed);
        let value = run.bind(value, anchor.span(attribute.range)).named(&attribute.name);
        let is_foreign = value.marks().has(Marks::FOREIGN);
        (attribute.name.clone(), if is_foreign { value.with_secret_keys_marked() } else { value })
    });
    Value::object(entries.collect())
}
