//! The snapshot file: one version of a tree as JSON, with fingerprints in place of values.

mod document;
mod format_1;
mod secrets;

use std::collections::BTreeMap;

use document::{Document, Header, Unit};
pub(super) use format_1::align_with_format_1;

use super::edits::FileDigest;
use super::errors::Errors;
use super::side::Evaluated;
use super::version::{self, Format};
use super::{Side, Version};
use crate::diagnostic::{Fault, Result, bail, codes, fault};
use crate::footprint::{Gaps, Links, Surroundings};
use crate::plan::KeyedHasher;
use crate::reach::is_variable_file;
use crate::threads::par_map;
use crate::tree::Entry;
use crate::value::Str;
use crate::world::World;

const FORMAT: &str = "gruntle-snapshot";
const VERSION: u64 = 2;

pub(super) fn starts_like_snapshot(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(64)], b"\"format\": \"gruntle-snapshot\"").is_some()
}

/// One unit on its way into a snapshot.
pub(crate) struct Recorded {
    side: Side,
    /// The files within its reach.
    reached: Vec<Str>,
    /// The files that may hold one of its secrets.
    secret_files: Vec<Str>,
    pub faults: Vec<Fault>,
    pub gaps: Gaps,
}

impl Recorded {
    /// The units of the evaluated folder, and the rest of their version.
    pub fn all(around: &Surroundings) -> (Vec<(Self, Links)>, Version) {
        let mut units = version::evaluate_all(around, &|_| None, &|evaluated| Self::of(around, evaluated));
        let sides = units.iter_mut().map(|(unit, _)| std::mem::take(&mut unit.side)).collect();
        let mut version = Version::of_sides(around, sides, &Vec::from_iter(units.iter().map(|(_, links)| links)));
        units.iter_mut().zip(version.sides.drain(..)).for_each(|((unit, _), side)| unit.side = side);
        (units, version)
    }

    pub fn outside(around: &Surroundings, entry: &Entry) -> (Self, Links) {
        Self::of(around, Side::evaluate(around, entry, None))
    }

    fn of(around: &Surroundings, Evaluated { mut side, footprint, faults }: Evaluated) -> (Self, Links) {
        let mut reached: Vec<Str> = Vec::new();
        for reach in footprint.reaches() {
            let is_reached = around.in_reach(reach, &footprint.reads);
            reached.extend(around.files_in(reach).filter(|file| is_reached(file)).cloned());
        }
        let world = around.session.world;
        let has_variable_files = || reached.iter().any(|file| is_variable_file(file));
        side.has_secret |= secrets::mark(&mut side)
            || (footprint.awaits_secret && has_variable_files())
            || reached.iter().any(|file| secrets::is_in_settings_file(world, file))
            || footprint.reads.files.iter().any(|file| world.is_private(world.files.id(file)));
        let secret_files = reached.iter().chain(&footprint.reads.files).filter(|_| side.has_secret).cloned().collect();
        (Self { side, reached, secret_files, faults, gaps: footprint.gaps }, footprint.links)
    }

    pub fn path(&self) -> &str {
        &self.side.path
    }

    pub fn has_secret(&self) -> bool {
        self.side.has_secret
    }
}

impl Version {
    /// The text of the snapshot of this version, whose units are `inside` and `outside`.
    pub fn write(&self, world: &World, inside: Vec<Recorded>, outside: Vec<Recorded>, hasher: &KeyedHasher) -> String {
        let key = hasher.key_check();
        let all = || inside.iter().chain(&outside);
        let secret_files: crate::hashing::HashSet<Str> =
            all().flat_map(|it| &it.secret_files).filter(|_| key.is_none()).cloned().collect();
        let mut reached: Vec<Str> =
            all().filter(|it| key.is_some() || !it.has_secret()).flat_map(|it| &it.reached).cloned().collect();
        reached.sort_unstable();
        reached.dedup();
        let digests = par_map(&reached, |file| match secret_files.contains(file) {
            true => Some((file.clone(), None)),
            false => Some((file.clone(), Some(FileDigest::of(world, file, hasher)?))),
        });
        let secret_names: crate::hashing::HashSet<String> =
            secret_files.iter().map(|file| world.display(file)).collect();
        let unit = |Recorded { mut side, .. }: Recorded| {
            side.fold_foreign_names();
            side.files.retain(|name, _| !secret_names.contains(name.as_str()));
            if side.has_secret && key.is_none() {
                secrets::withhold(&mut side);
            }
            (side.path.clone(), Unit::of(side, hasher))
        };
        let document = Document {
            format: FORMAT.to_owned(),
            version: VERSION,
            units: inside.into_iter().map(unit).collect(),
            outside: outside.into_iter().map(unit).collect(),
            key,
            errors: self.errors.codes(),
            unlisted: self.unlisted.clone(),
            state_readers: self.state_readers.clone(),
            files: digests.into_iter().flatten().collect(),
        };
        serde_json::to_string_pretty(&document).unwrap_or_default() + "\n"
    }
}

/// The version in a snapshot, and its digests of the files in reach.
pub(crate) fn read_snapshot(text: &str, hasher: &KeyedHasher) -> Result<(Version, BTreeMap<Str, Option<FileDigest>>)> {
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |cause| fault!(codes::INVALID_SNAPSHOT, "the snapshot is cut short or damaged: {cause}");
    let header = match serde_json::from_str::<Header>(text) {
        Ok(header) if header.format == FORMAT => header,
        Err(cause) if !cause.is_data() || starts_like_snapshot(text.as_bytes()) => return Err(damaged(cause)),
        _ => bail!(codes::INVALID_SNAPSHOT, "this file is not a gruntle snapshot"),
    };
    let format = match header.version {
        1 => Format::One,
        VERSION => Format::Two { has_key: hasher.key_check().is_some() },
        other => bail!(
            codes::INVALID_SNAPSHOT,
            "the snapshot has format version {other}, and this gruntle reads up to version {VERSION}"
        ),
    };
    let document: Document = serde_json::from_str(text).map_err(damaged)?;
    match (&document.key, hasher.key_check()) {
        (Some(_), None) => bail!(codes::INVALID_SNAPSHOT, "the snapshot was made with a key, and none is given"),
        (None, Some(_)) => bail!(codes::INVALID_SNAPSHOT, "a key is given, and the snapshot was made without one"),
        (Some(theirs), Some(ours)) if *theirs != ours => {
            bail!(codes::INVALID_SNAPSHOT, "the snapshot was made with another key")
        }
        _ => {}
    }
    let sides = |units: BTreeMap<String, Unit>| {
        let side = |(path, unit): (String, Unit)| {
            unit.into_side(&path, format)
                .ok_or_else(|| fault!(codes::INVALID_SNAPSHOT, "the snapshot is damaged at `{path}`"))
        };
        units.into_iter().map(side).collect::<Result<Vec<Side>>>()
    };
    let mut errors = Errors::default();
    errors.add_codes(document.errors);
    let version = Version {
        format,
        sides: sides(document.units)?,
        outside: sides(document.outside)?,
        errors,
        state_readers: document.state_readers,
        unlisted: document.unlisted,
    };
    Ok((version, document.files))
}
