//! The `backend` blocks of a module, and their arguments.

use super::settings::Layer;
use crate::diagnostic::{Anchor, Result, Span, codes, fault};
use crate::syntax::Body;
use crate::terraform::{Backend, Caches};
use crate::tree::Deployment;
use crate::value::{Str, Value};
use crate::world::Run;

pub(super) struct Configured {
    /// The type of the backend, or `cloud`.
    pub kind: Str,
    /// Weakest first.
    pub layers: Vec<Layer>,
    /// A block that cannot be seen may give more arguments.
    pub partial: bool,
}

impl Configured {
    pub fn new(kind: Str, layer: Layer) -> Self {
        Self { kind, layers: vec![layer], partial: false }
    }

    pub fn site(&self) -> Option<Span> {
        self.layers.iter().find_map(|layer| layer.site)
    }
}

/// The block that counts: that of the last override file, or else the only one.
pub(super) fn loaded<'b>(blocks: &[&'b Backend]) -> Result<Option<&'b Backend>> {
    let mut plain = blocks.iter().filter(|block| !block.overrides);
    if let (Some(first), Some(second)) = (plain.next(), plain.next()) {
        let fault = fault!(codes::STATE_INVALID, "a module may have one backend, and {} has one too", file_of(first));
        return Err(fault.at(second.span));
    }
    Ok(blocks.last().copied())
}

/// The file of a block, for a message. The name of a generated one may have been computed from a secret.
pub(super) fn file_of(block: &Backend) -> &str {
    if matches!(block.anchor, Anchor::File(_)) { &block.file } else { "a generated file" }
}

/// The arguments of a block, and those of the blocks in it, as an object.
pub(super) fn evaluate(run: &mut Run, caches: &Caches, deployment: &Deployment, anchor: Anchor, body: &Body) -> Value {
    let mut fields = Vec::with_capacity(body.attributes.len() + body.blocks.len());
    for attribute in &body.attributes {
        let result = deployment.evaluate_early(run, caches, anchor, &attribute.value);
        let value = run.recover(result).unwrap_or_else(Value::failed);
        let site = anchor.span(attribute.range);
        fields.push((
            attribute.name.clone(),
            value.with_marks(site.map_or(Default::default(), |it| run.marks_of(it.file))).with_site(site),
        ));
    }
    for block in &body.blocks {
        let value = evaluate(run, caches, deployment, anchor, &block.body);
        fields.push((block.kind.clone(), value.with_site(anchor.span(block.range))));
    }
    Value::object(fields)
}
