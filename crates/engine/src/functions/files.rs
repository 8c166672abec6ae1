//! Functions that read files and render templates. The hashes of files are with the other digests.

use super::encodings::to_base64;
use super::maps::mapping;
use super::signature::{function, reject};
use super::{Context, Dialect, Function, ONLY_TOFU, glob};
use crate::diagnostic::Result;
use crate::value::{Marks, Str, Type, Value, is_variable_name};
use crate::versions::Behaviour;
use crate::vfs::{FileKind, path};

pub(super) const FUNCTIONS: &[Function] = &[
    function!(file(cx, &str) -> String),
    function!(filebase64(cx, &str) -> String),
    function!(fileexists(cx, &str) -> Bool),
    function!(fileset(cx, &str, &str) -> Set),
    function!(templatefile(cx, &str, &Value) -> Any).structural(),
    function!(templatestring(cx, &Str, &Value) -> Any).only(ONLY_TOFU).needs(Behaviour::TemplateString).structural(),
];

/// The text of a UTF-8 file.
fn file(cx: &mut dyn Context, path: &str) -> Result<Value> {
    cx.read_text(path)
}

/// The bytes of a file in Base64.
fn filebase64(cx: &mut dyn Context, path: &str) -> Result<Value> {
    cx.read_with(path, "base64", |bytes| to_base64(bytes).into())
}

/// Whether a file exists. Anything else at the path is an error.
fn fileexists(cx: &mut dyn Context, path: &str) -> Result<bool> {
    match cx.kind(path)? {
        None if path.rsplit_once('/').is_some_and(|(folder, _)| cx.kind(folder) == Ok(Some(FileKind::File))) => {
            reject!("{path:?} lies below a file")
        }
        None => Ok(false),
        Some(FileKind::File) => Ok(true),
        Some(FileKind::Dir) => reject!("{path:?} is a folder, not a file"),
        Some(_) => reject!("{path:?} is not a regular file"),
    }
}

/// The files that match a pattern, relative to `folder`.
fn fileset(cx: &mut dyn Context, folder: &str, pattern: &str) -> Result<Value> {
    let pattern = path::clean(&path::join(&[folder, pattern]));
    // Only the way between two paths matters, so any base will do that is deep enough and has no real name.
    let base = "/\0".repeat(folder.matches("..").count() + pattern.matches("..").count() + 1);
    let folder = path::resolve(&base, folder);
    let relative = |found: String| match path::relative(&folder, &path::resolve(&base, &found)) {
        way if way.is_empty() => ".".into(),
        way => way.into(),
    };
    Ok(Value::set(Type::String, glob::find_files(cx, &pattern)?.into_iter().map(relative).collect()))
}

/// Renders the template in a file. One sensitive variable makes the result sensitive, used or not.
fn templatefile(cx: &mut dyn Context, path: &str, variables: &Value) -> Result<Value> {
    if cx.dialect() == Dialect::TerragruntTemplate {
        reject!("in Terragrunt a template cannot render another");
    }
    check_names(variables)?;
    let is_sensitive = variables.deep_marks().has(Marks::SENSITIVE);
    Ok(cx.render_file(path, variables)?.with_marks(if is_sensitive { Marks::SENSITIVE } else { Marks::NONE }))
}

/// Renders a template given as a string.
fn templatestring(cx: &mut dyn Context, template: &Str, variables: &Value) -> Result<Value> {
    check_names(variables)?;
    cx.render_text(template, variables)
}

fn check_names(variables: &Value) -> Result<()> {
    match mapping(variables)?.keys().find(|name| !is_variable_name(name)) {
        Some(name) => reject!("{name:?} cannot be the name of a template variable"),
        None => Ok(()),
    }
}
