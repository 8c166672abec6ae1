//! Interfaces and one method per operation, for TypeScript. An answer is its JSON, so nothing is converted.

use std::fmt::Write;

use anyhow::Result;
use heck::ToLowerCamelCase;

use crate::model::{Api, Operation, Shape, Type};
use crate::{NOTICE, comment};

/// What `parseJson` gives.
const VALUE: &str = "null | boolean | number | bigint | string | Value[] | { [key: string]: Value }";

/// Fields of any value that are always an object or null, so that a program can reach into them without a cast.
const OBJECTS: [(&str, &str); 2] = [("RenderedUnit", "config"), ("UnitVariables", "variables")];

pub fn types(api: &Api) -> Result<String> {
    let mut out = format!("// {NOTICE}\n");
    for (name, definition) in &api.definitions {
        write!(out, "\n{}", doc("", &definition.doc))?;
        match &definition.shape {
            Shape::Alias(_) if name == "Value" => writeln!(out, "export type Value = {VALUE};")?,
            Shape::Alias(ty) => writeln!(out, "export type {name} = {};", spell(ty))?,
            Shape::Record(fields) => {
                writeln!(out, "export interface {name} {{")?;
                for field in fields {
                    let (key, optional) = (key(&field.name), if field.required { "" } else { "?" });
                    let is_object = OBJECTS.contains(&(name.as_str(), field.name.as_str()));
                    let ty = if is_object { "Record<string, Value> | null".to_owned() } else { spell(&field.ty) };
                    writeln!(out, "{}  {key}{optional}: {ty};", doc("  ", &field.doc))?;
                }
                out.push_str("}\n");
            }
        }
    }
    Ok(out)
}

pub fn operations(api: &Api) -> Result<String> {
    let (mut pairs, mut methods) = (String::new(), String::new());
    for Operation { name, doc: text, request, answer } in &api.operations {
        let shape = api.definitions.get(request).map(|definition| &definition.shape);
        let needs_nothing = matches!(shape, Some(Shape::Record(fields)) if !fields.iter().any(|field| field.required));
        let (method, default) = (name.to_lower_camel_case(), if needs_nothing { " = {}" } else { "" });
        writeln!(pairs, "  {}: {{ request: types.{request}; answer: types.{answer} }};", key(name))?;
        writeln!(methods, "\n{}  {method}(request: types.{request}{default}): types.{answer} {{", doc("  ", text))?;
        writeln!(methods, "    return this.call({{ ...request, operation: {name:?} }});\n  }}")?;
    }
    Ok(format!(
        "\
// {NOTICE}

import type * as types from \"./types.js\";

/** The request and the answer of each operation, by its name. */
export interface OperationTypes {{
{pairs}}}

export abstract class Operations {{
  abstract call<Name extends keyof OperationTypes>(
    request: {{ operation: Name }} & OperationTypes[Name][\"request\"],
  ): OperationTypes[Name][\"answer\"];
{methods}}}
"
    ))
}

fn doc(indent: &str, text: &str) -> String {
    // A glob such as `a/*/b` would end the comment.
    let text = text.replace("*/", r"*\/");
    match text.lines().count() {
        0 => String::new(),
        1 => format!("{indent}/** {text} */\n"),
        _ => format!("{indent}/**\n{}{indent} */\n", comment(&format!("{indent} *"), &text)),
    }
}

fn key(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain { name.to_owned() } else { format!("{name:?}") }
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::Any => "Value".to_owned(),
        Type::Bool => "boolean".to_owned(),
        Type::Integer | Type::Float => "number".to_owned(),
        Type::Text => "string".to_owned(),
        Type::Words(words) => words.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(" | "),
        Type::List(item) if spell(item).contains(" | ") => format!("({})[]", spell(item)),
        Type::List(item) => format!("{}[]", spell(item)),
        Type::Map(item) => format!("Record<string, {}>", spell(item)),
        Type::Nullable(inner) => format!("{} | null", spell(inner)),
        Type::Union(types) => types.iter().map(spell).collect::<Vec<_>>().join(" | "),
        Type::Named(name) => name.clone(),
    }
}
