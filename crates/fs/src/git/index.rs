//! Git's index: which paths are tracked, and whether the work tree still holds what was recorded for them.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::ops::Bound;
use std::time::{Duration, SystemTime};

use git2::{IndexEntry, IndexEntryExtendedFlag, IndexTime, Repository, TreeWalkMode, TreeWalkResult};

use super::entry::{Entry, Mode};
use super::repository::small_file;
use crate::native;

/// Paths are relative to the work tree.
pub(super) struct Index {
    files: BTreeMap<String, Tracked>,
    submodules: Vec<String>,
    written: Option<SystemTime>,
}

pub(super) struct Tracked {
    pub entry: Entry,
    /// A sparse checkout does not write it.
    pub is_skipped: bool,
    /// What the file looked like when git last saw that it held the entry.
    stamp: Option<Stamp>,
}

#[derive(PartialEq)]
struct Stamp {
    size: u32,
    modified: SystemTime,
    /// When the inode last changed, which no tool can set back.
    changed: SystemTime,
}

/// How sure it is, without reading a file, that it holds what the index has for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unedited {
    Unknown,
    /// It has the same size and time. It may be a copy, or have been written in the instant that the index was.
    Likely,
    Certain,
}

impl Index {
    pub fn read(repository: &Repository) -> Option<Self> {
        // Taken first, so that an index that is being replaced makes more files doubtful and not fewer.
        let written = repository.path().join("index").metadata().and_then(|metadata| metadata.modified()).ok();
        let files = match repository.index() {
            Ok(index) => index.iter().map(|it| (native::to_text(&it.path).into_owned(), Tracked::of(&it))).collect(),
            Err(_) => files_of_head(repository)?,
        };
        let submodules = files.iter().filter(|(_, file)| file.entry.mode == Mode::Submodule);
        Some(Self { submodules: submodules.map(|(path, _)| path.clone()).collect(), files, written })
    }

    pub fn get(&self, path: &str) -> Option<&Tracked> {
        self.files.get(path)
    }

    /// Whether `path` is a tracked file, or a folder that holds one.
    pub fn tracks(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        let mut below = self.files.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        self.files.contains_key(path) || below.next().is_some_and(|(first, _)| first.starts_with(&prefix))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Tracked)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file))
    }

    /// The submodule that is `path` or holds it.
    pub fn submodule_around(&self, path: &str) -> Option<&str> {
        self.submodules.iter().map(String::as_str).find(|submodule| super::below(path, submodule).is_some())
    }

    pub fn unedited(&self, file: &Tracked, on_disk: &Metadata) -> Unedited {
        match (&file.stamp, Stamp::of(on_disk)) {
            (Some(then), Some(now)) if *then == now && Some(now.modified) < self.written => Unedited::Certain,
            (Some(then), Some(now)) if (then.size, then.modified) == (now.size, now.modified) => Unedited::Likely,
            _ => Unedited::Unknown,
        }
    }
}

impl Tracked {
    fn of(entry: &IndexEntry) -> Self {
        const STAGE: u16 = 0x3000;
        let flags = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
        let time = |time: IndexTime| {
            SystemTime::UNIX_EPOCH + Duration::new(u64::from(time.seconds() as u32), time.nanoseconds())
        };
        let changed = if cfg!(unix) { time(entry.ctime) } else { SystemTime::UNIX_EPOCH };
        // Git sets the size to zero when it finds that an edit kept the file's times.
        let is_settled = entry.flags & STAGE == 0 && !flags.is_intent_to_add() && entry.file_size != 0;
        Self {
            entry: Entry::new(entry.mode, entry.id),
            is_skipped: flags.is_skip_worktree(),
            stamp: is_settled.then(|| Stamp { size: entry.file_size, modified: time(entry.mtime), changed }),
        }
    }
}

impl Stamp {
    fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?)
        };
        #[cfg(not(unix))]
        let changed = Duration::ZERO;
        let changed = SystemTime::UNIX_EPOCH.checked_add(changed)?;
        Some(Self { size: metadata.len() as u32, modified: metadata.modified().ok()?, changed })
    }
}

/// libgit2 reads neither a split nor a sparse index, so there the last commit stands for it.
fn files_of_head(repository: &Repository) -> Option<BTreeMap<String, Tracked>> {
    let is_sparse = repository.config().ok()?.get_bool("core.sparseCheckout").unwrap_or(false);
    let patterns = small_file(&repository.path().join("info/sparse-checkout"));
    let patterns = native::to_text(&patterns);
    let cone: Vec<&str> = patterns.lines().collect();
    let mut files = BTreeMap::new();
    let mut note = |dir: &str, entry: &git2::TreeEntry| {
        let recorded = Entry::new(entry.filemode() as u32, entry.id());
        if recorded.mode != Mode::Folder {
            let file = Tracked { entry: recorded, is_skipped: is_sparse && !is_in_cone(&cone, dir), stamp: None };
            files.insert(format!("{dir}{}", native::to_text(entry.name_bytes())), file);
        }
        TreeWalkResult::Ok
    };
    repository.head().ok()?.peel_to_tree().ok()?.walk(TreeWalkMode::PreOrder, &mut note).ok()?;
    Some(files)
}

/// `/a/` takes in a folder with all below it, unless `!/a/*/` follows. `dir` is empty or ends with `/`.
fn is_in_cone(cone: &[&str], dir: &str) -> bool {
    let has = |line: String| cone.contains(&line.as_str());
    let mut above = dir.match_indices('/').map(|(slash, _)| &dir[..=slash]);
    dir.is_empty() || above.any(|it| has(format!("/{it}")) && (it == dir || !has(format!("!/{it}*/"))))
}
