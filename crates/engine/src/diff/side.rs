//! One unit in one version.

use std::collections::{BTreeMap, BTreeSet};

use super::errors::Errors;
use super::meaning::Meaning;
use super::moves::Moves;
use super::{Held, MASKING};
use crate::diagnostic::{Fault, codes};
use crate::footprint::{Footprint, Surroundings, Suspects, Unlisted};
use crate::hashing::HashSet;
use crate::plan::{Plan, Prior};
use crate::reach::{BlindSpot, BlindSpotCause};
use crate::terraform::{Detail, Evaluation, Feed, Refactoring, Resolver, file_digest};
use crate::tree::{Deployment, Entry, Session};
use crate::triggers;
use crate::value::{Fingerprinter, Marks, Str, Value};
use crate::world::Run;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    #[default]
    Unit,
    /// A unit whose own configuration could not be read to the end, so that little of its meaning holds.
    Stopped,
    /// A block of a stack that cannot be generated here.
    Ungenerated,
    /// Whatever else a stack that has failed would generate.
    RestOfStack,
}

#[derive(Debug, Default)]
pub(crate) struct Side {
    pub path: String,
    pub form: Form,
    pub meaning: Meaning,
    /// Its meaning when no default stands in for what a real run may be given, if any does.
    pub open: Option<Meaning>,
    /// Of the unit's own file without its comments, by which it is recognised in another folder.
    pub identity: Option<Held>,
    /// The files and folders that feed its resources, to name as causes.
    pub files: BTreeMap<Str, Held>,
    /// Without their places, which only mean something in one version.
    pub blind_spots: Vec<BlindSpot>,
    pub refactorings: BTreeSet<Refactoring>,
    pub errors: Errors,
    /// The parts of its names that come from a masked value, and so must be hidden.
    pub masked_words: Vec<Str>,
    pub has_secret: bool,
    /// The change misses the unit, so nothing but its path has been filled in.
    pub is_untouched: bool,
}

/// A side with all that was found on the way to it.
pub(super) struct Evaluated {
    pub side: Side,
    pub footprint: Footprint,
    /// As the project's policy has them.
    pub faults: Vec<Fault>,
}

impl Side {
    /// Objects get the addresses that they have in `earlier`.
    pub(super) fn evaluate(around: &Surroundings, entry: &Entry, earlier: Option<&Self>) -> Evaluated {
        let (session, unit) = (around.session, &*entry.unit);
        let (mut side, mut suspects, mut prevented) =
            (Self { path: unit.path.clone(), ..Self::default() }, Suspects::default(), 0);
        let footprint = Footprint::with(around, unit, &mut |run, deployment, address| {
            let earlier_side = earlier.map(|it| (it.meaning_in(run.is_open), &it.refactorings));
            let (mut evaluation, mut moves) =
                (deployment.model(run, session, Detail::Reach, MASKING), Moves::new(earlier_side));
            evaluation.modules.iter().for_each(|(prefix, module)| moves.enter(run, prefix, module));
            if moves.renames_anything() {
                run.start_pass();
                moves = Moves::new(earlier_side);
                evaluation =
                    deployment.evaluate(run, &session.caches.terraform, Detail::Reach, MASKING, &mut moves).into();
            }
            let meaning = Meaning::of(run, session, deployment, address, (&evaluation, &moves));
            side.refactorings.append(&mut moves.refactorings);
            suspects.add_unit(deployment, deployment.variables(run, &session.caches.terraform), meaning.names());
            if run.is_open {
                side.open = Some(meaning);
                return Some(evaluation);
            }
            // A target that the older version has is no fault, and only the plan can tell.
            triggers::report_missing_targets(run, &evaluation, earlier.map_or(&meaning.prior, |it| &it.meaning.prior));
            prevented = always_prevented(session, deployment, &evaluation);
            let digests = evaluation.feeds.all().filter_map(|feed| digest_of_feed(run, feed));
            side.files = digests.map(|(name, digest)| (name, Held::Value(digest))).collect();
            side.meaning = meaning;
            Some(evaluation)
        });
        let all_faults = || entry.faults().chain(&footprint.faults);
        if unit.config().is_some_and(|config| config.is_partial) || all_faults().any(|fault| fault.leaves_gap) {
            side.form = Form::Stopped;
        }
        side.meaning.prior.is_partial |= side.form == Form::Stopped || all_faults().any(hides_instances);
        let faults = session.judged(unit, all_faults());
        side.errors = Errors::of(session.world, &faults);
        side.errors.add_codes(std::iter::repeat_n(codes::DESTROY_PREVENTED.name.into(), prevented));
        side.identity = identity(session, entry).map(Held::Value);
        side.masked_words = suspects.unspelt(session.world, footprint.reads.files.iter(), Marks::ALL);
        Evaluated { side: side.with(&footprint), footprint, faults }
    }

    pub(super) fn of_unlisted(session: &Session, unlisted: Unlisted) -> Evaluated {
        let form = if unlisted.block.is_some() { Form::Ungenerated } else { Form::RestOfStack };
        let mut side = Self { path: session.world.display(&unlisted.dir), form, ..Self::default() };
        side.meaning.prior = Prior { is_partial: true, ..Prior::default() };
        unlisted.block.iter().flat_map(Value::entries).for_each(|(name, value)| side.meaning.set_block(name, value));
        side.has_secret = unlisted.block.iter().chain(&unlisted.unplaced).any(Value::holds_known_secret);
        unlisted.unplaced.iter().for_each(|block| side.meaning.set_block("unit", block));
        Evaluated { side: side.with(&unlisted.footprint), footprint: unlisted.footprint, faults: Vec::new() }
    }

    fn with(self, footprint: &Footprint) -> Self {
        let mut seen = HashSet::default();
        let placeless = footprint.blind_spots.iter().map(|spot| spot.clone().at(None));
        let blind_spots = placeless.filter(|spot| seen.insert(spot.clone())).collect();
        Self { blind_spots, has_secret: self.has_secret || footprint.has_secret, ..self }
    }

    /// Makes it as a snapshot holds it.
    pub(super) fn fold_foreign_names(&mut self) {
        if !self.masked_words.is_empty() {
            self.open.iter_mut().chain([&mut self.meaning]).for_each(|it| it.fold_names(&self.masked_words));
            let is_plain = |text: &Str| !self.masked_words.iter().any(|word| text.contains(word.as_str()));
            self.blind_spots.iter_mut().filter(|spot| !is_plain(&spot.subject)).for_each(|spot| spot.subject.clear());
        }
    }

    /// Whether a file is unavailable to just one of the two. Only the other then has its inputs converted to their types.
    pub(super) fn alone_lacks_a_file(&self, other: &Self) -> bool {
        let is_cut = |side: &Self| {
            side.meaning.prior.is_partial && side.blind_spots.iter().any(|it| it.cause == BlindSpotCause::Unavailable)
        };
        is_cut(self) != is_cut(other) && (self.errors.has_unavailable() || other.errors.has_unavailable())
    }

    pub(super) fn meaning_in(&self, is_open: bool) -> &Meaning {
        self.open.as_ref().filter(|_| is_open).unwrap_or(&self.meaning)
    }
}

/// Whether blocks may be missing after this fault. A failed expression leaves an unknown, which hides none.
fn hides_instances(fault: &Fault) -> bool {
    let structural =
        [&codes::SYNTAX, &codes::NOT_UTF8, &codes::INVALID_BLOCK, &codes::INVALID_INCLUDE, &codes::GENERATE_CONFLICT];
    fault.is_error() && (!fault.is_recoverable() || structural.iter().any(|code| fault.is(code)))
}

/// How many resources `prevent_destroy` guards against a replacement that every apply asks for.
fn always_prevented(session: &Session, deployment: &Deployment, evaluation: &Evaluation) -> usize {
    let aside = &mut Run::new(session.world);
    let steady = || Plan::steady(aside, &session.caches.terraform, deployment, MASKING, evaluation);
    let Some(plan) = evaluation.instances.iter().any(|it| it.prevents_destroy).then(steady).flatten() else { return 0 };
    let aside = &mut Run::new(session.world);
    plan.report_prevented(aside, &|_| String::new());
    aside.record.faults.len()
}

fn identity(session: &Session, entry: &Entry) -> Option<Value> {
    let content = Run::new(session.world).read_id(entry.unit.file?).ok()?;
    let text = content.hcl().unwrap_or_default();
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut digest = Fingerprinter::new("gruntle unit file v1");
    lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '/'])).fold(&mut digest, Fingerprinter::text);
    Some(digest.finish().to_string().into())
}

/// The name and digest of a file, or of the names in a folder.
pub(super) fn digest_of_feed(run: &mut Run, feed: &Feed) -> Option<(Str, Value)> {
    let (Feed::File(id) | Feed::Folder(id)) = feed else { return None };
    let absolute = run.world.files.path(*id);
    let digest = match feed {
        Feed::Folder(_) => {
            let names = run.list(absolute).ok()?.iter().map(|(name, _)| name);
            Value::string_list(names.filter(|name| !name.starts_with(".terra")).cloned())
        }
        // The path of a file that does not exist may be a secret, as in `file(var.private_key)`.
        _ if !run.kind(absolute).is_ok_and(|kind| kind.is_some()) => return None,
        _ => file_digest(run, absolute),
    };
    Some((run.world.display(absolute).into(), digest))
}
