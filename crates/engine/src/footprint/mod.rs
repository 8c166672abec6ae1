//! The one record of all that a unit depends on: what it reads, what it might read, and the units that it is tied to.
//!
//! `diff`, snapshots, `atlantis`, `list` and `graph` all answer from it, so they cannot disagree.

mod bounds;
mod candidates;
mod code;
mod failures;
mod gaps;
mod links;
mod names;
mod outside;
mod reads;
mod stacks;
mod ties;
mod variable_files;

use std::sync::{Arc, OnceLock};

pub(crate) use bounds::Bounds;
pub(crate) use code::parse_code;
pub(crate) use gaps::Gaps;
pub(crate) use names::{Suspects, hide};
pub(crate) use reads::Reads;
pub(crate) use stacks::{Unlisted, unlisted};
pub(crate) use ties::{Links, Ties};

use crate::diagnostic::Fault;
use crate::hashing::HashSet;
use crate::reach::{BlindSpot, BlindSpotCause, Kind, Reach, is_code, is_variable_file};
use crate::sources::Lookup;
use crate::state::{self, Address};
use crate::terraform::{Detail, Evaluation, Mode};
use crate::terragrunt::Mocks;
use crate::tree::{Deployment, Session, Tree, Unit, UnitKind};
use crate::value::{Masking, OriginKind, Str, Value};
use crate::vfs::{FileKind, path};
use crate::world::{Record, Run, all_files};

/// What the footprints of one tree have in common.
pub(crate) struct Surroundings<'a> {
    pub session: &'a Session<'a>,
    pub tree: &'a Tree,
    pub bounds: &'a Bounds,
    stacks: reads::StackReads,
    submodules: Vec<Str>,
    files: OnceLock<Vec<Str>>,
    loose_files: OnceLock<variable_files::LooseFiles>,
}

impl<'a> Surroundings<'a> {
    pub fn new(session: &'a Session<'a>, tree: &'a Tree, bounds: &'a Bounds) -> Self {
        Self {
            session,
            tree,
            bounds,
            stacks: reads::StackReads::gather(session),
            submodules: crate::tree::submodules(&mut Run::new(session.world)),
            files: OnceLock::new(),
            loose_files: OnceLock::new(),
        }
    }

    fn files(&self) -> &[Str] {
        self.files.get_or_init(|| all_files(self.session.world))
    }

    /// The existing files that the pattern and the kind of a reach take in.
    pub fn files_in<'s>(&'s self, reach: &'s Reach) -> impl Iterator<Item = &'s Str> {
        let files = self.files();
        let (matches, start) = (reach.matcher(), files.partition_point(|file| file.as_str() < reach.prefix()));
        let near = files[start..].iter().take_while(|file| file.starts_with(reach.prefix()));
        near.filter(move |file| matches(file) && reach.wants(file, self.session.world.top()))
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
            let is_evaluated = || reach.kind == Kind::Data && is_code(file) && reads.files.contains(file);
            file.starts_with(reach.prefix())
                && reach.wants(file, self.session.world.top())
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
    /// The remote packages that it needs.
    pub packages: Vec<Arc<Lookup>>,
    /// What went wrong beyond the unit's own configuration.
    pub faults: Vec<Fault>,
    /// Some sensitive value is known.
    pub has_secret: bool,
    /// A sensitive variable waits for a value from the command line.
    pub awaits_secret: bool,
    /// It has read a variable of the environment that is set, or a git-ignored file.
    pub has_foreign: bool,
    /// Its reads alone, to tell when it no longer holds.
    record: Record,
    /// Some reach is made from the paths that are written in configuration and exist. No record tells when that changes.
    has_guesses: bool,
}

/// Evaluates a unit's module, given the address of its state. None if it has noted all that the module may open instead.
pub(crate) type Evaluate<'a> = &'a mut dyn FnMut(&mut Run, &Deployment, Option<&Address>) -> Option<Arc<Evaluation>>;

impl Footprint {
    pub fn of(around: &Surroundings, unit: &Unit) -> Self {
        Self::with(around, unit, &mut |run, deployment, _| {
            Some(deployment.model(run, around.session, Detail::Reach, Masking::SensitiveAndEnvironment))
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
        let mut aside = Run::new(world);
        aside.loose_files = around.loose_files_for(&deployment, &mut footprint.record.reads);
        module.blind_spots.extend(gaps::of_root_module(&mut aside, session, &deployment));
        footprint.blind_spots.extend(around.unnamed_files(&mut aside, &deployment));
        let stacks = around.stacks.of(&unit.dir);
        let mut record = unit.record.clone();
        record.extend(&module);
        footprint.gaps = Gaps::of(&record);
        footprint.faults = module.faults.into_vec();
        footprint.blind_spots.extend(failures::spots(world, unit, &record));

        if record.assumes() {
            let mut run = Run::new(world);
            (run.is_open, run.loose_files) = (true, aside.loose_files);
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
        let is_failure = |spot: &BlindSpot| spot.cause != BlindSpotCause::Variables && !spot.reach.is_empty();
        footprint.has_guesses = footprint.blind_spots.iter().any(is_failure);
        footprint.links.add_dependencies(world, record.output_sources.iter());
        footprint.reads = Reads::of(world, &around.stacks, &unit.dir, &record);
        footprint.finish(around, record)
    }

    fn examine(&mut self, run: &mut Run, session: &Session, deployment: &Deployment, evaluate: Evaluate) {
        let (caches, folder) = (&session.caches.terraform, deployment.folder());
        let address = state::comparable(run, caches, deployment);
        let evaluation = evaluate(run, deployment, address.as_ref());
        evaluation.iter().for_each(|evaluation| deployment.report_refusals(run, evaluation));

        let terraform = deployment.unit.config().and_then(|config| config.terraform.as_ref());
        let hooks = terraform.iter().flat_map(|it| [&it.before_hooks, &it.after_hooks, &it.error_hooks]).flatten();
        for hook in hooks {
            let reach = folder.mentions(run, |it| it.command(&hook.fields));
            run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "hook").at(hook.span).reaching(reach));
        }
        // A variable file that is loaded counts by its values, and one for another command by its text.
        for block in terraform.iter().flat_map(|it| &it.extra_arguments) {
            let is_loaded =
                |file: &str| run.record.files().any(|it| run.world.files.path(it) == file) && is_variable_file(file);
            let aside = &mut Run::new(run.world);
            let named = folder.mentions(aside, |it| it.command(&block.fields));
            self.record.reads.append(&mut aside.record.reads);
            let named =
                named.into_iter().filter(|it| !it.spares_units && !it.pattern.contains('*') && !is_loaded(&it.pattern));
            let reach: Vec<Reach> =
                named.map(|it| if is_code(&it.pattern) { Reach { kind: Kind::Code, ..it } } else { it }).collect();
            run.blind_spot(
                BlindSpot::new(BlindSpotCause::OpenedFiles, "extra_arguments").at(block.span).reaching(reach),
            );
        }
        let Some(evaluation) = evaluation else { return self.links.add_states(address, [].into_iter(), run.is_open) };
        let variables = deployment.variables(run, caches);
        if deployment.module_dir().is_none() {
            let mut reach = folder.mentions(run, |it| it.command(variables));
            // What an override file does is not known without the module.
            reach.push(Reach::new(path::child(&deployment.unit.dir, "*override*"), Kind::Module).sparing_units());
            run.blind_spot(BlindSpot::new(BlindSpotCause::OpenedFiles, "source").reaching(reach));
        }
        // Whatever passes a root module its values keeps them somewhere, perhaps in a form that we do not know.
        if matches!(deployment.unit.kind, UnitKind::Root)
            && !run.is_open
            && self.lacks_values(run, deployment, variables)
        {
            let reach =
                [Reach::own_folder(&deployment.unit.dir), Reach::new("*.tfvars*", Kind::Variables).sparing_units()];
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
        let aside = &mut run.aside();
        variables.comes_from(OriginKind::Input)
            && !deployment.names_var_files(aside)
            && deployment.unchosen_files(aside).is_empty()
    }

    fn finish(mut self, around: &Surroundings, mut record: Record) -> Self {
        self.blind_spots.append(&mut record.blind_spots);
        (self.has_secret, self.awaits_secret) = (record.has_secret, record.awaits_secret);
        self.packages = std::mem::take(&mut record.packages);
        let world = around.session.world;
        self.has_foreign = record.variables.iter().any(|name| world.setup.env.contains_key(name.as_str()))
            || !world.setup.vars.is_empty()
            || record.files().any(|file| world.is_private(file));
        let mut seen = HashSet::default();
        self.blind_spots.retain(|spot| {
            (spot.cause.is_gap() || spot.cause.is_assumption() || !spot.reach.is_empty()) && seen.insert(spot.clone())
        });
        let aside = &mut Run::new(world);
        for spot in &mut self.blind_spots {
            self.has_guesses |= candidates::widen(around, &self.reads, spot);
            let real: Vec<Reach> = spot.reach.iter().flat_map(|reach| links::behind(aside, reach)).collect();
            spot.reach.extend(real);
            spot.reach.sort_unstable();
            spot.reach.dedup();
        }
        let asked = || record.reads.iter().map(|read| world.files.path(read.id()));
        let submodules = around.submodules.iter().filter(|dir| asked().any(|file| path::is_within(file, dir)));
        self.reads.ways.extend(submodules.cloned());
        let units = self.reaches().filter(|reach| reach.kind == Kind::Unit).cloned().collect();
        self.links.unknown_dependencies = units;
        record.reads.extend(self.record.reads.iter().chain(&aside.record.reads));
        self.record = record.reads_alone();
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
