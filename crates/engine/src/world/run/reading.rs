//! How a run looks at files. Each look is recorded.

use super::Run;
use crate::diagnostic::{Fault, FileId, Obstacle, Result, bail, codes, fault};
use crate::files::{Content, Listing, Read, Refusal};
use crate::functions::Hasher;
use crate::limits::cost;
use crate::value::{Str, Value};
use crate::vfs::{FileKind, path};
use crate::world::World;

impl<'w> Run<'w> {
    /// The content of the file at a clean absolute path.
    pub fn read(&mut self, path: &str) -> Result<&'w Content> {
        self.read_id(self.world.files.id(path))
    }

    pub fn read_id(&mut self, id: FileId) -> Result<&'w Content> {
        self.record.reads.push(Read::content(id));
        let content = self.world.files.content(id).map_err(|refusal| self.refused(id, &refusal))?;
        self.record.reads.push(Read::content(content.file));
        Ok(content)
    }

    /// As [`Self::read`], for a file that is mostly absent and whose absence is no fault.
    pub fn read_if_there(&mut self, path: &str) -> Option<&'w Content> {
        let id = self.world.files.id(path);
        if self.world.files.content(id).is_ok() {
            return self.read_id(id).ok();
        }
        self.record.reads.push(Read::content(id));
        self.count_miss(id);
        None
    }

    /// The entries of a folder in name order, links among them not followed.
    pub fn list(&mut self, path: &str) -> Result<&'w Listing> {
        let id = self.world.files.id(path);
        self.record.reads.push(Read::listing(id));
        self.world.files.listing(id).map_err(|refusal| self.refused(id, &refusal))
    }

    /// The entries of a folder with links followed, less those that lead nowhere. A missing folder has none.
    pub fn list_followed(&mut self, dir: &str) -> Result<Vec<(Str, FileKind)>> {
        if self.kind(dir)? != Some(FileKind::Dir) {
            return Ok(Vec::new());
        }
        self.refuse_winding(dir)?;
        let mut entries = Vec::new();
        for (name, kind) in self.list(dir)? {
            let kind = match kind {
                _ if name == ".git" => None,
                FileKind::Symlink => self.kind(&path::child(dir, name))?,
                other => Some(*other),
            };
            entries.extend(kind.map(|kind| (name.clone(), kind)));
        }
        Ok(entries)
    }

    /// Refuses a path that links lead through the same folder again and again.
    fn refuse_winding(&self, dir: &str) -> Result<()> {
        const MOST_PASSES: usize = 8;
        let files = &self.world.files;
        let real = |dir: &str| files.target(files.id(dir)).ok().map(|target| target.real);
        let Some(here) = real(dir).filter(|here| files.path(*here) != dir) else { return Ok(()) };
        if path::ancestors(dir).filter(|above| real(above) == Some(here)).count() > MOST_PASSES {
            bail!(codes::CYCLE, "symbolic links below {} lead back to it in a cycle", self.name(here));
        }
        Ok(())
    }

    /// What a path names once links are followed; none if nothing is there.
    pub fn kind(&mut self, path: &str) -> Result<Option<FileKind>> {
        Ok(self.follow(path)?.map(|(_, kind)| kind))
    }

    /// Where a path really leads, through links and the copies of stacks.
    pub fn follow(&mut self, path: &str) -> Result<Option<(FileId, FileKind)>> {
        let id = self.world.files.id(path);
        self.record.reads.push(Read::probe(id));
        match self.world.files.target(id) {
            Ok(target) => Ok(Some((target.real, target.kind))),
            Err(Refusal::Missing) => {
                self.count_miss(id);
                Ok(None)
            }
            Err(refusal) => Err(self.refused(id, &refusal)),
        }
    }

    /// There is no end to the paths that lead nowhere, and each stays in the cache with all the folders above it.
    fn count_miss(&mut self, id: FileId) {
        let path = self.world.files.path(id).as_bytes();
        self.count(memchr::memchr_iter(b'/', path).count() as u64 * cost::missing_folder(path.len() as u64));
    }

    fn refused(&mut self, id: FileId, refusal: &Refusal) -> Fault {
        self.count_miss(id);
        let name = Some(self.name(id)).filter(|name| name != ".").unwrap_or_else(|| "the evaluated folder".to_owned());
        let obstacle = match refusal {
            Refusal::Missing => Obstacle::Missing,
            Refusal::WrongKind(FileKind::Dir) => Obstacle::Folder,
            Refusal::WrongKind(FileKind::File) => Obstacle::File,
            Refusal::WrongKind(_) => Obstacle::Device,
            Refusal::OutsideRoot => Obstacle::OutsideRoot,
            Refusal::GitFolder => Obstacle::GitFolder,
            Refusal::LinkCycle => Obstacle::LinkCycle,
            Refusal::TooLarge => Obstacle::TooLarge(self.limits().file_size),
            Refusal::System(error) => Obstacle::System(error.to_string()),
        };
        let fault = match refusal {
            Refusal::Missing => {
                let mut fault = fault!(codes::FILE_NOT_FOUND, "{name} does not exist");
                fault.is_of_ignored_file = self.world.may_be_written_later(id);
                fault
            }
            Refusal::WrongKind(FileKind::Dir) => fault!(codes::FILE_NOT_FOUND, "{name} is a folder, not a file"),
            Refusal::WrongKind(FileKind::File) => fault!(codes::FILE_NOT_FOUND, "{name} is a file, not a folder"),
            Refusal::WrongKind(_) => fault!(codes::UNAVAILABLE, "{name} is a pipe or device, so it is not read"),
            Refusal::OutsideRoot => fault!(codes::UNAVAILABLE, "{name} leads outside the root, so it is not read")
                .help(World::HOW_TO_WIDEN.to_owned()),
            Refusal::GitFolder => fault!(codes::UNAVAILABLE, "{name} leads into .git, so it is not read"),
            Refusal::LinkCycle => fault!(codes::CYCLE, "{name} leads into a cycle of symbolic links"),
            Refusal::TooLarge => Fault::limit(&format!("{name} is too large"), "file_size", self.limits().file_size),
            Refusal::System(error) => fault!(codes::UNAVAILABLE, "{name} cannot be read: {error}"),
        };
        fault.about(&name, obstacle)
    }

    /// The file that a clean absolute path leads to, and its digest, which is worked out once per `purpose`.
    pub fn digest(&mut self, path: &str, purpose: &'static str, hasher: Hasher) -> Result<(FileId, Value)> {
        let id = self.world.files.id(path);
        self.record.reads.push(Read::content(id));
        let (real, digest) =
            self.world.files.digest(id, purpose, hasher).map_err(|refusal| self.refused(id, &refusal))?;
        self.record.reads.push(Read::content(real));
        Ok((real, digest))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::host::Setup;
    use crate::vfs::MemoryVfs;

    #[test]
    fn a_file_too_large_to_read_is_hashed_and_its_change_noticed() {
        let length: Hasher = |feed| {
            let mut length = 0;
            feed(&mut |chunk| length += chunk.len());
            length.to_string().into()
        };
        let mut setup = Setup::default();
        setup.limits.file_size = 10;
        let files = MemoryVfs::from_iter([("small", vec![0; 10]), ("large", vec![0; 160]), ("huge", vec![0; 161])]);
        let mut world = World::open(Arc::new(files), Arc::new(()), setup);
        let mut run = Run::new(&world);
        assert_eq!(run.digest("/small", "length", length).unwrap().1, "10".into());
        assert_eq!(run.digest("/large", "length", length).unwrap().1, "160".into());
        assert!(run.digest("/huge", "length", length).is_err_and(|fault| fault.is(&codes::LIMIT_EXCEEDED)));
        let record = run.finish();

        world.files.vfs.write("/large", vec![0; 99]);
        assert!(world.refresh(&["/large".to_owned()]).affect(&record));
        assert_eq!(Run::new(&world).digest("/large", "length", length).unwrap().1, "99".into());
    }
}
