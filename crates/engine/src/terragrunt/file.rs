//! A Terragrunt file, parsed and checked once for all the units that use it.

use std::sync::Arc;

use super::locals::Locals;
use super::releases::Needs;
use super::{Caches, LEGACY_FILE, schema};
use crate::diagnostic::{Anchor, Fault, FileId, Range, Result, Span, codes, fault};
use crate::files::Content;
use crate::limits::Limits;
use crate::syntax::{self, Attribute, Block, Body, Expr, ExprKind, Parsed};
use crate::vfs::path;
use crate::world::Run;

pub(crate) struct File {
    /// The file that holds the text, which for a stack's copy is in its source.
    pub id: FileId,
    pub body: Body,
    pub(super) locals: Locals,
    /// In the form of Terragrunt 0.18, the keys outside `terragrunt = { … }`.
    pub(super) legacy_variables: Option<Body>,
    /// What is wrong with its syntax and its blocks, reported by each unit that uses it.
    faults: Vec<Fault>,
    needs: Needs,
}

impl File {
    pub fn anchor(&self) -> Anchor {
        Anchor::File(self.id)
    }

    pub(super) fn span(&self, range: Range) -> Span {
        Span { file: self.id, range }
    }

    /// Reports what is wrong with its blocks, and what the unit's version of Terragrunt does not accept.
    pub(super) fn report_faults(&self, run: &mut Run) {
        self.faults.iter().for_each(|fault| run.report(fault.clone()));
        self.needs.report(run);
    }

    /// The file that a stack would write for the body of an `autoinclude` block in the file `id`.
    pub(super) fn of_autoinclude(id: FileId, body: Body) -> Self {
        let (locals, needs) = (Locals::new(Vec::new(), Anchor::File(id)), Needs::of(&body, Anchor::File(id)));
        Self { id, body, locals, legacy_variables: None, faults: Vec::new(), needs }
    }

    pub(super) fn has_dependencies(&self) -> bool {
        self.body.blocks.iter().any(|block| matches!(block.kind.as_str(), "dependency" | "dependencies"))
    }

    pub(super) fn syntax_errors(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().filter(|fault| fault.leaves_gap)
    }

    /// The file at a clean absolute path, shared with other units.
    pub fn load(run: &mut Run, caches: &Caches, path: &str) -> Result<Arc<Self>> {
        let id = run.world.files.id(path);
        run.memo(&caches.files, id, |run| Self::load_for_one(run, caches, id))
    }

    /// The file, for a caller that is likely to be its only reader: freeing a tree at once keeps memory warm. The copies
    /// that a stack makes still share that of their source.
    pub fn load_for_one(run: &mut Run, caches: &Caches, id: FileId) -> Result<Arc<Self>> {
        let (content, files) = (run.read_id(id)?, &run.world.files);
        let (asked, real) = (files.path(id), files.path(content.file));
        // The name decides how the text is read.
        if content.file != id && path::name(asked) == path::name(real) {
            return Self::load(run, caches, real);
        }
        Self::parse(content, path::name(asked), run.limits()).map(Arc::new).map_err(Fault::in_configuration)
    }

    fn parse(content: &Content, name: &str, limits: &Limits) -> Result<Self> {
        let (text, anchor) = (content.hcl()?, Anchor::File(content.file));
        let (mut faults, mut legacy_variables) = (Vec::new(), None);
        let Parsed { mut body, errors } = if name.ends_with(".json") {
            label_json_includes(syntax::parse_json_body(text, &schema::JSON, anchor, limits)?).into()
        } else if let Some(legacy) = syntax::parse_legacy(text, anchor, limits)? {
            // It has no place, so that a whole tree in this form gets one warning.
            faults
                .push(fault!(codes::OBSOLETE_FORMAT, "`terragrunt = {{ … }}` has been obsolete since Terragrunt 0.19"));
            legacy_variables = Some(legacy.variables);
            legacy.config.into()
        } else {
            syntax::parse_file(text, anchor, limits)?
        };
        faults.extend(errors.into_iter().map(Fault::in_configuration));
        let is_stack = name.ends_with("stack.hcl")
            && body.blocks.iter().any(|block| matches!(block.kind.as_str(), "unit" | "stack"));
        let schema = if is_stack || name == super::STACK_FILE { &schema::STACK } else { &schema::UNIT };
        Ok(Self::checked(content.file, &mut body, schema, faults, legacy_variables))
    }

    /// A file of `unit` and `stack` blocks that a stack includes, whatever its name.
    pub(super) fn parse_stack_part(run: &mut Run, path: &str) -> Result<Self> {
        let content = run.read(path)?;
        let mut body = syntax::parse_body(content.hcl()?, Anchor::File(content.file), run.limits())?;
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
        let needs = if legacy_variables.is_none() { Needs::of(body, anchor) } else { Needs::default() };
        let block = body.blocks.iter().position(|block| block.kind == "locals").map(|index| body.blocks.remove(index));
        let locals = Locals::new(block.map(|block| block.body.attributes).unwrap_or_default(), anchor);
        Self { id, body: std::mem::take(body), locals, legacy_variables, faults, needs }
    }
}

/// JSON has one spelling for `include { path }` and `include "label" { path }`. The second holds only bodies: each an
/// object, or a list of them.
fn label_json_includes(mut body: Body) -> Body {
    let is_labelled = |block: &mut Block| {
        let is_body = |each: &Attribute| matches!(each.value.kind, ExprKind::Object(_) | ExprKind::Tuple(_));
        block.kind == "include" && block.body.attributes.iter().all(is_body)
    };
    let wrappers: Vec<Block> = body.blocks.extract_if(.., is_labelled).collect();
    for Attribute { name, range, value } in wrappers.into_iter().flat_map(|block| block.body.attributes) {
        let labels = if name.is_empty() { Vec::new() } else { vec![name] };
        for object in if let ExprKind::Tuple(objects) = value.kind { objects.into_vec() } else { vec![value] } {
            let items = if let ExprKind::Object(items) = object.kind { items } else { Box::default() };
            let attribute = |(key, value): (Expr, Expr)| {
                Some(Attribute { name: key.as_literal_str()?.clone(), range: key.range, value })
            };
            let inner = Body { attributes: items.into_iter().filter_map(attribute).collect(), blocks: Vec::new() };
            body.blocks.push(Block { kind: "include".into(), labels: labels.clone(), range, body: inner });
        }
    }
    body
}

/// Whether the `terraform.tfvars` in `dir` holds a Terragrunt 0.18 configuration, sound or not.
pub(crate) fn is_legacy_unit(run: &mut Run, dir: &str) -> bool {
    let Ok(content) = run.read(&path::child(dir, LEGACY_FILE)) else { return false };
    content.hcl().is_ok_and(|text| !matches!(syntax::parse_legacy(text, Anchor::Nowhere, run.limits()), Ok(None)))
}
