//! Which parts of a resource's arguments are secrets, beyond those that the configuration marks.

use super::{Knowledge, documents};
use crate::functions::{from_yaml, to_yaml};
use crate::hashing::HashSet;
use crate::limits::Limits;
use crate::schema::{Attribute, Flag, Nesting, Shape};
use crate::terraform::{Evaluation, Instance, SettingKind};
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

/// Whether `value` spells out a secret under `key`, and does not merely say where one is kept.
fn is_named_secret(key: &str, value: &Value) -> bool {
    let is_spelt = match value.data() {
        Data::String(text) => !text.starts_with("arn:") && !matches!(text.as_str(), "" | "true" | "false"),
        Data::Unknown(unknown) => !unknown.pieces().is_empty(),
        _ => value.as_number().is_some(),
    };
    is_spelt && is_secret_name(key)
}

/// `{ name = "DB_PASSWORD", value = "…" }` with its value marked.
pub(super) fn with_pair_marked(object: Value) -> Value {
    let pair = |(name, value): (&str, &'static str)| {
        let secret = object
            .get(value)
            .filter(|it| object.get(name).and_then(Value::as_text).is_some_and(|name| is_named_secret(name, it)))?;
        Some(object.with_fields([(value, secret.clone().with_marks(Marks::SECRET))]))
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
        key if is_named_secret(key, member) => member.clone().with_marks(Marks::SECRET),
        key => with_named_secrets_marked(key, member),
    }))
}

/// The document in a YAML text, such as a chart's values, with its named secrets marked. None unless it has one.
fn yaml_with_secrets(value: &Value, limits: &Limits) -> Option<Value> {
    let spelt = value.as_unknown().filter(|it| !it.pieces().is_empty()).map(ToString::to_string);
    let text = value.as_text().or(spelt.as_deref())?;
    // Few texts pass this, and only those are parsed.
    let mut pairs = text.lines().filter_map(|line| line.split_once(": "));
    let is_secret = |word: &str| is_secret_name(word.trim_matches([' ', '-', '"', '\'']));
    pairs.find(|(key, rest)| is_secret(key) || is_secret(rest))?;
    let marked = with_named_secrets_marked("", &from_yaml(text, limits, true).ok()?);
    marked.deep_marks().has(Marks::SECRET).then_some(marked)
}

/// `value` with a placeholder for each named secret inside a JSON or YAML text. The rest of it can still be read.
pub(crate) fn with_documents_masked(value: &Value, masking: Masking, limits: &Limits) -> Value {
    if masking == Masking::Nothing {
        return value.clone();
    }
    let Some(document) = documents::decode(value, limits) else {
        if let Some(marked) = yaml_with_secrets(value, limits) {
            let text = to_yaml(&marked.masked(masking), limits).ok().filter(|_| !value.is_unknown());
            return text
                .map_or_else(|| value.clone().with_marks(Marks::SECRET), |it| Value::from(it).standing_for(value));
        }
        return value.map_members(|member| with_documents_masked(member, masking, limits));
    };
    let marked = with_named_secrets_marked("", &document);
    match masking.placeholder(marked.deep_marks()) {
        Some(_) => marked.masked(masking).to_json_with_holes().unwrap_or_else(|_| Value::failed()).standing_for(value),
        None => value.clone(),
    }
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
    /// The arguments of an instance in which its provider calls something sensitive.
    pub(super) fn sensitive_arguments<'i>(&self, instance: &'i Instance) -> impl Iterator<Item = &'i str> + use<'i> {
        let schema = self.schema(instance);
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
        let (mut parsed, mut documents) = (HashSet::default(), Vec::new());
        for instance in evaluation.instances.iter().filter(|it| !is_plain_parameter(it)) {
            let (schema, arguments) = (self.schema(instance), without_confidential(&instance.arguments));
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
                    documents.extend(text.as_str().map(|text| (text.clone(), document.masked(Masking::Sensitive))));
                }
            }
        }
        for (_, block) in evaluation.settings.iter().filter(|(key, _)| key.kind == SettingKind::Provider) {
            let block = concealed_by_name("", &without_confidential(block));
            masked_texts("", &block, false, &mut |_, text| doubtful.push(text.clone()));
        }
        documents.into_iter().for_each(|(text, shown)| secrets.add_document(text, shown));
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
