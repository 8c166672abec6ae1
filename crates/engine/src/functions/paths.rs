//! Functions on paths as text.

use super::signature::{Text, function, reject};
use super::{Context, Function};
use crate::diagnostic::Result;
use crate::value::{Piece, TextBuilder, Type, Value};
use crate::vfs::path;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(abspath(cx, Text) -> String).unknown_arguments(),
    function!(basename(Text) -> String).unknown_arguments(),
    function!(dirname(&str) -> String),
    function!(pathexpand(cx, &str) -> String),
];

/// The path from the root, a relative one starting where the tool runs.
fn abspath(cx: &mut dyn Context, path: Text) -> Value {
    match path.as_text() {
        Some(path) if path.starts_with('/') => path::clean(path).into(),
        Some(path) => below(&cx.working_dir(), path),
        None => Value::derived("abspath", Type::String, [path.0, &cx.working_dir()]).among([path.0]),
    }
}

/// `relative` joined to a clean folder that may be unknown.
fn below(folder: &Value, relative: &str) -> Value {
    if let Some(known) = folder.as_text() {
        return Value::from(path::join(&[known, relative])).with_marks(folder.marks());
    }
    let relative = path::clean(relative);
    if path::is_within(&relative, "..") {
        return Value::derived("join paths", Type::String, [folder, &relative.into()]);
    }
    let mut joined = TextBuilder::default();
    joined.push(folder);
    if relative != "." {
        joined.push_str("/");
        joined.push_str(&relative);
    }
    joined.finish()
}

/// The last segment, which a partly known path may show.
fn basename(path: Text) -> Value {
    let text = match path.as_unknown().map(|unknown| unknown.pieces().last()) {
        None => path.as_text().unwrap_or_default(),
        Some(Some(Piece::Text(end))) if end.trim_end_matches('/').contains('/') => end,
        Some(_) => return Value::derived("basename", Type::String, [path.0]),
    };
    match text.trim_end_matches('/') {
        _ if text.is_empty() => ".",
        "" => "/",
        trimmed => path::name(trimmed),
    }
    .into()
}

/// Everything before the last slash, cleaned.
fn dirname(path: &str) -> String {
    path::clean(&path[..path.rfind('/').map_or(0, |slash| slash.max(1))])
}

/// Replaces a leading `~` by the home folder.
fn pathexpand(cx: &mut dyn Context, path: &str) -> Result<Value> {
    match path.strip_prefix('~') {
        None => Ok(path.into()),
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            Ok(below(&cx.home_dir(), rest.trim_start_matches('/')))
        }
        Some(_) => reject!("another user's home folder cannot be expanded"),
    }
}
