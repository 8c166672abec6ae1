//! The stages in which Terragrunt evaluates a file together with those that it includes.

use std::sync::Arc;

use super::config::{Config, Dependency, Named};
use super::decode::Decoder;
use super::exposed::Exposed;
use super::file::File;
use super::include::{self, Include};
use super::json_pass::through_json;
use super::merge::{Merger, Strategy};
use super::scope::{FileScope, LocalValues};
use super::stack::Autoinclude;
use super::{Invocation, dependency, feature, schema};
use crate::diagnostic::{Anchor, Capture, FileId, Result, codes};
use crate::eval::{Scope, evaluate_attribute};
use crate::syntax::Body;
use crate::value::{OriginKind, Str, Value};
use crate::versions::Behaviour;
use crate::vfs::path;
use crate::world::Run;

/// One file on its way through the stages.
struct Layer<'a> {
    file: &'a File,
    /// The scope as it is before the stages add to it.
    bare: FileScope<'a>,
    flags: Vec<Named>,
    /// The flags that it sees, if those are more than its own. Of two with one name the later counts.
    inherited_flags: Vec<Named>,
    feature: Option<Value>,
    local: Option<Value>,
    dependency: Vec<Dependency>,
    /// What an exposed include shows before the dependencies are known: all of it, unless it has some of its own.
    early: Option<Box<Config>>,
}

impl<'a> Layer<'a> {
    fn new(run: &mut Run, file: &'a File, bare: FileScope<'a>) -> Self {
        let flags =
            Decoder { run, scope: &bare, anchor: file.anchor() }.all_named(&file.body, "feature", &schema::FEATURE);
        let local = if let LocalValues::Done(local) = bare.local { local.cloned() } else { None };
        Self {
            file,
            bare,
            flags,
            inherited_flags: Vec::new(),
            feature: None,
            local,
            dependency: Vec::new(),
            early: None,
        }
    }

    fn scope<'s>(&'s self, include: Option<&'s Exposed<'s>>, dependency: Option<&'s Value>) -> FileScope<'s> {
        FileScope {
            local: LocalValues::Done(self.local.as_ref()),
            feature: self.feature.as_ref(),
            include,
            dependency,
            ..self.bare
        }
    }

    /// Features, locals and `dependency` blocks.
    fn evaluate_head(&mut self, run: &mut Run, fed_back: &'a [(Str, Value)], include: Option<&Exposed>) {
        if self.bare.invocation.fed_back.len() < fed_back.len() && self.file.locals.use_features() {
            // Terragrunt evaluates the locals once to find the defaults, when a file still sees only its own flags.
            self.feature = feature::variable(run, &self.flags, &[]);
            self.file.locals.evaluate(run, &self.scope(include, None), self.file.anchor());
        }
        self.bare.invocation.fed_back = fed_back;
        let flags = if self.inherited_flags.is_empty() { &self.flags } else { &self.inherited_flags };
        self.feature = feature::variable(run, flags, fed_back);
        let local = self.file.locals.evaluate(run, &self.scope(include, None), self.file.anchor());
        self.local = local.or(self.local.take());
        self.dependency = dependency_blocks(run, &self.scope(include, None), self.file.anchor(), &self.file.body);
    }

    /// Adds the file's locals, features and dependencies.
    fn add_head(&self, run: &mut Run, config: &mut Config) {
        config.locals = self.local.as_ref().map(|local| through_json(run, local));
        config.feature.clone_from(&self.flags);
        config.dependency.clone_from(&self.dependency);
    }

    fn head(&self, run: &mut Run) -> Box<Config> {
        let mut config = Box::default();
        self.add_head(run, &mut config);
        config
    }

    fn decode(
        &mut self,
        run: &mut Run,
        include: Option<&Exposed>,
        dependency: Option<&Value>,
        blocks: &[Dependency],
    ) -> Box<Config> {
        self.early.take().filter(|_| !self.file.has_dependencies()).unwrap_or_else(|| {
            let scope = FileScope { dependencies: blocks, ..self.scope(include, dependency) };
            let mut config = Decoder { run, scope: &scope, anchor: self.file.anchor() }.config(&self.file.body);
            self.add_head(run, &mut config);
            config
        })
    }
}

fn dependency_blocks(run: &mut Run, scope: &dyn Scope, anchor: Anchor, body: &Body) -> Vec<Dependency> {
    let blocks = Decoder { run, scope, anchor }.all_named(body, "dependency", &schema::DEPENDENCY);
    blocks.into_iter().map(|block| Dependency { block, target: None, outputs: None }).collect()
}

/// Folds `own` with each merged include's part, from the last include to the first.
fn fold<T>(run: &mut Run, includes: &[Include], parts: Vec<T>, own: T, merge: impl Fn(&mut Merger, T, T) -> T) -> T {
    let merged = includes.iter().zip(parts).rev().filter(|(include, _)| include.strategy != Strategy::NoMerge);
    merged.fold(own, |child, (include, parent)| {
        merge(&mut Merger { run, deep: include.strategy == Strategy::Deep }, parent, child)
    })
}

/// Why a file is evaluated.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// It is a unit's, with what its autoinclude comes to.
    Unit(Option<&'a Config>),
    Read,
    /// It is an `autoinclude` block, whose own expressions see the stack's scope.
    Declared(&'a FileScope<'a>),
}

/// A look at the unit's own scope once everything in it is defined.
type Inspect<'a> = &'a mut dyn FnMut(&mut Run, &dyn Scope);

impl Invocation<'_> {
    /// The merged configuration of the unit whose file is `id`, as [`File::load_for_one`] gave it. Faults are reported,
    /// and the rest goes on. `inspect` is called with the scope of the unit's `inputs`.
    pub fn unit(self, run: &mut Run, id: FileId, file: Result<Arc<File>>, inspect: Inspect) -> Box<Config> {
        let path = run.world.files.path(id);
        let config = file.and_then(|file| {
            let autoinclude = Autoinclude::of_unit(run, self)?;
            Ok(self.evaluate(run, path, &file, Purpose::Unit(autoinclude.as_deref()), inspect))
        });
        config.unwrap_or_else(|fault| {
            let fault = fault.at(Anchor::File(id).span(Default::default()));
            run.report(fault.clone());
            Box::new(Config {
                is_partial: true,
                early_fault: Some(fault),
                inputs: Some(Value::failed()),
                ..Config::default()
            })
        })
    }

    /// The result of `read_terragrunt_config` for a unit-like file.
    pub(super) fn read(self, run: &mut Run, path: &str) -> Result<Value> {
        run.strictly(|run| self.read_in_part(run, path))
    }

    /// As [`Self::read`], but errors are reported and the rest of the file keeps its value.
    pub(super) fn read_in_part(self, run: &mut Run, path: &str) -> Result<Value> {
        const STEPS_FOR_A_FILE: u64 = 128;
        run.spend(STEPS_FOR_A_FILE)?;
        let file = File::load(run, self.caches, path)?;
        Ok(self.evaluate(run, path, &file, Purpose::Read, &mut |_, _| ()).to_value_with_outputs())
    }

    pub(super) fn evaluate(
        self,
        run: &mut Run,
        path: &str,
        file: &File,
        purpose: Purpose,
        inspect: Inspect,
    ) -> Box<Config> {
        let first_fault = run.record.faults.capture();
        let bare = FileScope { legacy: file.legacy_variables.is_some(), ..FileScope::new(self, path) };
        let written_in = if let Purpose::Declared(scope) = purpose { Some(*scope) } else { None };
        let (includes, complete) = include::load_all(run, &written_in.unwrap_or(bare), file, path::dir(path));
        let files = includes.iter().map(|include| &*include.file).chain([file]);
        files.flat_map(File::syntax_errors).for_each(|fault| run.report(fault.clone()));
        let fed_back;
        let mut own = Layer::new(run, file, written_in.unwrap_or(FileScope { includes: &includes, ..bare }));
        let mut layers: Vec<Layer> = (includes.iter())
            .map(|include| {
                let scope = FileScope { file_path: &include.path, includes: std::slice::from_ref(include), ..bare };
                Layer::new(run, &include.file, scope)
            })
            .collect();

        let flags = layers.iter().map(|layer| layer.flags.clone()).collect();
        let flags =
            fold(run, &includes, flags, own.flags.clone(), |merger, parent, child| merger.features(parent, child));
        let is_typed = !flags.is_empty() && run.has(Behaviour::TypedFeatures);
        let feeds_back = !is_typed && matches!(purpose, Purpose::Unit(_)) && run.world.setup.command != "render";
        if is_typed {
            own.inherited_flags.clone_from(&flags);
            // Older versions let an included file see the unit's flags, so that is accepted.
            if run.may_lack(Behaviour::TypedFeatures) {
                layers.iter_mut().for_each(|layer| layer.inherited_flags = [&flags[..], &layer.flags].concat());
            }
        }
        fed_back = if feeds_back { feature::fed_back(run, &flags) } else { self.fed_back.to_vec() };

        layers.iter_mut().for_each(|layer| layer.evaluate_head(run, &fed_back, None));
        let waits_for_outputs =
            complete && includes.iter().any(|include| include.expose && include.file.has_dependencies());
        for (layer, _) in layers.iter_mut().zip(&includes).filter(|(_, include)| complete && include.expose) {
            layer.early =
                Some(if layer.file.has_dependencies() { layer.head(run) } else { layer.decode(run, None, None, &[]) });
        }
        let include = Exposed::new(&includes, complete, layers.iter().map(|layer| layer.early.as_deref()), None);
        own.evaluate_head(run, &fed_back, include.as_ref());
        let errors = run.record.faults.since(first_fault).iter().filter(|fault| fault.is_error());
        let early_fault = errors.min_by_key(|fault| !fault.leaves_gap).cloned();

        // An autoinclude is merged into the unit before any include is.
        let autoinclude = if let Purpose::Unit(autoinclude) = purpose { autoinclude } else { None };
        let added = autoinclude.map(|config| config.dependency.clone()).unwrap_or_default();
        let own_blocks = Merger { run, deep: false }.dependencies(own.dependency.clone(), added);
        let blocks = layers.iter().map(|layer| layer.dependency.clone()).collect();
        let mut dependencies =
            fold(run, &includes, blocks, own_blocks, |merger, parent, child| merger.dependencies(parent, child));
        let dependency = dependency::resolve_all(run, &mut dependencies, bare.config_dir, self);
        // A missing include may have declared any dependency.
        let dependency = if complete { dependency } else { Some(Value::failed()) };

        let parents: Vec<Box<Config>> =
            layers.iter_mut().map(|layer| layer.decode(run, None, dependency.as_ref(), &dependencies)).collect();
        let resolved = waits_for_outputs.then_some(&dependencies[..]);
        let include = Exposed::new(&includes, complete, parents.iter().map(|it| Some(&**it)), resolved);
        let reported = run.record.faults.capture();
        let mut config = own.decode(run, include.as_ref(), dependency.as_ref(), &dependencies);
        if let Some(autoinclude) = autoinclude {
            config = overridden(run, config, autoinclude.clone().into(), reported);
        }
        inspect(run, &FileScope { dependencies: &dependencies, ..own.scope(include.as_ref(), dependency.as_ref()) });

        let (own_paths, own_exclude) = (config.dependencies.clone().filter(|_| bare.legacy), config.exclude.clone());
        config = fold(run, &includes, parents, config, |merger, parent, child| merger.configs(parent, child));
        // The unit's own `exclude` is never merged.
        config.exclude = own_exclude.or(config.exclude.take());
        if let Some(variables) = &file.legacy_variables {
            // Terragrunt 0.18 let a child's dependencies replace its parent's.
            config.dependencies = own_paths.or(config.dependencies.take());
            config.inputs = legacy_inputs(run, &bare, file, variables);
        }
        dependency::check_paths(run, config.dependencies.as_deref().unwrap_or_default(), bare.config_dir);
        includes.iter().map(|include| &*include.file).chain([file]).for_each(|file| file.report_faults(run));
        config.includes.splice(..0, includes.iter().map(|include| include.file.id));
        config.is_partial |= !complete;
        let is_for_atlantis = |locals: &&Value| locals.entries().any(|(name, _)| name.contains("atlantis"));
        let locals = layers.iter().flat_map(|layer| &layer.local);
        config.atlantis_locals = locals.filter(is_for_atlantis).cloned().collect();
        (config.dependency, config.early_fault) = (dependencies, early_fault);
        config
    }
}

/// A unit's own configuration under its autoinclude. `reported` has the faults of decoding it.
fn overridden(run: &mut Run, own: Box<Config>, autoinclude: Box<Config>, reported: Capture) -> Box<Config> {
    let has_failed = |config: &Config| config.to_value().comes_from(OriginKind::Error);
    let (locals, failed) = (own.locals.clone(), !run.record.faults.since(reported).is_empty() && has_failed(&own));
    let mut merged = Merger { run, deep: false }.configs(own, autoinclude);
    merged.locals = locals;
    if failed && !has_failed(&merged) && run.may_have(Behaviour::OverriddenInputs) {
        run.record.faults.settle(reported, |fault| (!fault.is(&codes::INVALID_VALUE)).then_some(fault));
    }
    merged
}

fn legacy_inputs(run: &mut Run, scope: &FileScope, file: &File, variables: &Body) -> Option<Value> {
    let inputs = variables
        .attributes
        .iter()
        .map(|each| (each.name.clone(), evaluate_attribute(run, scope, file.anchor(), each)));
    (!variables.attributes.is_empty()).then(|| Value::object(inputs.collect()))
}
