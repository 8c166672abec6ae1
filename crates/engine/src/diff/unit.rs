//! One unit compared with what it was.

use super::blind::{Hit, Hits};
use super::errors::{Faults, ReadsAlike, Trend};
use super::flow::{Earlier, Inflow, Outflow};
use super::meaning::{State, differing};
use super::resources::{Explained, Forecast, UsedPack};
use super::side::{Evaluated, Form};
use super::version::Format;
use super::{Assumption, Edits, Held, Side, Version, assumed, snapshot};
use crate::diagnostic::{Fault, Severity, codes, fault};
use crate::footprint::Surroundings;
use crate::hashing::HashSet;
use crate::plan::{self, KeyedHasher, Verdict};
use crate::reach::BlindSpotCause;
use crate::terraform::{Refactoring, SettingKey, SettingKind};
use crate::tree::Entry;
use crate::value::{Marks, Masking, Str, Value};

/// What the units of the new version are set against.
pub(crate) struct Comparison<'a> {
    pub old: &'a Version,
    pub earlier: Option<Earlier<'a>>,
    pub edits: &'a Edits,
    pub hasher: KeyedHasher,
    pub reads_alike: ReadsAlike,
    /// Plans the units that are unchanged too.
    pub all: bool,
    pub json: Option<WantedJson<'a>>,
}

/// Asks for plans as `tofu show -json` has them.
#[derive(Clone, Copy)]
pub(crate) struct WantedJson<'a> {
    /// The path of a unit, which is then planned whether or not it has changed. None for each that is planned anyway.
    pub unit: Option<&'a str>,
    pub masking: Masking,
}

impl WantedJson<'_> {
    pub fn covers(&self, path: &str) -> bool {
        self.unit.is_none_or(|unit| unit == path)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Added,
    Removed,
    Changed,
    Unknown,
    #[default]
    Unchanged,
}

/// A variable that is not what it was. An old value is absent from a snapshot, though the variable was there.
pub(crate) struct ChangedVariable {
    pub name: Str,
    pub before: Option<Held>,
    pub after: Option<Value>,
}

#[derive(Default)]
pub(crate) struct Difference {
    pub status: Status,
    /// Its path in the old version, if that is another.
    pub moved_from: Option<String>,
    pub is_analysed: bool,
    pub variables: Vec<ChangedVariable>,
    pub settings: Vec<SettingKey>,
    /// Those of the settings that are the address of a remote module.
    pub sources: Vec<ChangedVariable>,
    pub resources: Vec<Explained>,
    pub packs: Vec<UsedPack>,
    /// The plan as `tofu show -json` has it, if that is wanted.
    pub json: Option<Value>,
    /// The addresses of the child modules that cannot be read.
    pub unread: Vec<Str>,
    pub state: Option<String>,
    /// Where the state was, if that is somewhere else.
    pub old_state: Option<String>,
    /// The unknowns that are taken to be what they were.
    pub assumed: HashSet<Assumption>,
    pub hits: Vec<Hit>,
    pub faults: Faults,
    /// The parts of its names that come from a masked value, and so must be hidden.
    pub masked_words: Vec<Str>,
}

impl Difference {
    /// What can be told without a plan. `old` is none for a unit that the old version lacks.
    pub(super) fn between(
        comparison: &Comparison,
        around: &Surroundings,
        old: Option<&Side>,
        new: &mut Evaluated,
    ) -> Self {
        let Some(old) = old else { return Self { status: Status::Added, ..Self::default() } };
        match comparison.old.format {
            Format::Files => {}
            Format::One => snapshot::align_with_format_1(around.session.world, old, &mut new.side, &comparison.hasher),
            Format::Two { .. } => new.side.fold_foreign_names(),
        }
        let (Evaluated { side: new, footprint, .. }, hasher) = (&*new, &comparison.hasher);
        let mut difference = Self { moved_from: has_moved(old, new).then(|| old.path.clone()), ..Self::default() };
        let is_comparable = old.form == new.form && new.form != Form::Stopped;
        let trend = if old.alone_lacks_a_file(new) {
            Trend::Unclear
        } else {
            old.errors.trend(&new.errors, comparison.reads_alike)
        };
        let mut hits = Hits::default();
        if is_comparable {
            difference.list(old, new, hasher);
        }
        let differs = old.meaning.differs(&new.meaning, hasher);
        if !differs && comparison.old.format != Format::One {
            difference.settings.extend(pending_refactorings(old, new));
        }
        let is_changed = trend == Trend::Different || !difference.settings.is_empty() || differs;
        // What one side cannot read makes the two differ, whatever the change is.
        let is_changed = is_changed && trend != Trend::Unclear;

        hits.add_edits(comparison, around, old, footprint, is_changed);
        if !is_changed && (old.open.is_some() || new.open.is_some()) && comparison.old.has_open_meaning(old) {
            let is_hidden = trend == Trend::Same && old.meaning_in(true).differs(new.meaning_in(true), hasher);
            is_hidden.then(|| hits.add_assumptions(old, footprint));
        }
        if comparison.old.withholds(old) {
            hits.add_cause(BlindSpotCause::SnapshotKey);
        }
        if trend == Trend::Unclear && hits.0.is_empty() {
            let is_limit =
                footprint.blind_spots.iter().chain(&old.blind_spots).any(|it| it.cause == BlindSpotCause::Limit);
            hits.add_cause(if is_limit { BlindSpotCause::Limit } else { BlindSpotCause::Unavailable });
        }
        difference.status = match () {
            _ if difference.moved_from.is_some() => Status::Added,
            _ if is_changed => Status::Changed,
            _ if hits.0.is_empty() => Status::Unchanged,
            _ => Status::Unknown,
        };
        if difference.status == Status::Unknown {
            (difference.variables, difference.settings, difference.sources) = Default::default();
        }
        Self { hits: hits.0, ..difference }
    }

    /// Lists the variables and settings that differ, short of those that one side may merely have failed to reach.
    fn list(&mut self, old: &Side, new: &Side, hasher: &KeyedHasher) {
        let is_cut = |side: &Side| {
            let is_failure =
                |cause| matches!(cause, BlindSpotCause::Error | BlindSpotCause::Limit | BlindSpotCause::Unavailable);
            let has_unknown_inputs = side.meaning.settings.keys().any(|key| key.kind == SettingKind::UnknownInputs);
            has_unknown_inputs
                || (side.meaning.prior.is_partial && side.blind_spots.iter().any(|it| is_failure(it.cause)))
        };
        let (old_is_cut, new_is_cut) = (is_cut(old), is_cut(new));
        let is_sure = |in_old: bool, in_new: bool| (in_old || !old_is_cut) && (in_new || !new_is_cut);
        let (old, new) = (&old.meaning, &new.meaning);
        for name in differing(&old.variables, &new.variables, hasher) {
            let (before, after) =
                (old.variables.get(name).cloned(), new.variables.get(name).and_then(Held::value).cloned());
            if is_sure(before.is_some(), after.is_some()) {
                self.variables.push(ChangedVariable { name: name.clone(), before, after });
            }
        }
        let is_listed = |key: &&SettingKey| {
            key.kind == SettingKind::UnknownInputs
                || is_sure(old.settings.contains_key(*key), new.settings.contains_key(*key))
        };
        self.settings = differing(&old.settings, &new.settings, hasher).filter(is_listed).cloned().collect();
        let is_source = |key: &&SettingKey| {
            key.kind == SettingKind::ModuleSource || **key == SettingKey::new(SettingKind::Block, "source")
        };
        let source = |key: &SettingKey| ChangedVariable {
            name: key.to_string().into(),
            before: old.settings.get(key).cloned(),
            after: new.settings.get(key).and_then(Held::value).cloned(),
        };
        self.sources = self.settings.iter().filter(is_source).map(source).collect();
    }

    /// Adds all that an answer says of a unit that it lists. `entry` is none for what a stack cannot generate.
    pub(super) fn describe(
        &mut self,
        comparison: &Comparison,
        around: &Surroundings,
        entry: Option<(&Entry, &Inflow)>,
        (old, new): (Option<&Side>, Evaluated),
    ) -> Outflow {
        let mut outflow = Outflow::default();
        let (Evaluated { side: new, mut faults, .. }, nothing) = (new, Side::default());
        let (session, hasher) = (around.session, &comparison.hasher);
        self.state = new.meaning.state.as_ref().filter(|_| new.form == Form::Unit).map(|state| state.text.clone());
        self.masked_words = [&new.masked_words[..], old.map_or(&[], |old| &old.masked_words)].concat();
        let is_comparable =
            new.form == Form::Unit && old.map_or(self.status == Status::Added, |old| old.form != Form::Stopped);
        if let Some((entry, inflow)) = entry.filter(|_| is_comparable) {
            let mut found = Vec::new();
            let moved = old.and_then(|old| state_move(old, &new, hasher));
            // In another folder with another address, the unit starts from nothing.
            let start = old.filter(|old| !has_moved(old, &new) || moved.is_none());
            if let Some((was, fault)) = moved {
                self.old_state = Some(was.text.clone());
                found.push(fault.at(entry.unit.config().and_then(|config| config.remote_state.as_ref()?.site())));
            }
            let forecast =
                Forecast { comparison, inflow, old: start.unwrap_or(&nothing), new: &new, is_first: start.is_none() };
            let planned = forecast.make(entry, self);
            (self.is_analysed, self.resources, self.packs) = (planned.is_analysed, planned.resources, planned.packs);
            if planned.is_reached && self.status != Status::Added {
                self.status = Status::Changed;
            }
            self.variables.extend(planned.variables);
            // Only a pack can tell which values its provider calls sensitive.
            let lacks_pack = self.packs.iter().any(|pack| pack.missing.is_some());
            for ChangedVariable { name, before, after } in &mut self.variables {
                let marks =
                    if lacks_pack || planned.secret_variables.contains(name) { Marks::SECRET } else { Marks::NONE };
                let before = before.iter_mut().filter_map(|it| if let Held::Value(it) = it { Some(it) } else { None });
                before.chain(after).for_each(|value| *value = planned.secrets.marked(name, value).with_marks(marks));
            }
            (outflow, self.json, self.unread) = (planned.outflow, planned.json, planned.unread);
            self.assumed = assumed::unknowns(&new.meaning, self, outflow.is_cut_off || inflow.old.is_none());
            found.extend(planned.faults);
            faults.extend(
                session.judged(&entry.unit, &found).into_iter().filter(|it| !faults.contains(it)).collect::<Vec<_>>(),
            );
        }
        self.faults = Faults { new: faults, errors: old.map(|old| Box::new([old.errors.clone(), new.errors])) };
        outflow
    }
}

/// The new `import`, `removed` and `moved` blocks that no pure rename accounts for. Each may act on the real state.
fn pending_refactorings(old: &Side, new: &Side) -> Vec<SettingKey> {
    let prior = &old.meaning.prior;
    let is_pending = |refactoring: &&Refactoring| match refactoring {
        Refactoring::Moved { from, to } => {
            let is_rename = prior.within(from).next().is_some() && !prior.may_hide(to);
            !is_rename && (prior.within(to).next().is_some() || prior.may_hide(from) || prior.may_hide(to))
        }
        _ => true,
    };
    let pending = new.refactorings.difference(&old.refactorings).filter(is_pending);
    let mut keys: Vec<_> = pending.map(|it| SettingKey::new(SettingKind::Block, it.keyword())).collect();
    keys.dedup();
    keys
}

/// The old state and the finding, if the unit no longer looks there.
fn state_move<'a>(old: &'a Side, new: &Side, hasher: &KeyedHasher) -> Option<(&'a State, Fault)> {
    let (was, is) = old.meaning.state.as_ref().zip(new.meaning.state.as_ref())?;
    // A state file in the unit's own folder moves with the folder.
    let has_moved_along = has_moved(old, new) && was.own_file.is_some() && was.own_file == is.own_file;
    if !was.held.differs(&is.held, hasher) || has_moved_along {
        return None;
    }
    let values = was.held.value().zip(is.held.value());
    let is_certain = (was.is_known && is.is_known) || values.is_some_and(|(a, b)| plan::compare(a, b) == Verdict::Yes);
    let (verb, severity) = if is_certain { ("moves", Severity::Error) } else { ("may move", Severity::Warning) };
    let mut fault = fault!(codes::STATE_MOVED, "the state of {} {verb} from {} to {}", new.path, was.text, is.text);
    fault.notes.extend(has_moved(old, new).then(|| format!("the unit was in {}", old.path)));
    let help = "migrate the state before the next apply, or the old one is orphaned and everything is created again";
    Some((was, fault.with_severity(severity).help(help.to_owned())))
}

/// Whether two sides of one unit are in different folders. Its name may also gain or lose its environment.
fn has_moved(old: &Side, new: &Side) -> bool {
    let is_named_for = |named: &Side, plain: &Side| named.path.rsplit_once('@').is_some_and(|(it, _)| it == plain.path);
    old.path != new.path && !is_named_for(old, new) && !is_named_for(new, old)
}
