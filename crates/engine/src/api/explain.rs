//! `explain`: where a value was set, and what it overrode.

use serde::{Deserialize, Serialize};

use super::{UnknownPart, find_unit, masking};
use crate::diagnostic::{Diagnostic, Fault, Location, Span};
use crate::engine::Engine;
use crate::explain::{Provenance, Setting, Subject};
use crate::terragrunt::Mocks;
use crate::value::{Marks, Masking, Value, ValuePath};
use crate::world::{Run, World};

/// Asks where values came from.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExplainRequest {
    /// The unit's path.
    pub unit: String,
    /// A path into what `render` shows, such as `inputs.tags.Owner`; or `var.NAME` for what the module receives; or
    /// `state` for the state's key; or a resource's address and argument, such as `aws_vpc.main.cidr_block`.
    /// Every value at or below it is explained. The default is all the unit's inputs.
    pub path: Option<String>,
    /// Shows sensitive values and credentials instead of masking them.
    pub show_sensitive: bool,
}

/// Where values came from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ExplainAnswer {
    /// One for each leaf, in path order.
    pub values: Vec<ExplainedValue>,
    /// The values that are null because they are unknown.
    pub unknowns: Vec<UnknownPart>,
    /// What is wrong with the request or the unit.
    pub diagnostics: Vec<Diagnostic>,
}

/// The story of one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ExplainedValue {
    /// Where it is, as in `inputs.tags.Owner`.
    pub path: String,
    /// What it finally is.
    pub value: Value,
    /// Whether it comes from `mock_outputs`.
    pub mocked: bool,
    /// Where it was set. A default of the tool, or a value from the environment, has no place.
    pub location: Option<Location>,
    /// What the expression there was computed from.
    pub uses: Vec<UsedValue>,
    /// The places that handed it on afterwards, in order.
    pub through: Vec<Location>,
    /// The values that it overrode, strongest first.
    pub overrides: Vec<OverriddenValue>,
}

/// A part of the expression that set a value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UsedValue {
    /// As it is written, such as `local.region` or `path_relative_to_include()`.
    pub expression: String,
    /// Null if it is unknown.
    pub value: Value,
    /// Where that was set.
    pub location: Option<Location>,
}

/// A value that lost to a stronger one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OverriddenValue {
    /// Null if it is unknown.
    pub value: Value,
    /// Where it was set.
    pub location: Option<Location>,
}

impl Engine {
    /// Follows values back through includes, merges, locals, data files and variable files.
    pub fn explain(&self, request: &ExplainRequest) -> ExplainAnswer {
        let masking = masking(request.show_sensitive);
        self.with_tree(Mocks::Shown, |session, tree| {
            let mut run = Run::new(session.world);
            let subject = find_unit(session, tree, &request.unit).and_then(|entry| {
                entry.faults().for_each(|fault| run.report(fault.clone()));
                Subject::trace(&mut run, session, &entry.unit, request.path.as_deref(), masking)
            });
            let (mut values, mut unknowns, mut room) = (Vec::new(), Vec::new(), run.limits().value_size);
            if let Some(subject) = run.recover(subject) {
                for (path, value) in subject.leaves(masking) {
                    let told = tell(session.world, &subject, &path, &value, masking);
                    room = room.saturating_sub(told.size());
                    if room == 0 {
                        run.report(Fault::limit(
                            "there is too much to explain at once",
                            "value_size",
                            run.limits().value_size,
                        ));
                        break;
                    }
                    let parts = UnknownPart::all_in(&told.value).into_iter();
                    unknowns.extend(parts.map(|part| UnknownPart { path: told.path.clone(), ..part }));
                    values.push(told);
                }
            }
            ExplainAnswer { values, unknowns, diagnostics: session.world.diagnostics(&run.finish().faults, masking) }
        })
    }
}

impl ExplainedValue {
    /// Approximate bytes.
    fn size(&self) -> u64 {
        const ENTRY_SIZE: usize = 512;
        let values = self.uses.iter().map(|used| &used.value).chain(self.overrides.iter().map(|loser| &loser.value));
        let entries = 1 + self.uses.len() + self.through.len() + self.overrides.len();
        values.chain([&self.value]).map(Value::printed_size).sum::<u64>()
            + (self.path.len() + entries * ENTRY_SIZE) as u64
    }
}

pub(super) fn tell(
    world: &World,
    subject: &Subject,
    path: &ValuePath,
    value: &Value,
    masking: Masking,
) -> ExplainedValue {
    /// A larger value is better asked about by its own name.
    const LARGEST_USE: u64 = 512;
    let Provenance { site, uses, through, overridden } = subject.provenance(path);
    let locate = |site: Option<Span>| world.locate(site?);
    // What a secret was made from, or took the place of, is as secret as it is.
    let secrecy = if value.marks().has(Marks::CONFIDENTIAL) { Marks::SECRET } else { Marks::NONE };
    let guarded = |other: &Value| subject.concealed(path, other).with_marks(secrecy);

    let mut used: Vec<UsedValue> = Vec::new();
    for (span, Setting { value, site }) in uses.into_iter().filter(|(_, used)| used.value.size() <= LARGEST_USE) {
        let value = guarded(&value);
        let text = Run::new(world).read_id(span.file).and_then(|content| content.hcl()).unwrap_or_default();
        let expression = span.range.of(text).to_owned();
        // The text of a call may hold the secret, as a default for instance.
        if masking.placeholder(value.deep_marks()).is_none() && used.iter().all(|it| it.expression != expression) {
            used.push(UsedValue { expression, value, location: locate(site) });
        }
    }
    let overrides = overridden
        .into_iter()
        .map(|loser| OverriddenValue { value: guarded(&loser.value).masked(masking), location: locate(loser.site) });
    ExplainedValue {
        path: Subject::spell(path),
        value: value.masked(masking),
        mocked: value.marks().has(Marks::MOCK),
        location: locate(site),
        uses: used,
        through: through.into_iter().filter_map(|site| world.locate(site)).collect(),
        overrides: overrides.collect(),
    }
}
