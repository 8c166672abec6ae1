//! `ignore`: what rules leave of a plan. `list_overrides`: the override files that earlier answers led to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::api::report::IgnoreReport;
use crate::api::{Report, ReportOptions, by_name};
use crate::diagnostic::{Diagnostic, Result, Severity, codes, fault};
use crate::engine::Engine;
use crate::host::Setup;
use crate::ignore::{self, Declarations, OtherUnits, PlanJson, Review, Rule, RuleSet, UNNAMED_RULES};
pub use crate::ignore::{
    IgnoreAdvice, IgnoreRule, IgnoredChange, OnApply, OverrideFile, PlanAction, PlannedResource, Remainder, RuleSource,
    ValueChange, ValueChangeKind,
};
use crate::project::PROJECT_FILE;
use crate::tree::{Deployment, Session, Unit};
use crate::value::Masking;
use crate::vfs::{MemoryVfs, path};
use crate::world::{Run, World};

/// Asks what ignore rules leave of a plan. The `ignore` blocks of the project file always apply. Paths start at the
/// evaluated folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IgnoreRequest {
    /// The output of `tofu show -json` or `terraform show -json` for a plan.
    pub plan: Option<String>,
    /// A file that holds the plan, if `plan` is not given.
    pub plan_file: Option<String>,
    /// More `ignore` blocks, as HCL.
    pub rules: Option<String>,
    /// A file that holds more `ignore` blocks. With `rules`, only the name under which that text is reported.
    pub rules_file: Option<String>,
    /// The unit or module that the plan was made in, for overrides: it is an error if none can be written there. By
    /// default the evaluated folder is used, if it declares the plan's resources.
    pub module: Option<String>,
    /// The path that a rule's `units` are matched against. By default, that of the module from the rule's file.
    pub unit: Option<String>,
    /// Promises that no other unit runs in this checkout until the overrides are removed. An override for this run
    /// may then go into a module that other units load.
    pub own_checkout: bool,
    /// Asks for the answer as text too. With `module` it speaks of the overrides as written, so write them first.
    pub report: Option<ReportOptions>,
    /// Shows in the report the changes made outside the tool that no rule catches.
    pub show_drift: bool,
}

/// A plan with its ignored changes set apart.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoreAnswer {
    /// Whether the plan still does anything, or may; for a refresh-only plan, whether any drift is left.
    pub changed: bool,
    /// Each reason why `changed` is true.
    pub changed_by: Vec<Remainder>,
    /// Every resource change of the plan, by address.
    pub resources: BTreeMap<String, PlannedResource>,
    /// The changes made outside the tool, from the last state to the live object, by address.
    pub drift: BTreeMap<String, PlannedResource>,
    /// The outputs that the plan changes. Rules do not apply to them.
    pub outputs: BTreeMap<String, PlanAction>,
    /// The addresses of the actions that apply invokes. Rules do not apply to them.
    pub invocations: Vec<String>,
    /// The addresses of the resources and actions that are left to a later plan. Rules do not apply to them.
    pub deferred: Vec<String>,
    /// Every rule that was in force.
    pub rules: Vec<IgnoreRule>,
    /// The files to write or remove so that a new plan keeps the ignored values. Empty without a module, and
    /// if there is an error.
    pub overrides: Vec<OverrideFile>,
    /// Edits that do what no override can.
    pub advice: Vec<IgnoreAdvice>,
    /// What is wrong with the plan or the rules.
    pub diagnostics: Vec<Diagnostic>,
    /// The answer as text, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

/// Asks for the override files that gruntle wrote for a unit or module and its child modules.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ListOverridesRequest {
    /// Its folder; by default the evaluated one.
    pub module: Option<String>,
}

/// Override files that may be removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ListOverridesAnswer {
    /// Relative to the evaluated folder. Temporary files that an interrupted write left are among them.
    pub files: Vec<String>,
    /// The overrides that should stay, since they are in modules of other units whose rules ask for them.
    pub shared: Vec<String>,
    /// An error for each file of that name which gruntle did not write.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Applies ignore rules to a plan, and says what apply will do to each ignored change.
    pub fn ignore(&self, request: &IgnoreRequest) -> IgnoreAnswer {
        let answer = self.with_session(|session| {
            let dir = path::resolve(&session.world.setup.dir, request.module.as_deref().unwrap_or("."));
            let given = GivenRules { text: request.rules.as_deref(), file: request.rules_file.as_deref() };
            let (rules, mut diagnostics) = given.read(session, &dir, request.unit.as_deref());
            let mut answer = review(session, request, &dir, rules).unwrap_or_else(|fault| IgnoreAnswer {
                diagnostics: vec![session.world.diagnostic(&fault, Masking::Sensitive)],
                ..IgnoreAnswer::default()
            });
            diagnostics.append(&mut answer.diagnostics);
            if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
                answer.overrides.clear();
            }
            IgnoreAnswer { diagnostics, ..answer }
        });
        IgnoreAnswer {
            report: self.report(request.report.as_ref(), &IgnoreReport { request, answer: &answer }),
            ..answer
        }
    }

    /// Finds the override files that a host wrote from earlier answers, so that it can remove them.
    pub fn list_overrides(&self, request: &ListOverridesRequest) -> ListOverridesAnswer {
        self.with_session(|session| {
            let world = session.world;
            let unit = Unit::alone(session, &path::resolve(&world.setup.dir, request.module.as_deref().unwrap_or(".")));
            let found = ignore::find_removable(session, &unit);
            let [files, shared] =
                [found.files, found.shared].map(|it| it.iter().map(|file| world.display(file)).collect());
            ListOverridesAnswer { files, shared, diagnostics: world.diagnostics(&found.faults, Masking::Sensitive) }
        })
    }
}

fn review(session: &Session, request: &IgnoreRequest, dir: &str, mut rules: Vec<Rule>) -> Result<IgnoreAnswer> {
    let (world, caches) = (session.world, &session.caches.terraform);
    // What is wrong with the module itself is for `check` to report.
    let run = &mut Run::new(world);
    let text = match (&request.plan, &request.plan_file) {
        (Some(text), None) => Cow::from(text),
        (None, Some(file)) => String::from_utf8_lossy(run.read(&path::resolve(&world.setup.dir, file))?.bytes()),
        _ => return Err(fault!(codes::INVALID_REQUEST, "give exactly one of `plan` and `plan_file`")),
    };
    let (plan, unit) = (PlanJson::read(&text, run.limits())?, Unit::alone(session, dir));
    let deployment = Deployment::load(run, &unit);
    let declarations = Declarations::read(run, caches, &deployment, &plan, &mut rules);
    let is_for_writing = request.module.is_some();
    let others = OtherUnits::new(session, &unit, &declarations.modules);
    let others = others.idle(request.own_checkout).trusting_own_folder(!is_for_writing);
    let Review { resources, drift, rules, mut overrides, advice, remainders, refusals, left_behind, diagnostics } =
        ignore::review_plan(world, &plan, &RuleSet::new(rules), &declarations, &others)?;

    // The plan may lack an edit that the old override hid, so a new one from it could hide that edit again.
    if !left_behind.is_empty() {
        overrides.clear();
    }
    let mut faults = Vec::new();
    faults
        .extend(plan.errored.then(|| fault!(codes::INVALID_PLAN, "planning failed, so this plan lacks some changes")));
    if is_for_writing {
        faults.extend(left_behind.into_iter().chain(declarations.blockers.iter().cloned()).chain(refusals));
    } else {
        // It may be this very run's, whose second plan is under review.
        faults.extend(left_behind.into_iter().map(|fault| fault.with_severity(Severity::Warning)));
    }
    let outputs = by_name(plan.outputs.iter().map(|output| (output.name.clone(), output.action)));
    Ok(IgnoreAnswer {
        changed: !remainders.is_empty(),
        changed_by: remainders,
        invocations: plan.invocations.clone(),
        deferred: plan.deferred.clone(),
        diagnostics: [world.diagnostics(&faults, Masking::Sensitive), diagnostics].concat(),
        resources,
        drift,
        outputs,
        rules,
        overrides,
        advice,
        report: None,
    })
}

/// The rules that come with a request.
pub(super) struct GivenRules<'a> {
    pub text: Option<&'a str>,
    pub file: Option<&'a str>,
}

impl GivenRules<'_> {
    /// These rules and the project's, for the module in the absolute folder `dir`.
    pub fn read(&self, session: &Session, dir: &str, unit: Option<&str>) -> (Vec<Rule>, Vec<Diagnostic>) {
        let (world, project) = (session.world, session.project);
        let unit_from = |folder: &str| unit.map_or_else(|| path::relative(folder, dir), path::clean);
        let file = path::resolve(&world.setup.dir, self.file.unwrap_or(UNNAMED_RULES));
        let is_project_file = file == path::child(&project.dir, PROJECT_FILE);
        let (mut rules, mut diagnostics) = (Vec::new(), Vec::new());
        if !is_project_file {
            let mut run = Run::new(world);
            rules = ignore::read_project(&mut run, project, &unit_from(&project.dir));
            diagnostics = world.diagnostics(project.record.faults.iter().chain(&run.record.faults), Masking::Sensitive);
        }
        if self.text.or(self.file).is_some() {
            let own_world = self.text.map(|text| world_of(world, &file, text));
            let run = &mut Run::new(own_world.as_ref().unwrap_or(world));
            let read = ignore::read_rules_file(run, &file, &unit_from(path::dir(&file)));
            rules.extend(run.recover(read).into_iter().flatten());
            diagnostics.extend(run.world.diagnostics(&run.record.faults, Masking::Sensitive));
        }
        (rules, diagnostics)
    }
}

/// A world of one file, in which text from a request gets lines and columns like any other.
fn world_of(world: &World, file: &str, text: &str) -> World {
    let (mut vfs, mut setup) = (MemoryVfs::new(), Setup::new(world.setup.dir.clone()));
    vfs.insert(file, text);
    (setup.limits, setup.columns) = (world.setup.limits.clone(), world.setup.columns);
    world.view(Arc::new(vfs), world.host.clone(), setup)
}
