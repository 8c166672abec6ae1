//! One thread's evaluation of one thing, and the record that it leaves.

mod data_sites;
mod effects;
mod environment;
mod memo;
mod meter;
mod reading;
mod record;
mod settings;
mod trace;
mod versions;
mod watch;

use std::sync::Arc;

pub(crate) use effects::Effects;
pub(crate) use environment::{Environment, INPUT_PREFIX, WORKSPACE_VARIABLE};
pub(crate) use memo::Memo;
pub(crate) use meter::Budget;
use meter::Meter;
pub(crate) use record::{OutputUse, Record};
pub(crate) use settings::Setting;
pub(crate) use trace::{Binding, Trace, Use};
pub(crate) use watch::Watch;

use super::World;
use crate::diagnostic::{Capture, Fault, FileId, Result, Severity, Span, bail, codes, fault};
use crate::functions::Dialect;
use crate::limits::{Limits, cost};
use crate::reach::BlindSpot;
use crate::sources::AmbiguousPackages;
use crate::value::{Marks, Recent, Str, Value};
use crate::versions::Versions;

/// A function or an operator at one place in the source.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub name: Str,
    pub dialect: Dialect,
    pub offset: u32,
}

pub(crate) struct Run<'w> {
    pub world: &'w World,
    pub record: Record,
    /// Present only while explaining a value.
    pub trace: Option<Trace>,
    /// Takes no default for what a real run may be given: an unset environment variable, the workspace, a variable of a
    /// root module. Each is unknown instead, so that the result holds for every run.
    pub is_open: bool,
    /// The variable files from elsewhere that a plain root module may be given.
    pub loose_files: Vec<Str>,
    /// The packages that it takes for missing. Only the whole tree shows which those are.
    pub ambiguous: Option<AmbiguousPackages>,
    /// The environment that the unit at hand is run in.
    pub environment: Option<Arc<Environment>>,
    pub watch: Option<Box<Watch>>,
    /// The outputs that the modules of other units compute, by their absolute folders. Without it they are unknown.
    pub outputs: Option<&'w crate::hashing::HashMap<Str, Value>>,
    pub versions: Versions,
    pub meter: Meter<'w>,
    pub recent: Recent<Operation>,
    /// The step at which the limit and the host are next consulted.
    checkpoint: u64,
    /// How deep the evaluator is in expressions, across all files that it has entered.
    pub depth: u32,
    /// The files and folders that are being loaded, outermost first.
    loading: Vec<Option<FileId>>,
    deepest_load: usize,
    /// Set by what makes a result unfit to share with other units.
    private: bool,
    /// The places that stand for text made from marked values, which any fault there may quote.
    guarded: Vec<(Span, Marks)>,
    /// The last answer of [`Self::marks_of`], which is asked for every value that gets a name.
    last_marks: Option<(FileId, Marks)>,
}

impl<'w> Run<'w> {
    const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;

    pub fn new(world: &'w World) -> Self {
        let record = Record { reads: Vec::with_capacity(64), ..Record::default() };
        Self {
            world,
            record,
            trace: None,
            is_open: false,
            loose_files: Vec::new(),
            ambiguous: None,
            environment: None,
            watch: None,
            outputs: None,
            versions: world.versions,
            meter: Meter::new(&world.budget),
            recent: Recent::default(),
            checkpoint: 0,
            depth: 0,
            loading: Vec::new(),
            deepest_load: 0,
            private: false,
            guarded: Vec::new(),
            last_marks: None,
        }
    }

    /// A run for the same unit, whose reads and faults are not the unit's.
    pub fn aside(&self) -> Self {
        Self {
            versions: self.versions,
            environment: self.environment.clone(),
            loose_files: self.loose_files.clone(),
            ambiguous: self.ambiguous.clone(),
            ..Self::new(self.world)
        }
    }

    pub fn finish(self) -> Record {
        self.record.finished()
    }

    /// As [`Self::finish`], for a run that is too large to move in passing.
    pub fn take_record(&mut self) -> Record {
        std::mem::take(&mut self.record).finished()
    }

    pub fn limits(&self) -> &'w Limits {
        &self.world.setup.limits
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.count(steps);
        if self.meter.steps > self.checkpoint { self.check_in() } else { Ok(()) }
    }

    /// Counts work that is already done, or that cannot stop. The next [`Self::spend`] notices.
    #[inline]
    pub fn count(&mut self, steps: u64) {
        self.meter.steps = self.meter.steps.saturating_add(steps);
    }

    /// Gives a second pass over the unit as many steps as the first had, so that what can be checked can be planned.
    pub fn start_pass(&mut self) {
        self.meter.restart();
        self.checkpoint = 0;
    }

    /// The value if it is neither too large nor too deep, or else an unknown once that has been reported.
    pub fn within_limits(&mut self, value: Value) -> Value {
        let checked = value.check_limits(self.limits());
        self.recover(checked).map_or_else(Value::failed, |()| value)
    }

    /// The value if an answer can hold it, or else an unknown once that has been reported.
    pub fn printable(&mut self, value: Value) -> Value {
        let checked = value.check_printable(self.limits());
        self.recover(checked).map_or_else(Value::failed, |()| value)
    }

    #[cold]
    fn check_in(&mut self) -> Result<()> {
        let stop = if let Some(refusal) = self.meter.refusal() {
            refusal
        } else if self.world.is_cancelled() {
            Fault::cancelled()
        } else {
            self.checkpoint =
                self.meter.steps.saturating_add(Self::STEPS_BETWEEN_CHECKS).min(self.world.budget.limit());
            return Ok(());
        };
        self.private = true;
        Err(stop)
    }

    /// Notes that the result depends on who is asking, so that no cache keeps it.
    pub fn keep_private(&mut self) {
        self.private = true;
    }

    /// Runs work whose result is fit to share even if it asks who is calling, because that is always the same.
    pub fn on_its_own<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (private, reported) = (self.private, self.record.faults.capture());
        let result = work(self);
        self.private =
            private || (self.private && !self.record.faults.since(reported).iter().all(Fault::is_recoverable));
        result
    }

    /// Guards every later fault at `place`, which stands for text with these marks.
    pub fn guard_place(&mut self, place: Option<Span>, marks: Marks) {
        self.guarded.extend(place.filter(|_| !marks.is_empty()).map(|place| (place, marks)));
    }

    /// Guards the faults since a capture, which may quote members of a collection with these marks.
    #[inline]
    pub fn guard_reports(&mut self, since: Capture, marks: Marks) {
        if !marks.is_empty() {
            self.record.faults.settle(since, |fault| Some(marks.guard(fault)));
        }
    }

    pub fn report(&mut self, mut fault: Fault) {
        if fault.is_of_ignored_file && fault.is(&codes::FILE_NOT_FOUND) {
            (fault.code, fault.severity) = (&codes::UNAVAILABLE, Severity::Warning);
            fault.notes.push("git ignores it, so it is taken to be written before the real run".to_owned());
        }
        if let Some((_, marks)) = self.guarded.iter().find(|(place, _)| Some(*place) == fault.span) {
            fault = marks.guard(fault);
        }
        // Once a run is out of steps or cancelled, all that follows fails too; the first fault says it all.
        let halted = self.meter.steps > self.checkpoint;
        self.count(fault.cost());
        if !(halted && self.record.faults.last().is_some_and(|last| fault.repeats(last))) {
            self.record.faults.push(fault);
        }
    }

    pub fn blind_spot(&mut self, spot: BlindSpot) {
        if self.record.blind_spots.last() != Some(&spot) {
            self.count(cost::REACH * spot.reach.len() as u64);
            self.record.blind_spots.push(spot);
        }
    }

    /// The marks of all that is read from a file.
    #[inline]
    pub fn marks_of(&mut self, file: FileId) -> Marks {
        match self.last_marks {
            Some((last, marks)) if last == file => marks,
            _ => {
                let marks = if self.world.is_private(file) { Marks::IGNORED_FILE } else { Marks::NONE };
                self.last_marks.insert((file, marks)).1
            }
        }
    }

    /// The value, or nothing once its fault has been reported.
    pub fn recover<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.report(fault)).ok()
    }

    /// Runs `work`, and fails with the gravest error that it reports instead of reporting any.
    pub fn strictly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.record.faults.capture();
        let result = work(self);
        let (errors, warnings): (Vec<_>, Vec<_>) =
            self.record.faults.take(start).into_iter().partition(Fault::is_error);
        self.record.faults.extend(warnings);
        errors.into_iter().min_by_key(|fault| (fault.is_recoverable(), !fault.leaves_gap)).map_or(result, Err)
    }

    /// Runs `work` on behalf of `file`, refusing cycles and chains that are too long.
    pub fn loading<T>(&mut self, file: FileId, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.refuse_cycle(Some(file), false)?;
        self.nested(Some(file), work)
    }

    /// Runs `work` one level of loading deeper. A template may call itself and stop in time, so here `file` is in a
    /// cycle only once the chain is too long.
    pub fn nested<T>(&mut self, file: Option<FileId>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let limit = self.limits().load_depth;
        if self.loading.len() >= limit as usize {
            self.private = true;
            self.refuse_cycle(file, true)?;
            return Err(Fault::limit("too many files load one another", "load_depth", limit));
        }
        self.loading.push(file);
        self.deepest_load = self.deepest_load.max(self.loading.len());
        let result = work(self);
        self.loading.pop();
        result
    }

    /// A file that is reached again through a link sees other folders, so that too is a cycle only `at_limit`.
    fn refuse_cycle(&mut self, file: Option<FileId>, at_limit: bool) -> Result<()> {
        let real = |id: Option<FileId>| Some(self.world.files.target(id?).ok()?.real);
        let is_again = |outer: &Option<FileId>| {
            file.is_some() && (*outer == file || (at_limit && real(file).is_some() && real(*outer) == real(file)))
        };
        let Some(start) = self.loading.iter().rposition(is_again) else {
            return Ok(());
        };
        self.private = true;
        let names: Vec<String> =
            self.loading[start..].iter().chain([&file]).flatten().map(|id| self.name(*id)).collect();
        bail!(codes::CYCLE, "these load each other in a cycle: {}", crate::diagnostic::chain(&names))
    }

    fn name(&self, id: FileId) -> String {
        self.world.display(self.world.files.path(id))
    }

    /// An environment variable. One of the shell is marked as such.
    pub fn env(&mut self, name: &str) -> Option<Value> {
        self.record.variables.push(name.into());
        let described = self.environment.as_ref().and_then(|environment| environment.variables.get(name).cloned());
        let selected = || self.world.setup.workspace.as_deref().filter(|_| name == WORKSPACE_VARIABLE).map(Value::from);
        if let Some(value) = described.or_else(selected) {
            return Some(value);
        }
        let text = self.world.setup.env.get(name).cloned().or_else(|| self.world.host.env(name))?;
        let value = Value::string(text).with_marks(Marks::ENVIRONMENT).named(name);
        self.record.has_secret |= value.holds_known_secret();
        Some(value)
    }

    /// The environment's or the host's answer to an impure call made in the folder `dir`.
    pub fn ask_host(&mut self, function: &str, args: &[Value], dir: &str) -> Result<Option<Value>> {
        if !args.iter().all(Value::is_wholly_known) {
            return Ok(None);
        }
        self.record.asks_outside = true;
        if let Some(answer) = self.environment.as_ref().and_then(|environment| environment.answer(function, args)) {
            return Ok(Some(answer));
        }
        let answer = self.world.host.call(function, args, dir);
        answer.map_err(|error| fault!(codes::FUNCTION_FAILED, "the host failed to answer {function}: {error}"))
    }
}
