//! The programs that a unit is run with, and what their versions do.
//!
//! A version that nothing pins is a range. Values follow its newest release, and only what all of it refuses is an error.

mod behaviours;
mod number;

pub(crate) use behaviours::{Behaviour, Behaviours};
pub(crate) use number::{Releases, Version};
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Fault, codes, fault};

/// The tool whose rules apply where OpenTofu and Terraform differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tool {
    /// OpenTofu.
    Tofu,
    /// Terraform.
    Terraform,
    /// The one that each unit's files point to, and else OpenTofu.
    #[default]
    Auto,
}

impl Tool {
    /// The tool of a file that pins one or both.
    pub(crate) fn of_pins(has_opentofu: bool, has_terraform: bool) -> Self {
        match (has_opentofu, has_terraform) {
            (true, false) => Self::Tofu,
            (false, true) => Self::Terraform,
            _ => Self::Auto,
        }
    }
}

/// A program whose version matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Program {
    /// Terragrunt.
    Terragrunt,
    /// OpenTofu.
    OpenTofu,
    /// Terraform.
    Terraform,
}

impl Program {
    pub(crate) const ALL: [Self; 3] = [Self::Terragrunt, Self::OpenTofu, Self::Terraform];

    pub(crate) fn name(self) -> &'static str {
        ["Terragrunt", "OpenTofu", "Terraform"][self as usize]
    }

    /// Its name in files and requests.
    pub(crate) fn key(self) -> &'static str {
        ["terragrunt", "opentofu", "terraform"][self as usize]
    }

    /// The environment variable that pins its version.
    pub fn variable(self) -> &'static str {
        ["GRUNTLE_TERRAGRUNT_VERSION", "GRUNTLE_OPENTOFU_VERSION", "GRUNTLE_TERRAFORM_VERSION"][self as usize]
    }

    /// What a version file means by `text`. tenv also takes a constraint, and then its newest release.
    pub(crate) fn pinned_by(self, text: &str) -> Option<Releases> {
        let allowed = || Some(Releases::of_constraint(text)?.overlap(self.supported())).filter(|it| !it.is_empty());
        Releases::of_pin(text).or_else(allowed)
    }

    const fn supported(self) -> Releases {
        let (oldest, newest) = match self {
            Self::Terragrunt => (Version::new(0, 67, 0), Version::last_of(1, 1)),
            Self::OpenTofu => (Version::new(1, 8, 0), Version::last_of(1, 12)),
            Self::Terraform => (Version::new(1, 5, 0), Version::last_of(1, 16)),
        };
        Releases { oldest, newest }
    }
}

const FIRST_OPENTOFU: Version = Version::new(1, 6, 0);

/// What chose a version. Each gives way to those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChosenBy {
    /// Nothing, so it is the newest that gruntle knows.
    Default,
    /// The constraints in the configuration, of which it is the newest release.
    Constraint,
    /// A file of tenv, asdf or mise.
    VersionFile,
    /// `gruntle.hcl`.
    ProjectFile,
    /// A `GRUNTLE_*_VERSION` variable.
    Environment,
    /// A flag, or a library's setup.
    Setup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Choice {
    pub releases: Releases,
    pub by: ChosenBy,
}

/// How the releases that a unit may be run with stand to a behaviour.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stance {
    is_assumed: bool,
    is_unanimous: bool,
}

/// What is known of the programs that run one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Versions {
    choices: [Choice; 3],
    is_terraform: bool,
    /// At [`ChosenBy::Default`] the tool is a guess, so the other one may be in use too.
    tool_by: ChosenBy,
    /// The constraint on OpenTofu is one that its later releases ignore, so those may be in use too.
    pub is_constraint_ignorable: bool,
    /// Terragrunt has no part in a plain root module.
    pub has_terragrunt: bool,
}

impl Default for Versions {
    fn default() -> Self {
        let choices = Program::ALL.map(|program| Choice { releases: program.supported(), by: ChosenBy::Default });
        Self {
            choices,
            is_terraform: false,
            tool_by: ChosenBy::Default,
            is_constraint_ignorable: false,
            has_terragrunt: false,
        }
    }
}

impl Versions {
    /// Never [`Tool::Auto`].
    pub fn tool(&self) -> Tool {
        if self.is_terraform { Tool::Terraform } else { Tool::Tofu }
    }

    pub fn tool_program(&self) -> Program {
        if self.is_terraform { Program::Terraform } else { Program::OpenTofu }
    }

    pub fn is_tool_chosen(&self) -> bool {
        self.tool_by != ChosenBy::Default
    }

    pub fn choice(&self, program: Program) -> Choice {
        self.choices[program as usize]
    }

    /// Takes `tool`, unless something stronger has chosen one.
    pub fn choose_tool(&mut self, tool: Tool, by: ChosenBy) {
        if tool != Tool::Auto && by >= self.tool_by {
            (self.is_terraform, self.tool_by) = (tool == Tool::Terraform, by);
        }
    }

    /// Takes `releases`, unless something stronger has pinned the program.
    pub fn pin(&mut self, program: Program, releases: Releases, by: ChosenBy) {
        if by >= self.choice(program).by {
            self.choices[program as usize] = Choice { releases, by };
        }
    }

    /// Keeps to what a constraint allows, unless the program is pinned.
    pub fn constrain(&mut self, program: Program, allowed: Releases) {
        let Choice { releases, by } = self.choice(program);
        let is_unsupported = program.supported().overlap(allowed).is_empty();
        let narrowed = if is_unsupported && by == ChosenBy::Default { allowed } else { releases.overlap(allowed) };
        if narrowed != releases && !narrowed.is_empty() {
            let newest = if narrowed.newest == Releases::ALL.newest { narrowed.oldest } else { narrowed.newest };
            self.pin(program, Releases { newest, ..narrowed }, ChosenBy::Constraint);
        }
    }

    /// The same for a constraint that either tool would read.
    pub fn constrain_tools(&mut self, allowed: Releases) {
        self.constrain(Program::Terraform, allowed);
        let opentofu = Releases { oldest: FIRST_OPENTOFU, ..Program::OpenTofu.supported() };
        if opentofu.overlap(allowed).is_empty() {
            self.choose_tool(Tool::Terraform, ChosenBy::Default);
        } else {
            self.constrain(Program::OpenTofu, allowed);
        }
    }

    /// The pinned release of `program`, if it is surely in use and `allowed` rules it out.
    pub fn pin_outside(&self, program: Program, allowed: Releases) -> Option<Version> {
        let Choice { releases, by } = self.choice(program);
        let is_in_use = program == Program::Terragrunt || self.programs(Behaviour::TofuFiles) == [program];
        (is_in_use && by > ChosenBy::Constraint && releases.overlap(allowed).is_empty()).then_some(releases.newest)
    }

    /// The programs whose behaviour it may be, the assumed one first.
    fn programs(&self, behaviour: Behaviour) -> &'static [Program] {
        if behaviour.is_of_terragrunt() {
            return &[Program::Terragrunt];
        }
        let tools = if self.is_terraform {
            &[Program::Terraform, Program::OpenTofu]
        } else {
            &[Program::OpenTofu, Program::Terraform]
        };
        // Whoever pins only the assumed tool does not run the other.
        let is_pinned = tools.map(|tool| self.choice(tool).by > ChosenBy::Constraint);
        if self.is_tool_chosen() || is_pinned == [true, false] { &tools[..1] } else { tools }
    }

    fn stance(&self, behaviour: Behaviour) -> Stance {
        let programs = self.programs(behaviour);
        let is_assumed = behaviour.releases(programs[0]).contains(self.choice(programs[0]).releases.newest);
        let agrees = |program: &Program| {
            let Choice { releases, by } = self.choice(*program);
            let is_open = self.is_constraint_ignorable && by == ChosenBy::Constraint && !behaviour.is_of_terragrunt();
            let ignoring = || Behaviour::IgnoresRequiredVersion.releases(*program).overlap(program.supported());
            [releases].into_iter().chain(is_open.then(ignoring).filter(|it| !it.is_empty())).all(|possible| {
                let having = behaviour.releases(*program).overlap(possible);
                if is_assumed { having == possible } else { having.is_empty() }
            })
        };
        Stance { is_assumed, is_unanimous: programs.iter().all(agrees) }
    }

    /// Whether the assumed release has it.
    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.stance(behaviour).is_assumed
    }

    /// Whether some release that may be in use has it.
    pub fn may_have(&self, behaviour: Behaviour) -> bool {
        let stance = self.stance(behaviour);
        stance.is_assumed || !stance.is_unanimous
    }

    /// Whether some release that may be in use lacks it.
    pub fn may_lack(&self, behaviour: Behaviour) -> bool {
        let stance = self.stance(behaviour);
        !stance.is_assumed || !stance.is_unanimous
    }

    /// Whether work that asked for these behaviours would have been told the same by `other`.
    pub fn agrees_with(&self, other: &Self, asked: Behaviours) -> bool {
        asked == Behaviours::default()
            || self == other
            || asked.iter().all(|behaviour| self.stance(behaviour) == other.stance(behaviour))
    }

    /// Whether a pin could have changed what was told of one of these behaviours.
    pub fn was_guessed(&self, program: Program, asked: Behaviours) -> bool {
        asked.iter().any(|it| self.programs(it)[0] == program && !self.stance(it).is_unanimous)
    }

    /// The releases that have a behaviour, as in `OpenTofu from 1.12.0 or Terraform from 1.16.0`.
    pub fn having(behaviour: Behaviour) -> String {
        let extent = |program: Program| Some(format!("{} {}", program.name(), behaviour.extent(program)?));
        Program::ALL.into_iter().filter_map(extent).collect::<Vec<_>>().join(" or ")
    }

    /// The error for using what no release that may be in use accepts.
    #[cold]
    pub fn refusal(&self, behaviour: Behaviour) -> Fault {
        let program = self.programs(behaviour)[0];
        let Choice { releases, by } = self.choice(program);
        let (name, version, words) = (program.name(), releases.newest, behaviour.words());
        let reason = match by {
            ChosenBy::Default => "it is the newest that gruntle knows",
            ChosenBy::Constraint => "it is the newest that the version constraints allow",
            ChosenBy::VersionFile => "a version file pins it",
            ChosenBy::ProjectFile => "gruntle.hcl pins it",
            ChosenBy::Environment => "the environment pins it",
            ChosenBy::Setup => "it was asked for",
        };
        fault!(codes::VERSION_MISMATCH, "{name} {version} does not accept {words}")
            .note(format!("this version is assumed because {reason}"))
            .help(format!("it takes {}", Self::having(behaviour)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answers(versions: &Versions, behaviour: Behaviour) -> [bool; 3] {
        [versions.has(behaviour), versions.may_have(behaviour), versions.may_lack(behaviour)]
    }

    #[test]
    fn with_nothing_pinned_the_newest_is_assumed_and_any_is_possible() {
        let versions = Versions::default();
        assert_eq!(answers(&versions, Behaviour::TypedFeatures), [true, true, true]);
        assert_eq!(answers(&versions, Behaviour::RunsInPlace), [false, true, true]);
        assert_eq!(answers(&versions, Behaviour::Convert), [false, true, true]);
    }

    #[test]
    fn a_constraint_narrows_only_what_is_not_pinned() {
        let mut versions = Versions::default();
        versions.constrain(Program::Terragrunt, Releases::of_constraint(">= 0.60, < 0.90").unwrap());
        assert_eq!(answers(&versions, Behaviour::RunsInPlace), [true, true, false]);
        versions.pin(Program::Terragrunt, Releases::of_pin("1.0").unwrap(), ChosenBy::VersionFile);
        versions.constrain(Program::Terragrunt, Releases::of_constraint("< 1.0.2").unwrap());
        assert_eq!(answers(&versions, Behaviour::Mutable), [true, true, true]);
        assert_eq!(answers(&versions, Behaviour::RunsInPlace), [false, false, true]);
    }
}
