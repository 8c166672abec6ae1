//! The providers that modules require, against the versions in a lock file.

use super::{Evaluation, Module};
use crate::diagnostic::{Anchor, Span, codes, fault};
use crate::functions::constraint_check;
use crate::syntax::{self, Attribute, ExprKind};
use crate::value::{Str, Value};
use crate::versions::Tool;
use crate::world::Run;

/// A `required_version`.
#[derive(Debug)]
pub(crate) struct RequiredVersion {
    pub text: Str,
    pub span: Option<Span>,
    /// It is in a `.tofu` file.
    pub is_for_opentofu: bool,
}

/// An entry of `required_providers`.
#[derive(Debug)]
pub(super) struct Requirement {
    name: Str,
    source: Option<Str>,
    constraint: Option<Str>,
    span: Option<Span>,
}

impl Requirement {
    pub fn read(Attribute { name, range, value }: &Attribute, anchor: Anchor) -> Self {
        let field = |wanted: &str| {
            let ExprKind::Object(items) = &value.kind else { return None };
            items.iter().find(|(key, _)| key.as_literal_str().is_some_and(|key| key == wanted))?.1.as_literal_str()
        };
        let constraint = field("version").or(value.as_literal_str()).cloned();
        Self { name: name.clone(), source: field("source").cloned(), constraint, span: anchor.span(*range) }
    }

    /// As a lock file names the provider.
    fn address(&self, tool: Tool) -> String {
        let registry = if tool == Tool::Terraform { "registry.terraform.io" } else { "registry.opentofu.org" };
        let source = self.source.as_ref().unwrap_or(&self.name).as_str().to_ascii_lowercase();
        match source.matches('/').count() {
            0 => format!("{registry}/hashicorp/{source}"),
            1 => format!("{registry}/{source}"),
            _ => source,
        }
    }
}

impl Module {
    /// An entry in an override file takes the place of any other of its name.
    fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        let overriding = move |name: &Str| {
            let files = self.files().filter(|file| file.overrides);
            let naming = files.filter(|file| file.requirements.iter().any(|it| it.name == *name));
            naming.map(|file| &file.name).max()
        };
        self.files().flat_map(move |file| {
            file.requirements.iter().filter(move |it| overriding(&it.name).is_none_or(|last| *last == file.name))
        })
    }
}

/// The version of each provider in a lock file, by its address.
pub(crate) fn locked_versions(run: &mut Run, file: &str) -> Option<Value> {
    let content = run.read(file).ok()?;
    Some(content.derive("locked versions", || {
        let parsed = content.hcl().and_then(|text| syntax::parse_body(text, Anchor::Nowhere, run.limits()));
        let blocks = parsed.iter().flat_map(|body| body.blocks_of("provider"));
        let versions = blocks.filter_map(|block| {
            let version = block.body.attribute("version")?.value.as_literal_str()?;
            Some((block.labels.first()?.clone(), Value::string(version.clone())))
        });
        Value::object(versions.collect())
    }))
}

/// For a provider, `~> 5` keeps to 5.x, which it does not for a module or a tool.
fn rules_out(bound: &str, version: &str) -> bool {
    let minor = if bound.contains("~>") && !bound.contains('.') { ".0" } else { "" };
    constraint_check(version, &[bound.trim(), minor].concat()) == Ok(false)
}

impl Evaluation {
    /// Reports each constraint that rules out a version in the lock file at the absolute path `file`.
    pub fn report_lock_mismatches(&self, run: &mut Run, file: &str) {
        let Some(locked) = locked_versions(run, file) else { return };
        // A file that cannot be read may override any entry.
        let whole = self.modules.iter().filter(|(_, module)| module.is_complete());
        for requirement in whole.flat_map(|(_, module)| module.requirements()) {
            let Some(constraint) = &requirement.constraint else { continue };
            let version = locked.get(&requirement.address(run.tool())).and_then(Value::as_text);
            // The tools have rules of their own for a prerelease.
            let Some(version) = version.filter(|version| !version.contains('-') && !constraint.contains('-')) else {
                continue;
            };
            if constraint.split(',').any(|bound| rules_out(bound, version)) {
                let name = &requirement.name;
                let fault =
                    fault!(codes::LOCK_MISMATCH, "{name} is locked at {version}, which `{constraint}` rules out");
                let help = "run `init -upgrade` in each unit, and commit its .terraform.lock.hcl".to_owned();
                run.report(fault.help(help).at(requirement.span));
            }
        }
    }
}
