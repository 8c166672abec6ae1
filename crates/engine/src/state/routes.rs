//! Which backend the tool would load for a unit, and the arguments that it would get.

use super::blocks::{Configured, evaluate, loaded};
use super::remote_state::RemoteState;
use super::settings::{Layer, Route};
use super::{backends, flags};
use crate::diagnostic::{Anchor, Result};
use crate::terraform::Caches;
use crate::tree::{Deployment, UnitKind};
use crate::world::Run;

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
