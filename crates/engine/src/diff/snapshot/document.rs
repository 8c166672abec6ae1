//! The fields of a snapshot. Users store these, so a field is never renamed or given another meaning.
//!
//! Format 2 adds fields to format 1, and has `typed_settings` where that has `settings`. A null print is withheld.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::diff::edits::FilePrint;
use crate::diff::errors::Errors;
use crate::diff::meaning::{self, Held, Meaning};
use crate::diff::side::{Form, Side};
use crate::diff::version::Format;
use crate::plan::{Old, Print, Printer, Prior, Stored};
use crate::reach::{BlindSpot, BlindSpotCause, Reach};
use crate::terraform::{Refactoring, SettingKey, SettingKind};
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
    pub files: BTreeMap<Str, Option<FilePrint>>,
}

type Prints = BTreeMap<Str, Option<Str>>;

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
    variables: Prints,
    #[serde(default, skip_serializing)]
    settings: Prints,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    typed_settings: Vec<Setting>,
    resources: BTreeMap<Str, Resource>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: Prints,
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
    arguments: Prints,
}

#[derive(Serialize, Deserialize)]
struct Spot {
    cause: BlindSpotCause,
    #[serde(default, skip_serializing_if = "Str::is_empty")]
    subject: Str,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reach: Vec<Reach>,
}

fn prints(named: &BTreeMap<Str, Held>, printer: &Printer) -> Prints {
    named.iter().map(|(name, held)| (name.clone(), held.print(printer))).collect()
}

fn held(print: Option<Str>) -> Held {
    print.map_or(Held::Withheld, Held::Print)
}

fn all_held(prints: Prints) -> BTreeMap<Str, Held> {
    prints.into_iter().map(|(name, print)| (name, held(print))).collect()
}

impl Unit {
    pub fn of(side: Side, printer: &Printer) -> Self {
        let spot = |BlindSpot { cause, subject, reach, .. }| Spot { cause, subject, reach };
        Self {
            form: side.form,
            has_secret: side.has_secret,
            identity: side.identity.and_then(|identity| identity.print(printer)),
            files: prints(&side.files, printer),
            blind_spots: side.blind_spots.into_iter().map(spot).collect(),
            refactorings: side.refactorings.into_iter().collect(),
            errors: side.errors.codes(),
            open: side.open.map(|open| Box::new(Self::of_meaning(&open, printer))),
            ..Self::of_meaning(&side.meaning, printer)
        }
    }

    fn of_meaning(meaning: &Meaning, printer: &Printer) -> Self {
        let resource = |stored: &Stored| {
            let argument = |(name, old): &(Str, Old)| {
                (name.clone(), stored.print(printer, name, old).map(|it| it.to_string().into()))
            };
            let arguments = stored.arguments.iter().map(argument).collect();
            (stored.address.clone(), Resource { kind: stored.kind.clone(), arguments })
        };
        let setting = |(key, held): (&SettingKey, &Held)| {
            let SettingKey { owner, kind, name } = key.clone();
            Setting { owner, kind, name, fingerprint: held.print(printer) }
        };
        let state = |it: &meaning::State| State {
            address: it.text.clone(),
            fingerprint: it.held.print(printer),
            known: it.is_known,
        };
        Self {
            complete: !meaning.prior.is_partial,
            state: meaning.state.as_ref().map(state),
            variables: prints(&meaning.variables, printer),
            typed_settings: meaning.settings.iter().map(setting).collect(),
            resources: meaning.prior.objects.values().map(resource).collect(),
            ..Self::default()
        }
    }

    /// None if a print is malformed.
    pub fn into_side(mut self, path: &str, format: Format) -> Option<Side> {
        let mut errors = if format == Format::One && !self.complete { Errors::unlisted() } else { Errors::default() };
        errors.add_codes(std::mem::take(&mut self.errors));
        let spot = |Spot { cause, subject, reach }| BlindSpot::new(cause, subject).reaching(reach);
        Some(Side {
            path: path.to_owned(),
            form: self.form,
            open: self.open.take().map_or(Some(None), |open| open.into_meaning().map(Some))?,
            identity: self.identity.take().map(Held::Print),
            files: all_held(std::mem::take(&mut self.files)),
            blind_spots: self.blind_spots.drain(..).map(spot).collect(),
            refactorings: self.refactorings.drain(..).collect::<BTreeSet<_>>(),
            errors,
            foreign_words: Vec::new(),
            has_secret: self.has_secret,
            meaning: self.into_meaning()?,
        })
    }

    fn into_meaning(self) -> Option<Meaning> {
        let mut prior = Prior { is_partial: !self.complete, ..Prior::default() };
        for (address, Resource { kind, arguments }) in self.resources {
            let argument = |(name, print): (Str, Option<Str>)| match print {
                Some(print) => Some((name, Old::Print(Print::parse(&print)?))),
                None => Some((name, Old::Withheld)),
            };
            let arguments = arguments.into_iter().map(argument).collect::<Option<_>>()?;
            prior.objects.insert(address.clone(), Stored { address, kind, arguments });
        }
        let typed = self
            .typed_settings
            .into_iter()
            .map(|it| (SettingKey::new(it.kind, it.name).owned_by(it.owner), held(it.fingerprint)));
        let named =
            self.settings.into_iter().map(|(name, print)| (SettingKey::new(SettingKind::Block, name), held(print)));
        Some(Meaning {
            state: self.state.map(|it| meaning::State {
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
