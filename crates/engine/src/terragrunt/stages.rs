//! The stages in which Terragrunt evaluates a file together with those that it includes.

use std::cell::OnceCell;
use std::mem::take;

use super::config::{Config, Dependency};
use super::exposed::Exposed;
use super::file::File;
use super::include::{self, Include};
use super::layer::Layer;
use super::merge::{Merger, Strategy};
use super::scope::FileScope;
use super::{Invocation, dependency, feature};
use crate::diagnostic::{Capture, Fault, codes};
use crate::eval::{Scope, evaluate_attribute};
use crate::syntax::Body;
use crate::value::{OriginKind, Str, Value};
use crate::versions::Behaviour;
use crate::world::Run;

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
pub(super) type Inspect<'a> = &'a mut dyn FnMut(&mut Run, &dyn Scope);

/// A file whose includes have been found.
pub(super) struct Loaded<'a> {
    file: &'a File,
    purpose: Purpose<'a>,
    bare: FileScope<'a>,
    includes: Vec<Include>,
    /// No include has failed.
    is_complete: bool,
    first_fault: Capture,
    fed_back: OnceCell<Vec<(Str, Value)>>,
}

/// What the stages so far have made of a [`Loaded`] file.
pub(super) struct Stages<'a> {
    loaded: &'a Loaded<'a>,
    fed_back: &'a [(Str, Value)],
    own: Layer<'a>,
    /// One for each include.
    layers: Vec<Layer<'a>>,
    early_fault: Option<Fault>,
    dependencies: Vec<Dependency>,
    /// The variable of that name.
    dependency: Option<Value>,
    /// What each of `layers` comes to.
    #[expect(clippy::vec_box, reason = "a configuration is large, and is moved several times")]
    parents: Vec<Box<Config>>,
}

impl<'a> Loaded<'a> {
    pub fn new(run: &mut Run, invocation: Invocation<'a>, path: &'a str, file: &'a File, purpose: Purpose<'a>) -> Self {
        let first_fault = run.record.faults.capture();
        let bare = FileScope { legacy: file.legacy_variables.is_some(), ..FileScope::new(invocation, path) };
        let written_in = if let Purpose::Declared(scope) = purpose { scope } else { &bare };
        let (includes, is_complete) = include::load_all(run, written_in, file, bare.config_dir);
        let loaded = Self { file, purpose, bare, includes, is_complete, first_fault, fed_back: OnceCell::new() };
        loaded.files().flat_map(File::syntax_errors).for_each(|fault| run.report(fault.clone()));
        loaded
    }

    fn files(&self) -> impl Iterator<Item = &File> {
        self.includes.iter().map(|include| &*include.file).chain([self.file])
    }

    fn autoinclude(&self) -> Option<&'a Config> {
        if let Purpose::Unit(autoinclude) = self.purpose { autoinclude } else { None }
    }

    /// The first stage: the feature flags.
    pub fn start(&self, run: &mut Run) -> Stages<'_> {
        let Self { file, purpose, bare, includes, .. } = self;
        let scope = if let Purpose::Declared(scope) = purpose { **scope } else { FileScope { includes, ..*bare } };
        let mut own = Layer::new(run, file, scope);
        let mut layers: Vec<Layer> = (includes.iter())
            .map(|include| {
                let scope = FileScope { file_path: &include.path, includes: std::slice::from_ref(include), ..*bare };
                Layer::new(run, &include.file, scope)
            })
            .collect();

        let flags = layers.iter().map(|layer| layer.flags.clone());
        let flags =
            fold(run, includes, flags, own.flags.clone(), |merger, parent, child| merger.features(parent, child));
        let is_typed = !flags.is_empty() && run.has(Behaviour::TypedFeatures);
        let feeds_back = !is_typed && matches!(purpose, Purpose::Unit(_)) && run.world.setup.command != "render";
        if is_typed {
            own.inherited_flags.clone_from(&flags);
            // Older versions let an included file see the unit's flags, so that is accepted.
            if run.may_lack(Behaviour::TypedFeatures) {
                layers.iter_mut().for_each(|layer| layer.inherited_flags = [&flags[..], &layer.flags].concat());
            }
        }
        let fed_back = match feeds_back {
            true => self.fed_back.get_or_init(|| feature::fed_back(run, &flags)),
            false => bare.invocation.fed_back,
        };
        let (early_fault, dependencies, dependency, parents) = Default::default();
        Stages { loaded: self, fed_back, own, layers, early_fault, dependencies, dependency, parents }
    }
}

impl Stages<'_> {
    /// Those between [`Loaded::start`] and [`Self::decode`].
    pub const MIDDLE: [fn(&mut Self, &mut Run); 4] =
        [Self::heads_of_includes, Self::expose, Self::own_head_and_dependencies, Self::decode_includes];

    fn heads_of_includes(&mut self, run: &mut Run) {
        self.layers.iter_mut().for_each(|layer| layer.evaluate_head(run, self.fed_back, None));
    }

    fn expose(&mut self, run: &mut Run) {
        let Loaded { includes, is_complete, .. } = self.loaded;
        for (layer, _) in self.layers.iter_mut().zip(includes).filter(|(_, include)| *is_complete && include.expose) {
            layer.early =
                Some(if layer.file.has_dependencies() { layer.head(run) } else { layer.decode(run, None, None, &[]) });
        }
    }

    fn own_head_and_dependencies(&mut self, run: &mut Run) {
        let Loaded { includes, is_complete, bare, first_fault, .. } = self.loaded;
        let exposed = Exposed::new(includes, *is_complete, self.layers.iter().map(|it| it.early.as_deref()), None);
        self.own.evaluate_head(run, self.fed_back, exposed.as_ref());
        let errors = run.record.faults.since(*first_fault).iter().filter(|fault| fault.is_error());
        self.early_fault = errors.min_by_key(|fault| !fault.leaves_gap).cloned();

        // An autoinclude is merged into the unit before any include is.
        let added = self.loaded.autoinclude().map(|config| config.dependency.clone()).unwrap_or_default();
        let own = Merger { run, deep: false }.dependencies(self.own.dependency.clone(), added);
        let blocks = self.layers.iter().map(|layer| layer.dependency.clone());
        self.dependencies =
            fold(run, includes, blocks, own, |merger, parent, child| merger.dependencies(parent, child));
        let dependency = dependency::resolve_all(run, &mut self.dependencies, bare.config_dir, bare.invocation);
        // A missing include may have declared any dependency.
        self.dependency = if *is_complete { dependency } else { Some(Value::failed()) };
    }

    fn decode_includes(&mut self, run: &mut Run) {
        let decode = |layer: &mut Layer| layer.decode(run, None, self.dependency.as_ref(), &self.dependencies);
        self.parents = self.layers.iter_mut().map(decode).collect();
    }

    /// The file's own configuration. `inspect` is called with the scope of its `inputs`.
    pub fn decode(&mut self, run: &mut Run, inspect: Inspect) -> Box<Config> {
        let (Loaded { includes, is_complete, .. }, dependencies) = (self.loaded, &self.dependencies[..]);
        let waits_for_outputs = *is_complete && includes.iter().any(|it| it.expose && it.file.has_dependencies());
        let parents = self.parents.iter().map(|it| Some(&**it));
        let exposed = Exposed::new(includes, *is_complete, parents, waits_for_outputs.then_some(dependencies));
        let reported = run.record.faults.capture();
        let mut config = self.own.decode(run, exposed.as_ref(), self.dependency.as_ref(), dependencies);
        if let Some(autoinclude) = self.loaded.autoinclude() {
            config = overridden(run, config, autoinclude.clone().into(), reported);
        }
        inspect(run, &FileScope { dependencies, ..self.own.scope(exposed.as_ref(), self.dependency.as_ref()) });
        config
    }

    /// The last stage: what [`Self::decode`] gave, laid over the includes.
    pub fn merge(&mut self, run: &mut Run, own: Box<Config>) -> Box<Config> {
        let Loaded { file, bare, includes, is_complete, .. } = self.loaded;
        let (own_paths, own_exclude) =
            (own.dependencies.as_ref().filter(|_| bare.legacy).cloned(), own.exclude.clone());
        let parents = take(&mut self.parents).into_iter();
        let mut config = fold(run, includes, parents, own, |merger, parent, child| merger.configs(parent, child));
        // The unit's own `exclude` is never merged.
        config.exclude = own_exclude.or(config.exclude.take());
        if let Some(variables) = &file.legacy_variables {
            // Terragrunt 0.18 let a child's dependencies replace its parent's.
            config.dependencies = own_paths.or(config.dependencies.take());
            config.inputs = legacy_inputs(run, bare, file, variables);
        }
        dependency::check_paths(run, config.dependencies.as_deref().unwrap_or_default(), bare.config_dir);
        self.loaded.files().for_each(|file| file.report_faults(run));
        config.includes.splice(..0, includes.iter().map(|include| include.file.id));
        config.is_partial |= !is_complete;
        let is_for_atlantis = |locals: &&Value| locals.entries().any(|(name, _)| name.contains("atlantis"));
        let locals = self.layers.iter().flat_map(|layer| &layer.local);
        config.atlantis_locals = locals.filter(is_for_atlantis).cloned().collect();
        (config.dependency, config.early_fault) = (take(&mut self.dependencies), self.early_fault.take());
        config
    }
}

/// Folds `own` with each merged include's part, from the last include to the first.
fn fold<T>(
    run: &mut Run,
    includes: &[Include],
    parts: impl DoubleEndedIterator<Item = T> + ExactSizeIterator,
    own: T,
    merge: impl Fn(&mut Merger, T, T) -> T,
) -> T {
    let merged = includes.iter().zip(parts).rev().filter(|(include, _)| include.strategy != Strategy::NoMerge);
    merged.fold(own, |child, (include, parent)| {
        merge(&mut Merger { run, deep: include.strategy == Strategy::Deep }, parent, child)
    })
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
