//! A Terragrunt file, parsed and checked once for all the units that use it.

use std::sync::Arc;

use super::locals::Locals;
use super::{Caches, LEGACY_FILE, schema};
use crate::diagnostic::{Anchor, Fault, FileId, Range, Result, Span, codes, fault};
use crate::syntax::{self, Attribute, Block, Body, ExprKind};
use crate::vfs::path;
use crate::world::Run;

pub(crate) struct File {
    /// The file that holds the text, which for a stack's copy is in its source.
    pub id: FileId,
    pub body: Body,
    pub(super) locals: Locals,
    /// In the form of Terragrunt 0.18, the keys outside `terragrunt = { … }`.
    pub(super) legacy_variables: Option<Body>,
    /// What is wrong with its blocks, reported by each unit that uses it.
    pub(super) faults: Vec<Fault>,
}

impl File {
    pub fn anchor(&self) -> Anchor {
        Anchor::File(self.id)
    }

    pub(super) fn span(&self, range: Range) -> Span {
        Span { file: self.id, range }
    }

    pub(super) fn has_dependencies(&self) -> bool {
        self.body.blocks.iter().any(|block| matches!(block.kind.as_str(), "dependency" | "dependencies"))
    }

    /// The file at a clean absolute path, shared with other units.
    pub fn load(run: &mut Run, caches: &Caches, path: &str) -> Result<Arc<Self>> {
        let id = run.world.files.id(path);
        run.memo(&caches.files, id, |run| Self::parse(run, id).map(Arc::new))
    }

    /// The file, for a caller that is likely to be its only reader. Freeing a tree at once keeps memory warm.
    pub(super) fn parse(run: &mut Run, id: FileId) -> Result<Self> {
        let content = run.read_id(id)?;
        let (text, anchor, limits) = (content.text()?, Anchor::File(content.file), run.limits());
        let name = path::name(run.world.files.path(id));
        let (mut faults, mut legacy_variables) = (Vec::new(), None);
        let mut body = if name.ends_with(".json") {
            label_json_includes(syntax::parse_json_body(text, &schema::JSON, anchor, limits)?)
        } else if let Some(legacy) = syntax::parse_legacy(text, anchor, limits)? {
            // It has no place, so that a whole tree in this form gets one warning.
            faults
                .push(fault!(codes::OBSOLETE_FORMAT, "`terragrunt = {{ … }}` has been obsolete since Terragrunt 0.19"));
            legacy_variables = Some(legacy.variables);
            legacy.config
        } else {
            syntax::parse_body(text, anchor, limits)?
        };
        let is_stack = name.ends_with("stack.hcl")
            && body.blocks.iter().any(|block| matches!(block.kind.as_str(), "unit" | "stack"));
        let schema = if is_stack || name == super::STACK_FILE { &schema::STACK } else { &schema::UNIT };
        Ok(Self::checked(content.file, &mut body, schema, faults, legacy_variables))
    }

    /// A file of `unit` and `stack` blocks that a stack includes, whatever its name.
    pub(super) fn parse_stack_part(run: &mut Run, path: &str) -> Result<Self> {
        let content = run.read(path)?;
        let mut body = syntax::parse_body(content.text()?, Anchor::File(content.file), run.limits())?;
        Ok(Self::checked(content.file, &mut body, &schema::STACK, Vec::new(), None))
    }

    fn checked(
        id: FileId,
        body: &mut Body,
        schema: &schema::Schema,
        mut faults: Vec<Fault>,
        legacy_variables: Option<Body>,
    ) -> Self {
        let anchor = Anchor::File(id);
        schema.enforce(body, Range::default(), anchor, &mut faults);
        for ((name, ..), replacement) in schema::REMOVED.iter().filter(|_| legacy_variables.is_none()) {
            faults.extend(body.attribute(name).map(|attribute| {
                fault!(codes::REMOVED_ATTRIBUTE, "`{name}` was removed in Terragrunt 0.93")
                    .help(format!("use {replacement}"))
                    .at(anchor.span(attribute.range))
            }));
        }
        let block = body.blocks.iter().position(|block| block.kind == "locals").map(|index| body.blocks.remove(index));
        let locals = Locals::new(block.map(|block| block.body.attributes).unwrap_or_default(), anchor);
        Self { id, body: std::mem::take(body), locals, legacy_variables, faults }
    }
}

/// JSON has one spelling for `include { path }` and `include "label" { path }`; the second holds only objects, each
/// of which may stand in an array.
fn label_json_includes(mut body: Body) -> Body {
    for attribute in body.blocks.iter_mut().filter(|it| it.kind == "include").flat_map(|it| &mut it.body.attributes) {
        if let ExprKind::Tuple(items) = &attribute.value.kind
            && let [only @ syntax::Expr { kind: ExprKind::Object(_), .. }] = &items[..]
        {
            attribute.value = only.clone();
        }
    }
    let is_labelled = |block: &mut Block| {
        block.kind == "include"
            && block.body.attributes.iter().all(|attribute| matches!(attribute.value.kind, ExprKind::Object(_)))
    };
    let wrappers: Vec<Block> = body.blocks.extract_if(.., is_labelled).collect();
    for Attribute { name, range, value } in wrappers.into_iter().flat_map(|block| block.body.attributes) {
        let ExprKind::Object(items) = value.kind else { continue };
        let attributes = (items.into_iter())
            .filter_map(|(key, value)| Some(Attribute { name: key.as_literal_str()?.clone(), range: key.range, value }))
            .collect();
        let labels = if name.is_empty() { Vec::new() } else { vec![name] };
        body.blocks.push(Block {
            kind: "include".into(),
            labels,
            range,
            body: Body { attributes, blocks: Vec::new() },
        });
    }
    body
}

/// Whether the `terraform.tfvars` in `dir` holds a Terragrunt 0.18 configuration, sound or not.
pub(crate) fn is_legacy_unit(run: &mut Run, dir: &str) -> bool {
    let Ok(content) = run.read(&path::child(dir, LEGACY_FILE)) else { return false };
    content.text().is_ok_and(|text| !matches!(syntax::parse_legacy(text, Anchor::Nowhere, run.limits()), Ok(None)))
}
