//! How much of a tree an answer rests on.

use serde::Serialize;

use crate::footprint::Gaps;
pub use crate::reach::BlindSpotCause;
use crate::tree::Tree;

/// How many units were read in full, and why the others were not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coverage {
    /// How many units were read in full.
    pub complete: u32,
    /// How many were read in part. What a stack cannot generate, and a folder that cannot be searched, count as one each.
    pub partial: u32,
    /// Why, most common first. A unit counts for each of its causes.
    pub causes: Vec<CoverageGap>,
    /// The same as one line for people.
    pub summary: String,
}

/// One reason why units were read only in part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CoverageGap {
    /// The reason.
    pub cause: BlindSpotCause,
    /// How many units have it.
    pub units: u32,
}

impl Coverage {
    pub(crate) fn of(units: impl IntoIterator<Item = Gaps>) -> Self {
        let mut coverage = Self::default();
        units.into_iter().for_each(|gaps| coverage.add(&gaps));
        coverage.finished()
    }

    /// Of the `units` of a tree and of what it cannot list.
    pub(crate) fn of_tree(tree: &Tree, units: impl IntoIterator<Item = Gaps>) -> Self {
        Self::of(units.into_iter().chain(Gaps::of_unlisted(tree)))
    }

    /// Of one unit if a request names one, and else of the tree.
    pub(crate) fn of_chosen(tree: &Tree, unit: &Option<String>, units: Vec<Gaps>) -> Self {
        if unit.is_some() { Self::of(units) } else { Self::of_tree(tree, units) }
    }

    fn add(&mut self, gaps: &Gaps) {
        *(if gaps.causes().is_empty() { &mut self.complete } else { &mut self.partial }) += 1;
        for &cause in gaps.causes() {
            match self.causes.iter_mut().find(|gap| gap.cause == cause) {
                Some(gap) => gap.units += 1,
                None => self.causes.push(CoverageGap { cause, units: 1 }),
            }
        }
    }

    fn finished(mut self) -> Self {
        self.causes.sort_unstable_by_key(|gap| (u32::MAX - gap.units, gap.cause));
        let Self { complete, partial, .. } = self;
        let causes: Vec<String> =
            self.causes.iter().map(|gap| format!("{} ({})", noun(gap.cause), gap.units)).collect();
        let noun = if complete == 1 { "unit" } else { "units" };
        self.summary = match partial {
            0 => format!("Read {complete} {noun} in full."),
            _ => format!("Read {complete} {noun} in full and {partial} in part: {}.", causes.join(", ")),
        };
        self
    }
}

fn noun(cause: BlindSpotCause) -> &'static str {
    match cause {
        BlindSpotCause::Error => "error",
        BlindSpotCause::Limit => "limit",
        BlindSpotCause::Unavailable | BlindSpotCause::UnlistedUnits => "missing or unreadable file",
        BlindSpotCause::RemoteModule => "remote module",
        BlindSpotCause::UnknownSource => "unknown source",
        BlindSpotCause::UnknownInclude => "unknown include",
        BlindSpotCause::UnknownPath => "unknown path",
        BlindSpotCause::UnknownDependency => "unknown dependency",
        BlindSpotCause::Environment => "unset environment variable",
        BlindSpotCause::Workspace => "no workspace chosen",
        BlindSpotCause::VariableFiles | BlindSpotCause::Variables => "no variable file chosen",
        BlindSpotCause::Command => "run_cmd",
        BlindSpotCause::Flags => "no flag given",
        BlindSpotCause::OutsideRoot => "outside the root",
        BlindSpotCause::NoBackend => "no backend",
        BlindSpotCause::Speculative => "error in a branch",
        BlindSpotCause::OpenedFiles | BlindSpotCause::MarkedFiles => "files that another program opens",
        BlindSpotCause::SnapshotKey | BlindSpotCause::SnapshotFormat => "not in the snapshot",
    }
}
