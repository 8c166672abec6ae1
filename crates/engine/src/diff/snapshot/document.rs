//! The fields of a snapshot. Users store these, so a field is never renamed or given another meaning.
//!
//! Format 2 adds fields to format 1, and has `typed_settings` where that has `settings`. A null digest is withheld.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::diff::edits::FileDigest;
use crate::diff::errors::Errors;
use crate::diff::meaning::{self, Held, Meaning};
use crate::diff::side::{Form, Side};
use crate::diff::version::Format;
use crate::plan::{ArgumentDigest, KeyedHasher, Old, Prior, Stored};
use crate::reach::{BlindSpot, BlindSpotCause, Reach};
use crate::terraform::{NamedFiles, Refactoring, SettingKey, SettingKind};
use crate::value::Str;

#[derive(Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Document {
    pub format: String,
    pub version: u64,
    /// Tells whether a key is the same, and nothing else about it.
    pub key: Option<Str>,
    pub units: BTreeMap<String, Unit>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outside: BTreeMap<String, Unit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<Str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state_readers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<Str, Option<FileDigest>>,
}

type Digests = BTreeMap<Str, Option<Str>>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A unit, or in `open` its other meaning.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Unit {
    #[serde(default, skip_serializing_if = "is_default")]
    form: Form,
    complete: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    has_secret: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    identity: Option<Str>,
    state: Option<State>,
    variables: Digests,
    #[serde(default, skip_serializing)]
    settings: Digests,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    typed_settings: Vec<Setting>,
    resources: BTreeMap<Str, Resource>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: Digests,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    blind_spots: Vec<Spot>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    refactorings: Vec<Refactoring>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    open: Option<Box<Unit>>,
}

#[derive(Serialize, Deserialize)]
struct State {
    address: String,
    fingerprint: Option<Str>,
    known: bool,
}

#[derive(Serialize, Deserialize)]
struct Setting {
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    owner: Str,
    kind: SettingKind,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    name: Str,
    fingerprint: Option<Str>,
}

#[derive(Serialize, Deserialize)]
struct Resource {
    #[serde(rename = "type")]
    kind: Str,
    arguments: Digests,
}

#[derive(Serialize, Deserialize)]
struct Spot {
    cause: BlindSpotCause,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    subject: Str,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reach: Vec<Reach>,
}

fn digests(named: &BTreeMap<Str, Held>, hasher: &KeyedHasher) -> Digests {
    named.iter().map(|(name, held)| (name.clone(), held.digest(hasher))).collect()
}

fn held(digest: Option<Str>) -> Held {
    digest.map_or(Held::Withheld, Held::Digest)
}

fn all_held(digests: Digests) -> BTreeMap<Str, Held> {
    digests.into_iter().map(|(name, digest)| (name, held(digest))).collect()
}

impl Unit {
    pub fn of(side: Side, hasher: &KeyedHasher) -> Self {
        let spot = |BlindSpot { cause, subject, reach, .. }| Spot { cause, subject, reach };
        Self {
            form: side.form,
            has_secret: side.has_secret,
            identity: side.identity.and_then(|identity| identity.digest(hasher)),
            files: digests(&side.files, hasher),
            blind_spots: side.blind_spots.into_iter().map(spot).collect(),
            refactorings: side.refactorings.into_iter().collect(),
            errors: side.errors.codes(),
            open: side.open.map(|open| Box::new(Self::of_meaning(&open, hasher))),
            ..Self::of_meaning(&side.meaning, hasher)
        }
    }

    fn of_meaning(meaning: &Meaning, hasher: &KeyedHasher) -> Self {
        let resource = |stored: &Stored| {
            let argument = |(name, old): &(Str, Old)| {
                (name.clone(), stored.digest(hasher, name, old).map(|it| it.to_string().into()))
            };
            let files = stored.named_files.clone().map(|files| (NamedFiles::STORED_KEY.into(), files));
            let arguments = stored.arguments.iter().chain(&files).map(argument).collect();
            (stored.address.clone(), Resource { kind: stored.kind.clone(), arguments })
        };
        let setting = |(key, held): (&SettingKey, &Held)| {
            let SettingKey { owner, kind, name } = key.clone();
            Setting { owner, kind, name, fingerprint: held.digest(hasher) }
        };
        let state = |it: &meaning::State| State {
            address: it.text.clone(),
            fingerprint: it.held.digest(hasher),
            known: it.is_known,
        };
        Self {
            complete: !meaning.prior.is_partial,
            state: meaning.state.as_ref().map(state),
            variables: digests(&meaning.variables, hasher),
            typed_settings: meaning.settings.iter().map(setting).collect(),
            resources: meaning.prior.objects.values().map(resource).collect(),
            ..Self::default()
        }
    }

    /// None if a digest is malformed.
    pub fn into_side(mut self, path: &str, format: Format) -> Option<Side> {
        let mut errors = if format == Format::One && !self.complete { Errors::unlisted() } else { Errors::default() };
        errors.add_codes(std::mem::take(&mut self.errors));
        let spot = |Spot { cause, subject, reach }| BlindSpot::new(cause, subject).reaching(reach);
        Some(Side {
            path: path.to_owned(),
            form: self.form,
            open: self.open.take().map_or(Some(None), |open| open.into_meaning(path).map(Some))?,
            identity: self.identity.take().map(Held::Digest),
            files: all_held(std::mem::take(&mut self.files)),
            blind_spots: self.blind_spots.drain(..).map(spot).collect(),
            refactorings: self.refactorings.drain(..).collect::<BTreeSet<_>>(),
            errors,
            masked_words: Vec::new(),
            has_secret: self.has_secret,
            is_untouched: false,
            meaning: self.into_meaning(path)?,
        })
    }

    fn into_meaning(self, unit: &str) -> Option<Meaning> {
        let mut prior = Prior { is_partial: !self.complete, ..Prior::default() };
        for (address, Resource { kind, arguments }) in self.resources {
            let argument = |(name, digest): (Str, Option<Str>)| match digest {
                Some(digest) => Some((name, Old::Digest(ArgumentDigest::parse(&digest)?))),
                None => Some((name, Old::Withheld)),
            };
            let mut arguments: Vec<(Str, Old)> = arguments.into_iter().map(argument).collect::<Option<_>>()?;
            let named_files =
                arguments.extract_if(.., |(name, _)| name == NamedFiles::STORED_KEY).next().map(|it| it.1);
            prior.objects.insert(address.clone(), Stored { address, kind, arguments, named_files });
        }
        let typed = self
            .typed_settings
            .into_iter()
            .map(|it| (SettingKey::new(it.kind, it.name).owned_by(it.owner), held(it.fingerprint)));
        let named =
            self.settings.into_iter().map(|(name, digest)| (SettingKey::new(SettingKind::Block, name), held(digest)));
        Some(Meaning {
            // A snapshot spells a file by its path from the evaluated folder.
            state: self.state.map(|it| meaning::State {
                own_file: crate::vfs::path::strip(&it.address, unit).map(str::to_owned),
                text: it.address,
                held: held(it.fingerprint),
                is_known: it.known,
            }),
            variables: all_held(self.variables),
            settings: typed.chain(named).collect(),
            prior,
        })
    }
}
