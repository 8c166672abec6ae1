//! Parts of several answers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::diagnostic::{Fault, codes, did_you_mean, fault};
use crate::tree::{self, Entry, Session, Tree, Unit};
use crate::value::{Masking, Value, ValuePath};
use crate::vfs::path;

/// What makes a folder a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum UnitKind {
    /// A Terragrunt configuration.
    Terragrunt,
    /// A plain root module.
    RootModule,
    /// The project file's `layers` block.
    Layered,
}

impl UnitKind {
    pub(crate) fn of(unit: &Unit) -> Self {
        match unit.kind {
            tree::UnitKind::Terragrunt(_) => Self::Terragrunt,
            tree::UnitKind::Root => Self::RootModule,
            tree::UnitKind::Layered(_) => Self::Layered,
        }
    }
}

/// A part of a value that the files do not determine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnknownPart {
    /// Where it is, as in `inputs.tags.Account`.
    pub path: String,
    /// What it is computed from, as in `get_aws_account_id()`.
    pub origin: String,
    /// Why that is unknown: `volatile`, `external`, `environment`, `output`, `input`, `provider`, `unavailable`,
    /// `unsupported` or `error`.
    pub kind: &'static str,
    /// For a string that is partly known, its text with each hole as `${origin}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl UnknownPart {
    /// The unknowns in a value that is already masked.
    pub(crate) fn all_in(value: &Value) -> Vec<Self> {
        let mut parts = Vec::new();
        value.walk(&mut ValuePath::default(), &mut |path, member| {
            if let Some(unknown) = member.as_unknown() {
                let labels: Vec<&str> = unknown.origins().iter().map(|origin| origin.label.as_str()).collect();
                parts.push(Self {
                    path: path.to_string(),
                    origin: labels.join(", "),
                    kind: unknown.origins().first().map_or("error", |origin| origin.kind.name()),
                    text: (!unknown.pieces().is_empty()).then(|| unknown.to_string()),
                });
            }
            !member.is_wholly_known()
        });
        parts
    }
}

pub(crate) fn masking(show_sensitive: bool) -> Masking {
    if show_sensitive { Masking::Nothing } else { Masking::Sensitive }
}

/// The unit that a request names by its path from the evaluated folder.
pub(crate) fn find_unit<'a>(session: &Session, tree: &'a Tree, unit: &str) -> Result<&'a Entry, Fault> {
    let dir = path::resolve(&session.world.setup.dir, unit);
    let here = tree.entries_in(&dir);
    if here.len() > 1 && here.iter().filter(|entry| entry.is_deployed()).count() != 1 {
        let names: Vec<&str> = here.iter().map(|entry| entry.unit.path.as_str()).collect();
        let fault = fault!(codes::INVALID_REQUEST, "{unit} is run in several environments");
        return Err(fault.help(format!("pass `--environment`, or name one of {}", names.join(", "))));
    }
    let in_environment = || {
        let (folder, name) = unit.rsplit_once('@')?;
        let mut entries = tree.entries_in(&path::resolve(&session.world.setup.dir, folder)).iter();
        entries.find(|entry| entry.unit.environment_name().is_some_and(|own| own == name))
    };
    tree.entry(&dir).or_else(in_environment).ok_or_else(|| {
        if dir == session.world.setup.dir {
            let example = tree.deployed().next().map(|entry| format!("name one in it, such as {}", entry.unit.path));
            return fault!(codes::INVALID_REQUEST, "the evaluated folder is not a unit").help(example);
        }
        let hint = did_you_mean(unit, tree.entries.iter().map(|entry| entry.unit.path.as_str()));
        fault!(codes::INVALID_REQUEST, "there is no unit at {unit}").help(hint)
    })
}

/// The unit that a request names or else `all`, and the fault if there is none of that name.
pub(crate) fn chosen_units<'a>(
    session: &Session,
    tree: &'a Tree,
    unit: Option<&str>,
    all: impl Iterator<Item = &'a Entry>,
) -> (Vec<&'a Entry>, Option<Fault>) {
    match unit.map(|unit| find_unit(session, tree, unit)) {
        None => (all.collect(), None),
        Some(Ok(entry)) => (vec![entry], None),
        Some(Err(fault)) => (Vec::new(), Some(fault)),
    }
}

/// As `collect`, which would compile a sort of its own for each kind of member.
pub(crate) fn by_name<K: Ord, V>(members: impl IntoIterator<Item = (K, V)>) -> BTreeMap<K, V> {
    let mut map = BTreeMap::new();
    map.extend(members);
    map
}
