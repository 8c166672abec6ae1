//! One unit's own configuration, without its module.

use std::sync::Arc;

use super::walk::{Form, Found, UnitKey};
use super::{Session, versions};
use crate::diagnostic::{Capture, FileId, Result, codes, fault};
use crate::limits::cost;
use crate::project::Layers;
use crate::terragrunt::{Config, File, Invocation, Mocks, Named, UNIT_FILES, UnitFile, config_name, evaluate_units};
use crate::value::{Str, Value};
use crate::versions::Versions;
use crate::vfs::{FileKind, path};
use crate::world::{Environment, Record, Run};

pub(crate) struct Unit {
    /// Its name in answers: its folder, and after an `@` its environment if the folder has several.
    pub path: String,
    pub dir: Str,
    /// The id of `dir`.
    pub id: FileId,
    /// The file that makes it a unit; a root module has none.
    pub file: Option<FileId>,
    pub kind: UnitKind,
    /// The folders named by its enabled `dependency` blocks and by `dependencies`.
    pub needs: Vec<FileId>,
    /// As all but its module has them.
    pub versions: Versions,
    pub record: Record,
    pub environment: Option<Arc<Environment>>,
    pub(super) found: Found,
    /// No cancellation came before its end.
    pub is_finished: bool,
}

pub(crate) enum UnitKind {
    Terragrunt(Box<Config>),
    /// A plain root module.
    Root,
    Layered(Layered),
}

/// A unit that the project's `layers` block describes.
#[derive(Default)]
pub(crate) struct Layered {
    /// Absolute and existing, weakest first.
    pub var_files: Vec<String>,
    /// The absolute folder of its module.
    pub source: Option<String>,
    /// Named for the backend's type.
    pub backend: Option<Named>,
}

impl Unit {
    pub fn config(&self) -> Option<&Config> {
        if let UnitKind::Terragrunt(config) = &self.kind { Some(config) } else { None }
    }

    pub fn key(&self) -> UnitKey {
        self.found.key()
    }

    pub fn environment_name(&self) -> Option<&Str> {
        self.environment.as_ref().map(|environment| &environment.name)
    }

    /// Makes `run` one in this unit's environment.
    pub fn enter(&self, run: &mut Run) {
        run.environment.clone_from(&self.environment);
    }

    /// Whether both are sound Terragrunt units with the same includes, source and dependencies, so that one can take
    /// the other's place without any effect on other units.
    pub(super) fn has_ties_of(&self, other: &Self) -> bool {
        fn targets(config: &Config) -> impl Iterator<Item = &Option<Str>> {
            config.dependency.iter().map(|each| &each.target)
        }
        self.config().zip(other.config()).is_some_and(|(own, others)| {
            !(self.record.has_errors() || other.record.has_errors())
                && (&self.needs, &own.includes, &own.source) == (&other.needs, &others.includes, &others.source)
                && !(own.never_runs(&self.versions, false) || others.never_runs(&other.versions, false))
                && targets(own).eq(targets(others))
        })
    }

    /// Reads all, then parses all, then evaluates all.
    pub(super) fn evaluate_all(session: &Session, found: &[&Found], mocks: Mocks) -> Vec<Arc<Self>> {
        let mut runs: Vec<Run> = found.iter().map(|_| Run::new(session.world)).collect();
        runs.iter_mut().zip(found).for_each(|(run, found)| enter_environment(run, session, found));
        let is_wanted = !session.world.is_cancelled();
        let ids: Vec<_> =
            runs.iter().zip(found).map(|(run, found)| own_file(run, found).filter(|_| is_wanted)).collect();
        for (run, id) in runs.iter_mut().zip(&ids) {
            _ = id.map(|id| run.read_id(id));
        }
        let files: Vec<_> = runs.iter_mut().zip(ids).map(|(run, id)| parse(run, session, id)).collect();
        let begin = |((run, found), file): ((&mut Run, &&Found), _)| Begun::new(run, session, found, file, mocks);
        let begun: Vec<Begun> = runs.iter_mut().zip(found).zip(files).map(begin).collect();

        let mut files: Vec<UnitFile> = runs.iter_mut().zip(&begun).filter_map(|(run, it)| it.unit_file(run)).collect();
        let mut configs = evaluate_units(&mut files).into_iter();
        let finish = |(run, begun): (&mut Run, &Begun)| {
            let config = begun.file.as_ref().and_then(|_| configs.next());
            let mut unit = Self::new(run, session, begun, config);
            unit.record = run.take_record();
            Arc::new(unit)
        };
        runs.iter_mut().zip(&begun).map(finish).collect()
    }

    /// The unit evaluated again on `run`, which may be tracing. Its record is left on the run.
    pub fn reevaluate(&self, run: &mut Run, session: &Session, mocks: Mocks) -> Self {
        Self::evaluate_in(run, session, &self.found, mocks)
    }

    /// As [`Self::reevaluate`], in a session whose files are the same but where the unit's folder is `dir`.
    pub fn evaluate_at(&self, run: &mut Run, session: &Session, dir: &str, mocks: Mocks) -> Self {
        Self::evaluate_in(run, session, &Found { id: session.world.files.id(dir), ..self.found }, mocks)
    }

    fn evaluate_in(run: &mut Run, session: &Session, found: &Found, mocks: Mocks) -> Self {
        enter_environment(run, session, found);
        let file = parse(run, session, own_file(run, found));
        let begun = Begun::new(run, session, found, file, mocks);
        let config = begun.evaluate(run);
        Self::new(run, session, &begun, config)
    }

    /// `config` is what the unit's Terragrunt file has come to.
    fn new(run: &mut Run, session: &Session, begun: &Begun, mut config: Option<Box<Config>>) -> Self {
        let (files, found) = (&session.world.files, &begun.found);
        let dir = files.path(found.id);
        if let Some(first) = &config {
            run.adopt(versions::under_config(run, first));
            // The constraints are only known once the file is evaluated, and may change what it means.
            if !run.versions.agrees_with(&begun.pinned, run.record.behaviours) {
                run.record.faults.take(begun.reported);
                config = begun.evaluate(run);
            }
        }
        let (file, kind) = match (begun.file.as_ref().zip(config), found.form, &session.project.layers) {
            _ if begun.is_stopped => (None, UnitKind::Terragrunt(Box::default())),
            (Some(((id, _), config)), ..) => (Some(*id), UnitKind::Terragrunt(config)),
            (_, Form::Layered, Some(layers)) => (
                Some(files.id(&path::child(dir, &layers.unit_file))),
                UnitKind::Layered(layered(run, session, layers, dir)),
            ),
            _ => (None, UnitKind::Root),
        };
        let mut needs = Vec::new();
        if let UnitKind::Terragrunt(config) = &kind {
            needs.extend(config.dependency.iter().filter_map(|each| Some(files.id(path::dir(each.target.as_ref()?)))));
            let listed = config.dependencies.iter().flatten().filter_map(Value::as_text);
            needs.extend(listed.map(|written| files.id(&path::resolve(dir, written))));
        }
        let (mut path, environment) = (session.world.display(dir), run.environment.clone());
        if let Some(environment) = environment.as_ref().filter(|_| session.project.environments_of(dir).len() > 1) {
            path = format!("{path}@{}", environment.name);
        }
        let (dir, id, record) = (dir.clone(), found.id, Record::default());
        Self {
            path,
            dir,
            id,
            file,
            kind,
            needs,
            versions: run.versions,
            record,
            environment,
            found: *found,
            is_finished: !session.world.is_halted(),
        }
    }
}

/// A unit's Terragrunt file, and what it holds.
type Parsed = (FileId, Result<Arc<File>>);

/// A unit whose versions are known, as far as the files around it pin them.
struct Begun<'a> {
    found: Found,
    invocation: Invocation<'a>,
    /// None also if the run may not go on.
    file: Option<Parsed>,
    is_stopped: bool,
    pinned: Versions,
    reported: Capture,
}

impl<'a> Begun<'a> {
    fn new(run: &mut Run, session: &Session<'a>, found: &Found, file: Option<Parsed>, mocks: Mocks) -> Self {
        let dir = session.world.files.path(found.id);
        let proceed = run.spend(cost::VISIT);
        let mut pinned = versions::of_folder(run, session, dir);
        pinned.has_terragrunt = file.is_some();
        run.adopt(pinned);
        let is_stopped = run.recover(proceed).is_none();
        let (invocation, file) =
            (Invocation::new(&session.caches.terragrunt, mocks, dir), file.filter(|_| !is_stopped));
        Self { found: *found, invocation, file, is_stopped, pinned, reported: run.record.faults.capture() }
    }

    fn unit_file<'r, 'w>(&'r self, run: &'r mut Run<'w>) -> Option<UnitFile<'r, 'w>> {
        self.file.as_ref().map(|(id, file)| UnitFile { run, invocation: self.invocation, id: *id, file })
    }

    fn evaluate(&self, run: &mut Run) -> Option<Box<Config>> {
        self.file.as_ref().map(|(id, file)| self.invocation.unit(run, *id, file.clone(), &mut |_, _| ()))
    }
}

fn enter_environment(run: &mut Run, session: &Session, found: &Found) {
    let dir = session.world.files.path(found.id);
    run.environment = found.environment.map(|index| Arc::new(session.project.environment(run, index, dir)));
}

fn own_file(run: &Run, found: &Found) -> Option<FileId> {
    let name = match found.form {
        Form::Terragrunt(name) => name.into(),
        Form::Renamed => config_name(run).unwrap_or(UNIT_FILES[1].into()),
        Form::Layered | Form::Root => return None,
    };
    Some(run.world.files.id(&path::child(run.world.files.path(found.id), &name)))
}

fn parse(run: &mut Run, session: &Session, file: Option<FileId>) -> Option<Parsed> {
    file.map(|id| (id, File::load_for_one(run, &session.caches.terragrunt, id)))
}

fn layered(run: &mut Run, session: &Session, layers: &Layers, dir: &str) -> Layered {
    let project = session.project;
    run.record.reads.extend(&project.record.reads);
    let mut levels: Vec<&str> = path::ancestors(dir).take_while(|level| path::is_within(level, &project.dir)).collect();
    levels.reverse();
    let shared =
        levels.into_iter().flat_map(|level| layers.each_level.iter().map(move |name| path::resolve(level, name)));
    let mut var_files: Vec<String> =
        shared.filter(|file| run.kind(file).is_ok_and(|kind| kind == Some(FileKind::File))).collect();
    var_files.push(path::child(dir, &layers.unit_file));

    let names = layers.names(project, dir);
    let source = layers.source.as_ref().and_then(|attribute| {
        let source = project.attribute(run, &names, attribute);
        if source.as_text().is_none() && !source.is_unknown() {
            run.report(fault!(codes::INVALID_VALUE, "`source` must be a string").at(source.site()));
        }
        source.as_text().map(|text| path::resolve(&project.dir, text))
    });
    let backend = layers.backend.as_ref().map(|block| {
        let span = project.anchor.span(block.range);
        Named { name: block.labels[0].clone(), span, fields: project.object(run, &names, &block.body).with_site(span) }
    });
    Layered { var_files, source, backend }
}
