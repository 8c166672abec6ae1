//! What `check` keeps of each deployment, for the findings about several.

use std::sync::Arc;

use super::state::StateVerdict;
use crate::diagnostic::{FileId, Span};
use crate::footprint::Gaps;
use crate::schema::Requirements;
use crate::terraform::Module;
use crate::terragrunt::Named;
use crate::tree::Unit;
use crate::value::{Str, Value};
use crate::world::Record;

/// What is known of one deployment once its module has been examined.
pub(super) struct Verdict {
    pub unit: Arc<Unit>,
    pub record: Record,
    pub gaps: Gaps,
    /// No cancellation came before its end.
    pub is_finished: bool,
    pub wiring: Wiring,
    pub evaluated: Evaluated,
    pub state: Option<StateVerdict>,
}

/// What the findings about several units need to know of one.
#[derive(Default)]
pub(super) struct Wiring {
    /// None unless all that it declares is known.
    pub module: Option<Module>,
    pub strays: Vec<Stray>,
    /// The required variables that have no value.
    pub missing: Vec<Str>,
    pub links: Vec<Link>,
    pub shape: Option<Shape>,
}

/// A value that a unit is given and that its module does not declare.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stray {
    pub name: Str,
    pub site: Span,
    /// It is in a variable file, and so can be meant for nothing but a variable.
    pub in_var_file: bool,
}

/// One `dependency` block whose outputs are read.
pub(super) struct Link {
    pub block: Named,
    /// The folder that it leads to.
    pub target: FileId,
    /// The outputs that the unit asks for, sorted.
    pub used: Vec<Str>,
    pub passed: Vec<Passed>,
}

/// The names that one instance sets.
pub(super) struct Shape {
    /// With its version, since another version may have other variables.
    pub source: Str,
    /// Sorted.
    pub names: Vec<Str>,
    /// Of the source and the names.
    pub hash: u64,
}

/// What is kept of the evaluation of a unit's module.
#[derive(Default)]
pub(super) struct Evaluated {
    /// The outputs of which something is known, in name order.
    pub outputs: Vec<(Str, Output)>,
    /// What it asks of providers and the modules that use them; none unless it says something of their versions.
    pub pinned: Option<Box<(Requirements, Vec<Module>)>>,
}

pub(super) enum Output {
    Value(Value),
    /// The `id` or `arn` of a resource.
    Identifier,
}

/// An input that is nothing but an output of a dependency.
pub(super) struct Passed {
    pub output: Str,
    pub variable: Str,
    pub site: Option<Span>,
}
