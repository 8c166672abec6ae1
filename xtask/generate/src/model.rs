//! The JSON Schema, boiled down to what a language with records, lists and maps can say.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use heck::ToUpperCamelCase;
use serde_json::Value as Json;

pub struct Api {
    pub operations: Vec<Operation>,
    pub definitions: BTreeMap<String, Definition>,
}

pub struct Operation {
    pub name: String,
    pub doc: String,
    pub request: String,
    pub answer: String,
}

pub struct Definition {
    pub doc: String,
    pub shape: Shape,
}

pub enum Shape {
    Record(Vec<Field>),
    Alias(Type),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    pub required: bool,
    /// Leaving the field out means something else than false, zero or empty.
    pub has_own_default: bool,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Any,
    Bool,
    Integer,
    Float,
    Text,
    /// One of some strings.
    Words(Vec<String>),
    List(Box<Type>),
    Map(Box<Type>),
    Nullable(Box<Type>),
    Union(Vec<Type>),
    Named(String),
}

impl Api {
    pub fn read(schema: &Json) -> Result<Self> {
        let mut api = Self { operations: Vec::new(), definitions: BTreeMap::new() };
        for (name, definition) in members(&schema["$defs"]) {
            let ty = api.ty(name, definition, schema).with_context(|| format!("in the schema of {name}"))?;
            if ty != Type::Named(name.clone()) {
                api.definitions.insert(name.clone(), Definition { doc: doc(definition), shape: Shape::Alias(ty) });
            }
        }
        for (name, operation) in members(&schema["operations"]) {
            let part = |part| reference(&operation[part]).with_context(|| format!("the {part} of {name} has no name"));
            let (request, answer) = (part("request")?.to_owned(), part("answer")?.to_owned());
            api.operations.push(Operation {
                name: name.clone(),
                doc: doc(&schema["$defs"][&request]),
                request,
                answer,
            });
        }
        Ok(api)
    }

    /// The type of `schema`. A record that is written in place is defined as `name`.
    fn ty(&mut self, name: &str, schema: &Json, root: &Json) -> Result<Type> {
        let ty = if is_record(schema) {
            let shape = Shape::Record(self.fields(name, schema, root)?);
            self.definitions.insert(name.to_owned(), Definition { doc: doc(schema), shape });
            Type::Named(name.to_owned())
        } else if let Some(target) = reference(schema) {
            Type::Named(target.to_owned())
        } else if let Some(variants) = variants(schema) {
            let mut types = Vec::new();
            for variant in variants.iter().filter(|variant| variant["type"] != "null") {
                types.push(self.ty(&format!("{name}Case{}", types.len() + 1), variant, root)?);
            }
            types.into_iter().reduce(unite).context("it can only be null")?
        } else {
            self.plain(name, schema, root)?
        };
        let nullable = type_names(schema).any(|name| name == "null")
            || variants(schema).is_some_and(|variants| variants.iter().any(|variant| variant["type"] == "null"));
        Ok(if nullable { Type::Nullable(Box::new(ty)) } else { ty })
    }

    fn plain(&mut self, name: &str, schema: &Json, root: &Json) -> Result<Type> {
        let words: Vec<String> = strings(&schema["enum"]).chain(schema["const"].as_str()).map(str::to_owned).collect();
        let mut inner = |key| self.ty(&format!("{name}Item"), &schema[key], root).map(Box::new);
        Ok(match type_names(schema).filter(|name| *name != "null").collect::<Vec<_>>()[..] {
            ["string"] if !words.is_empty() => Type::Words(words),
            ["string"] => Type::Text,
            ["boolean"] => Type::Bool,
            ["integer"] => Type::Integer,
            ["number"] => Type::Float,
            ["array"] => Type::List(inner("items")?),
            ["object"] => Type::Map(inner("additionalProperties")?),
            [] => Type::Any,
            ref other => bail!("no binding has a type for {other:?}"),
        })
    }

    /// The fields of a record. Those of its variants are among them, and optional unless every variant needs them.
    fn fields(&mut self, record: &str, schema: &Json, root: &Json) -> Result<Vec<Field>> {
        let mut fields = match reference(schema) {
            Some(base) => self.fields(base, &root["$defs"][base], root)?,
            None => Vec::new(),
        };
        let required: Vec<&str> = strings(&schema["required"]).collect();
        for (name, property) in members(&schema["properties"]) {
            fields.push(Field {
                name: name.clone(),
                doc: doc(property),
                ty: self.ty(&format!("{record}{}", name.to_upper_camel_case()), property, root)?,
                required: required.contains(&name.as_str()),
                has_own_default: property["default"] == true || property["default"].as_f64().is_some_and(|n| n != 0.0),
            });
        }
        let cases = variants(schema).unwrap_or_default().iter().map(|variant| self.fields(record, variant, root));
        let cases = cases.collect::<Result<Vec<_>>>()?;
        for field in cases.iter().flatten() {
            let needs = |case: &Vec<Field>| case.iter().any(|other| other.name == field.name && other.required);
            match fields.iter_mut().find(|known| known.name == field.name) {
                Some(known) => known.ty = unite(known.ty.clone(), field.ty.clone()),
                None => fields.push(Field { required: cases.iter().all(needs), ..field.clone() }),
            }
        }
        // The schema sorts its properties, but lists the required ones as Rust declares them.
        fields.sort_by_key(|field| required.iter().position(|name| *name == field.name).unwrap_or(usize::MAX));
        Ok(fields)
    }
}

fn unite(one: Type, other: Type) -> Type {
    match (one, other) {
        (one, other) if one == other => one,
        (Type::Words(words), Type::Words(more)) => Type::Words([words, more].concat()),
        (Type::Union(types), other) if types.contains(&other) => Type::Union(types),
        (Type::Union(types), other) => Type::Union([types, vec![other]].concat()),
        (one, other) => Type::Union(vec![one, other]),
    }
}

fn is_record(schema: &Json) -> bool {
    let has_free_keys = schema.get("additionalProperties").is_some_and(|rest| *rest != false);
    schema.get("properties").is_some()
        || (schema["type"] == "object" && !has_free_keys)
        || variants(schema).is_some_and(|variants| variants.iter().all(is_record))
}

fn variants(schema: &Json) -> Option<&[Json]> {
    Some(schema["oneOf"].as_array().or(schema["anyOf"].as_array())?)
}

fn type_names(schema: &Json) -> impl Iterator<Item = &str> {
    strings(&schema["type"]).chain(schema["type"].as_str())
}

fn reference(schema: &Json) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn strings(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

/// The description, without the brackets of Rust's links.
fn doc(schema: &Json) -> String {
    schema["description"].as_str().unwrap_or_default().replace("[`", "`").replace("`]", "`")
}
