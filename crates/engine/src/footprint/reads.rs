//! The paths on which a unit depends, as they are in the repository.

use std::collections::{BTreeMap, BTreeSet};

use crate::files::Read;
use crate::sources::package_around;
use crate::terragrunt::STACK_FILE;
use crate::tree::Session;
use crate::value::Str;
use crate::vfs::{FileKind, path};
use crate::world::{Record, Run, World};

/// Absolute paths.
#[derive(Default)]
pub(crate) struct Reads {
    pub unit_dir: Str,
    /// The files that it reads, or that it finds to be there.
    pub files: BTreeSet<Str>,
    /// The folders in which any new or deleted file may matter.
    pub folders: BTreeSet<Str>,
    /// What it looks for in vain.
    pub absent: BTreeSet<Str>,
    /// The links and submodules through which it reads.
    pub ways: BTreeSet<Str>,
}

/// What generating each stack reads, by the folder of each copy that it makes.
pub(super) struct StackReads(BTreeMap<String, usize>, Vec<Record>);

impl StackReads {
    pub fn gather(session: &Session) -> Self {
        let world = session.world;
        let above: BTreeSet<&str> =
            world.files.mounts().iter().flat_map(|(copy, _)| path::ancestors(copy).skip(1)).collect();
        let (mut makers, mut records) = (BTreeMap::new(), Vec::new());
        for dir in above {
            let mut run = Run::new(world);
            if run.kind(&path::child(dir, STACK_FILE)).is_ok_and(|kind| kind.is_some()) {
                let copies = session.generate(&mut run, dir);
                makers.extend(copies.into_iter().map(|(copy, _)| (copy, records.len())));
                records.push(run.finish());
            }
        }
        Self(makers, records)
    }

    /// The records of the stacks that generate the folder `dir`.
    pub fn of<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = &'a Record> {
        path::ancestors(dir).filter_map(|dir| Some(&self.1[*self.0.get(dir)?]))
    }
}

impl Reads {
    /// `record` is that of all that was done for the unit in `dir`.
    pub(super) fn of(world: &World, stacks: &StackReads, dir: &str, record: &Record) -> Self {
        let (mut reads, run) = (Self { unit_dir: dir.into(), ..Self::default() }, &mut Run::new(world));
        reads.extend(world, record);
        // A stack probes the sources of all its copies, of which only this unit's own concerns it.
        stacks.of(dir).flat_map(Record::files).for_each(|file| reads.add(run, Read::content(file)));
        reads
    }

    pub fn extend(&mut self, world: &World, record: &Record) {
        let run = &mut Run::new(world);
        record.reads.iter().for_each(|read| self.add(run, *read));
    }

    fn add(&mut self, run: &mut Run, read: Read) {
        let files = &run.world.files;
        let asked = files.path(read.id());
        let written = in_repository(run.world, asked);
        if is_download(&written) {
            return;
        }
        let (set, real) = match run.follow(asked) {
            Ok(Some((real, FileKind::File))) => (&mut self.files, real),
            Ok(Some((real, FileKind::Dir))) if read == Read::listing(read.id()) => (&mut self.folders, real),
            Ok(None) => return self.absent.extend([written]),
            _ => return,
        };
        if written != *files.path(real) {
            self.ways.extend(super::links::on_the_way(run.world, &written));
        }
        // A link counts as well as what it leads to.
        set.extend([written, files.path(real).clone()]);
    }

    /// Whether changing, adding or deleting this absolute path could change the unit. A folder stands for all in it.
    pub fn include(&self, changed: &str, kind: Option<FileKind>) -> bool {
        let below = |set: &BTreeSet<Str>| set.iter().any(|read| path::is_within(read, changed));
        match kind {
            _ if self.ways.contains(changed) => true,
            Some(FileKind::Dir) => below(&self.files) || below(&self.folders),
            Some(_) => self.files.contains(changed),
            None => below(&self.absent) || self.folders.contains(path::dir(changed)),
        }
    }
}

/// Whether a path is in a copy of a remote package, which no change to the repository can touch.
fn is_download(path: &str) -> bool {
    package_around(path).is_some() || path.contains("/.terraform/modules/")
}

/// The path that a stack would copy to `path`, or else `path` itself.
fn in_repository(world: &World, path: &Str) -> Str {
    let mounts = world.files.mounts();
    let copied = path::ancestors(path).find_map(|dir| Some((mounts.get(dir)?, path::strip(path, dir)?)));
    copied.map_or_else(|| path.clone(), |(mount, rest)| path::resolve(&mount.source, rest).into())
}
