//! Opens a repository as git would, and reads its settings.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::{env, fs, io};

use git2::{Config, ConfigLevel, ErrorCode, Repository};

use super::unreadable;
use crate::native;

/// The repository whose work tree is `top`, or which is `top` if it has none.
pub(super) fn open(top: &str) -> io::Result<Repository> {
    accept_partial_clones();
    let dir = native::from_vfs(top)?;
    let repository = match Repository::open(&dir) {
        Err(error) if error.code() == ErrorCode::Owner && is_declared_safe(&dir) => {
            Repository::open_bare(git_dir(&dir))
        }
        Err(error) if error.code() == ErrorCode::Owner => {
            let remedy = format!("git config --global --add safe.directory {}", dir.display());
            let why = format!("the git repository belongs to another user; if you trust it, run `{remedy}`");
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
        }
        opened => opened,
    };
    let repository = repository.map_err(unreadable)?;
    for (file, level) in moved_settings() {
        repository.config().and_then(|mut config| config.add_file(&file, level, true)).map_err(unreadable)?;
    }
    Ok(repository)
}

/// libgit2 cannot fetch what such a clone lacks, and so refuses it unless told that the caller copes.
#[allow(unsafe_code)]
fn accept_partial_clones() {
    static DONE: Once = Once::new();
    // SAFETY: the list of extensions is read while a repository is opened, which this crate does only after this.
    DONE.call_once(|| _ = unsafe { git2::opts::set_extensions(&["partialclone"]) });
}

/// The files of settings that the environment names. libgit2 would read those only together with `GIT_DIR` and
/// `GIT_INDEX_FILE`, which a hook sets for one repository and not for its submodules.
fn moved_settings() -> impl Iterator<Item = (PathBuf, ConfigLevel)> {
    let levels = [("GIT_CONFIG_SYSTEM", ConfigLevel::System), ("GIT_CONFIG_GLOBAL", ConfigLevel::Global)];
    levels.into_iter().filter_map(|(name, level)| Some((env::var_os(name)?.into(), level)))
}

/// Whether `safe.directory` names `dir` in a place or a spelling that git takes and libgit2 does not.
fn is_declared_safe(dir: &Path) -> bool {
    const KEY: &str = "safe.directory";
    let mut declared = Vec::new();
    let is_moved = |level| moved_settings().any(|(_, moved)| moved == level);
    let usual = [
        (Config::find_system(), ConfigLevel::System),
        (Config::find_xdg(), ConfigLevel::Global),
        (Config::find_global(), ConfigLevel::Global),
    ];
    let usual =
        usual.into_iter().filter(|(_, level)| !is_moved(*level)).filter_map(|(file, level)| Some((file.ok()?, level)));
    let mut files: Vec<_> = usual.chain(moved_settings()).collect();
    files.sort_by_key(|(_, level)| *level != ConfigLevel::System);
    for config in files.iter().filter_map(|(file, _)| Config::open(file).ok()) {
        let mut note = |entry: &git2::ConfigEntry| {
            declared.push(if entry.has_value() { native::to_text(entry.value_bytes()).into() } else { String::new() });
        };
        _ = config.multivar(KEY, None).and_then(|entries| entries.for_each(&mut note));
    }
    let count = env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0_u16);
    let is_key = |n: &u16| env::var(format!("GIT_CONFIG_KEY_{n}")).is_ok_and(|key| key.eq_ignore_ascii_case(KEY));
    declared.extend((0..count).filter(is_key).filter_map(|n| env::var(format!("GIT_CONFIG_VALUE_{n}")).ok()));
    covers(&declared, dir)
}

/// An empty value takes back those before it.
fn covers(declared: &[String], dir: &Path) -> bool {
    let real = |value: &str| match value.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => fs::canonicalize(home.join(rest)),
        None => fs::canonicalize(value),
    };
    declared.iter().rev().take_while(|value| !value.is_empty()).any(|value| match value.strip_suffix('*') {
        Some("") => true,
        Some(above) if above.ends_with('/') => real(above).is_ok_and(|it| it != dir && dir.starts_with(it)),
        _ => real(value).is_ok_and(|named| named == dir),
    })
}

/// In a linked work tree or a submodule, `.git` is a file that names the folder.
fn git_dir(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    match fs::read_to_string(&dot_git) {
        Ok(text) => top.join(text.trim_start_matches("gitdir:").trim()),
        Err(_) if dot_git.is_dir() => dot_git,
        Err(_) => top.to_owned(),
    }
}

/// The user's own file that the setting `key` names, or else the one called `name` among git's settings.
pub(super) fn user_file(config: &Config, key: &str, name: &str) -> Option<PathBuf> {
    let settings = env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    config
        .get_path(key)
        .ok()
        .or_else(|| Some(settings.or(env::home_dir().map(|home| home.join(".config")))?.join("git").join(name)))
}

/// The bytes of one of git's own small files; none if it cannot be read.
pub(super) fn small_file(path: &Path) -> Vec<u8> {
    const LARGEST: u64 = 16 << 20;
    native::to_vfs(path).and_then(|path| crate::disk::bytes(&path, LARGEST)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safe_directories_are_matched_as_git_does() {
        let scratch = tempfile::tempdir().unwrap();
        let top = fs::canonicalize(scratch.path()).unwrap();
        let dir = top.join("repo");
        fs::create_dir(&dir).unwrap();
        for (values, safe) in [
            ("*", true),
            ("TOP/repo", true),
            ("TOP/repo/", true),
            ("TOP/*", true),
            ("TOP", false),
            ("TOP/re*", false),
            ("TOP/repo/*", false),
            ("*,", false),
            (",TOP/repo", true),
        ] {
            let declared: Vec<_> = values.split(',').map(|it| it.replace("TOP", top.to_str().unwrap())).collect();
            assert_eq!(covers(&declared, &dir), safe, "{values}");
        }
    }
}
