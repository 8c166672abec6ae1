//! Typed dictionaries and one method per operation, for Python. An answer is its JSON, so nothing is converted.

use std::fmt::Write;

use anyhow::Result;
use heck::ToSnakeCase;

use crate::model::{Api, Field, Operation, Shape, Type};
use crate::{NOTICE, comment};

/// The keywords that a field might be called.
const KEYWORDS: &[&str] = &[
    "and", "as", "assert", "class", "continue", "def", "del", "else", "except", "finally", "for", "from", "global",
    "if", "import", "in", "is", "lambda", "not", "or", "pass", "raise", "return", "try", "while", "with",
];

pub fn types(api: &Api) -> Result<String> {
    let mut out = format!(
        "# {NOTICE}\n\"\"\"The shapes of requests and answers, which are plain dictionaries and lists.\"\"\"\n\n"
    );
    out.push_str("from decimal import Decimal\nfrom typing import Any, Literal, NotRequired, TypeAlias, TypedDict\n");
    for (name, definition) in &api.definitions {
        out.push_str("\n\n");
        match &definition.shape {
            Shape::Alias(ty) => {
                writeln!(out, "{name}: TypeAlias = {}\n{}", deferred(ty), docstring("", &definition.doc))?
            }
            Shape::Record(fields) if fields.iter().all(|field| is_identifier(&field.name)) => {
                writeln!(out, "class {name}(TypedDict):\n{}\n", docstring("    ", &definition.doc))?;
                for field in fields {
                    writeln!(out, "    {}: {}", field.name, annotation(field))?;
                    if !field.doc.is_empty() {
                        writeln!(out, "{}", docstring("    ", &field.doc))?;
                    }
                }
            }
            Shape::Record(fields) => {
                writeln!(out, "{}{name} = TypedDict({name:?}, {{", comment("#", &definition.doc))?;
                for field in fields {
                    writeln!(out, "{}    {:?}: {},", comment("    #", &field.doc), field.name, annotation(field))?;
                }
                out.push_str("})\n");
            }
        }
    }
    Ok(out)
}

pub fn operations(api: &Api) -> Result<String> {
    let mut out = format!(
        r#"# {NOTICE}
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Unpack, cast

from . import types


class Operations(ABC):
    @abstractmethod
    def call(self, request: Mapping[str, object]) -> Any: ...
"#
    );
    for Operation { name, doc, request, answer } in &api.operations {
        let method = name.to_snake_case();
        writeln!(out, "\n    def {method}(self, **request: Unpack[types.{request}]) -> types.{answer}:")?;
        writeln!(out, "{}", docstring("        ", doc))?;
        writeln!(out, "        return cast(types.{answer}, self.call({{\"operation\": {name:?}, **request}}))")?;
    }
    Ok(out)
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') && !KEYWORDS.contains(&name)
}

fn docstring(indent: &str, doc: &str) -> String {
    let escaped = doc.replace('\\', r"\\").replace('"', "\\\"");
    let lines = escaped.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
    format!("{indent}\"\"\"{}\"\"\"", lines.collect::<Vec<_>>().join("\n").trim_start())
}

fn annotation(field: &Field) -> String {
    if field.required { deferred(&field.ty) } else { format!("NotRequired[{}]", deferred(&field.ty)) }
}

/// The type, in quotes where it may name something that is defined further down.
fn deferred(ty: &Type) -> String {
    match ty {
        Type::List(_) | Type::Map(_) | Type::Nullable(_) | Type::Union(_) | Type::Named(_) => {
            format!("{:?}", spell(ty))
        }
        _ => spell(ty),
    }
}

fn spell(ty: &Type) -> String {
    match ty {
        Type::Any => "Any".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Integer => "int".to_owned(),
        Type::Float => "Decimal".to_owned(),
        Type::Text => "str".to_owned(),
        Type::Words(words) => format!("Literal{words:?}"),
        Type::List(item) => format!("list[{}]", spell(item)),
        Type::Map(item) => format!("dict[str, {}]", spell(item)),
        Type::Nullable(inner) => format!("{} | None", spell(inner)),
        Type::Union(types) => types.iter().map(spell).collect::<Vec<_>>().join(" | "),
        Type::Named(name) => name.clone(),
    }
}
