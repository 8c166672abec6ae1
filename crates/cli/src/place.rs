//! Paths between the shell's folder, the evaluated folder and the top of the repository.

use std::path::{Component, Path, PathBuf};

use gruntle::api::ReportOptions;

/// `file`, which an answer gives from `dir`, as a path from where `dir` starts.
pub fn from_outside(dir: &Path, file: &str) -> String {
    let mut parts: Vec<Component> = Vec::new();
    let joined = dir.join(file);
    for part in joined.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let path = parts.into_iter().collect::<PathBuf>().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if path.is_empty() { ".".to_owned() } else { path }
}

/// `file`, which an answer gives from `dir`, as a path that the shell and editors can open.
pub fn from_shell(dir: &Path, file: &str) -> String {
    // After a link, `..` does not lead back the way that `dir` came.
    let leaves_a_link = file.starts_with("..") && has_link(dir);
    if leaves_a_link { dir.join(file).to_string_lossy().into_owned() } else { from_outside(dir, file) }
}

fn has_link(dir: &Path) -> bool {
    dir.components().as_path().ancestors().any(Path::is_symlink)
}

/// A report whose paths the shell and editors can open, where `dir` is the evaluated folder.
pub fn report_on(dir: &Path) -> ReportOptions {
    let mut report = ReportOptions::default();
    (report.dir, report.dir_has_link) = (dir.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), has_link(dir));
    report
}

/// The nearest folder that exists at or above `path`, and the way from it to `path`. A stack's units, and deleted
/// files, are not on the disk.
pub fn split_at_folder(path: &Path) -> (&Path, String) {
    let folder = path.ancestors().find(|above| above.is_dir());
    let rest = folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
    (folder.unwrap_or(Path::new(".")), from_outside(rest, "."))
}

/// The folder to evaluate for a question about one unit, and the unit's path in it.
pub fn of_unit<'a>(unit: &'a Path, dir: Option<&'a Path>) -> (&'a Path, String) {
    dir.map_or_else(|| split_at_folder(unit), |dir| (dir, from_outside(unit, ".")))
}
