//! `render`: what each unit's configuration finally is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Coverage, UnitKind, UnknownPart, chosen_units, masking};
use crate::api::by_name;
use crate::diagnostic::Diagnostic;
use crate::engine::Engine;
use crate::footprint::Gaps;
use crate::terragrunt::{Mocks, conceal_credentials};
use crate::threads::par_map;
use crate::tree::{self, Deployment, Entry, Session};
use crate::value::{Marks, Masking, Value, ValuePath};
use crate::world::Run;

/// Asks for resolved configurations.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderRequest {
    /// Only the unit at this path.
    pub unit: Option<String>,
    /// Shows sensitive values and credentials instead of masking them.
    pub show_sensitive: bool,
}

/// Resolved configurations.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RenderAnswer {
    /// By path.
    pub units: BTreeMap<String, RenderedUnit>,
    /// By path.
    pub stacks: BTreeMap<String, RenderedStack>,
    /// How much of the tree was read, not counting the modules of Terragrunt units.
    pub coverage: Coverage,
    /// What is wrong outside any unit or stack.
    pub diagnostics: Vec<Diagnostic>,
}

/// What a unit or stack is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// To be applied.
    Deployment,
    /// Only to be included by other units. Its errors, when evaluated alone, are harmless.
    Parent,
    /// Only to be copied by a stack. Its errors, when evaluated alone, are harmless.
    Template,
    /// Never to be run: Terragrunt's settings or the project file exclude it, or another environment is chosen.
    Excluded,
}

impl Role {
    fn of(role: tree::Role) -> Self {
        match role {
            tree::Role::Deployment => Self::Deployment,
            tree::Role::Parent => Self::Parent,
            tree::Role::Template => Self::Template,
            tree::Role::Excluded | tree::Role::Unchosen => Self::Excluded,
        }
    }
}

/// One unit's resolved configuration.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RenderedUnit {
    /// What makes it a unit.
    pub kind: UnitKind,
    /// What it is there for.
    pub role: Role,
    /// For Terragrunt, what `terragrunt render --json` prints. Otherwise `variables`, `locals` and `outputs`.
    pub config: Value,
    /// The parts of `config` that are null because they are unknown.
    pub unknowns: Vec<UnknownPart>,
    /// The paths in `config` whose values come from `mock_outputs`.
    pub mocked: Vec<String>,
    /// Every error that fails the unit, and its warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// One stack file. Its units are among the answer's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RenderedStack {
    /// What it is there for.
    pub role: Role,
    /// What keeps it from being generated.
    pub diagnostics: Vec<Diagnostic>,
}

impl Engine {
    /// Resolves each unit's includes, locals and inputs. A Terragrunt unit's module is not loaded.
    pub fn render(&self, request: &RenderRequest) -> RenderAnswer {
        let masking = masking(request.show_sensitive);
        self.with_tree(Mocks::Shown, |session, tree| {
            let world = session.world;
            let (entries, missing) = chosen_units(session, tree, request.unit.as_deref(), tree.entries.iter());
            let (units, gaps): (Vec<_>, Vec<_>) =
                par_map(&entries, |entry| render(session, entry, masking)).into_iter().unzip();
            let gaps = entries.iter().zip(gaps).filter(|(entry, _)| entry.is_deployed()).map(|(_, gaps)| gaps);
            let coverage = Coverage::of_chosen(tree, &request.unit, gaps.collect());
            let units = entries.iter().map(|entry| entry.unit.path.clone()).zip(units);
            let stacks = tree.stacks.iter().map(|stack| {
                (
                    stack.path.clone(),
                    RenderedStack {
                        role: Role::of(stack.role),
                        diagnostics: world.diagnostics(&stack.faults, masking),
                    },
                )
            });
            let diagnostics = world.diagnostics(tree.faults.iter().chain(&missing), masking);
            RenderAnswer { units: by_name(units), stacks: by_name(stacks), coverage, diagnostics }
        })
    }
}

fn render(session: &Session, entry: &Entry, masking: Masking) -> (RenderedUnit, Gaps) {
    let (mut run, caches) = (Run::new(session.world), &session.caches.terraform);
    let config = match entry.unit.config() {
        Some(config) => config.to_value(),
        None => Deployment::load(&mut run, &entry.unit).render(&mut run, caches),
    };
    let mut config = run.printable(config);
    if masking != Masking::Nothing && entry.unit.config().is_some() {
        config = conceal_credentials(&config);
    }
    let mut gaps = Gaps::of(&entry.unit.record);
    gaps |= Gaps::of(&run.record);
    let diagnostics = session.world.diagnostics(entry.faults().chain(&run.finish().faults), masking);
    let config = config.masked(masking);
    let mut mocked = Vec::new();
    config.walk(&mut ValuePath::default(), &mut |path, value| {
        mocked.extend(value.marks().has(Marks::MOCK).then(|| path.to_string()));
        value.deep_marks().has(Marks::MOCK) && !value.marks().has(Marks::MOCK)
    });
    let (kind, role) = (UnitKind::of(&entry.unit), Role::of(entry.role));
    (RenderedUnit { kind, role, unknowns: UnknownPart::all_in(&config), mocked, config, diagnostics }, gaps)
}
