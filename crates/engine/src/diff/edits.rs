//! The files that differ between two versions, and how deep each edit goes.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use super::normal_form;
use super::snapshot::starts_like_snapshot;
use crate::diagnostic::Range;
use crate::footprint::{Footprint, Reads, Surroundings, parse_code};
use crate::plan::KeyedHasher;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, is_code, is_module_file, is_variable_file};
use crate::syntax::Body;
use crate::value::{Digest, Fingerprinter, Str, Value};
use crate::vfs::{FileKind, Vfs, path};
use crate::world::{Run, World, all_files};

/// Each depth includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    None,
    /// Comments, layout or the mode of configuration.
    Surface,
    /// The names of locals, or which file of a module holds a block.
    Names,
    Meaning,
}

/// What is kept of a file to tell later how it was edited.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileDigest {
    /// Of its bytes and its mode.
    content: Str,
    /// Where the mode is not known, `content` is that of a plain file, and this is that of an executable one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    if_executable: Option<Str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    names: Option<Str>,
    /// For a file of a module, that of the whole module.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    meaning: Option<Str>,
}

impl FileDigest {
    /// None for what does not exist, and for a snapshot, which no unit reads.
    pub(super) fn of(world: &World, file: &str, hasher: &KeyedHasher) -> Option<Self> {
        let keyed = |digest: Digest| hasher.value(&Value::from(digest.to_string()));
        let (vfs, mut bytes, mut is_snapshot) = (&world.files.vfs, blake3::Hasher::new(), None);
        let read = match vfs.kind(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            Ok(FileKind::Symlink) => vfs.read_link(file).map(|target| _ = bytes.update(target.as_bytes())),
            Ok(FileKind::File) => vfs.read_chunks(file, u64::MAX, &mut |chunk| {
                is_snapshot.get_or_insert_with(|| starts_like_snapshot(chunk));
                bytes.update(chunk);
            }),
            Ok(_) => vfs.list(file).map(drop),
            Err(error) => Err(error),
        };
        let with_mode = |is_executable: bool| {
            let mut content = Fingerprinter::new("gruntle file and mode v1");
            content.bytes(bytes.finalize().as_bytes()).count(is_executable.into());
            read.as_ref().err().iter().for_each(|error| _ = content.text(&error.to_string()));
            keyed(content.finish())
        };
        let mode = vfs.is_executable(file);
        let (content, if_executable) = (with_mode(mode == Some(true)), mode.is_none().then(|| with_mode(true)));
        let code =
            Run::new(world).read(file).ok().filter(|_| is_code(file)).map(|code| match parse_code(world, code) {
                Some(body) => [normal_form::with_names(&body), normal_form::of_file(&body)],
                None => [normal_form::of_text(&String::from_utf8_lossy(code.bytes())); 2],
            });
        let meaning = code.map(|[_, own]| module_digest(world, file).unwrap_or(own));
        let (names, meaning) = (code.map(|[names, _]| keyed(names)), meaning.map(keyed));
        (is_snapshot != Some(true)).then(|| Self { content, if_executable, names, meaning })
    }

    fn is_same_file(&self, other: &Self) -> bool {
        self.content == other.content
            || self.if_executable.as_ref() == Some(&other.content)
            || other.if_executable.as_ref() == Some(&self.content)
    }
}

/// Whether the file is written in HCL and merged with the others of its folder, in no order.
fn is_plain_module_file(name: &str) -> bool {
    is_module_file(name) && !name.ends_with(".json") && !name.contains("override")
}

/// A digest of the module that `file` is or was a part of. None if it has no such files, or one that does not parse.
fn module_digest(world: &World, file: &str) -> Option<Digest> {
    let (run, dir) = (&mut Run::new(world), path::dir(file));
    let names = run.list(dir).ok().filter(|_| is_plain_module_file(path::name(file)))?.iter().map(|(name, _)| name);
    let names = names.filter(|name| is_plain_module_file(name));
    let contents: Vec<_> = names.map(|name| run.read(&path::child(dir, name)).ok()).collect::<Option<_>>()?;
    // The first file's content carries the result for all. A link may put that file into several folders.
    let compute = || {
        let bodies: Option<Vec<Body>> = contents.iter().map(|content| parse_code(world, content)).collect();
        bodies.map_or(Value::NULL, |it| normal_form::of_module(&Vec::from_iter(&it)).to_string().into())
    };
    let carrier = contents.iter().find(|content| path::dir(world.files.path(content.file)) == dir);
    let digest = carrier.map_or_else(compute, |content| content.derive("module", compute));
    (!digest.is_null() && !contents.is_empty()).then(|| digest.fingerprint())
}

pub(super) enum OldSide {
    Files(Box<World>),
    /// The files that were in reach, by their absolute paths. One that could give a secret away has no digest.
    Digests(BTreeMap<Str, Option<FileDigest>>),
}

pub(super) struct Edit {
    /// Absolute.
    pub(super) path: Str,
    depth: OnceLock<Depth>,
    pub(super) is_read: AtomicBool,
    hunks: OnceLock<Vec<Range>>,
}

pub(crate) struct Edits {
    pub(super) earlier: OldSide,
    /// A view of the new files that no evaluation shares.
    pub(super) world: World,
    hasher: KeyedHasher,
    /// Both versions are of one checkout, so that what is around them is the same.
    pub is_in_place: bool,
    /// Nothing but configuration and Markdown differs, so a sealed module need not be evaluated to see what it opens.
    pub trusts_seals: bool,
    /// In path order. Against a snapshot it holds every file, of which few are ever looked at.
    pub(super) edits: Vec<Edit>,
    /// The position of the edit that units read, if they read no other.
    only_read: OnceLock<Option<usize>>,
    has_module_file: OnceLock<bool>,
}

impl Edits {
    pub fn between(old: World, new: World, files: Vec<Str>) -> Self {
        Self::new(OldSide::Files(Box::new(old)), new, KeyedHasher::default(), files)
    }

    pub fn since(digests: BTreeMap<Str, Option<FileDigest>>, new: World, hasher: KeyedHasher) -> Self {
        let mut files = all_files(&new);
        files.extend(digests.keys().cloned());
        files.sort_unstable();
        files.dedup();
        Self::new(OldSide::Digests(digests), new, hasher, files)
    }

    fn new(earlier: OldSide, world: World, hasher: KeyedHasher, files: Vec<Str>) -> Self {
        let edit =
            |path| Edit { path, depth: OnceLock::new(), is_read: AtomicBool::new(false), hunks: OnceLock::new() };
        Self {
            earlier,
            world,
            hasher,
            is_in_place: false,
            only_read: OnceLock::new(),
            has_module_file: OnceLock::new(),
            trusts_seals: false,
            edits: files.into_iter().map(edit).collect(),
        }
    }

    pub(super) fn starting_with<'a, 'p>(&'a self, prefix: &'p str) -> impl Iterator<Item = &'a Edit> + use<'a, 'p> {
        let start = self.edits.partition_point(|edit| edit.path.as_str() < prefix);
        self.edits[start..].iter().take_while(move |edit| edit.path.starts_with(prefix))
    }

    pub(super) fn find(&self, file: &str) -> Option<&Edit> {
        self.edits.binary_search_by(|edit| edit.path.as_str().cmp(file)).ok().map(|index| &self.edits[index])
    }

    /// The edited lines of a file; none against a snapshot.
    pub(super) fn hunks(&self, file: &str) -> &[Range] {
        let (OldSide::Files(old), Some(edit)) = (&self.earlier, self.find(file)) else { return &[] };
        edit.hunks.get_or_init(|| {
            let [old, new] = [&**old, &self.world].map(|it| Run::new(it).read(file).and_then(|it| it.hcl()));
            super::edited_lines::hunks(old.unwrap_or_default(), new.unwrap_or_default(), is_code(file))
        })
    }

    /// The file and the lines, if all that the units read of the change is in one place. Their reads must be noted.
    pub(super) fn only_hunk(&self) -> Option<(&str, Range)> {
        let only_read = self.only_read.get_or_init(|| {
            let mut read = (0..self.edits.len()).filter(|at| self.edits[*at].is_read.load(Ordering::Relaxed));
            read.next().filter(|_| read.next().is_none())
        });
        let edit = &self.edits[(*only_read)?];
        let [hunk] = self.hunks(&edit.path) else { return None };
        Some((&edit.path, *hunk))
    }

    pub(super) fn depth(&self, edit: &Edit) -> Depth {
        *edit.depth.get_or_init(|| {
            let file = &edit.path;
            let module = match &self.earlier {
                // That it differs is known, and only configuration or a snapshot can differ to no effect.
                OldSide::Files(_) if !is_code(file) && !file.ends_with(".json") => return Depth::Meaning,
                OldSide::Files(old) => module_digest(old, file),
                OldSide::Digests(_) if self.is_withheld(file) => return Depth::Meaning,
                OldSide::Digests(_) => None,
            };
            match (self.old_digest(file), FileDigest::of(&self.world, file, &self.hasher)) {
                (None, None) => Depth::None,
                (Some(old), Some(new)) if old.is_same_file(&new) => Depth::None,
                (Some(old), Some(new)) if old.names.is_some() && old.names == new.names => Depth::Surface,
                (Some(old), Some(new)) if old.meaning.is_some() && old.meaning == new.meaning => Depth::Names,
                _ if module.is_some() && module == module_digest(&self.world, file) => Depth::Names,
                _ => Depth::Meaning,
            }
        })
    }

    /// The folder above `reach` that cannot be compared, such as a submodule that is not at hand.
    pub(super) fn closed_folder(&self, reach: &Reach) -> Option<&Edit> {
        const USUAL_DEPTH: usize = 8;
        let folder = reach.prefix().trim_end_matches('/');
        match self.edits.len() < USUAL_DEPTH {
            true => self.edits.iter().rfind(|it| path::is_within(folder, &it.path) && self.is_folder(it)),
            false => path::ancestors(folder).find_map(|dir| self.find(dir).filter(|it| self.is_folder(it))),
        }
    }

    pub(super) fn is_folder(&self, edit: &Edit) -> bool {
        let is_closed = |world: &World| {
            let vfs = &world.files.vfs;
            vfs.kind(&edit.path).is_ok_and(|kind| kind == FileKind::Dir) && vfs.list(&edit.path).is_err()
        };
        is_closed(&self.world) || matches!(&self.earlier, OldSide::Files(old) if is_closed(old))
    }

    /// The absolute paths within `reach` whose edit matters there, for the unit that has these `reads`.
    pub(super) fn within(&self, around: &Surroundings, reach: &Reach, reads: &Reads) -> Vec<&Str> {
        let least = match reach.kind {
            Kind::Unit => return Vec::new(),
            Kind::Named => Depth::Surface,
            Kind::Config => Depth::Names,
            Kind::Code | Kind::Data | Kind::Module | Kind::Variables => Depth::Meaning,
        };
        let (mut near, mut found) = (self.starting_with(reach.prefix()).peekable(), Vec::new());
        if near.peek().is_some() {
            let is_reached = around.in_reach(reach, reads);
            found.extend(near.filter(|edit| is_reached(&edit.path)));
        }
        found.extend(self.closed_folder(reach).filter(|folder| !found.iter().any(|it| it.path == folder.path)));
        found.into_iter().filter(|edit| self.depth(edit) >= least).map(|edit| &edit.path).collect()
    }

    /// Whether the edited files within the old reaches are those within the new ones, but for where the reaches start.
    pub(super) fn are_moved(&self, around: &Surroundings, (old, new): (&[Reach], &[Reach]), reads: &Reads) -> bool {
        let contents = |reaches: &[Reach], digest: &dyn Fn(&str) -> Option<FileDigest>| {
            let mut contents = Vec::new();
            for reach in reaches {
                let files = self.within(around, reach, reads).into_iter();
                contents.extend(
                    files.filter_map(|file| Some((file.get(reach.prefix().len()..).map(Str::from), digest(file)?))),
                );
            }
            contents.sort_unstable_by(|(a, own), (b, other)| (a, &own.content).cmp(&(b, &other.content)));
            contents
        };
        let after = contents(new, &|file| FileDigest::of(&self.world, file, &self.hasher));
        if after.is_empty() {
            return false;
        }
        let before = contents(old, &|file| self.old_digest(file));
        before.len() == after.len()
            && before.iter().zip(&after).all(|(old, new)| old.0 == new.0 && old.1.is_same_file(&new.1))
    }

    fn old_digest(&self, file: &str) -> Option<FileDigest> {
        match &self.earlier {
            OldSide::Files(old) => FileDigest::of(old, file, &self.hasher),
            OldSide::Digests(digests) => digests.get(file)?.clone(),
        }
    }

    /// Whether both versions are at hand, and the file or something in the folder differs.
    pub fn is_edited(&self, absolute: &str) -> bool {
        matches!(self.earlier, OldSide::Files(_))
            && self.starting_with(absolute).any(|it| path::is_within(&it.path, absolute))
    }

    pub(super) fn is_withheld(&self, file: &str) -> bool {
        matches!(&self.earlier, OldSide::Digests(digests) if digests.get(file) == Some(&None))
    }

    /// The changed configuration in `dir` that one version cannot read, so that it cannot tell whether a unit is there.
    pub(super) fn unreadable_in(&self, dir: &str) -> Option<&Str> {
        let OldSide::Files(old) = &self.earlier else { return None };
        let is_unreadable =
            |world: &World, file: &str| Run::new(world).read(file).is_err_and(|it| !it.is_recoverable());
        let mut code = self.edits.iter().map(|it| &it.path).filter(|file| path::dir(file) == dir && is_code(file));
        code.find(|file| is_unreadable(old, file) || is_unreadable(&self.world, file))
    }

    /// Whether the edited files are all outside what a unit reads or may read.
    pub(super) fn are_all_outside(&self, around: &Surroundings, footprint: &Footprint) -> bool {
        let Reads { files, absent, ways, .. } = &footprint.reads;
        let is_read = match self.edits.len() < files.len() {
            true => self.edits.iter().any(|edit| [files, absent, ways].iter().any(|set| set.contains(&edit.path))),
            false => files.iter().chain(absent).chain(ways).any(|file| self.find(file).is_some()),
        };
        let is_reached = |reach: &Reach| {
            let mut near = self.starting_with(reach.prefix()).peekable();
            self.closed_folder(reach).is_some()
                || (near.peek().is_some() && {
                    let is_reached = around.in_reach(reach, &footprint.reads);
                    near.any(|edit| is_reached(&edit.path))
                })
        };
        // What lies outside the root is only known to be the same for both if they are of one checkout.
        let is_unsure = |spot: &BlindSpot| spot.cause == BlindSpotCause::Unavailable && !self.is_in_place;
        !is_read && !footprint.reaches().any(is_reached) && !footprint.blind_spots.iter().any(is_unsure)
    }

    pub(super) fn has_module_file(&self) -> bool {
        *self.has_module_file.get_or_init(|| self.edits.iter().any(|edit| is_module_file(&edit.path)))
    }

    /// Whether a variable file differs. One that is gone may have been for any plain root module.
    pub(super) fn has_variable_file(&self) -> bool {
        self.edits.iter().any(|edit| is_variable_file(&edit.path))
    }
}
