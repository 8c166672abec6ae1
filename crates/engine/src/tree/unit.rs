//! One unit's own configuration, without its module.

use std::sync::Arc;

use super::walk::{Form, Found, UnitKey};
use super::{Session, versions};
use crate::diagnostic::{FileId, Result, codes, fault};
use crate::limits::cost;
use crate::project::Layers;
use crate::terragrunt::{Config, File, Invocation, Mocks, Named, UNIT_FILES, config_name};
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
        let evaluate = |((mut run, found), file): ((Run, &&Found), _)| {
            let unit = Self::from_file(&mut run, session, found, file, mocks);
            Arc::new(Self { record: run.finish(), ..unit })
        };
        runs.into_iter().zip(found).zip(files).map(evaluate).collect()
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
        Self::from_file(run, session, found, file, mocks)
    }

    fn from_file(run: &mut Run, session: &Session, found: &Found, file: Option<Parsed>, mocks: Mocks) -> Self {
        let files = &session.world.files;
        let dir = files.path(found.id);
        let proceed = run.spend(cost::VISIT);
        let mut pinned = versions::of_folder(run, session, dir);
        pinned.has_terragrunt = file.is_some();
        run.adopt(pinned);
        let (file, kind) = match (file, found.form, &session.project.layers) {
            _ if run.recover(proceed).is_none() => (None, UnitKind::Terragrunt(Box::default())),
            (Some((id, file)), ..) => {
                let invocation = Invocation::new(&session.caches.terragrunt, mocks, dir);
                let reported = run.record.faults.capture();
                let mut config = invocation.unit(run, id, file.clone(), &mut |_, _| ());
                run.adopt(versions::under_config(run, &config));
                // The constraints are only known once the file is evaluated, and may change what it means.
                if !run.versions.agrees_with(&pinned, run.record.behaviours) {
                    run.record.faults.take(reported);
                    config = invocation.unit(run, id, file, &mut |_, _| ());
                }
                (Some(id), UnitKind::Terragrunt(config))
            }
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
