//! Files that a unit may open in a remote package, which is in another folder for each version.

use std::collections::BTreeMap;

use crate::footprint::{Reads, Surroundings};
use crate::reach::{BlindSpot, Kind, Reach, is_code};
use crate::sources::package_around;
use crate::terraform::file_digest;
use crate::value::Value;
use crate::vfs::{FileKind, path};
use crate::world::Run;

/// The files in reach that differ between the old packages and the new, each with the blind spot that reaches it.
pub(super) fn edits<'a>(
    around: &Surroundings,
    reads: &Reads,
    [old, new]: [&'a [BlindSpot]; 2],
) -> Vec<(&'a BlindSpot, String)> {
    let in_packages = |spots: &'a [BlindSpot]| -> Vec<(&'a BlindSpot, &'a Reach)> {
        let reaches = spots.iter().flat_map(|spot| spot.reach.iter().map(move |reach| (spot, reach)));
        reaches.filter(|(_, reach)| reach.kind != Kind::Unit && package_around(reach.prefix()).is_some()).collect()
    };
    let (old, new) = (in_packages(old), in_packages(new));
    let contents = |own: &[(&'a BlindSpot, &'a Reach)], other: &[(&BlindSpot, &Reach)]| {
        let mut contents: BTreeMap<String, (&BlindSpot, String, Value)> = BTreeMap::new();
        for (spot, reach) in own.iter().filter(|(_, reach)| !other.iter().any(|(_, same)| same == reach)) {
            let (run, is_reached) = (&mut Run::new(around.session.world), around.in_reach(reach, reads));
            let top = package_around(reach.prefix()).unwrap_or_default();
            // Configuration is compared by its meaning.
            let matters = |file: &String| is_reached(file) && !(reach.kind == Kind::Data && is_code(file));
            for file in files_below(run, top, reach.prefix()).into_iter().filter(matters) {
                let digest = file_digest(run, &file);
                contents.insert(file[top.len()..].to_owned(), (spot, file, digest));
            }
        }
        contents
    };
    let (before, after) = (contents(&old, &new), contents(&new, &old));
    let edited = after.iter().filter(|(name, (.., digest))| before.get(*name).is_none_or(|was| was.2 != *digest));
    let removed = before.iter().filter(|(name, _)| !after.contains_key(*name));
    edited.chain(removed).map(|(_, (spot, file, _))| (*spot, file.clone())).collect()
}

/// The files of a package that could start with `prefix`.
fn files_below(run: &mut Run, top: &str, prefix: &str) -> Vec<String> {
    let (mut files, mut folders) = (Vec::new(), vec![top.to_owned()]);
    while let Some(dir) = folders.pop() {
        for (name, kind) in run.list(&dir).unwrap_or_default() {
            let entry = path::child(&dir, name);
            if entry.starts_with(prefix) || prefix.starts_with(&entry) {
                if *kind == FileKind::Dir { &mut folders } else { &mut files }.push(entry);
            }
        }
    }
    files
}
