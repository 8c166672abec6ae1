//! Which backend the tool would load for a unit, and the arguments that it would get.

use super::remote_state::RemoteState;
use super::settings::{Layer, Route};
use super::{backends, flags};
use crate::diagnostic::{Anchor, Result, Span, codes, fault};
use crate::syntax::Body;
use crate::terraform::{Backend, Caches};
use crate::tree::{Deployment, UnitKind};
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

/// None when the files that are here do not tell.
pub(super) fn configure(run: &mut Run, caches: &Caches, deployment: &Deployment) -> Result<Option<Configured>> {
    let module = deployment.visible_module(run, caches);
    let mut blocks = module.backends();
    // A hook may write a backend of its own, and a unit with no files at all gets them from something else.
    let sees_all = module.is_complete() && !module.is_empty() && !deployment.folder().has_hooks;
    // What Terragrunt or a layered tree's own script passes to `init`.
    let mut passed = None;
    let mut configured = None;
    match &deployment.unit.kind {
        // The file or block that failed may be the one with the `remote_state`.
        UnitKind::Terragrunt(config) if config.remote_state.is_none() && deployment.unit.record.has_errors() => {
            return Ok(None);
        }
        UnitKind::Terragrunt(_) if deployment.unit.record.has_gap() => return Ok(None),
        UnitKind::Terragrunt(config) => {
            if let Some(block) = config.remote_state.as_ref().filter(|block| !block.is_null()) {
                let Some(remote_state) = RemoteState::read(block) else { return Ok(None) };
                if remote_state.generates() {
                    configured = remote_state.generate(run, deployment, &mut blocks)?;
                } else {
                    // Terragrunt looks for the block before it runs the hooks of `init`.
                    let sees_all = module.is_complete() && !module.is_empty() && !deployment.has_early_hooks();
                    passed = remote_state.pass(run, deployment, loaded(&blocks)?, sees_all)?;
                }
            }
        }
        UnitKind::Layered(layered) => {
            passed = layered.backend.as_ref().map(|block| {
                let layer = Layer { route: Route::Layers, fields: block.fields.clone(), site: block.span };
                Configured::new(block.name.clone(), layer)
            });
            blocks.retain(|block| passed.as_ref().is_none_or(|passed| passed.kind == block.kind));
        }
        UnitKind::Root => {}
    }
    if configured.is_none() {
        configured = loaded(&blocks)?.map(|block| {
            let route = if matches!(block.anchor, Anchor::File(_)) { Route::Module } else { Route::Generated };
            block.body.attributes.iter().for_each(|it| backends::check_expression(run, block.anchor, &it.value));
            let fields = evaluate(run, caches, deployment, block.anchor, &block.body);
            Configured::new(block.kind.clone(), Layer { route, fields, site: block.span })
        });
    }

    let is_layered = matches!(deployment.unit.kind, UnitKind::Layered(_));
    let mut configured = match (configured, &passed) {
        (Some(configured), _) => Configured { partial: is_layered && passed.is_none(), ..configured },
        (None, Some(passed)) => Configured { kind: passed.kind.clone(), layers: Vec::new(), partial: passed.partial },
        // Without a block the tool ignores `-backend-config`. Nothing says where a layered tree's script runs it.
        (None, None) => {
            let local = Configured { kind: "local".into(), layers: Vec::new(), partial: false };
            return Ok((sees_all && !is_layered).then_some(local));
        }
    };
    let takes_flags = configured.kind != "cloud";
    if takes_flags {
        flags::from_environment(run, caches, deployment, &mut configured.layers);
    }
    configured.layers.extend(passed.into_iter().flat_map(|passed| passed.layers));
    if takes_flags {
        flags::from_extra_arguments(run, caches, deployment, &mut configured.layers);
        flags::from_project(run, caches, deployment, &mut configured.layers);
    }
    Ok(Some(configured))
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
