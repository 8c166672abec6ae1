//! One of the files that make up a configuration: the unit's own, or one that it includes.

use super::config::{Config, Dependency, Named};
use super::decode::Decoder;
use super::exposed::Exposed;
use super::file::File;
use super::json_pass::through_json;
use super::scope::{FileScope, LocalValues};
use super::{feature, schema};
use crate::diagnostic::Anchor;
use crate::eval::Scope;
use crate::syntax::Body;
use crate::value::{Str, Value};
use crate::world::Run;

pub(super) struct Layer<'a> {
    pub file: &'a File,
    /// The scope as it is before the stages add to it.
    bare: FileScope<'a>,
    pub flags: Vec<Named>,
    /// The flags that it sees, if those are more than its own. Of two with one name the later counts.
    pub inherited_flags: Vec<Named>,
    feature: Option<Value>,
    pub local: Option<Value>,
    pub dependency: Vec<Dependency>,
    /// What an exposed include shows before the dependencies are known: all of it, unless it has some of its own.
    pub early: Option<Box<Config>>,
}

impl<'a> Layer<'a> {
    pub fn new(run: &mut Run, file: &'a File, bare: FileScope<'a>) -> Self {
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

    pub fn scope<'s>(&'s self, include: Option<&'s Exposed<'s>>, dependency: Option<&'s Value>) -> FileScope<'s> {
        FileScope {
            local: LocalValues::Done(self.local.as_ref()),
            feature: self.feature.as_ref(),
            include,
            dependency,
            ..self.bare
        }
    }

    /// Features, locals and `dependency` blocks.
    pub fn evaluate_head(&mut self, run: &mut Run, fed_back: &'a [(Str, Value)], include: Option<&Exposed>) {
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

    pub fn head(&self, run: &mut Run) -> Box<Config> {
        let mut config = Box::default();
        self.add_head(run, &mut config);
        config
    }

    pub fn decode(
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
