//! `vars`: what each unit's module finally receives.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, UnknownPart, chosen_units, masking};
use crate::api::by_name;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::footprint::{Gaps, Suspects, hide};
use crate::terragrunt::Mocks;
use crate::threads::par_map;
use crate::tree::{Entry, Session, Tree};
use crate::value::{Marks, Masking, Value, is_variable_name};
use crate::world::Run;

/// Asks for effective variables.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VarsRequest {
    /// Only the unit at this path.
    pub unit: Option<String>,
    /// Shows sensitive values instead of masking them.
    pub show_sensitive: bool,
    /// Also writes each unit's variables as the text of a `.tfvars` file.
    pub tfvars: bool,
}

/// Effective variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VarsAnswer {
    /// By path.
    pub units: BTreeMap<String, UnitVariables>,
    /// How much of the tree was read.
    pub coverage: Coverage,
    /// What is wrong outside any unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// The variables of one unit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnitVariables {
    /// An object of the variables by name, each converted to its type. Without a module to read, all that is given.
    pub variables: Value,
    /// Whether the module could be read, so that defaults and types are applied.
    pub analysed: bool,
    /// The parts of `variables` that are null because they are unknown.
    pub unknowns: Vec<UnknownPart>,
    /// The variables that hold something from `mock_outputs`.
    pub mocked: Vec<String>,
    /// If it was asked for. A variable that is unknown or masked is a comment in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tfvars: Option<String>,
    /// Every error that fails the unit, and its warnings.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Applies defaults, inputs, the environment, variable files and arguments in the order that the tools do.
    pub fn vars(&self, request: &VarsRequest) -> VarsAnswer {
        let masking = masking(request.show_sensitive);
        self.with_tree(Mocks::Shown, |session, tree| {
            let (entries, missing) = chosen_units(session, tree, request.unit.as_deref(), tree.deployed());

            let (answers, gaps): (Vec<_>, _) =
                par_map(&entries, |entry| variables(session, tree, entry, masking, request.tfvars)).into_iter().unzip();
            let units = by_name(entries.iter().map(|entry| entry.unit.path.clone()).zip(answers));
            VarsAnswer {
                units,
                coverage: Coverage::of_chosen(tree, &request.unit, gaps),
                diagnostics: session.world.diagnostics(tree.loose_faults().chain(&missing), masking),
            }
        })
    }
}

fn variables(
    session: &Session,
    tree: &Tree,
    entry: &Entry,
    masking: Masking,
    as_tfvars: bool,
) -> (UnitVariables, Gaps) {
    let (mut run, caches) = (Run::new(session.world), &session.caches.terraform);
    let deployment = tree.deployment(&mut run, &entry.unit);
    let variables = deployment.variables(&mut run, caches).clone();
    let mut suspects = Suspects::default();
    suspects.add_unit(&deployment, &variables, [].iter());
    let files = entry.unit.record.files().chain(run.record.files()).map(|file| session.world.files.path(file));
    let hidden = suspects.unspelt(
        session.world,
        files,
        if masking == Masking::Nothing { Marks::NONE } else { Marks::CONFIDENTIAL },
    );
    let mut variables = run.printable(variables).masked(masking);
    if !hidden.is_empty() {
        let shown = |(name, value): (&str, &Value)| match hide(&hidden, name) {
            shown if shown == name => (name.into(), value.clone()),
            shown => (shown.into(), Value::NULL.with_marks(Marks::SECRET).masked(masking)),
        };
        variables = Value::object(variables.entries().map(shown).collect());
    }
    let mocked = variables.entries().filter(|(_, value)| value.deep_marks().has(Marks::MOCK));
    let gaps = Gaps::of_deployment(&mut run, session, &deployment);
    let unit = UnitVariables {
        analysed: deployment.module(&mut run, caches).is_some(),
        unknowns: UnknownPart::all_in(&variables),
        mocked: mocked.map(|(name, _)| name.to_owned()).collect(),
        tfvars: as_tfvars.then(|| variables.entries().map(|(name, value)| tfvars_line(name, value, masking)).collect()),
        diagnostics: session.world.diagnostics(entry.faults().chain(&run.finish().faults), masking),
        variables,
    };
    (unit, gaps)
}

/// A placeholder would pass for a value in the tool that reads the file, so what cannot be shown is left out.
fn tfvars_line(name: &str, value: &Value, masking: Masking) -> String {
    match () {
        _ if !is_variable_name(name) => format!("# {} cannot be the name of a variable\n", Value::from(name)),
        _ if !value.is_wholly_known() => format!("# {name} is not known\n"),
        _ if masking.placeholder(value.deep_marks()).is_some() => format!("# {name} is sensitive\n"),
        _ => format!("{name} = {value:#}\n"),
    }
}
