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

/// The fields of requests that hold files, which may be `bytes`. `_files.py` makes text of them.
const FILES: &[(&str, &str, &str)] = &[
    ("DiffRequest", "before_files", "Mapping[str, str | bytes] | None"),
    ("DiffRequest", "before_snapshot", "str | bytes | None"),
    ("EditRequest", "write", "Mapping[str, str | bytes]"),
    ("IgnoreRequest", "plan", "str | bytes | None"),
    ("IgnoreRequest", "rules", "str | bytes | None"),
    ("IgnoreValuesRequest", "rules", "str | bytes | None"),
];

pub fn types(api: &Api) -> Result<String> {
    let mut out = format!(
        "# {NOTICE}\n\"\"\"The shapes of requests and answers, which are plain dictionaries and lists.\"\"\"\n\n"
    );
    out.push_str("from collections.abc import Mapping\nfrom decimal import Decimal\n");
    out.push_str("from typing import Any, Literal, TypeAlias\n\nfrom ._typing import NotRequired, TypedDict\n");
    for (name, definition) in &api.definitions {
        out.push_str("\n\n");
        match &definition.shape {
            Shape::Alias(ty) => {
                writeln!(out, "{name}: TypeAlias = {}\n{}", deferred(ty), docstring("", &definition.doc))?
            }
            Shape::Record(fields) if fields.iter().all(|field| is_identifier(&field.name)) => {
                writeln!(out, "class {name}(TypedDict):\n{}\n", docstring("    ", &definition.doc))?;
                for field in fields {
                    writeln!(out, "    {}: {}", field.name, annotation(name, field))?;
                    if !field.doc.is_empty() {
                        writeln!(out, "{}", docstring("    ", &field.doc))?;
                    }
                }
            }
            Shape::Record(fields) => {
                writeln!(out, "{}{name} = TypedDict({name:?}, {{", comment("#", &definition.doc))?;
                for field in fields {
                    writeln!(
                        out,
                        "{}    {:?}: {},",
                        comment("    #", &field.doc),
                        field.name,
                        annotation(name, field)
                    )?;
                }
                out.push_str("})\n");
            }
        }
    }
    Ok(out)
}

pub fn operations(api: &Api) -> Result<String> {
    const WAITING: &str = "*, timeout: float | None = None, cancel: threading.Event | None = None";
    let mut out = format!(
        r#"# {NOTICE}
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, cast

from . import types
from ._typing import Unpack


class Operations(ABC):
    @abstractmethod
    def call(self, request: Mapping[str, object], {WAITING}) -> Any: ...
"#
    );
    for Operation { name, doc, request, answer } in &api.operations {
        let method = name.to_snake_case();
        writeln!(out, "\n    def {method}(self, {WAITING}, **request: Unpack[types.{request}]) -> types.{answer}:")?;
        writeln!(out, "{}", docstring("        ", doc))?;
        writeln!(
            out,
            "        return cast(types.{answer}, self.call({{\"operation\": {name:?}, **request}}, timeout=timeout, cancel=cancel))"
        )?;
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

fn annotation(owner: &str, field: &Field) -> String {
    let files = FILES.iter().find(|(ty, name, _)| *ty == owner && *name == field.name);
    let ty = files.map_or_else(|| deferred(&field.ty), |(.., ty)| (*ty).to_owned());
    if field.required { ty } else { format!("NotRequired[{ty}]") }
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
