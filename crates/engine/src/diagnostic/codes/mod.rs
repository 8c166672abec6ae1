//! Every kind of finding, with its explanation. Names are stable: users and their tools match on them.

use super::Severity;

/// A kind of finding.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// What is wrong, in a phrase that quotes nothing from the user's files.
    pub summary: &'static str,
    /// Why it matters and how to fix it, in Markdown.
    pub explanation: &'static str,
}

macro_rules! codes {
    ($($constant:ident = $severity:ident $name:literal, $summary:literal, $explanation:literal;)*) => {
        $(pub(crate) static $constant: super::Code = super::Code {
            name: $name,
            severity: super::Severity::$severity,
            summary: $summary,
            explanation: $explanation,
        };)*
        pub(super) static ALL: &[&super::Code] = &[$(&$constant),*];
    };
}

mod ignore;
mod language;
mod state;
mod terraform;
mod terragrunt;
mod triggers;
mod wiring;

pub(crate) use ignore::*;
pub(crate) use language::*;
pub(crate) use state::*;
pub(crate) use terraform::*;
pub(crate) use terragrunt::*;
pub(crate) use triggers::*;
pub(crate) use wiring::*;

pub(crate) fn all() -> impl Iterator<Item = &'static Code> {
    let groups = [language::ALL, terragrunt::ALL, terraform::ALL, state::ALL, triggers::ALL, ignore::ALL, wiring::ALL];
    groups.into_iter().flatten().copied()
}

pub(crate) fn named(name: &str) -> Option<&'static Code> {
    all().find(|code| code.name == name)
}
