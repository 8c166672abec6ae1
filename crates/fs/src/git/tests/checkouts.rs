//! Work trees as people and CI leave them, beside their own commits.

use std::collections::BTreeMap;

use super::*;

/// Every file below `dir` with its mode and content, or with the error that stands for those.
fn everything(files: &dyn Vfs, dir: &str) -> BTreeMap<String, String> {
    let entries = match files.list(dir) {
        Ok(entries) => entries,
        Err(error) => return BTreeMap::from([(dir.to_owned(), error.to_string())]),
    };
    let mut found = BTreeMap::new();
    for entry in entries.into_iter().filter(|entry| entry.name != ".git") {
        let path = format!("{dir}/{}", entry.name);
        assert_eq!(files.kind(&path).unwrap(), entry.kind, "{path}");
        if entry.kind == FileKind::Dir {
            found.extend(everything(files, &path));
        } else {
            let content =
                files.read(&path, 1 << 20).map_or_else(|error| error.to_string(), |it| String::from_utf8(it).unwrap());
            let mode = if files.is_executable(&path) == Some(true) { "+x " } else { "" };
            assert!(found.insert(path, format!("{mode}{content}")).is_none());
        }
    }
    found
}

impl Repo {
    fn clone_of(upstream: &Self, flags: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let clone = Self { root: crate::vfs_path(dir.path()).unwrap(), dir };
        upstream.git("config uploadpack.allowFilter true");
        clone.git(&format!("clone -q {flags} file://{} .", upstream.root));
        clone
    }

    fn work_tree(&self) -> Arc<dyn Vfs> {
        DiskVfs.with_git(&self.root).unwrap()
    }

    #[track_caller]
    fn assert_clean(&self, expected: &[(&str, &str)]) {
        let on_disk = everything(&*self.work_tree(), &self.root);
        assert_eq!(on_disk, everything(&self.open("HEAD"), &self.root));
        for (path, ending) in expected {
            assert!(on_disk.get(&self.at(path)).is_some_and(|it| it.ends_with(ending)), "{path} in {on_disk:?}");
        }
    }
}

#[test]
fn ignored_files_are_in_every_revision() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.tfvars\ncache/\n");
    repo.write("app/forced.tfvars", "old");
    repo.git("add -f app/forced.tfvars");
    repo.commit();
    repo.write(".git/info/exclude", "mine");
    for litter in ["app/local.tfvars", "app/cache/a/b", "secrets/only.tfvars", "mine"] {
        repo.write(litter, "litter");
    }
    repo.assert_clean(&[("secrets/only.tfvars", "litter"), ("mine", "litter")]);

    repo.write("app/forced.tfvars", "new");
    repo.write("secrets/untracked", "");
    let (old, new) = (repo.open("HEAD"), repo.work_tree());
    assert_eq!(repo.read("HEAD", "app/forced.tfvars").unwrap(), b"old");
    assert_eq!(old.list(&repo.at("secrets")).unwrap(), [DirEntry::new("only.tfvars", FileKind::File)]);
    for files in [&old as &dyn Vfs, &*new] {
        let ignored = ["app/forced.tfvars", "app/local.tfvars", "absent.tfvars"];
        assert_eq!(ignored.map(|path| files.is_git_ignored(&repo.at(path), true)), [false, true, true].map(Some));
        assert!(files.git_excludes(&repo.root).matches(&repo.at("a/mine"), false));
    }
    // The revision's own patterns may be older.
    assert_eq!(old.is_git_ignored(&repo.at("app/local.tfvars"), false), Some(true));
}

#[cfg(unix)]
#[test]
fn nothing_shows_through_a_link_that_took_a_folder_s_place() {
    let (repo, outside) = (Repo::new(), tempfile::tempdir().unwrap());
    repo.write(".gitignore", "*.key");
    repo.write("app/main.tf", "");
    repo.commit();
    fs::write(outside.path().join("private.key"), "").unwrap();
    fs::remove_dir_all(repo.at("app")).unwrap();
    std::os::unix::fs::symlink(outside.path(), repo.at("app")).unwrap();
    assert_eq!(repo.open("HEAD").list(&repo.at("app")).unwrap(), [DirEntry::new("main.tf", FileKind::File)]);
    assert_eq!(repo.read("HEAD", "app/private.key").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_submodule_is_read_at_its_recorded_commit() {
    let (library, repo) = (Repo::new(), Repo::new());
    library.write("main.tf", "first");
    library.commit();
    repo.git(&format!("-c protocol.file.allow=always submodule -q add --name other {} vendor/lib", library.root));
    repo.commit();
    repo.assert_clean(&[("vendor/lib/main.tf", "first")]);

    repo.write("vendor/lib/main.tf", "second");
    repo.git("-C vendor/lib commit -qam second");
    repo.commit();
    assert_eq!(repo.read("HEAD~", "vendor/lib/main.tf").unwrap(), b"first");
    repo.git("submodule -q deinit --all");
    repo.assert_clean(&[("vendor/lib/main.tf", "second")]);

    let clone = Repo::clone_of(&repo, "--no-tags");
    clone.assert_clean(&[]);
    let id = |files: &dyn Vfs| files.content_id(&clone.at("vendor/lib")).unwrap();
    assert_eq!(id(&*clone.work_tree()), id(&clone.open("HEAD")));
    assert_ne!(id(&*clone.work_tree()), id(&clone.open("HEAD~")));
    assert_eq!(clone.work_tree().kind(&clone.at("vendor/lib/main.tf")).unwrap_err().kind(), ErrorKind::Unsupported);

    clone.write("vendor/lib/main.tf", "copied");
    clone.assert_clean(&[("vendor/lib/main.tf", "copied")]);
}

#[test]
fn a_blob_that_was_not_fetched_is_named_by_its_id() {
    let upstream = Repo::new();
    upstream.write(".gitattributes", "# first");
    upstream.write("main.tf", "first");
    upstream.write("same.tf", "same");
    upstream.commit();
    upstream.write(".gitattributes", "# second");
    upstream.write("main.tf", "second");
    upstream.commit();
    let clone = Repo::clone_of(&upstream, "--filter=blob:none");
    clone.assert_clean(&[("main.tf", "second")]);
    assert_eq!(clone.read("HEAD~", "same.tf").unwrap(), b"same");
    let error = clone.read("HEAD~", "main.tf").unwrap_err();
    let id = Oid::hash_object(git2::ObjectType::Blob, b"first").unwrap().to_string();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(&id), "{error}");

    clone.write("main.tf", "first");
    assert_eq!(clone.read("HEAD~", "main.tf").unwrap(), b"first");
}

#[test]
fn a_file_outside_a_sparse_checkout_is_not_deleted() {
    let upstream = Repo::new();
    for path in ["live/app/main.tf", "live/app/gone.tf", "live/db/main.tf", "live/root.hcl", "modules/a/main.tf"] {
        upstream.write(path, path);
    }
    upstream.commit();
    for (clone, index, ending) in [
        ("--sparse", "--no-sparse-index", "a/main.tf"),
        ("--sparse", "--sparse-index", "a/main.tf"),
        ("--sparse --filter=blob:none", "--no-sparse-index", "fetched into this clone"),
    ] {
        let clone = Repo::clone_of(&upstream, clone);
        clone.git(&format!("sparse-checkout set {index} live/app"));
        assert!(DiskVfs.kind(&clone.at("modules")).is_err());
        clone.assert_clean(&[("modules/a/main.tf", ending)]);
        for deleted in ["live/app/gone.tf", "live/root.hcl"] {
            fs::remove_file(clone.at(deleted)).unwrap();
            assert_eq!(clone.work_tree().kind(&clone.at(deleted)).unwrap_err().kind(), ErrorKind::NotFound, "{index}");
        }
    }
}

#[test]
fn a_pointer_stands_for_the_content_that_is_at_hand() {
    // The SHA-256 of `abc`.
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 3\n");
    let repo = Repo::new();
    repo.write("code.zip", &pointer);
    repo.commit();
    repo.assert_clean(&[("code.zip", digest)]);
    repo.write("code.zip", "abc");
    repo.assert_clean(&[("code.zip", "abc")]);

    let object = format!(".git/lfs/objects/ba/78/{digest}");
    repo.write("code.zip", "xyz");
    repo.write(&object, "corrupt");
    assert_eq!(repo.read("HEAD", "code.zip").unwrap_err().kind(), ErrorKind::Unsupported);
    repo.write(&object, "abc");
    assert_eq!(repo.read("HEAD", "code.zip").unwrap(), b"abc");
    repo.write("code.zip", &pointer);
    repo.assert_clean(&[("code.zip", "abc")]);
}

#[cfg(unix)]
#[test]
fn what_git_calls_clean_is_the_same_in_its_commit() {
    let repo = Repo::new();
    repo.git("config core.autocrlf true");
    repo.git("config filter.crypt.clean rev");
    repo.git("config filter.crypt.smudge rev");
    repo.write(".gitattributes", "secret filter=crypt\nunix eol=lf\n");
    let files = [("secret", "plain\n"), ("saved-with-lf", "a\nb\n"), ("unix", "a\r\nb\r\n")];
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit();
    repo.assert_clean(&files);

    repo.write("secret", "edited\n");
    assert_eq!(repo.read("HEAD", "secret").unwrap_err().kind(), ErrorKind::Unsupported);
}

#[cfg(unix)]
#[test]
fn modes_are_those_that_git_would_record() {
    let repo = Repo::new();
    repo.write("run.sh", "text");
    repo.commit();
    fs::set_permissions(repo.at("run.sh"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let (old, path) = (repo.open("HEAD"), repo.at("run.sh"));
    assert_eq!((repo.work_tree().is_executable(&path), old.is_executable(&path)), (Some(true), Some(false)));
    assert_ne!(repo.work_tree().content_id(&path), old.content_id(&path));
    repo.git("config core.fileMode false");
    repo.assert_clean(&[]);
}

#[test]
fn an_unedited_file_has_the_id_of_its_blob() {
    let repo = Repo::new();
    repo.write("main.tf", "one");
    let path = repo.at("main.tf");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(60);
    let backdate = || fs::File::options().write(true).open(&path).unwrap().set_modified(long_ago).unwrap();
    backdate();
    repo.commit();
    assert_eq!(repo.work_tree().content_id(&path), repo.open("HEAD").content_id(&path));
    repo.write("main.tf", "two");
    assert_ne!(repo.work_tree().content_id(&path), repo.open("HEAD").content_id(&path));
    assert_eq!(repo.read("HEAD", "main.tf").unwrap(), b"one");
}

#[test]
fn other_formats_of_repository_are_read() {
    for change in
        ["init -q --object-format=sha256", "config extensions.partialClone origin", "update-index --split-index"]
    {
        let repo = Repo::new();
        if change.starts_with("init") {
            fs::remove_dir_all(repo.at(".git")).unwrap();
            repo.git(change);
        }
        repo.write(".gitattributes", "* eol=crlf\n");
        repo.write("main.tf", "text\r\n");
        repo.commit();
        repo.git("config core.repositoryFormatVersion 1");
        repo.git(change);
        repo.assert_clean(&[("main.tf", "text\r\n")]);
        assert_eq!(repo.work_tree().is_git_ignored(&repo.at("main.tf"), true), Some(false), "{change}");
    }
}
