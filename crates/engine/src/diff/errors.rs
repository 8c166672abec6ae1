//! The errors of one version, and whether the other fails in the same ways.

use super::MASKING;
use crate::diagnostic::{Fault, codes};
use crate::value::{Str, Value};
use crate::vfs::path;
use crate::world::{Run, World};

/// The errors of one version of a unit or tree, without their lines, which any edit can move.
#[derive(Clone, Debug, Default)]
pub(crate) struct Errors {
    pub known: Vec<KnownError>,
    /// Why files that exist could not be read, fit to be shown.
    pub unavailable: Vec<String>,
    /// There are errors, of which a snapshot of format 1 says no more.
    pub is_unlisted: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct KnownError {
    code: Str,
    /// A snapshot keeps none, since it may quote a value.
    fault: Option<Fault>,
    /// The name of the file that the fault is in.
    file: Option<Str>,
    /// A digest of the text that it points at, which a snapshot keeps instead.
    place: Option<Str>,
}

/// Whether a reader would take two faults of one code for the same. That is for `api` to say.
pub(crate) type ReadsAlike = fn(&Fault, &Fault) -> bool;

/// How the errors of the new version stand to those of the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trend {
    Same,
    /// Only a limit or a file that is not at hand fails one side, which the real tools would not.
    Unclear,
    Different,
}

/// A digest of the text that a fault points at, whatever its spacing.
pub(crate) fn digest_of_place(world: &World, fault: &Fault) -> Option<Str> {
    let span = fault.span.filter(|span| !world.is_private(span.file))?;
    let text = span.range.of(Run::new(world).read_id(span.file).ok()?.hcl().ok()?);
    Some(Value::from(text.split_whitespace().collect::<String>()).fingerprint().to_string()[..8].into())
}

impl KnownError {
    pub fn of(world: &World, fault: &Fault) -> Self {
        let file = fault.span.map(|span| path::name(world.files.path(span.file)).into());
        Self { code: fault.code.name.into(), fault: Some(fault.clone()), file, place: digest_of_place(world, fault) }
    }

    /// Removes one of `errors` that matches, and tells whether there was one.
    pub fn take_from(&self, errors: &mut Vec<&Self>, reads_alike: ReadsAlike) -> bool {
        let position = errors.iter().position(|known| known.matches(self, reads_alike));
        position.map(|position| errors.swap_remove(position)).is_some()
    }

    fn matches(&self, other: &Self, reads_alike: ReadsAlike) -> bool {
        let is_same_place = self.place.as_ref().zip(other.place.as_ref()).is_none_or(|(own, others)| own == others);
        let is_same = match self.fault.as_ref().zip(other.fault.as_ref()) {
            Some((own, others)) => {
                reads_alike(own, others) && (is_same_place || (self.file == other.file && !own.is_censored))
            }
            None => is_same_place,
        };
        self.code == other.code && is_same
    }
}

impl Errors {
    pub fn of<'a>(world: &World, faults: impl IntoIterator<Item = &'a Fault>) -> Self {
        let mut errors = Self::default();
        for fault in faults {
            errors.known.extend(fault.is_error().then(|| KnownError::of(world, fault)));
            errors.unavailable.extend(fault.is(&codes::UNAVAILABLE).then(|| world.diagnostic(fault, MASKING).message));
        }
        errors
    }

    /// Adds errors as [`Self::codes`] gives them.
    pub(super) fn add_codes(&mut self, codes: impl IntoIterator<Item = Str>) {
        for code in codes {
            let (name, place) =
                code.split_once(':').map_or((code.as_str(), None), |(name, place)| (name, Some(place.into())));
            self.known.push(KnownError { code: name.into(), fault: None, file: None, place });
        }
    }

    pub(super) fn has_unavailable(&self) -> bool {
        !self.unavailable.is_empty()
    }

    pub(super) fn forget_places(&mut self) {
        self.known.iter_mut().for_each(|known| known.place = None);
    }

    pub(super) fn unlisted() -> Self {
        Self { is_unlisted: true, ..Self::default() }
    }

    /// Each as `CODE:PLACE`, or as its code alone.
    pub(super) fn codes(&self) -> Vec<Str> {
        let mut codes: Vec<Str> = self
            .known
            .iter()
            .map(|KnownError { code, place, .. }| {
                place.iter().fold(code.clone(), |code, place| code + ":" + place.as_str())
            })
            .collect();
        codes.sort_unstable();
        codes
    }

    pub(super) fn trend(&self, new: &Self, reads_alike: ReadsAlike) -> Trend {
        let mut left: Vec<&KnownError> = self.known.iter().collect();
        let added = new.known.iter().filter(|it| !it.take_from(&mut left, reads_alike));
        let mut differing: Vec<&KnownError> = added.collect();
        differing.append(&mut left);
        let is_ours = |known: &&KnownError| {
            [&codes::UNAVAILABLE, &codes::LIMIT_EXCEEDED, &codes::CANCELLED].iter().any(|code| known.code == code.name)
        };
        match () {
            _ if differing.is_empty() || self.is_unlisted => Trend::Same,
            _ if differing.iter().any(is_ours) => Trend::Unclear,
            _ => Trend::Different,
        }
    }
}

/// What is wrong with the new version of a unit or tree, beside what was wrong before.
#[derive(Default)]
pub(crate) struct Faults {
    pub new: Vec<Fault>,
    /// The errors of the old and of the new version, if there is an old one.
    pub errors: Option<Box<[Errors; 2]>>,
}
