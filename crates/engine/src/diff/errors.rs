//! Tells the errors that a change brings from those that were there before.

use super::MASKING;
use crate::diagnostic::{Fault, Severity, Topic, codes, fault};
use crate::value::Str;
use crate::world::{Likeness, World};

/// The errors of one version of a unit or tree, without their places, which any edit can move.
#[derive(Clone, Debug, Default)]
pub(crate) struct Errors {
    known: Vec<Known>,
    /// The files that exist and could not be read, each with the reason as it may be shown.
    unavailable: Vec<(Likeness, String)>,
    /// There are errors, of which a snapshot of format 1 says no more.
    is_unlisted: bool,
}

#[derive(Clone, Debug)]
struct Known {
    code: Str,
    /// A snapshot keeps none, since a topic may come from a value.
    topics: Option<Vec<Topic>>,
    /// The start of [`Likeness::source`].
    place: Option<Str>,
}

/// How the errors of the new version stand to those of the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trend {
    Same,
    /// Only a limit or a file that is not at hand fails one side, which the real tools would not.
    Unclear,
    Different,
}

impl Known {
    fn of(world: &World, fault: &Fault) -> Self {
        let Likeness { code, source, topics } = world.likeness(fault);
        Self { code: code.into(), topics: Some(topics), place: source.map(|digest| digest.to_string()[..8].into()) }
    }

    fn matches(&self, other: &Self) -> bool {
        fn agree<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_none() || b.is_none() || a == b
        }
        self.code == other.code && agree(&self.topics, &other.topics) && agree(&self.place, &other.place)
    }
}

impl Errors {
    pub fn of<'a>(world: &World, faults: impl IntoIterator<Item = &'a Fault>) -> Self {
        let mut errors = Self::default();
        for fault in faults {
            errors.known.extend(fault.is_error().then(|| Known::of(world, fault)));
            let unavailable = || (world.likeness(fault), world.diagnostic(fault, MASKING).message);
            errors.unavailable.extend(fault.is(&codes::UNAVAILABLE).then(unavailable));
        }
        errors
    }

    /// Adds errors as [`Self::codes`] gives them.
    pub(super) fn add_codes(&mut self, codes: impl IntoIterator<Item = Str>) {
        for code in codes {
            let (name, place) =
                code.split_once(':').map_or((code.as_str(), None), |(name, place)| (name, Some(place.into())));
            self.known.push(Known { code: name.into(), topics: None, place });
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
            .map(|Known { code, place, .. }| place.iter().fold(code.clone(), |code, place| code + ":" + place.as_str()))
            .collect();
        codes.sort_unstable();
        codes
    }

    pub(super) fn trend(&self, new: &Self) -> Trend {
        let mut left: Vec<&Known> = self.known.iter().collect();
        let added = new.known.iter().filter(|it| !take(&mut left, it));
        let mut differing: Vec<&Known> = added.collect();
        differing.append(&mut left);
        let is_ours = |known: &&Known| {
            [&codes::UNAVAILABLE, &codes::LIMIT_EXCEEDED, &codes::CANCELLED].iter().any(|code| known.code == code.name)
        };
        match () {
            _ if differing.is_empty() || self.is_unlisted => Trend::Same,
            _ if differing.iter().any(is_ours) => Trend::Unclear,
            _ => Trend::Different,
        }
    }

    /// Makes a warning of each error in `faults` that this older version has too, and adds what it could not read.
    pub fn excuse(&self, world: &World, new: &Self, faults: &mut Vec<Fault>) {
        let mut left: Vec<&Known> = self.known.iter().collect();
        for fault in faults.iter_mut().filter(|fault| fault.is_error() && !fault.is(&codes::CANCELLED)) {
            if self.is_unlisted || take(&mut left, &Known::of(world, fault)) {
                fault.severity = Severity::Warning;
                fault.notes.push("the old version has this error too".to_owned());
            }
        }
        let only_old = self.unavailable.iter().filter(|(own, _)| new.unavailable.iter().all(|(other, _)| own != other));
        let warning = |message| fault!(codes::UNAVAILABLE, "in the old version, {message}");
        faults.extend(only_old.map(|(_, message)| warning(message).with_severity(Severity::Warning)));
    }
}

/// Removes one error that matches, and tells whether there was one.
fn take(errors: &mut Vec<&Known>, error: &Known) -> bool {
    errors.iter().position(|known| known.matches(error)).map(|position| errors.swap_remove(position)).is_some()
}
