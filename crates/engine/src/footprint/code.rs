//! Configuration that is not evaluated, and the paths that are written in it.

use crate::diagnostic::Anchor;
use crate::files::Content;
use crate::reach::{Kind, Reach, is_code, of_glob};
use crate::syntax::{self, Body, Expr, ExprKind, Part, Shape};
use crate::value::Value;
use crate::vfs::{FileKind, path};
use crate::world::{Run, World};

/// The syntax of a file in any of the tools' languages. JSON is read without knowing which objects are blocks.
pub(crate) fn parse_code(world: &World, content: &Content) -> Option<Body> {
    let (text, limits) = (content.hcl().ok()?, &world.setup.limits);
    match world.files.path(content.file).ends_with(".json") {
        true => syntax::parse_json_body(text, &Shape::ATTRIBUTES, Anchor::Nowhere, limits).ok(),
        false => syntax::parse_body(text, Anchor::Nowhere, limits).ok(),
    }
}

/// What the strings of `file` may lead to, from its own folder or from that of the unit that loads it.
pub(super) fn named_paths(world: &World, file: &str, unit_dir: &str) -> Vec<Reach> {
    let run = &mut Run::new(world);
    let Some(content) = run.read(file).ok().filter(|_| is_code(file)) else { return Vec::new() };
    let written = content.derive("paths", || {
        let mut paths = Vec::new();
        parse_code(world, content).iter().for_each(|body| in_body(body, &mut paths));
        Value::string_list(paths)
    });
    let mut found = Vec::new();
    for text in written.members().filter_map(Value::as_text) {
        let text = &text.replacen(AT_TOP, world.top(), 1);
        if text.starts_with('*') {
            found.extend([Kind::Code, Kind::Data].map(|kind| Reach::from("/", text, kind)));
            continue;
        }
        let bases: Vec<&str> = match text.strip_prefix(IN_PARENTS) {
            Some(_) => path::ancestors(unit_dir).skip(1).collect(),
            None => vec![path::dir(file), unit_dir],
        };
        for reach in bases.iter().map(|base| Reach::from(base, text.trim_start_matches(IN_PARENTS), Kind::Named)) {
            let is_open = reach.pattern.contains('*');
            match run.kind(if is_open { reach.folder() } else { &reach.pattern }) {
                Ok(Some(FileKind::Dir)) if !is_open && path::is_within(unit_dir, &reach.pattern) => {}
                Ok(Some(FileKind::File)) if !is_code(&reach.pattern) => found.push(reach),
                Ok(Some(FileKind::File)) => found.push(Reach { kind: Kind::Code, ..reach }),
                Ok(Some(_)) => found.extend([Kind::Code, Kind::Data].map(|kind| Reach { kind, ..reach.clone() })),
                _ => {}
            }
        }
    }
    found
}

/// Starts a name that `find_in_parent_folders` looks for. No path that is kept holds a colon.
const IN_PARENTS: &str = "parents:";
/// Stands for `get_repo_root()`.
const AT_TOP: &str = "\0";

fn in_body(body: &Body, paths: &mut Vec<String>) {
    for attribute in &body.attributes {
        if matches!(attribute.name.as_str(), "source" | "path") {
            paths.extend(as_path(&attribute.value));
        }
        attribute.value.calls(&mut |call| {
            let path = call.args.first().and_then(as_path);
            match call.name.as_str() {
                "find_in_parent_folders" => paths.extend(path.map(|name| [IN_PARENTS, &name].concat())),
                name if crate::reach::reads_content(name) || name.starts_with("mark_") => paths.extend(path),
                _ => {}
            }
        });
        // A path is often kept in a local, or handed to a provider.
        in_collection(&attribute.value, paths);
    }
    body.blocks.iter().for_each(|block| in_body(&block.body, paths));
}

fn in_collection(expr: &Expr, paths: &mut Vec<String>) {
    match &expr.kind {
        ExprKind::Tuple(items) => items.iter().for_each(|item| in_collection(item, paths)),
        ExprKind::Object(items) => items.iter().for_each(|(_, item)| in_collection(item, paths)),
        ExprKind::Conditional(operands) => operands.iter().for_each(|item| in_collection(item, paths)),
        _ => paths.extend(as_path(expr).filter(|path| path.contains('/') && !path.ends_with('*'))),
    }
}

/// A string with `*` for each interpolation, if it could be a path and says something about which.
fn as_path(expr: &Expr) -> Option<String> {
    const LONGEST_PATH: usize = 256;
    let is_own_folder = |expr: &Expr| match &expr.kind {
        ExprKind::Reference(root, _) => root == "path",
        ExprKind::Call(call) => call.name == "get_terragrunt_dir",
        _ => false,
    };
    let text = match &expr.kind {
        ExprKind::Literal(text) => text.as_text()?.to_owned(),
        ExprKind::Template(parts) => (parts.iter().enumerate())
            .map(|(position, part)| match part {
                Part::Text(text) => text.as_str(),
                Part::Interpolation(start) if position == 0 && is_own_folder(start) => ".",
                Part::Interpolation(Expr { kind: ExprKind::Call(call), .. }) if call.name == "get_repo_root" => AT_TOP,
                _ => "*",
            })
            .collect(),
        _ => return None,
    };
    let is_path =
        text.len() <= LONGEST_PATH && text.contains(char::is_alphanumeric) && !text.contains([':', '\n', ' ']);
    is_path.then(|| of_glob(&text))
}
