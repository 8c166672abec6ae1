//! `ignore`: what rules leave of a plan. `list_overrides`: the override files that earlier answers led to.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::api::by_name;
use crate::diagnostic::{Anchor, Diagnostic, Fault, Result, codes, fault};
use crate::engine::Engine;
use crate::host::Setup;
use crate::ignore::{self, Matcher, OVERRIDE_FILE, Plan, Review, Rule, Sources, Written};
pub use crate::ignore::{
    IgnoreAdvice, IgnoreRule, IgnoredChange, OnApply, OverrideFile, PlanAction, PlannedResource, RuleSource,
    ValueChange, ValueChangeKind,
};
use crate::project::PROJECT_FILE;
use crate::syntax::parse_body;
use crate::tree::{Deployment, Session, Unit};
use crate::value::Masking;
use crate::vfs::{MemoryVfs, path};
use crate::world::{HashSet, Run, World};

/// What stands for the file name of rules that come as bare text.
const UNNAMED: &str = "(rules)";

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
}

/// A plan with its ignored changes set apart.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IgnoreAnswer {
    /// Whether the plan still does anything to a resource; for a refresh-only plan, whether any drift is left.
    pub changed: bool,
    /// Every resource change of the plan, by address.
    pub resources: BTreeMap<String, PlannedResource>,
    /// The changes made outside the tool, from the last state to the live object, by address.
    pub drift: BTreeMap<String, PlannedResource>,
    /// The outputs that the plan changes. Rules do not apply to them.
    pub outputs: BTreeMap<String, PlanAction>,
    /// Every rule that was in force.
    pub rules: Vec<IgnoreRule>,
    /// The files to write or remove so that a new plan keeps the ignored values. Empty without a module.
    pub overrides: Vec<OverrideFile>,
    /// Edits that do what no override can.
    pub advice: Vec<IgnoreAdvice>,
    /// What is wrong with the plan or the rules.
    pub diagnostics: Vec<Diagnostic>,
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
    /// Relative to the evaluated folder.
    pub files: Vec<String>,
    /// An error for each file of that name which gruntle did not write.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Applies ignore rules to a plan, and says what apply will do to each ignored change.
    pub fn ignore(&mut self, request: &IgnoreRequest) -> IgnoreAnswer {
        self.with_session(|session| {
            let dir = path::resolve(&session.world.setup.dir, request.module.as_deref().unwrap_or("."));
            let given = GivenRules { text: request.rules.as_deref(), file: request.rules_file.as_deref() };
            let (rules, mut diagnostics) = given.read(session, &dir, request.unit.as_deref());
            let mut answer = review(session, request, &dir, rules).unwrap_or_else(|fault| IgnoreAnswer {
                diagnostics: vec![session.world.diagnostic(&fault, Masking::Sensitive)],
                ..IgnoreAnswer::default()
            });
            diagnostics.append(&mut answer.diagnostics);
            IgnoreAnswer { diagnostics, ..answer }
        })
    }

    /// Finds the override files that a host wrote from earlier answers, so that it can remove them.
    pub fn list_overrides(&mut self, request: &ListOverridesRequest) -> ListOverridesAnswer {
        self.with_session(|session| {
            let (world, caches) = (session.world, &session.caches.terraform);
            let unit = Unit::alone(session, &path::resolve(&world.setup.dir, request.module.as_deref().unwrap_or(".")));
            let (run, mut seen) = (&mut Run::new(world), HashSet::from_iter([unit.dir.to_string()]));
            let (mut files, mut faults) = (Vec::new(), Vec::from_iter(run.list(&unit.dir).err()));
            let deployment = Deployment::load(run, &unit);
            for reached in ignore::reach_modules(run, caches, &deployment, true, &mut |_, dir| seen.insert(dir.into()))
            {
                let file = world.display(&path::child(&reached.dir, OVERRIDE_FILE));
                match ignore::read_override(run, &reached.dir) {
                    Written::Nothing => {}
                    Written::ByGruntle(..) => files.push(file),
                    Written::ByOthers => faults.push(ignore::not_ours(&file)),
                }
            }
            ListOverridesAnswer { files, diagnostics: world.diagnostics(&faults, Masking::Sensitive) }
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
    let (plan, unit) = (Plan::read(&text, run.limits())?, Unit::alone(session, dir));
    let deployment = Deployment::load(run, &unit);
    let sources = Sources::read(run, caches, &deployment, &plan, &mut rules);
    let Review { resources, drift, rules, overrides, advice, diagnostics } =
        ignore::review_plan(world, &plan, &Matcher::new(rules), &sources)?;

    let errored = plan.errored.then(|| fault!(codes::INVALID_PLAN, "planning failed, so this plan lacks some changes"));
    let faults = errored.iter().chain(sources.blockers.iter().filter(|_| request.module.is_some()));
    let acts = |it: &PlannedResource| it.action != PlanAction::NoOp || it.importing || it.moved_from.is_some();
    let outputs = by_name(plan.outputs.iter().cloned());
    Ok(IgnoreAnswer {
        changed: if resources.is_empty() { &drift } else { &resources }.values().any(acts),
        diagnostics: [world.diagnostics(faults, Masking::Sensitive), diagnostics].concat(),
        resources,
        drift,
        outputs,
        rules,
        overrides,
        advice,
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
        let file = path::resolve(&world.setup.dir, self.file.unwrap_or(UNNAMED));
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
            let read = read_file(run, &file, &unit_from(path::dir(&file)));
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
    World::new(Arc::new(vfs), world.host.clone(), setup)
}

fn read_file(run: &mut Run, file: &str, unit: &str) -> Result<Vec<Rule>> {
    let content = run.read(file)?;
    let anchor = Anchor::File(content.file);
    let body = parse_body(content.hcl()?, anchor, run.limits())?;
    let blocks = body.blocks.iter().filter(|block| !crate::project::BLOCKS.contains(&block.kind.as_str()));
    let arguments = body.attributes.iter().map(|attribute| (&attribute.name, attribute.range));
    for (name, range) in arguments.chain(blocks.map(|block| (&block.kind, block.range))) {
        let message = format!("a rules file holds `ignore` blocks, not `{name}`");
        run.report(Fault::new(&codes::INVALID_IGNORE_RULE, message).at(anchor.span(range)));
    }
    if body.blocks_of("ignore").next().is_none() && path::name(file) != UNNAMED {
        run.report(fault!(codes::UNUSED_IGNORE_RULE, "{} holds no `ignore` block", run.world.display(file)));
    }
    Ok(body.blocks_of("ignore").flat_map(|block| ignore::read_block(run, anchor, block, unit)).collect())
}
