//! The two versions that the arguments name.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gruntle::api::{DiffAnswer, DiffRequest};
use gruntle::{Engine, Vfs};
use gruntle_fs::{DiskVfs, GitVfs};

use super::Args;
use crate::options::Options;
use crate::place;
use crate::progress::Progress;

#[derive(Clone, Copy)]
enum Side<'a> {
    Folder(&'a Path),
    Snapshot(&'a Path),
    /// Given to `--since`.
    Revision(&'a str),
    /// An operand that is not on the disk: a revision, or a mistyped path.
    Absent(&'a Path),
}

impl<'a> Side<'a> {
    fn named(name: &'a Path) -> Self {
        match name {
            _ if name.is_dir() => Self::Folder(name),
            _ if name.exists() => Self::Snapshot(name),
            _ => Self::Absent(name),
        }
    }

    fn folder(self) -> Option<&'a Path> {
        if let Self::Folder(folder) = self { Some(folder) } else { None }
    }
}

pub struct Sides<'a> {
    before: Side<'a>,
    after: Side<'a>,
    /// The folder to look at in a revision.
    in_revision: &'a Path,
}

impl<'a> Sides<'a> {
    pub fn of(args: &'a Args) -> Self {
        let default = args.dir.as_deref().unwrap_or(Path::new("."));
        let first = args.before.as_deref().unwrap_or(default);
        let (before, after) = match &args.since {
            // With `--since`, the one operand is the new version.
            Some(revision) => (Side::Revision(revision), Side::Folder(first)),
            None => (Side::named(first), args.after.as_deref().map_or(Side::Folder(default), Side::named)),
        };
        let in_revision = args.dir.as_deref().or(after.folder()).or(before.folder()).unwrap_or(default);
        Self { before, after, in_revision }
    }

    /// The folder that the answer's paths start in.
    pub fn dir(&self) -> &'a Path {
        self.after.folder().unwrap_or(self.in_revision)
    }

    /// Whether the new version is a folder, and not a revision.
    fn is_on_disk(&self) -> bool {
        self.after.folder().is_some()
    }

    pub fn compare(&self, options: &Options, mut request: DiffRequest) -> Result<DiffAnswer> {
        let (disk, _line) = Progress::watch(DiskVfs);
        let new = match self.after {
            Side::Folder(folder) => Engine::new(disk, options.setup(folder)?),
            other => self.open(other, options, false)?,
        };
        let Side::Snapshot(file) = self.before else {
            // The folder may be a new one, if the work tree or the new revision has it.
            let may_lack_dir = self.in_revision.is_dir() || !self.is_on_disk();
            return Ok(new.diff_against(&self.open(self.before, options, may_lack_dir)?, &request));
        };
        let text = std::fs::read_to_string(file);
        request.before_snapshot = Some(text.with_context(|| format!("cannot read the snapshot {}", file.display()))?);
        Ok(new.diff(&request))
    }

    fn open(&self, side: Side, options: &Options, may_lack_dir: bool) -> Result<Engine> {
        let (revision, failure) = match side {
            Side::Folder(folder) => return Ok(Engine::new(DiskVfs, options.setup(folder)?)),
            Side::Snapshot(file) => {
                bail!("{} is a file, and only the old version, which comes first, can be a snapshot", file.display())
            }
            Side::Revision(name) => (name.into(), format!("cannot compare with {name}")),
            Side::Absent(name) => {
                (name.to_string_lossy(), format!("{} is not a folder, a file or a git revision", name.display()))
            }
        };
        // A revision may have a folder that the work tree lacks.
        let (on_disk, below) = place::split_at_folder(self.in_revision);
        let mut setup = options.setup(on_disk)?;
        setup.dir = place::from_outside(Path::new(&setup.dir), &below);
        let files = GitVfs::open(on_disk, &revision).context(failure)?;
        let is_absent = files.kind(&setup.dir).is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
        ensure!(may_lack_dir || !is_absent, "there is no folder {} in {revision}", self.in_revision.display());
        Ok(Engine::new(files, setup))
    }
}
