//! The root, outside which nothing is read, when the setup names none.
//!
//! Only what lies in the folders above the evaluated one decides it. No setting, path or link of a tree does, so a tree
//! cannot reach beyond the folders that it could write to.

use crate::host::Setup;
use crate::vfs::{DirEntry, FileKind, Vfs, path};

const TOP_FILES: [&str; 5] =
    ["gruntle.hcl", "root.hcl", "terragrunt.hcl", "terragrunt.hcl.json", "terragrunt.stack.hcl"];
const MODULE_FOLDERS: [&str; 5] = ["_modules", "catalog", "module", "modules", "units"];
/// They hold the files of many projects and programs, as does every home folder.
const SHARED_FOLDERS: [&str; 5] = ["/tmp", "/var/tmp", "/private/tmp", "/dev/shm", "/root"];

/// `setup` with clean absolute paths, and with a root.
pub(super) fn settle(vfs: &dyn Vfs, mut setup: Setup) -> Setup {
    setup.dir = path::resolve("/", &setup.dir);
    let absolute = |folder: &String| path::resolve(&setup.dir, folder);
    let (root, repo_root) = (setup.root.as_ref().map(absolute), setup.repo_root.as_ref().map(absolute));
    let repo_root = repo_root.or(root.clone()).or_else(|| repository(vfs, &setup.dir));
    let root = root.or(repo_root.clone()).unwrap_or_else(|| outside_git(vfs, &setup.dir).to_owned());
    setup.repo_root = repo_root.or((root == "/").then(|| root.clone()));
    setup.root = Some(root);
    setup
}

fn repository(vfs: &dyn Vfs, dir: &str) -> Option<String> {
    let work_tree = path::ancestors(dir).find(|above| vfs.kind(&path::child(above, ".git")).is_ok());
    work_tree.or_else(|| (vfs.is_one_tree() && !is_whole_machine(vfs, dir)).then_some("/")).map(str::to_owned)
}

/// A host's callbacks may serve its whole disk, of which a tree must not be given all.
fn is_whole_machine(vfs: &dyn Vfs, dir: &str) -> bool {
    let is_on_windows = dir.starts_with("/UNC/") || path::ancestors(dir).any(is_drive);
    is_on_windows || ["/dev/null", "/etc/passwd", "/proc/self"].iter().any(|file| vfs.kind(file).is_ok())
}

fn is_drive(dir: &str) -> bool {
    dir.len() == 3 && dir.ends_with(':')
}

/// The outermost folder that is plainly part of the same tree as `dir`.
fn outside_git<'a>(vfs: &dyn Vfs, dir: &'a str) -> &'a str {
    let levels = path::ancestors(dir).zip(path::ancestors(dir).skip(1));
    let own = levels.take_while(|(_, above)| !is_shared(vfs, above));
    own.filter(|(below, above)| is_part(vfs, above, path::name(below))).last().map_or(dir, |(_, above)| above)
}

fn is_shared(vfs: &dyn Vfs, dir: &str) -> bool {
    let is_machine = || vfs.kind("/etc").is_ok();
    let is_home = matches!(path::name(path::dir(dir)), "home" | "Users") && path::ancestors(dir).count() <= 4;
    SHARED_FOLDERS.contains(&dir) || is_home || is_drive(dir) || (dir == "/" && is_machine())
}

/// The entry `way_down` leads to the evaluated folder and does not count, since a tree may choose its own name.
fn is_part(vfs: &dyn Vfs, dir: &str, way_down: &str) -> bool {
    let tells = |DirEntry { name, kind }: &DirEntry| match kind {
        FileKind::Dir => MODULE_FOLDERS.contains(&name.as_str()) && holds_module(vfs, &path::child(dir, name), 3),
        _ if TOP_FILES.contains(&name.as_str()) || is_module_file(name) => true,
        // Parents have all kinds of names, and other programs keep their settings in HCL too.
        FileKind::File => {
            (name.split_once('.').is_some_and(|(_, ending)| ending == "hcl") || name == "terraform.tfvars")
                && is_parent(vfs, &path::child(dir, name))
        }
        _ => false,
    };
    vfs.list(dir).is_ok_and(|entries| entries.iter().filter(|entry| entry.name != way_down).any(tells))
}

fn is_module_file(name: &str) -> bool {
    [".tf", ".tofu", ".tf.json"].iter().any(|ending| name.ends_with(ending))
}

fn holds_module(vfs: &dyn Vfs, dir: &str, levels: u32) -> bool {
    vfs.list(dir).unwrap_or_default().iter().any(|entry| match entry.kind {
        FileKind::Dir => levels > 0 && holds_module(vfs, &path::child(dir, &entry.name), levels - 1),
        _ => is_module_file(&entry.name) || entry.name == "terragrunt.hcl",
    })
}

/// Whether a line starts one of Terragrunt's own blocks.
fn is_parent(vfs: &dyn Vfs, file: &str) -> bool {
    const LARGEST: u64 = 1 << 20;
    const WORDS: [&str; 6] = ["generate", "inputs", "locals", "remote_state", "terraform", "terragrunt"];
    let bytes = vfs.read(file, LARGEST).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut first_words =
        text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split([' ', '{', '=']).next());
    first_words.any(|word| WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vfs::MemoryVfs;

    #[test]
    fn the_top_of_one_tree_is_its_root_unless_it_holds_a_repository_or_a_machine() {
        for (dir, beside, root) in [
            ("/a/b", "etc/nginx.conf", "/"),
            ("/a/b", "a/.git/HEAD", "/a"),
            ("/a/b", "etc/passwd", "/a/b"),
            ("/a/b", "dev/null", "/a/b"),
            ("/C:/a", "C:/notes", "/C:/a"),
            ("/UNC/nas/a", "UNC/nas/notes", "/UNC/nas/a"),
        ] {
            let setup = settle(&MemoryVfs::from_iter([(beside, "")]), Setup { dir: dir.into(), ..Setup::default() });
            assert_eq!(setup.root.unwrap(), root, "{dir} beside {beside}");
        }
    }

    #[test]
    fn the_root_is_the_outermost_folder_of_the_same_tree() {
        for (dir, beside, root) in [
            ("/srv/t/a/b", "srv/t/notes.txt", "/srv/t/a/b"),
            ("/srv/t/a/b", "srv/t/root.hcl srv/t/a/terragrunt.hcl", "/srv/t"),
            ("/srv/t/a/b", "srv/t/a/root.hcl srv/t/modules/aws/vpc/main.tf", "/srv/t"),
            ("/srv/t/a/b", "srv/t/base.hcl=locals{}", "/srv/t"),
            ("/srv/t/examples/b", "srv/t/main.tf", "/srv/t"),
            ("/srv/modules/t", "srv/modules/other/main.tf", "/srv/modules/t"),
            ("/workspace/a", "workspace/root.hcl", "/workspace"),
            ("/srv/t", "srv/service.hcl=listener{} srv/image.pkr.hcl=locals{} srv/modules/a.js", "/srv/t"),
            ("/srv/modules", "srv/modules/a/main.tf", "/srv/modules"),
            ("/srv/root.hcl", "srv/root.hcl/main.tf", "/srv/root.hcl"),
            ("/tmp/t", "tmp/root.hcl", "/tmp/t"),
            ("/home/me/t", "home/me/main.tf", "/home/me/t"),
            ("/live", "modules/a/main.tf", "/live"),
        ] {
            let files = beside.split_whitespace().map(|file| file.split_once('=').unwrap_or((file, "")));
            let vfs = MemoryVfs::from_iter(files.chain([("etc/hosts", "")]));
            assert_eq!(outside_git(&vfs, dir), root, "{dir} beside {beside}");
        }
    }
}
