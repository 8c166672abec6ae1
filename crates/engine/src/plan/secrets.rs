//! Which parts of a resource's arguments are secrets, beyond those that the configuration marks.

use std::sync::Arc;

use super::{Knowledge, documents};
use crate::functions::from_yaml;
use crate::hashing::HashSet;
use crate::limits::Limits;
use crate::schema::{Attribute, Block, Flag, Nesting, ResourceSchema, Shape};
use crate::terraform::{Evaluation, Instance, Resource, SettingKind};
use crate::value::{Data, Marks, Masking, Secrets, Str, Value, is_secret_name};

/// The cloud or the cluster shows these to all who can list the resource.
const PUBLIC: [&str; 5] = ["labels", "metadata", "name", "namespace", "tags"];
/// Their keys say nothing of secrets. The conditions of a policy have keys such as `aws:PrincipalTag/token`.
pub(super) const PLAIN_MAPS: [&str; 4] = ["Condition", "labels", "tags", "tags_all"];

/// Where no schema says what is sensitive, the names have to.
pub(super) fn concealed_by_name(name: &str, value: &Value) -> Value {
    match value.data() {
        Data::Null(_) | Data::Bool(_) => value.clone(),
        _ if is_secret_name(name) => value.clone().with_marks(Marks::SECRET),
        Data::Map(_) => {
            let members = value.entries().map(|(key, it)| (key, concealed_by_name(key, it)));
            let object = Value::record(members).rebuilt_from(value);
            if object.get("kind").is_some() { with_named_secrets_marked("", &object) } else { with_pair_marked(object) }
        }
        _ => value.map_members(|member| concealed_by_name("", member)),
    }
}

/// Whether a text could be a secret, and does not merely say where one is kept.
fn may_be_secret(text: &str) -> bool {
    !text.starts_with("arn:") && !matches!(text, "" | "true" | "false")
}

/// What stands under a key that is named like a secret, with all that it spells out marked. `key` is the nearest one.
fn with_all_marked(key: &str, value: &Value) -> Value {
    let is_spelt = match value.data() {
        Data::String(text) => may_be_secret(text),
        Data::Unknown(unknown) => !unknown.pieces().is_empty(),
        Data::Number(_) => true,
        // So a container's settings say where a secret is kept.
        _ if key.ends_with("Ref") || value.get("valueFrom").is_some() => return with_named_secrets_marked("", value),
        _ => {
            let mut keys = value.entries().map(|(key, _)| key);
            return value.map_members(|member| with_all_marked(keys.next().unwrap_or(key), member));
        }
    };
    // The name of a secret is not sought in other values.
    let marks = if key == "name" || key.ends_with("Name") { Marks::COPY_OF_SECRET } else { Marks::SECRET };
    value.clone().with_marks(if is_spelt { marks } else { Marks::NONE })
}

/// `{ name = "DB_PASSWORD", value = "…" }` with its value marked.
pub(super) fn with_pair_marked(object: Value) -> Value {
    let pair = |(name, value): (&str, &'static str)| {
        let secret =
            object.get(value).filter(|_| object.get(name).and_then(Value::as_text).is_some_and(is_secret_name))?;
        Some(object.with_fields([(value, with_all_marked(value, secret))]))
    };
    [("name", "value"), ("Name", "Value")].into_iter().find_map(pair).unwrap_or(object)
}

/// A schema does not know the keys of a map or of a manifest, so their names tell what is secret.
pub(super) fn with_named_secrets_marked(name: &str, value: &Value) -> Value {
    if value.members().next().is_none() || PLAIN_MAPS.contains(&name) {
        return value.clone();
    }
    let is_kubernetes_secret = value.get("kind").and_then(Value::as_text) == Some("Secret");
    let mut keys = value.entries().map(|(key, _)| key);
    with_pair_marked(value.map_members(|member| match keys.next().unwrap_or_default() {
        "data" | "stringData" if is_kubernetes_secret => member.map_members(|it| it.clone().with_marks(Marks::SECRET)),
        key if is_secret_name(key) => with_all_marked(key, member),
        key => with_named_secrets_marked(key, member),
    }))
}

/// The document in a YAML text, such as a chart's values, with its named secrets marked. None unless it has one, and
/// null if the text does not parse.
fn yaml_with_secrets(value: &Value, limits: &Limits) -> Option<Value> {
    let spelt = value.as_unknown().filter(|it| !it.pieces().is_empty()).map(ToString::to_string);
    let text = value.as_text().or(spelt.as_deref())?;
    let pairs = || {
        let pairs = text.lines().filter_map(|line| line.split_once(": ").or(line.strip_suffix(':').zip(Some(""))));
        pairs.map(|pair| <[&str; 2]>::from(pair).map(|it| it.trim_matches([' ', '-', '#', '"', '\''])))
    };
    let is_secret = |word: &str| !word.contains(' ') && is_secret_name(word);
    // Few texts pass this, and only those are parsed.
    pairs().find(|[key, rest]| is_secret_name(key) || is_secret_name(rest))?;
    let Ok(document) = from_yaml(text, limits, true) else {
        return pairs().any(|[key, rest]| is_secret(key) || is_secret(rest)).then_some(Value::NULL);
    };
    let marked = with_named_secrets_marked("", &document);
    // A comment or a text inside it may have one too.
    let has_line = || pairs().any(|[key, rest]| is_secret(key) && may_be_secret(rest));
    (marked.deep_marks().has(Marks::CONFIDENTIAL) || has_line()).then_some(marked)
}

/// `value` with a placeholder for each named secret inside a JSON text. A YAML text with one is marked whole, since it
/// often holds other files, whose secrets no key names.
pub(crate) fn with_documents_masked(value: &Value, masking: Masking, limits: &Limits) -> Value {
    if masking == Masking::Nothing {
        return value.clone();
    }
    let within = |value: &Value| value.map_members(|member| with_documents_masked(member, masking, limits));
    let Some(document) = documents::decode(value, limits) else {
        return yaml_with_secrets(value, limits)
            .map_or_else(|| within(value), |_| value.clone().with_marks(Marks::SECRET));
    };
    let marked = within(&with_named_secrets_marked("", &document));
    match masking.placeholder(marked.deep_marks()).is_some() || !marked.is_identical(&document) {
        true => marked.masked(masking).to_json_with_holes().unwrap_or_else(|_| Value::failed()).standing_for(value),
        false => value.clone(),
    }
}

/// One or several objects of `block` in the shape in which they are written, with what it calls sensitive marked.
fn with_sensitive_marked(block: &Block, value: &Value) -> Value {
    if value.as_slice().is_some() {
        return value.map_members(|object| with_sensitive_marked(block, object));
    }
    let mut keys = value.entries().map(|(key, _)| key);
    value.map_members(|member| match keys.next().and_then(|key| block.get(key)).map(|it| (is_flagged(it), &it.shape)) {
        Some((true, _)) if !member.is_null() => member.clone().with_marks(Marks::COPY_OF_SECRET),
        Some((_, Shape::Nested(Nesting::Map, inner))) => member.map_members(|it| with_sensitive_marked(inner, it)),
        Some((_, Shape::Nested(_, inner))) => with_sensitive_marked(inner, member),
        _ => member.clone(),
    })
}

/// Whether the provider calls some part of what is set here sensitive.
fn is_sensitive(attribute: &Attribute, value: &Value) -> bool {
    let Shape::Nested(nesting, block) = &attribute.shape else { return is_flagged(attribute) && !value.is_null() };
    let holds =
        |object: &Value| object.entries().any(|(name, it)| block.get(name).is_some_and(|a| is_sensitive(a, it)));
    let is_one = value.as_map().is_some() && *nesting != Nesting::Map;
    (is_flagged(attribute) && !value.is_null()) || if is_one { holds(value) } else { value.members().any(holds) }
}

pub(super) fn is_flagged(attribute: &Attribute) -> bool {
    attribute.is(Flag::Sensitive) || attribute.is(Flag::WriteOnly)
}

/// Calls `visit` with each text in `value` that is masked for its place alone, and the name that it has there.
fn masked_texts(name: &str, value: &Value, is_masked: bool, visit: &mut dyn FnMut(&str, &Str)) {
    let is_masked = is_masked || value.marks().has(Marks::SECRET);
    match value.data() {
        _ if !is_masked && !value.deep_marks().has(Marks::SECRET) => {}
        Data::String(text) => visit(name, text),
        Data::Map(_) => value.entries().for_each(|(key, member)| masked_texts(key, member, is_masked, visit)),
        _ => value.members().for_each(|member| masked_texts(name, member, is_masked, visit)),
    }
}

/// The value with null for each part that is masked where it comes from.
fn without_confidential(value: &Value) -> Value {
    match value.marks().has(Marks::CONFIDENTIAL) {
        true => Value::NULL,
        false if value.deep_marks().has(Marks::CONFIDENTIAL) => value.map_members(without_confidential),
        false => value.clone(),
    }
}

fn holds_text(value: &Value, part: &str) -> bool {
    value.as_text().is_some_and(|text| text.contains(part)) || value.members().any(|it| holds_text(it, part))
}

/// A Kubernetes secret may hold the name of the environment beside a password.
pub(super) fn is_public(evaluation: &Evaluation, text: &str) -> bool {
    let mut shown = evaluation.instances.iter().flat_map(|it| PUBLIC.iter().filter_map(|name| it.arguments.get(name)));
    shown.any(|value| holds_text(value, text))
}

/// The provider calls the value of every parameter sensitive, whatever its type.
pub(super) fn is_plain_parameter(instance: &Instance) -> bool {
    instance.resource.kind == "aws_ssm_parameter"
        && matches!(instance.arguments.get("type").and_then(Value::as_text), Some("String" | "StringList"))
}

impl Knowledge<'_> {
    /// The schema that tells what is sensitive in a resource. It may be that of a namesake of its provider.
    pub(super) fn masking_schema(&self, resource: &Resource) -> Option<Arc<ResourceSchema>> {
        self.schema_of(resource).or_else(|| self.namesake(resource))
    }

    fn namesake(&self, resource: &Resource) -> Option<Arc<ResourceSchema>> {
        self.schemas_for(resource)?.of_namesake(&resource.kind, resource.provider.as_deref())
    }

    /// The arguments with what a namesake calls sensitive marked. Its schema is used for nothing else, so nothing
    /// would mask them later.
    pub(super) fn concealed(&self, resource: &Resource, arguments: Value) -> Value {
        self.namesake(resource).map(|it| with_sensitive_marked(&it.block, &arguments)).unwrap_or(arguments)
    }

    /// The arguments of an instance in which its provider calls something sensitive.
    pub(super) fn sensitive_arguments<'i>(&self, instance: &'i Instance) -> impl Iterator<Item = &'i str> + use<'i> {
        let schema = self.masking_schema(&instance.resource);
        instance
            .arguments
            .entries()
            .filter_map(move |(name, value)| is_sensitive(schema.as_ref()?.block.get(name)?, value).then_some(name))
    }

    /// Adds the texts that an argument shows to be secret, and tells whether any was new.
    pub fn find_secrets(&self, evaluation: &Evaluation, secrets: &mut Secrets) -> bool {
        // Each doubtful text is searched for in every resource.
        const MOST_DOUBTFUL: usize = 256;
        let (known, limits, mut doubtful) = (secrets.len(), &Limits::default(), Vec::new());
        let mut parsed = HashSet::default();
        for instance in evaluation.instances.iter().filter(|it| !is_plain_parameter(it)) {
            let (schema, arguments) = match self.namesake(&instance.resource) {
                None => (self.schema(instance), without_confidential(&instance.arguments)),
                namesake => (namesake, instance.arguments.unmarked()),
            };
            let sensitive: Vec<&str> = self.sensitive_arguments(instance).collect();
            for (argument, value) in super::arguments::stated(schema.as_deref(), &arguments, limits).entries() {
                let mut add = |name: &str, text: &Str| match is_secret_name(name) && sensitive.contains(&argument) {
                    true => secrets.add(text),
                    false => doubtful.push(text.clone()),
                };
                let is_masked = value.marks().has(Marks::SECRET);
                if let Some(document) = documents::decode(value, limits) {
                    masked_texts("", &with_named_secrets_marked("", &document), is_masked, &mut add);
                    continue;
                }
                masked_texts(argument, value, false, &mut add);
                // Helm takes a list of them.
                for text in
                    value.members().chain([value]).filter(|it| it.as_str().is_none_or(|it| parsed.insert(it.clone())))
                {
                    let Some(document) = yaml_with_secrets(text, limits) else { continue };
                    masked_texts("", &document, false, &mut add);
                }
            }
        }
        for (_, block) in evaluation.settings.iter().filter(|(key, _)| key.kind == SettingKind::Provider) {
            let block = concealed_by_name("", &without_confidential(block));
            masked_texts("", &block, false, &mut |_, text| doubtful.push(text.clone()));
        }
        doubtful.sort_unstable();
        doubtful.dedup();
        for (count, text) in doubtful.iter().enumerate() {
            if count >= MOST_DOUBTFUL || !is_public(evaluation, text) {
                secrets.add(text);
            }
        }
        secrets.len() > known
    }
}
