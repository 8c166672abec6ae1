mod checkouts;

use std::fs;
use std::io::ErrorKind;
use std::process::Command;

use tempfile::TempDir;

use super::*;

struct Repo {
    dir: TempDir,
    root: String,
}

impl Repo {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let repo = Self { root: crate::vfs_path(dir.path()).unwrap(), dir };
        repo.git("init -q --initial-branch=main");
        repo
    }

    fn git(&self, args: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args.split(' '));
        let done = git.current_dir(&self.dir).env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
        assert!(done.status.success(), "git {args}: {}", String::from_utf8_lossy(&done.stderr));
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn commit(&self) {
        self.git("add -A");
        self.git("commit -qm change");
    }

    fn open(&self, revision: &str) -> GitVfs {
        GitVfs::open(self.dir.path(), revision).unwrap()
    }

    fn read(&self, revision: &str, path: &str) -> io::Result<Vec<u8>> {
        self.open(revision).read(&self.at(path), 1 << 20)
    }

    fn at(&self, path: &str) -> String {
        format!("{}/{path}", self.root)
    }
}

#[test]
fn shows_the_revision_and_not_the_work_tree() {
    let repo = Repo::new();
    repo.write("live/app/terragrunt.hcl", "first");
    repo.commit();
    repo.git("tag -am first v1");
    repo.git("checkout -qb feature");
    repo.write("live/app/terragrunt.hcl", "second");
    repo.commit();
    repo.git("checkout -q main");
    repo.write("live/app/terragrunt.hcl", "third");
    repo.commit();
    repo.git("gc -q");
    repo.write("live/app/terragrunt.hcl", "unsaved");
    repo.write("live/new", "");

    for (revision, text) in [("v1", "first"), ("HEAD~", "first"), ("feature", "second"), ("feature...", "first")] {
        assert_eq!(repo.read(revision, "live/app/terragrunt.hcl").unwrap(), text.as_bytes(), "{revision}");
    }
    let vfs = GitVfs::open(&repo.dir.path().join("live/app"), "HEAD").unwrap();
    assert_eq!(vfs.list(&repo.root).unwrap(), [DirEntry::new("live", FileKind::Dir)]);
    assert_eq!(vfs.list(&repo.at("live")).unwrap(), [DirEntry::new("app", FileKind::Dir)]);
    assert_eq!(vfs.read(&repo.at("live/app/terragrunt.hcl"), 4).unwrap_err().kind(), ErrorKind::FileTooLarge);
    for absent in ["live/new", "live/app/terragrunt.hcl/below", "nowhere/at/all"] {
        assert_eq!(vfs.kind(&repo.at(absent)).unwrap_err().kind(), ErrorKind::NotFound);
    }
    assert_eq!(vfs.kind(repo.root.rsplit_once('/').unwrap().0).unwrap(), FileKind::Dir);
}

#[test]
fn names_a_revision_that_is_not_there() {
    let repo = Repo::new();
    repo.write("file", "");
    repo.commit();
    for revision in ["absent", "HEAD~5", "main..HEAD", "HEAD:file", "", "a\0b"] {
        let error = GitVfs::open(repo.dir.path(), revision).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().starts_with(&format!("no git revision `{revision}`")), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn keeps_links() {
    let repo = Repo::new();
    std::os::unix::fs::symlink("../modules", repo.dir.path().join("link")).unwrap();
    repo.commit();
    assert_eq!(repo.open("HEAD").kind(&repo.at("link")).unwrap(), FileKind::Symlink);
    assert_eq!(repo.open("HEAD").read_link(&repo.at("link")).unwrap(), "../modules");
}

#[test]
fn content_kept_elsewhere_is_unavailable() {
    let repo = Repo::new();
    let commit = "1".repeat(40);
    repo.write("lambda.zip", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 1\n");
    for name in ["secret", "wide", "stamped", "undefined"] {
        repo.write(name, "$Id$");
    }
    repo.commit();
    let attributes = "*.zip filter=lfs\nsecret filter=crypt\nundefined filter=other\nstamped ident\n";
    repo.write(".git/info/attributes", format!("{attributes}wide working-tree-encoding=UTF-16\n"));
    repo.git(&format!("update-index --add --cacheinfo 160000,{commit},vendor"));
    repo.git("commit -qm submodule");
    repo.git("config filter.crypt.smudge false");
    repo.git("config filter.lfs.process false");
    // What the work tree holds unedited would be taken from there.
    for name in ["secret", "wide", "stamped"] {
        fs::remove_file(repo.at(name)).unwrap();
    }

    let in_submodule = format!("vendor/a/main.tf is in a git submodule at commit {commit}");
    for (path, ending) in [
        ("lambda.zip", "Git LFS object sha256:4d7a"),
        ("secret", "the filter crypt"),
        ("wide", "the encoding UTF-16"),
        ("stamped", "ident"),
        ("vendor/a/main.tf", &in_submodule),
    ] {
        let error = repo.read("HEAD", path).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().ends_with(ending), "{path}: {error}");
    }
    assert_eq!(repo.read("HEAD", "undefined").unwrap(), b"$Id$");
    assert_eq!(repo.open("HEAD").kind(&repo.at("vendor")).unwrap(), FileKind::Dir);
    assert_eq!(repo.open("HEAD").list(&repo.at("vendor")).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn line_endings_equal_those_of_a_real_checkout() {
    let near_limit = |printable: usize| [&b"x".repeat(printable)[..], b"\x01\n"].concat();
    let (text, binary) = (near_limit(128), near_limit(127));
    let contents: [&[u8]; 9] =
        [b"", b"a\nb", b"a\r\nb\n", b"a\rb\n", b"a\0\n", b"\n\n\t\n", b"a\n\x1a", &text, &binary];
    let texts = ["", "text", "-text", "text=auto", "text=input", "text=odd", "crlf", "-crlf", "crlf=input", "binary"];
    let attributes: Vec<String> =
        texts.iter().flat_map(|text| ["", "eol=lf", "eol=crlf"].map(|eol| format!("* {text} {eol}\n"))).collect();
    let paths = |dir: usize| (0..contents.len()).map(move |file| format!("{dir}/below/{file}"));

    // The files are committed first, so that they are stored as they are.
    let repo = Repo::new();
    for dir in 0..attributes.len() {
        paths(dir).zip(contents).for_each(|(path, content)| repo.write(&path, content));
    }
    repo.git("add -A");
    let set_attributes = |dir: usize, line: &str| repo.write(&format!("{dir}/.gitattributes"), line);
    let set_all = || attributes.iter().enumerate().for_each(|(dir, line)| set_attributes(dir, line));
    set_all();
    repo.git("add */.gitattributes");
    repo.git("commit -qm files");

    for (autocrlf, eol) in [("false", "native"), ("true", "lf"), ("input", "crlf"), ("false", "crlf")] {
        repo.git(&format!("config core.autocrlf {autocrlf}"));
        repo.git(&format!("config core.eol {eol}"));
        set_all();
        repo.git("checkout-index --all --force --prefix=.git/out/");
        for (dir, line) in attributes.iter().enumerate() {
            // The work tree's own attributes must not count.
            set_attributes(dir, "* -text\n");
            let vfs = repo.open("HEAD");
            for path in paths(dir) {
                let expected = fs::read(repo.dir.path().join(".git/out").join(&path)).unwrap();
                assert_eq!(vfs.read(&repo.at(&path), 1000).unwrap(), expected, "{path}: {line} {autocrlf} {eol}");
            }
        }
    }
}
