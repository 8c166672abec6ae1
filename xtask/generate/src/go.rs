//! Structs and one method per operation, for Go. Blank lines part the fields, so that gofmt has nothing to align.

use std::fmt::Write;

use anyhow::Result;
use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::model::{Api, Field, Operation, Shape, Type};
use crate::{NOTICE, comment};

/// Words that Go writes in capitals.
const INITIALISMS: &[&str] = &["hcl", "id", "json", "url", "utf16"];

pub fn types(api: &Api) -> Result<String> {
    let mut out = format!("// {NOTICE}\n\npackage gruntle\n");
    for (name, definition) in &api.definitions {
        write!(out, "\n{}", comment("//", &definition.doc))?;
        match &definition.shape {
            Shape::Record(fields) if fields.is_empty() => writeln!(out, "type {name} struct{{}}")?,
            Shape::Record(fields) => {
                let fields: Vec<String> = fields.iter().map(|field| declare(api, field)).collect();
                writeln!(out, "type {name} struct {{\n{}}}", fields.join("\n"))?;
            }
            Shape::Alias(Type::Words(words)) => {
                writeln!(out, "type {name} string\n")?;
                for word in words {
                    writeln!(out, "const {name}{} {name} = {word:?}", exported(word))?;
                }
            }
            Shape::Alias(ty) => writeln!(out, "type {name} = {}", spell(api, ty))?,
        }
    }
    Ok(out)
}

pub fn operations(api: &Api) -> Result<String> {
    let mut out = format!("// {NOTICE}\n\n//go:build cgo\n\npackage gruntle\n\nimport \"context\"\n");
    for Operation { name, doc, request, answer } in &api.operations {
        let (method, doc) = (exported(name), comment("//", doc));
        writeln!(
            out,
            "\n{doc}func (e *Engine) {method}(ctx context.Context, request {request}) (*{answer}, error) {{"
        )?;
        writeln!(out, "\treturn ask[{answer}](ctx, e, {name:?}, request)\n}}")?;
    }
    Ok(out)
}

fn declare(api: &Api, field: &Field) -> String {
    let pointer = if field.has_own_default { "*" } else { "" };
    let tag = format!("`json:\"{}{}\"`", field.name, if field.required { "" } else { ",omitzero" });
    format!("{}\t{} {pointer}{} {tag}\n", comment("\t//", &field.doc), exported(&field.name), spell(api, &field.ty))
}

fn exported(name: &str) -> String {
    let capitalise =
        |word: &str| if INITIALISMS.contains(&word) { word.to_uppercase() } else { word.to_upper_camel_case() };
    name.to_snake_case().split('_').map(capitalise).collect()
}

fn spell(api: &Api, ty: &Type) -> String {
    match ty {
        Type::Any | Type::Union(_) => "any".to_owned(),
        Type::Bool => "bool".to_owned(),
        Type::Integer => "int64".to_owned(),
        Type::Float => "float64".to_owned(),
        Type::Text | Type::Words(_) => "string".to_owned(),
        Type::List(item) => format!("[]{}", spell(api, item)),
        Type::Map(item) => format!("map[string]{}", spell(api, item)),
        Type::Nullable(inner) if can_be_nil(api, inner) => spell(api, inner),
        Type::Nullable(inner) => format!("*{}", spell(api, inner)),
        Type::Named(name) => name.clone(),
    }
}

fn can_be_nil(api: &Api, ty: &Type) -> bool {
    match ty {
        Type::Named(name) => matches!(&api.definitions[name].shape, Shape::Alias(ty) if can_be_nil(api, ty)),
        _ => matches!(ty, Type::Any | Type::Union(_) | Type::List(_) | Type::Map(_) | Type::Nullable(_)),
    }
}
