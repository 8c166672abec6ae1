//! How much of a tree an answer rests on.

use serde::Serialize;

use crate::footprint::Gaps;
pub use crate::reach::BlindSpotCause;
use crate::tree::Tree;
pub use crate::versions::ChosenBy;
use crate::versions::{Choice, Program, Version};

/// How many units were read in full, and why the others were not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coverage {
    /// How many units were read in full.
    pub complete: u32,
    /// How many were read in part. What a stack cannot generate, and a folder that cannot be searched, count as one each.
    pub partial: u32,
    /// How many were left out because they never run, or are not of the chosen environment.
    pub excluded: u32,
    /// Why some were read in part, most common first. A unit counts for each of its causes.
    pub causes: Vec<CoverageGap>,
    /// The versions that the units were read for.
    pub versions: Vec<AssumedVersion>,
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

/// A version of a program that some units are taken to be run with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct AssumedVersion {
    /// The program.
    pub program: Program,
    /// A release such as `1.11.5`, or the newest of a series such as `1.12`.
    pub version: String,
    /// What chose it.
    pub chosen_by: ChosenBy,
    /// Whether some value or action would be another under a version that is not ruled out. A pin settles that.
    pub matters: bool,
    /// How many units.
    pub units: u32,
    #[serde(skip)]
    release: Version,
}

impl Coverage {
    /// Whether the summary says more than that all is well.
    pub fn has_caveat(&self) -> bool {
        self.partial > 0 || self.excluded > 0 || self.versions.iter().any(|version| version.matters)
    }

    fn add_versions(&mut self, gaps: &Gaps) {
        let Some(versions) = &gaps.versions else { return };
        let terragrunt = versions.has_terragrunt.then_some(Program::Terragrunt);
        for program in terragrunt.into_iter().chain([versions.tool_program()]) {
            let Choice { releases, by: chosen_by } = versions.choice(program);
            let (release, matters) = (releases.newest, || versions.was_guessed(program, gaps.behaviours));
            let key = (program, release, chosen_by);
            match self.versions.binary_search_by_key(&key, |it| (it.program, it.release, it.chosen_by)) {
                Ok(index) => {
                    let known = &mut self.versions[index];
                    (known.units, known.matters) = (known.units + 1, known.matters || matters());
                }
                Err(index) => {
                    let (version, matters) = (release.to_string(), matters());
                    self.versions
                        .insert(index, AssumedVersion { program, version, chosen_by, matters, units: 1, release });
                }
            }
        }
    }

    pub(crate) fn of(units: impl IntoIterator<Item = Gaps>) -> Self {
        let mut coverage = Self::default();
        units.into_iter().for_each(|gaps| coverage.add(&gaps));
        coverage.finished()
    }

    /// Of the `units` of a tree and of what it cannot list.
    pub(crate) fn of_tree(tree: &Tree, units: impl IntoIterator<Item = Gaps>) -> Self {
        Self::of(units.into_iter().chain(Gaps::of_unlisted(tree))).excluding(tree.excluded().count())
    }

    pub(crate) fn excluding(self, units: usize) -> Self {
        Self { excluded: units as u32, ..self }.finished()
    }

    /// Of one unit if a request names one, and else of the tree.
    pub(crate) fn of_chosen(tree: &Tree, unit: &Option<String>, units: Vec<Gaps>) -> Self {
        if unit.is_some() { Self::of(units) } else { Self::of_tree(tree, units) }
    }

    fn add(&mut self, gaps: &Gaps) {
        self.add_versions(gaps);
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
        let guessed = self.versions.iter().filter(|it| it.matters);
        let mut guessed: Vec<String> = guessed.map(|it| format!("{} {}", it.program.name(), it.version)).collect();
        guessed.dedup();
        if !guessed.is_empty() {
            self.summary += &format!(" Assumed {}; other versions differ here.", guessed.join(" and "));
        }
        if self.excluded > 0 {
            self.summary += &format!(" Left out {} as excluded.", self.excluded);
        }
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
