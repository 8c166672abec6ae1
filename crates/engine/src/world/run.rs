//! One thread's evaluation of one thing, and the record that it leaves.

use std::sync::Arc;

use super::files::{Listing, Refusal};
use super::meter::Meter;
use super::{Content, Environment, Lookup, Trace, WORKSPACE_VARIABLE, World};
use crate::diagnostic::{Fault, FileId, Result, Severity, Span, bail, codes, fault};
use crate::functions::Dialect;
use crate::limits::Limits;
use crate::reach::BlindSpot;
use crate::value::{Marks, Recent, Str, Value};
use crate::versions::{Behaviours, Versions};
use crate::vfs::{FileKind, path};

/// One look at a path: at its content, at its entries, or only at whether it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Read(u32);

impl Read {
    pub fn content(id: FileId) -> Self {
        Self(id.0 * 3)
    }

    pub fn listing(id: FileId) -> Self {
        Self(id.0 * 3 + 1)
    }

    pub fn probe(id: FileId) -> Self {
        Self(id.0 * 3 + 2)
    }

    pub fn id(self) -> FileId {
        FileId(self.0 / 3)
    }

    /// Its two places in a filter of 512 bits, each a word and a mask.
    fn bits(self) -> [(usize, u64); 2] {
        let mixed = self.0.wrapping_mul(0x9e37_79b1);
        [mixed >> 23, (mixed >> 14) & 511].map(|bit| (bit as usize / 64, 1 << (bit % 64)))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// `dependency.NAME.outputs.OUTPUT`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct OutputUse {
    pub dependency: Str,
    pub output: Str,
}

/// What an evaluation looked at, what it could not follow, and what it found wrong.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub reads: Vec<Read>,
    /// The environment variables that were asked for, set or not.
    pub variables: Vec<Str>,
    pub blind_spots: Vec<BlindSpot>,
    /// The remote packages that were asked for.
    pub packages: Vec<Arc<Lookup>>,
    /// The outputs of dependencies that were asked for by name.
    pub outputs: Vec<OutputUse>,
    /// Some sensitive value is known, and may have gone into the identity of an unknown.
    pub has_secret: bool,
    /// A sensitive variable has a value that the command line gives.
    pub awaits_secret: bool,
    /// The absolute folders of all `dependency` blocks, also in files that are only read.
    pub output_sources: Vec<Str>,
    /// The versions of the unit that it is about, if it is about one.
    pub versions: Option<Versions>,
    /// The behaviours that were asked for.
    pub behaviours: Behaviours,
    /// Those of them on which a value rests, and not only whether something is accepted.
    pub followed: Behaviours,
    /// An impure function was called, or real outputs were sought.
    pub asks_outside: bool,
    pub faults: Vec<Fault>,
    /// The evaluation builds on another that met a syntax error.
    pub follows_gap: bool,
    /// Once the record is finished, the bits of a Bloom filter that no read sets. It spares an edit a visit to the
    /// reads of every unit.
    untouched: [u64; 8],
}

impl Record {
    /// The files whose content was asked for.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.reads.iter().filter(|read| **read == Read::content(read.id())).map(|read| read.id())
    }

    pub fn has_errors(&self) -> bool {
        self.faults.iter().any(Fault::is_error)
    }

    /// Whether a default stands in for something that a real run may be given.
    pub fn assumes(&self) -> bool {
        self.blind_spots.iter().any(|spot| spot.cause.is_assumption())
    }

    /// Whether a file of configuration was read only in part. Then nothing can be called absent.
    pub fn has_gap(&self) -> bool {
        self.follows_gap || self.faults.iter().any(|fault| fault.leaves_gap)
    }

    pub(super) fn surely_lacks(&self, read: Read) -> bool {
        read.bits().iter().any(|(word, mask)| self.untouched[*word] & mask != 0)
    }

    pub fn extend(&mut self, other: &Self) {
        self.untouched = Default::default();
        self.reads.extend_from_slice(&other.reads);
        self.variables.extend_from_slice(&other.variables);
        self.blind_spots.extend_from_slice(&other.blind_spots);
        self.packages.extend_from_slice(&other.packages);
        self.outputs.extend_from_slice(&other.outputs);
        self.has_secret |= other.has_secret;
        self.awaits_secret |= other.awaits_secret;
        self.output_sources.extend_from_slice(&other.output_sources);
        self.versions = other.versions.or(self.versions);
        self.behaviours.extend(other.behaviours);
        self.followed.extend(other.followed);
        self.asks_outside |= other.asks_outside;
        self.faults.extend_from_slice(&other.faults);
    }

    /// Without repeats, and ready to be tested against changes.
    pub(super) fn finished(mut self) -> Self {
        self.reads.sort_unstable();
        self.reads.dedup();
        self.variables.sort_unstable();
        self.variables.dedup();
        self.packages.sort_unstable();
        self.packages.dedup();
        self.outputs.sort_unstable();
        self.outputs.dedup();
        if self.blind_spots.len() > 1 {
            let mut seen = super::HashSet::default();
            self.blind_spots.retain(|spot| seen.insert(spot.clone()));
        }
        if self.has_gap() {
            // Any other fault may come of what is missing. The tools, too, stop at syntax errors.
            self.faults.retain(|fault| fault.leaves_gap || !fault.is_recoverable());
        }
        if self.faults.len() > 1 {
            let mut seen = super::HashSet::default();
            self.faults.retain(|fault| seen.insert(fault.clone()));
        }
        self.untouched = [u64::MAX; 8];
        self.reads.iter().flat_map(|read| read.bits()).for_each(|(word, mask)| self.untouched[word] &= !mask);
        self
    }
}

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
    /// The environment that the unit at hand is run in.
    pub environment: Option<Arc<Environment>>,
    pub watch: Option<Box<super::Watch>>,
    /// The outputs that the modules of other units compute, by their absolute folders. Without it they are unknown.
    pub outputs: Option<&'w super::HashMap<Str, Value>>,
    pub versions: Versions,
    pub meter: Meter<'w>,
    pub recent: Recent<Operation>,
    /// The step at which the limit and the host are next consulted.
    checkpoint: u64,
    /// How deep the evaluator is in expressions, across all files that it has entered.
    pub depth: u32,
    /// The files and folders that are being loaded, outermost first.
    pub(super) loading: Vec<Option<FileId>>,
    pub(super) deepest_load: usize,
    /// Set by what makes a result unfit to share with other units.
    pub(super) private: bool,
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
            ..Self::new(self.world)
        }
    }

    pub fn finish(self) -> Record {
        self.record.finished()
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
            fault!(codes::CANCELLED, "the evaluation was cancelled")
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
        let (private, reported) = (self.private, self.record.faults.len());
        let result = work(self);
        self.private = private || (self.private && !self.record.faults[reported..].iter().all(Fault::is_recoverable));
        result
    }

    /// Guards every later fault at `place`, which stands for text with these marks.
    pub fn guard_place(&mut self, place: Option<Span>, marks: Marks) {
        self.guarded.extend(place.filter(|_| !marks.is_empty()).map(|place| (place, marks)));
    }

    /// Guards the faults after the first `since`, which may quote members of a collection with these marks.
    #[inline]
    pub fn guard_reports(&mut self, since: usize, marks: Marks) {
        if !marks.is_empty() {
            self.record.faults.iter_mut().skip(since).for_each(|fault| *fault = marks.guard(fault.clone()));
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
        let halted = self.meter.steps > self.checkpoint && !fault.is_recoverable();
        self.count(fault.cost());
        if !(halted && self.record.faults.last().is_some_and(|last| last.message == fault.message)) {
            self.record.faults.push(fault);
        }
    }

    pub fn blind_spot(&mut self, spot: BlindSpot) {
        const STEPS_FOR_A_REACH: u64 = 8;
        if self.record.blind_spots.last() != Some(&spot) {
            self.count(STEPS_FOR_A_REACH * spot.reach.len() as u64);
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
        let start = self.record.faults.len();
        let result = work(self);
        let errors = self.record.faults.extract_if(start.., |fault| fault.is_error());
        errors.min_by_key(|fault| (fault.is_recoverable(), !fault.leaves_gap)).map_or(result, Err)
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

    /// The content of the file at a clean absolute path.
    pub fn read(&mut self, path: &str) -> Result<&'w Content> {
        self.read_id(self.world.files.id(path))
    }

    pub fn read_id(&mut self, id: FileId) -> Result<&'w Content> {
        self.record.reads.push(Read::content(id));
        let content = self.world.files.content(id).map_err(|refusal| self.refused(id, &refusal))?;
        self.record.reads.push(Read::content(content.file));
        Ok(content)
    }

    /// The entries of a folder in name order, links among them not followed.
    pub fn list(&mut self, path: &str) -> Result<&'w Listing> {
        let id = self.world.files.id(path);
        self.record.reads.push(Read::listing(id));
        self.world.files.listing(id).map_err(|refusal| self.refused(id, &refusal))
    }

    /// The entries of a folder with links followed, less those that lead nowhere. A missing folder has none.
    pub fn list_followed(&mut self, dir: &str) -> Result<Vec<(Str, FileKind)>> {
        if self.kind(dir)? != Some(FileKind::Dir) {
            return Ok(Vec::new());
        }
        self.refuse_winding(dir)?;
        let mut entries = Vec::new();
        for (name, kind) in self.list(dir)? {
            let kind = match kind {
                _ if name == ".git" => None,
                FileKind::Symlink => self.kind(&path::child(dir, name))?,
                other => Some(*other),
            };
            entries.extend(kind.map(|kind| (name.clone(), kind)));
        }
        Ok(entries)
    }

    /// Refuses a path that links lead through the same folder again and again.
    fn refuse_winding(&self, dir: &str) -> Result<()> {
        const MOST_PASSES: usize = 8;
        let files = &self.world.files;
        let real = |dir: &str| files.target(files.id(dir)).ok().map(|target| target.real);
        let Some(here) = real(dir).filter(|here| files.path(*here) != dir) else { return Ok(()) };
        if path::ancestors(dir).filter(|above| real(above) == Some(here)).count() > MOST_PASSES {
            bail!(codes::CYCLE, "symbolic links below {} lead back to it in a cycle", self.name(here));
        }
        Ok(())
    }

    /// What a path names once links are followed; none if nothing is there.
    pub fn kind(&mut self, path: &str) -> Result<Option<FileKind>> {
        Ok(self.follow(path)?.map(|(_, kind)| kind))
    }

    /// Where a path really leads, through links and the copies of stacks.
    pub fn follow(&mut self, path: &str) -> Result<Option<(FileId, FileKind)>> {
        let id = self.world.files.id(path);
        self.record.reads.push(Read::probe(id));
        match self.world.files.target(id) {
            Ok(target) => Ok(Some((target.real, target.kind))),
            Err(Refusal::Missing) => {
                self.count_miss(id);
                Ok(None)
            }
            Err(refusal) => Err(self.refused(id, &refusal)),
        }
    }

    /// There is no end to the paths that lead nowhere, and each stays in the cache with all the folders above it.
    fn count_miss(&mut self, id: FileId) {
        let path = self.world.files.path(id).as_bytes();
        self.count(memchr::memchr_iter(b'/', path).count() as u64 * (8 + path.len() as u64 / 32));
    }

    pub(super) fn refused(&mut self, id: FileId, refusal: &Refusal) -> Fault {
        self.count_miss(id);
        let name = Some(self.name(id)).filter(|name| name != ".").unwrap_or_else(|| "the evaluated folder".to_owned());
        match refusal {
            Refusal::Missing => {
                let mut fault = fault!(codes::FILE_NOT_FOUND, "{name} does not exist");
                fault.is_of_ignored_file = self.world.may_be_written_later(id);
                fault
            }
            Refusal::WrongKind(FileKind::Dir) => fault!(codes::FILE_NOT_FOUND, "{name} is a folder, not a file"),
            Refusal::WrongKind(FileKind::File) => fault!(codes::FILE_NOT_FOUND, "{name} is a file, not a folder"),
            Refusal::WrongKind(_) => fault!(codes::UNAVAILABLE, "{name} is a pipe or device, so it is not read"),
            Refusal::OutsideRoot => fault!(codes::UNAVAILABLE, "{name} leads outside the root, so it is not read")
                .help(World::HOW_TO_WIDEN.to_owned()),
            Refusal::GitFolder => fault!(codes::UNAVAILABLE, "{name} leads into .git, so it is not read"),
            Refusal::LinkCycle => fault!(codes::CYCLE, "{name} leads into a cycle of symbolic links"),
            Refusal::TooLarge => Fault::limit(&format!("{name} is too large"), "file_size", self.limits().file_size),
            Refusal::System(error) => fault!(codes::UNAVAILABLE, "{name} cannot be read: {error}"),
        }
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
