//! One configuration file, parsed and sorted into what it declares.

use std::sync::Arc;

use super::config::{Arguments, Backend, Provider, Refactoring};
use super::declaration::{Declaration, Name, Space};
use super::moves::{Move, names_module};
use super::requirements::{RequiredVersion, Requirement};
use super::spelling::spell_reference;
use crate::address::Address;
use crate::diagnostic::{Anchor, Fault, Result, Severity, Span, codes, did_you_mean, fault};
use crate::syntax::{self, Block, Body, Expr, ExprKind, Parsed, Shape};
use crate::value::{Str, Value};
use crate::versions::{Behaviour, Tool};
use crate::world::Run;

const PLAIN: &Shape = &Shape::ATTRIBUTES;
static DYNAMIC: Shape = Shape { blocks: &[("content", 0, &NESTED)] };
static NESTED: Shape = Shape { blocks: &[("dynamic", 1, &DYNAMIC)] };
static CONDITIONS: Shape =
    Shape { blocks: &[("validation", 0, PLAIN), ("precondition", 0, PLAIN), ("postcondition", 0, PLAIN)] };
static LIFECYCLE: Shape =
    Shape { blocks: &[("precondition", 0, PLAIN), ("postcondition", 0, PLAIN), ("action_trigger", 0, PLAIN)] };
static RESOURCE: Shape = Shape {
    blocks: &[
        ("dynamic", 1, &DYNAMIC),
        ("lifecycle", 0, &LIFECYCLE),
        ("provisioner", 1, PLAIN),
        ("connection", 0, PLAIN),
    ],
};
static WITH_LIFECYCLE: Shape = Shape { blocks: &[("lifecycle", 0, PLAIN)] };
static BACKEND: Shape = Shape { blocks: &[("workspaces", 0, PLAIN)] };
static SETTINGS: Shape =
    Shape { blocks: &[("backend", 1, &BACKEND), ("cloud", 0, &BACKEND), ("required_providers", 0, PLAIN)] };
static FILE: Shape = Shape {
    blocks: &[
        ("action", 2, PLAIN),
        ("check", 1, PLAIN),
        ("data", 2, &RESOURCE),
        ("ephemeral", 2, &RESOURCE),
        ("import", 0, PLAIN),
        ("language", 0, PLAIN),
        ("locals", 0, PLAIN),
        ("module", 1, &WITH_LIFECYCLE),
        ("moved", 0, PLAIN),
        ("output", 1, &CONDITIONS),
        ("provider", 1, &NESTED),
        ("removed", 0, &WITH_LIFECYCLE),
        ("resource", 2, &RESOURCE),
        ("terraform", 0, &SETTINGS),
        ("variable", 1, &CONDITIONS),
    ],
};

/// The name without its extension, and whether that is one that only OpenTofu loads.
fn stem(name: &str) -> Option<(&str, bool)> {
    let native = name.strip_suffix(".json").unwrap_or(name);
    let tofu = || native.strip_suffix(".tofu").map(|stem| (stem, true));
    native.strip_suffix(".tf").map(|stem| (stem, false)).or_else(tofu).filter(|_| !name.starts_with('.'))
}

/// Whether the tool loads a file of this name as part of a module.
pub(crate) fn is_config_file(name: &str, tool: Tool) -> bool {
    stem(name).is_some_and(|(_, tofu_only)| !tofu_only || tool != Tool::Terraform)
}

/// Whether it is a configuration file that only OpenTofu loads.
pub(crate) fn is_opentofu_file(name: &str) -> bool {
    stem(name).is_some_and(|(_, tofu_only)| tofu_only)
}

/// Whether some tool that may run the unit loads a file of this name.
pub(super) fn is_loaded(run: &mut Run, name: &str) -> bool {
    stem(name).is_some_and(|(_, tofu_only)| !tofu_only || run.may_have(Behaviour::TofuFiles))
}

/// Whether a configuration file of this name is merged into the others.
pub(crate) fn is_override_file(name: &str) -> bool {
    stem(name).is_some_and(|(stem, _)| stem == "override" || stem.ends_with("_override"))
}

/// The name of the file that OpenTofu passes over when it finds `name`.
pub(super) fn hidden_by(name: &str) -> Option<String> {
    let (stem, _) = stem(name).filter(|(_, tofu_only)| *tofu_only)?;
    Some([stem, if name.ends_with(".json") { ".tf.json" } else { ".tf" }].concat())
}

#[derive(Debug, Default)]
pub(super) struct File {
    pub name: Str,
    pub overrides: bool,
    /// Some of what it declares could not be read.
    pub is_partial: bool,
    /// Kept here rather than reported, since another file may yet take this one's place.
    pub faults: Vec<Fault>,
    /// What only some releases accept.
    pub needs: Vec<(Behaviour, Option<Span>)>,
    pub declarations: Vec<Arc<Declaration>>,
    pub providers: Vec<Provider>,
    pub backends: Vec<Backend>,
    pub required_versions: Vec<RequiredVersion>,
    /// The entries of `required_providers`, by local name.
    pub required_providers: Vec<(Str, syntax::Expr)>,
    /// The same, for setting against a lock file.
    pub requirements: Vec<Requirement>,
    pub moves: Vec<Move>,
    pub refactorings: Vec<Refactoring>,
    /// What the `removed` blocks name that do not say whether to destroy it.
    pub bare_removals: Vec<Str>,
    /// The blocks that only matter when two versions are compared, each under a name.
    pub settings: Vec<(Str, Arguments)>,
    /// As part of a child module, and of a root module.
    pub is_sealed: [std::sync::OnceLock<bool>; 2],
}

impl File {
    pub fn read(run: &mut Run, path: &str) -> Self {
        let name = crate::vfs::path::name(path);
        let parsed = run.read(path).and_then(|content| {
            let (text, anchor) = (content.hcl()?, Anchor::File(content.file));
            let parsed = match name.ends_with(".json") {
                true => syntax::parse_json_body(text, &FILE, anchor, run.limits()).map(Parsed::from),
                false => syntax::parse_file(text, anchor, run.limits()),
            };
            Ok((parsed.map_err(Fault::in_configuration)?, anchor))
        });
        Self::new(run, name, parsed)
    }

    pub fn generated(run: &mut Run, name: &str, text: &Value, anchor: Anchor) -> Self {
        let parsed = syntax::parse_computed(text, name.ends_with(".json").then_some(&FILE), anchor, run.limits());
        let mut file = Self::new(run, name, parsed.map(|body| (body.into(), anchor)));
        // Text that is only unknown is no fault of the user's.
        file.faults.retain(|fault| !fault.is(&codes::UNSUPPORTED));
        file.faults = file.faults.into_iter().map(|fault| fault.note(format!("in the generated {name}"))).collect();
        file
    }

    fn new(run: &mut Run, name: &str, parsed: Result<(Parsed, Anchor)>) -> Self {
        let mut file = Self { name: name.into(), overrides: is_override_file(name), ..Self::default() };
        match parsed {
            Ok((Parsed { body, errors }, anchor)) => {
                let start = run.record.faults.capture();
                for attribute in &body.attributes {
                    let fault = fault!(codes::INVALID_BLOCK, "`{}` cannot be set outside a block", attribute.name);
                    run.report(fault.at(anchor.span(attribute.range)));
                }
                body.blocks.into_iter().for_each(|block| file.add(run, block, anchor));
                file.faults.extend(run.record.faults.take(start));
                if !errors.is_empty() {
                    // Half a backend would name another state.
                    file.backends.clear();
                    (file.is_partial, file.faults) = (true, errors.into_iter().map(Fault::in_configuration).collect());
                }
            }
            Err(fault) => {
                file.is_partial = true;
                let severity = if fault.is(&codes::UNAVAILABLE) { Severity::Warning } else { fault.severity };
                file.faults.push(fault.with_severity(severity));
            }
        }
        file
    }

    /// Whether the file can join a module without changing what any name in it means.
    pub fn declares_nothing(&self) -> bool {
        self.declarations.is_empty() && !self.is_partial
    }

    fn add(&mut self, run: &mut Run, block: Block, anchor: Anchor) {
        let (kind, span) = (block.kind.as_str(), anchor.span(block.range));
        match FILE.blocks.iter().find(|(known, ..)| *known == kind) {
            Some((_, labels, _)) if *labels == block.labels.len() => {}
            Some((_, labels, _)) => {
                self.is_partial = true;
                let count = ["no label", "one label", "two labels"][*labels];
                return run.report(fault!(codes::INVALID_BLOCK, "a `{kind}` block takes {count}").at(span));
            }
            None => {
                let hint = did_you_mean(kind, FILE.blocks.iter().map(|(known, ..)| *known));
                return run.report(fault!(codes::INVALID_BLOCK, "a module has no `{kind}` block").help(hint).at(span));
            }
        }
        self.needs.extend(super::releases::needs(&block, anchor));
        let is_json = self.name.ends_with(".json");
        let label = block.labels.last().cloned().unwrap_or_default();
        if let Some(space) = Space::declared_by(kind) {
            let kind = if block.labels.len() == 2 { block.labels[0].clone() } else { Str::new() };
            let (name, written) = (Name { space, kind, name: label }, Arguments::new(block.body, anchor));
            return self.declare(run, Declaration::new(name, span, written, is_json));
        }
        match kind {
            "locals" => {
                for attribute in block.body.attributes {
                    let name = Name { space: Space::Local, kind: Str::new(), name: attribute.name.clone() };
                    let span = anchor.span(attribute.range);
                    let written = Arguments::new(Body { attributes: vec![attribute], blocks: Vec::new() }, anchor);
                    self.declare(run, Declaration::new(name, span, written, is_json));
                }
            }
            "provider" => {
                let alias = block.body.attribute("alias").and_then(|alias| alias.value.as_literal_str()).cloned();
                let arguments = Arguments::new(block.body, anchor);
                self.providers.push(Provider { name: label, alias, arguments });
            }
            "terraform" => self.add_settings(block.body, anchor),
            "moved" | "removed" | "import" => {
                let refactoring = refactoring(run, &block, anchor, is_json);
                let refactoring = run.recover(refactoring).flatten();
                if let Some(Refactoring::Moved { from, to }) = refactoring.clone() {
                    self.moves.push(Move { from, to, span });
                }
                if let Some(Refactoring::Destroyed(from) | Refactoring::Forgotten(from)) = &refactoring {
                    self.bare_removals
                        .extend(block.range_at(&["lifecycle", "destroy"]).is_none().then(|| from.clone()));
                }
                self.refactorings.extend(refactoring);
                if kind == "import" {
                    self.settings.push((block.kind, Arguments::new(block.body, anchor)));
                }
            }
            _ => self.settings.push((block.kind, Arguments::new(block.body, anchor))),
        }
    }

    fn declare(&mut self, run: &mut Run, mut declaration: Declaration) {
        // An override is only part of a block, and means nothing until it is merged.
        if !self.overrides {
            declaration.lower(run);
        }
        self.declarations.push(Arc::new(declaration));
    }

    fn add_settings(&mut self, mut body: Body, anchor: Anchor) {
        self.required_versions.extend(body.attribute("required_version").and_then(|attribute| {
            let (text, span) = (attribute.value.as_literal_str()?.clone(), anchor.span(attribute.range));
            Some(RequiredVersion { text, span, is_for_opentofu: is_opentofu_file(&self.name) })
        }));
        for block in body.blocks.iter().filter(|block| block.kind == "required_providers") {
            self.required_providers.extend(block.body.attributes.iter().map(|it| (it.name.clone(), it.value.clone())));
            self.requirements.extend(block.body.attributes.iter().map(|it| Requirement::read(it, anchor)));
        }
        for block in body.blocks.extract_if(.., |block| matches!(block.kind.as_str(), "backend" | "cloud")) {
            let is_cloud = block.kind == "cloud";
            self.backends.push(Backend {
                kind: if is_cloud { block.kind } else { block.labels.first().cloned().unwrap_or_default() },
                body: block.body,
                anchor,
                span: anchor.span(block.range),
                file: self.name.clone(),
                overrides: self.overrides,
            });
        }
        if !body.attributes.is_empty() || !body.blocks.is_empty() {
            self.settings.push(("terraform".into(), Arguments::new(body, anchor)));
        }
    }
}

fn refactoring(run: &mut Run, block: &Block, anchor: Anchor, is_json: bool) -> Result<Option<Refactoring>> {
    let limits = run.limits();
    let address = |name: &str| {
        let attribute = block.body.attribute(name);
        let expr = attribute.map(|attribute| attribute.value.reparsed(anchor, limits)).transpose()?;
        let is_quoted = !is_json && attribute.is_some_and(|it| it.value.as_literal_str().is_some());
        let is_sound = |it: &Str| {
            block.kind != "moved"
                || !(is_quoted || Address(it).uncounted_block().is_some() || names_module(it).is_none())
        };
        expr.as_ref().and_then(spell_reference).filter(is_sound).ok_or_else(|| {
            fault!(codes::INVALID_BLOCK, "a `{}` block needs an address in `{name}`", block.kind)
                .at(anchor.span(attribute.map_or(block.range, |attribute| attribute.range)))
        })
    };
    Ok(match block.kind.as_str() {
        "moved" => Some(Refactoring::Moved { from: address("from")?, to: address("to")? }),
        "import" => address("to").ok().map(|to| Refactoring::Imported(Address(&to).without_keys().into())),
        _ => {
            let destroy = block.body.blocks_of("lifecycle").find_map(|inner| inner.body.attribute("destroy"));
            let destroys = match destroy.map(|destroy| &destroy.value) {
                Some(Expr { kind: ExprKind::Literal(value), .. }) => value.as_bool() != Some(false),
                _ => run.has(Behaviour::RemovedDestroys),
            };
            Some(if destroys { Refactoring::Destroyed } else { Refactoring::Forgotten }(address("from")?))
        }
    })
}
