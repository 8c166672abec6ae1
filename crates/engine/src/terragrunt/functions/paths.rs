//! Functions that give paths.

use super::Call;
use crate::diagnostic::{Result, codes, fault};
use crate::terragrunt::{UNIT_FILES, include};
use crate::value::{OriginKind, Type, Unknown, Value};
use crate::vfs::path;
use crate::world::{Run, World};

pub(super) fn get_terragrunt_dir(call: &mut Call) -> Result<Value> {
    Ok(call.scope.config_dir.into())
}

pub(super) fn get_original_terragrunt_dir(call: &mut Call) -> Result<Value> {
    call.run.keep_private();
    Ok(call.scope.invocation.original_dir.into())
}

/// The folder of the include that the arguments select, or of the calling file if it has none.
fn include_dir<'a>(call: &Call<'a, '_>) -> Result<&'a str> {
    Ok(include::select(call.scope.includes, call.args)?
        .map_or(call.scope.config_dir, |include| path::dir(&include.path)))
}

pub(super) fn get_parent_terragrunt_dir(call: &mut Call) -> Result<Value> {
    Ok(include_dir(call)?.into())
}

pub(super) fn path_relative_to_include(call: &mut Call) -> Result<Value> {
    Ok(path::relative(include_dir(call)?, call.scope.config_dir).into())
}

pub(super) fn path_relative_from_include(call: &mut Call) -> Result<Value> {
    Ok(path::relative(call.scope.config_dir, include_dir(call)?).into())
}

fn from_repo_root(call: &Call, way: fn(&str, &str) -> String) -> Result<Value> {
    let dir = call.scope.config_dir;
    Ok(match &call.run.world.setup.repo_root {
        Some(root) => way(root, dir).into(),
        None => {
            let place = (call.name != "get_repo_root").then(|| Value::string(dir));
            let label = format!("{}() outside a git repository", call.name);
            Unknown::source(OriginKind::Unavailable, label, Type::String, place.as_slice()).not_null().into()
        }
    })
}

pub(super) fn get_repo_root(call: &mut Call) -> Result<Value> {
    from_repo_root(call, |root, _| root.to_owned())
}

pub(super) fn get_path_from_repo_root(call: &mut Call) -> Result<Value> {
    from_repo_root(call, path::relative)
}

pub(super) fn get_path_to_repo_root(call: &mut Call) -> Result<Value> {
    from_repo_root(call, |root, dir| path::relative(dir, root))
}

/// The nearest path of this name in a folder above the calling unit's, or else the fallback.
pub(super) fn find_in_parent_folders(call: &mut Call) -> Result<Value> {
    let scope = call.scope;
    // The 0.18 form was saved under more than one name, and its parent has the same.
    let name = Some(call.text(0))
        .filter(|name| !name.is_empty() || !scope.legacy)
        .unwrap_or_else(|| path::name(scope.config_path));
    let found = path::parent(scope.config_dir).and_then(|start| {
        let key = (call.run.world.files.id(start), name.into());
        call.run.memo(&scope.invocation.caches.found, key, |run| search(run, start, name))
    });
    match (found, call.args.get(1)) {
        (Some(found), _) if scope.legacy => {
            Ok(path::relative(scope.config_dir, found.as_text().unwrap_or_default()).into())
        }
        (Some(found), _) => Ok(found),
        (None, Some(fallback)) => Ok(fallback.clone()),
        (None, None) => {
            let name = if name.is_empty() { UNIT_FILES[1] } else { name };
            // The unit goes unnamed, so that a shared file's fault is one fault for all the units that it reaches.
            let mut fault = fault!(codes::FILE_NOT_FOUND, "there is no {name} in any folder above the unit");
            let world = call.run.world;
            let above = path::ancestors(scope.config_dir).skip(1).take_while(|it| path::is_within(it, world.top()));
            let mut sought = above.map(|folder| world.files.id(&path::resolve(folder, name)));
            // All that is in an ignored folder is ignored, which says nothing of this name.
            fault.is_of_ignored_file = !world.may_be_written_later(world.files.id(path::dir(scope.config_dir)))
                && sought.any(|file| world.may_be_written_later(file));
            // Outside git, the root is only our guess at where the tree ends.
            Err(fault.help(call.run.world.setup.repo_root.is_none().then(|| World::HOW_TO_WIDEN.to_owned())))
        }
    }
}

fn search(run: &mut Run, start: &str, name: &str) -> Option<Value> {
    const MOST_LEVELS: usize = 100;
    let names = if name.is_empty() { &UNIT_FILES[..] } else { &[name] };
    let root = run.world.setup.root.as_deref().unwrap_or("/");
    let folders = path::ancestors(start).take(MOST_LEVELS).take_while(|folder| path::is_within(folder, root));
    let mut candidates = folders.flat_map(|folder| names.iter().map(move |name| path::join(&[folder, name])));
    candidates
        .find(|candidate| match run.kind(candidate) {
            Ok(kind) => kind.is_some(),
            // What may not be read still has a name, and `.git` is a common way to find the top of a repository.
            Err(_) => run
                .list(path::dir(candidate))
                .is_ok_and(|entries| entries.iter().any(|(entry, _)| entry == path::name(candidate))),
        })
        .map(Value::string)
}
