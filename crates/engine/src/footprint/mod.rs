//! The one record of all that a unit depends on: what it reads, what it might read, and the units that it is tied to.
//!
//! `diff`, snapshots, `atlantis`, `list` and `graph` all answer from it, so they cannot disagree.

mod candidates;
mod code;
mod failures;
mod gaps;
mod names;
mod outside;
mod reads;
mod stacks;
mod ties;

use std::sync::OnceLock;

pub(crate) use code::parse_code;
pub(crate) use gaps::Gaps;
pub(crate) use names::{Suspects, hide};
pub(crate) use reads::Reads;
pub(crate) use stacks::{Unlisted, unlisted};
pub(crate) use ties::{Links, Ties};

use crate::diagnostic::Fault;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach};
use crate::state::{self, Address};
use crate::terraform::{Applied, Detail, Evaluation, Mode};
use crate::terragrunt::Mocks;
use crate::tree::{Deployment, Session, Tree, Unit, UnitKind};
use crate::value::{Masking, OriginKind, Str, Value};
use crate::vfs::{FileKind, path};
use crate::world::{HashSet, Record, Run, all_files};

/// What the footprints of one tree have in common.
pub(crate) struct Surroundings<'a> {
    pub session: &'a Session<'a>,
    pub tree: &'a Tree,
    stacks: reads::StackReads,
    files: OnceLock<Vec<Str>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(session: &'a Session<'a>, tree: &'a Tree) -> Self {
        Self { session, tree, stacks: reads::StackReads::gather(session), files: OnceLock::new() }
    }

    /// The existing files that the pattern and the kind of a reach take in.
    pub fn files_in<'s>(&'s self, reach: &'s Reach) -> impl Iterator<Item = &'s Str> {
        let files = self.files.get_or_init(|| all_files(self.session.world));
        let (matches, start) = (reach.matcher(), files.partition_point(|file| file.as_str() < reach.prefix()));
        let near = files[start..].iter().take_while(|file| file.starts_with(reach.prefix()));
        near.filter(move |file| matches(file) && self.is_of_kind(file, reach.kind))
    }

    fn is_of_kind(&self, file: &str, kind: Kind) -> bool {
        kind.includes(path::strip(file, self.session.world.top()).unwrap_or(file))
    }

    /// Tells whether an absolute path is within `reach`, for the unit that has these `reads`.
    pub fn in_reach<'s>(&'s self, reach: &'s Reach, reads: &'s Reads) -> impl Fn(&str) -> bool + use<'s, 'a> {
        let matches = reach.matcher();
        let is_other_unit = |dir: &str| {
            self.tree.entry(dir).is_some_and(|it| it.is_deployed() && !path::is_within(&reads.unit_dir, dir))
        };
        move |file| {
            let mut above = path::ancestors(file).take_while(|dir| !path::is_within(reach.prefix(), dir));
            // What the unit loads as configuration is compared by its meaning.
            let is_evaluated = || reach.kind == Kind::Data && crate::reach::is_code(file) && reads.files.contains(file);
            file.starts_with(reach.prefix())
                && self.is_of_kind(file, reach.kind)
                && matches(file)
                && !is_evaluated()
                && !(reach.spares_units && above.any(is_other_unit))
        }
    }
}

#[derive(Default)]
pub(crate) struct Footprint {
    pub reads: Reads,
    pub blind_spots: Vec<BlindSpot>,
    pub gaps: Gaps,
    pub links: Links,
    /// What went wrong beyond the unit's own configuration.
    pub faults: Vec<Fault>,
    /// Some sensitive value is known.
    pub has_secret: bool,
    /// It has read a variable of the environment that is set, or a git-ignored file.
    pub has_foreign: bool,
}

/// Evaluates a unit's module, given the address of its state.
pub(crate) type Evaluate<'a> = &'a mut dyn FnMut(&mut Run, &Deployment, Option<&Address>) -> Evaluation;

impl Footprint {
    pub fn of(around: &Surroundings, unit: &Unit) -> Self {
        let (caches, masking) = (&around.session.caches.terraform, Masking::SensitiveAndEnvironment);
        Self::with(around, unit, &mut |run, deployment, _| {
            deployment.evaluate(run, caches, Detail::Settings, masking, &mut Applied)
        })
    }

    /// Calls `evaluate` for the unit as it is written. If that takes a default for something that a real run may be
    /// given, it is called again on an open run.
    pub fn with(around: &Surroundings, unit: &Unit, evaluate: Evaluate) -> Self {
        let (session, world) = (around.session, around.session.world);
        let mut footprint = Self { links: Links::new(world, unit), ..Self::default() };

        let mut run = Run::new(world);
        let deployment = Deployment::load(&mut run, unit);
        footprint.examine(&mut run, session, &deployment, evaluate);
        let mut module = run.finish();
        // Looking for variable files lists folders in which no other file matters.
        module.blind_spots.extend(gaps::of_root_module(&mut Run::new(world), session, &deployment));
        let stacks = around.stacks.of(&unit.dir);
        let mut record = unit.record.clone();
        record.extend(&module);
        footprint.gaps = Gaps::of(&record);
        footprint.faults = module.faults;
        footprint.blind_spots.extend(failures::spots(world, unit, &record));

        if record.assumes() {
            let mut run = Run::new(world);
            run.is_open = true;
            let unit = unit.reevaluate(&mut run, session, Mocks::Unknown);
            let deployment = Deployment::load(&mut run, &unit);
            footprint.examine(&mut run, session, &deployment, evaluate);
            footprint.links.add_possible(world, &unit);
            let open = run.finish();
            // The real run may never meet what fails only here.
            let failures = failures::spots(world, &unit, &open).into_iter();
            footprint.blind_spots.extend(failures.map(|spot| BlindSpot { cause: BlindSpotCause::Speculative, ..spot }));
            record.extend(&open);
        }
        for stack in stacks {
            footprint.gaps |= Gaps::of_spots(&stack.blind_spots);
            footprint.blind_spots.extend(stacks::spots(world, stack));
        }
        footprint.blind_spots.extend(failures::speculative(world, &record));
        footprint.reads = Reads::of(world, &around.stacks, &unit.dir, &record);
        footprint.finish(around, record)
    }

    fn examine(&mut self, run: &mut Run, session: &Session, deployment: &Deployment, evaluate: Evaluate) {
        let (caches, folder) = (&session.caches.terraform, deployment.folder());
        let address = state::comparable(run, caches, deployment);
        let evaluation = evaluate(run, deployment, address.as_ref());
        let variables = deployment.variables(run, caches);

        let terraform = deployment.unit.config().and_then(|config| config.terraform.as_ref());
        let hooks = terraform.iter().flat_map(|it| [&it.before_hooks, &it.after_hooks, &it.error_hooks]).flatten();
        for hook in hooks {
            let reach = folder.mentions(run, |it| it.command(&hook.fields));
            run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "hook").at(hook.span).reaching(reach));
        }
        if deployment.module_dir().is_none() {
            let reach = folder.mentions(run, |it| it.command(variables));
            run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "source").reaching(reach));
        }
        // Whatever passes a root module its values keeps them somewhere, perhaps in a form that we do not know.
        if matches!(deployment.unit.kind, UnitKind::Root)
            && !run.is_open
            && self.lacks_values(run, deployment, variables)
        {
            let reach = [Reach::own_folder(&deployment.unit.dir), Reach::anywhere(Kind::Variables).sparing_units()];
            self.blind_spots.push(BlindSpot::new(BlindSpotCause::Variables, "").reaching(reach));
        }

        let arguments =
            evaluation.instances.iter().map(|it| &it.arguments).chain(evaluation.unread.iter().map(|it| &it.arguments));
        let mut values = arguments.chain(evaluation.outputs.iter().map(|(_, value)| value)).chain([variables]);
        if values.any(|value| value.comes_from(OriginKind::Error)) {
            run.blind_spot(BlindSpot::new(BlindSpotCause::Speculative, ""));
        }
        let sources = evaluation.instances.iter().filter(|it| it.resource.mode == Mode::Data);
        let readers = sources.filter(|it| it.resource.kind == "terraform_remote_state");
        let read = readers.filter_map(|reader| state::read_by(run.world, deployment, &reader.arguments));
        self.links.add_states(address, read, run.is_open);
    }

    /// Whether a required variable has no value, and no variable file is at hand to give it one.
    fn lacks_values(&self, run: &Run, deployment: &Deployment, variables: &Value) -> bool {
        variables.comes_from(OriginKind::Input) && deployment.unchosen_files(&mut Run::new(run.world)).is_empty()
    }

    fn finish(mut self, around: &Surroundings, mut record: Record) -> Self {
        self.blind_spots.append(&mut record.blind_spots);
        self.has_secret = record.has_secret;
        let world = around.session.world;
        self.has_foreign = record.variables.iter().any(|name| world.setup.env.contains_key(name.as_str()))
            || record.files().any(|file| world.is_private(file));
        let mut seen = HashSet::default();
        self.blind_spots.retain(|spot| {
            (spot.cause.is_gap() || spot.cause.is_assumption() || !spot.reach.is_empty()) && seen.insert(spot.clone())
        });
        for spot in &mut self.blind_spots {
            candidates::widen(around, &self.reads, spot);
            let real: Vec<Reach> = spot.reach.iter().filter_map(|reach| behind_links(around, reach)).collect();
            spot.reach.extend(real);
            spot.reach.sort_unstable();
            spot.reach.dedup();
        }
        let units = self.reaches().filter(|reach| reach.kind == Kind::Unit).cloned().collect();
        self.links.unknown_dependencies = units;
        self
    }

    /// Whether changing, adding or deleting an absolute path could change the unit. A folder stands for all in it.
    pub fn includes(&self, around: &Surroundings, changed: &str, kind: Option<FileKind>) -> bool {
        let is_reached = |reach: &Reach| {
            let is_reached = around.in_reach(reach, &self.reads);
            match kind {
                Some(FileKind::Dir) => {
                    around.files_in(reach).any(|file| path::is_within(file, changed) && is_reached(file))
                }
                _ => is_reached(changed),
            }
        };
        self.reads.include(changed, kind) || self.reaches().any(is_reached)
    }

    pub fn reaches(&self) -> impl Iterator<Item = &Reach> {
        self.blind_spots.iter().flat_map(|spot| &spot.reach)
    }
}

/// The same reach where its files really are, if the way there leads through a link or a stack's copy.
fn behind_links(around: &Surroundings, reach: &Reach) -> Option<Reach> {
    let world = around.session.world;
    let known = if reach.pattern.contains('*') { reach.folder() } else { &reach.pattern };
    let (real, _) = Run::new(world).follow(known).ok()??;
    let real = world.files.path(real);
    (real != known && reach.kind != Kind::Unit)
        .then(|| Reach { pattern: [real, &reach.pattern[known.len()..]].concat().into(), ..reach.clone() })
}
