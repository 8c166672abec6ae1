//! A unit together with the module that it runs. All but finding the module is done on request, and once.

mod generate;
mod given;
mod refusals;
mod unchosen;
mod workspace;

use std::cell::{Cell, OnceCell};

pub(crate) use unchosen::is_backend_file;

use super::{Unit, UnitKind, versions};
use crate::diagnostic::{Anchor, Result, codes, fault};
use crate::eval::Located;
use crate::reach::{self, BlindSpot, BlindSpotCause, Kind, Reach};
use crate::sources::{Caller, Source};
use crate::syntax::{Expr, ExprKind};
use crate::terraform::{self, Applied, Caches, Detail, Evaluation, Given, KeySpelling, Module, Request, Resolver};
use crate::terragrunt::{Config, Named};
use crate::value::{Masking, OriginKind, Str, Value};
use crate::versions::Behaviour;
use crate::vfs::{FileKind, path};
use crate::workdir::{Copied, Folder, Selection};
use crate::world::Run;

/// Where a unit's module is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In the unit's own folder.
    Own,
    Local,
    /// Remote, with a local folder standing in for it.
    Mapped,
    Remote,
    /// The source names a folder that is not there.
    Missing,
    /// The source cannot be evaluated.
    Unknown,
    /// A layered unit for which the project names no source.
    None,
}

pub(crate) struct Deployment<'u> {
    pub unit: &'u Unit,
    pub place: Place,
    /// The module is read from a folder that stands for any version of its source.
    pub is_unversioned: bool,
    /// The workspace and the variables that the files leave to the command line are unknown, not their defaults.
    is_undecided: bool,
    /// The module has failed for want of those alone.
    pub(super) needs_more_than_defaults: Cell<bool>,
    folder: Folder,
    module: OnceCell<Module>,
    given: OnceCell<given::Inputs>,
    variables: OnceCell<Value>,
}

impl<'u> Deployment<'u> {
    pub fn load(run: &mut Run, unit: &'u Unit) -> Self {
        run.record.follows_gap |= unit.record.has_gap();
        unit.enter(run);
        let versions = versions::under_lock_file(run, unit.versions, &unit.dir);
        run.adopt(versions);
        let mut is_unversioned = false;
        let (place, mut folder) = match &unit.kind {
            UnitKind::Root => (Place::Own, Folder::new(Some(unit.dir.clone()), None)),
            UnitKind::Layered(layered) => match &layered.source {
                Some(source) if is_folder(run, source, &Value::NULL) => {
                    (Place::Local, Folder::new(Some(source.as_str().into()), None))
                }
                Some(_) => (Place::Missing, Folder::default()),
                None => {
                    let reach = [Kind::Module, Kind::Data].map(|kind| Reach::anywhere(kind).sparing_units());
                    run.blind_spot(BlindSpot::new(BlindSpotCause::UnknownSource, "").reaching(reach));
                    (Place::None, Folder::default())
                }
            },
            UnitKind::Terragrunt(config) => {
                let (place, mut folder) = copied(run, unit, config, &mut is_unversioned);
                generate::write_all(run, &mut folder, &config.generate);
                (place, folder)
            }
        };
        folder.unit_dir = unit.dir.clone();
        let (is_undecided, needs_more_than_defaults, module, given, variables) = Default::default();
        Self { unit, place, is_unversioned, is_undecided, needs_more_than_defaults, folder, module, given, variables }
    }

    /// The absolute folder that the module comes from.
    pub fn module_dir(&self) -> Option<&str> {
        self.folder.source.as_deref()
    }

    /// The module with the unit's own and generated files, if its source can be had.
    pub fn module(&self, run: &mut Run, caches: &Caches) -> Option<&Module> {
        self.module_dir()?;
        // A unit with no files of its own only groups others, or has them written by something else.
        Some(self.visible_module(run, caches)).filter(|module| !module.is_empty())
    }

    /// All that can be seen of the module, which with a remote source is the unit's own and generated files.
    pub fn visible_module(&self, run: &mut Run, caches: &Caches) -> &Module {
        self.module.get_or_init(|| {
            let module = self.folder.module(run, caches);
            run.adopt(versions::under_module(run.versions, &module));
            module
        })
    }

    /// The absolute folder that the tool runs in, as a string that may be partly unknown.
    pub fn working_dir(&self) -> Value {
        match self.unit.kind {
            UnitKind::Layered(_) if self.module_dir().is_none() => Value::string(self.unit.dir.clone()),
            _ => self.folder.working_dir().clone(),
        }
    }

    pub fn runs_in_cache(&self) -> bool {
        self.folder.copied.is_some()
    }

    /// Whether the working folder holds this path once the `generate` blocks are written.
    pub fn has_file(&self, run: &mut Run, relative: &str) -> bool {
        self.folder.has_file(run, relative)
    }

    /// The file that the tool would open for a path.
    pub fn locate(&self, run: &mut Run, path: &str) -> Result<Located> {
        self.folder.locate(run, path)
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// The `extra_arguments` blocks that list `command`, in order.
    pub fn extra_arguments<'a>(&self, command: &'a str) -> impl Iterator<Item = &'u Named> + use<'a, 'u> {
        let blocks = self.unit.config().and_then(|config| config.terraform.as_ref()).map(|it| &it.extra_arguments);
        blocks.into_iter().flatten().filter(move |block| {
            block.field("commands").is_some_and(|listed| listed.members().any(|it| it.as_text() == Some(command)))
        })
    }

    /// An environment variable as the tool sees it when it runs `command`.
    pub fn env(&self, run: &mut Run, command: &str, name: &str) -> Option<Value> {
        let set = self.extra_arguments(command).filter_map(|block| {
            let variables = block.field("env_vars")?;
            Some(variables.get(name)?.clone().with_marks(variables.marks()))
        });
        set.last().or_else(|| run.env(name))
    }

    /// Every value that is given for a variable, weakest first, whether or not the module declares it.
    pub fn given(&self, run: &mut Run, caches: &Caches) -> &[Given] {
        &self.given.get_or_init(|| given::gather(run, caches, self)).given
    }

    /// The inputs and variable files of which not even the names are known.
    pub fn unknown_inputs(&self, run: &mut Run, caches: &Caches) -> &[Value] {
        &self.given.get_or_init(|| given::gather(run, caches, self)).unknown
    }

    /// The object that the module sees as `var`.
    pub fn variables(&self, run: &mut Run, caches: &Caches) -> &Value {
        self.variables.get_or_init(|| {
            let (module, given) = (self.visible_module(run, caches), self.given(run, caches));
            let reported = run.record.faults.capture();
            let variables = terraform::receive(run, Some(module).filter(|module| !module.is_empty()), given);
            // They are received once, and not always as part of an evaluation.
            let Some(undecided) = self.excuse_defaults(run, caches, Detail::Values, reported) else { return variables };
            Value::object(Vec::from_iter(variables.entries().map(|(name, value)| {
                let instead = undecided.get(name).filter(|_| value.comes_from(OriginKind::Error));
                (name.into(), instead.unwrap_or(value).clone())
            })))
        })
    }

    fn with_request<'w, T>(
        &self,
        run: &mut Run<'w>,
        caches: &Caches,
        (detail, masking): (Detail, Masking),
        work: impl FnOnce(&mut Run<'w>, &Request) -> T,
    ) -> T {
        self.unit.enter(run);
        let (module, variables) = (self.visible_module(run, caches), self.variables(run, caches));
        let (workspace, keys) = (|run: &mut Run| self.workspace_in_module(run), KeySpelling::new(masking));
        work(run, &Request { caches, folder: &self.folder, module, variables, workspace: &workspace, keys, detail })
    }

    /// Evaluates all that can be seen of the module. `masking` says which instance keys must not be shown.
    pub fn evaluate(
        &self,
        run: &mut Run,
        caches: &Caches,
        detail: Detail,
        masking: Masking,
        resolver: &mut dyn Resolver,
    ) -> Evaluation {
        let reported = run.record.faults.capture();
        let evaluation = self
            .with_request(run, caches, (detail, masking), |run, request| terraform::evaluate(run, request, resolver));
        self.excuse_defaults(run, caches, detail, reported);
        evaluation
    }

    /// Adds the settings to an evaluation of this unit. None if it has to be made again with them.
    pub(super) fn with_settings(
        &self,
        run: &mut Run,
        caches: &Caches,
        evaluation: &Evaluation,
        masking: Masking,
    ) -> Option<Evaluation> {
        let add = |run: &mut Run, request: &Request| terraform::with_settings(run, request, evaluation.clone());
        self.with_request(run, caches, (Detail::Reach, masking), add)
    }

    /// All that the evaluation of the module is given besides its files, with no path of the checkout added.
    pub(super) fn inputs(&self, run: &mut Run, caches: &Caches) -> Value {
        let (folder, block) = (&self.folder, self.unit.config().and_then(|config| config.terraform.as_ref()));
        let shown = |dir: &str| Value::from(run.world.display(dir));
        let is_path = |package: &&str| package.starts_with('/');
        let copied = folder.copied.as_ref().map(|it| {
            let package = it.package.as_text().filter(is_path).map_or_else(|| it.package.clone(), shown);
            Value::tuple(vec![package, it.subdir.clone().into(), it.download_dir.clone().unwrap_or(Value::NULL)])
        });
        let generated = folder.generated.iter().flat_map(|file| {
            let path = Value::from(file.path.clone()).with_marks(file.path_marks);
            [path.with_site(file.anchor.span(Default::default())), file.contents.clone()]
                .into_iter()
                .chain(file.comment_prefix.clone())
        });
        let flags = [folder.has_hooks, folder.has_unknown_files, folder.may_run_in_place, run.record.has_gap()];
        let parts = [
            folder.source.as_deref().map(shown),
            copied,
            Some(Value::tuple(generated.collect())),
            Some(Value::tuple(flags.map(Value::from).into())),
            block.and_then(|it| it.include_in_copy.clone()),
            block.and_then(|it| it.exclude_from_copy.clone()),
            self.selected_workspace(&mut run.aside()),
            self.named_workspace(&mut run.aside()),
            Some(self.variables(run, caches).clone()),
        ];
        Value::tuple(parts.map(|part| part.unwrap_or(Value::NULL)).into())
    }

    /// The value of an expression that the tool needs before it plans, such as an attribute of the backend.
    pub fn evaluate_early(&self, run: &mut Run, caches: &Caches, anchor: Anchor, expr: &Expr) -> Result<Value> {
        if let ExprKind::Literal(value) = &expr.kind {
            return Ok(value.clone());
        }
        self.with_request(run, caches, (Detail::Values, Masking::Sensitive), |run, request| {
            terraform::evaluate_early(run, request, anchor, expr)
        })
    }

    /// The module's `variables`, `locals` and `outputs`, each by name.
    pub fn render(&self, run: &mut Run, caches: &Caches) -> Value {
        let Evaluation { locals, outputs, .. } =
            self.evaluate(run, caches, Detail::Values, Masking::Sensitive, &mut Applied);
        if self.needs_more_than_defaults.get() {
            let aside = &mut run.aside();
            return self.undecided(aside).render(aside, caches);
        }
        let variables = self.variables(run, caches).clone();
        Value::record([
            ("locals", Value::object(locals)),
            ("outputs", Value::object(outputs)),
            ("variables", variables),
        ])
    }
}

fn copied(run: &mut Run, unit: &Unit, config: &Config, is_unversioned: &mut bool) -> (Place, Folder) {
    let written = config.effective_source(run, &unit.dir);
    let (place, source, package, subdir) = match written.as_ref().map(|written| (written, Source::of(written))) {
        None => (Place::Own, Some(unit.dir.clone()), Value::string(unit.dir.clone()), ""),
        Some((written, None)) => {
            let spot = BlindSpot::new(BlindSpotCause::UnknownSource, "").at(written.site());
            run.blind_spot(spot.reaching(reach::of_source(&unit.dir, written)));
            (Place::Unknown, None, written.clone(), "")
        }
        Some((written, Some(source))) => match run.package(&source, Caller::Unit { dir: &unit.dir }) {
            None => {
                run.blind_spot(BlindSpot::new(BlindSpotCause::RemoteModule, "").at(written.site()));
                (Place::Remote, None, source.package.into(), source.subdir)
            }
            Some(package) => {
                *is_unversioned = package.is_unversioned;
                let package = package.dir;
                let dir =
                    if source.subdir.is_empty() { package.clone() } else { path::resolve(&package, source.subdir) };
                let (place, package) = match source.local_path() {
                    Some(_) => (Place::Local, package.into()),
                    None => (Place::Mapped, source.package.into()),
                };
                match is_folder(run, &dir, written) {
                    true => (place, Some(Str::from(dir)), package, source.subdir),
                    false => (Place::Missing, None, package, source.subdir),
                }
            }
        },
    };
    let block = config.terraform.as_ref();
    let selection = block.map(|it| Selection::new(it.include_in_copy.as_ref(), it.exclude_from_copy.as_ref()));
    let selection = selection.unwrap_or_default();
    let download_dir = config.download_dir(run, &unit.dir);
    let copied = Copied { unit_dir: unit.dir.clone(), download_dir, package, subdir: subdir.into(), selection };
    // Most units would ask, so it is not recorded: `check` says where the answer matters.
    let is_copied = place != Place::Own || !run.versions.has(Behaviour::RunsInPlace);
    let mut folder = Folder::new(source, is_copied.then_some(copied));
    folder.may_run_in_place = place == Place::Own && run.versions.may_have(Behaviour::RunsInPlace);
    folder.has_init_hooks = Deployment::has_init_hooks(config);
    folder.has_hooks = block.is_some_and(|block| !block.before_hooks.is_empty() || !block.after_hooks.is_empty());
    (place, folder)
}

/// Warns if a module's folder is not there. `source` is what named it.
fn is_folder(run: &mut Run, dir: &str, source: &Value) -> bool {
    // A submodule that is not checked out is a folder that cannot be listed.
    let kind =
        run.kind(dir).and_then(|kind| if kind == Some(FileKind::Dir) { run.list(dir).map(|_| kind) } else { Ok(kind) });
    if kind == Ok(Some(FileKind::Dir)) {
        return true;
    }
    let reach = source.marks().is_empty().then(|| Reach::new(dir, Kind::Module));
    run.blind_spot(BlindSpot::new(BlindSpotCause::Unavailable, "").at(source.site()).reaching(reach));
    let reason = match kind {
        Ok(_) => {
            let absent = path::ancestors(dir).skip(1).take_while(|above| matches!(run.kind(above), Ok(None))).last();
            // It has no place, so that a submodule that is not checked out makes one finding.
            if let Some(above) = absent.map(|above| run.world.display(above)) {
                let fault = fault!(codes::MODULE_NOT_FOUND, "modules are not analysed: there is no folder {above}");
                run.report(source.marks().guard(fault));
                return false;
            }
            format!("there is no folder {}", run.world.display(dir))
        }
        Err(fault) => fault.message.clone(),
    };
    let fault = fault!(codes::MODULE_NOT_FOUND, "the module is not analysed: {reason}");
    run.report(source.marks().guard(fault).at(source.site()));
    false
}
