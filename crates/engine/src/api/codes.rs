//! `codes`: what each kind of finding means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::api::by_name;
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::engine::Engine;

/// Asks for the explanation of every finding code.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CodesRequest {}

/// Every kind of finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CodesAnswer {
    /// By code.
    pub codes: BTreeMap<&'static str, CodeHelp>,
    /// Always empty.
    pub diagnostics: Vec<Diagnostic>,
}

/// One kind of finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CodeHelp {
    /// Its usual severity.
    pub severity: Severity,
    /// What is wrong, in a phrase.
    pub summary: &'static str,
    /// Why it matters and how to fix it, in Markdown.
    pub explanation: &'static str,
}

impl Engine {
    /// Explains the codes that diagnostics carry. It reads no file.
    pub fn codes(&self, _request: &CodesRequest) -> CodesAnswer {
        let help = codes::all().map(|code| {
            (code.name, CodeHelp { severity: code.severity, summary: code.summary, explanation: code.explanation })
        });
        CodesAnswer { codes: by_name(help), diagnostics: Vec::new() }
    }
}
