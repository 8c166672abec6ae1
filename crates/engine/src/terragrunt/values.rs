//! `values`: what a stack hands to the files that it generates.

use super::json_pass::through_json;
use super::scope::FileScope;
use crate::diagnostic::{Anchor, Result, codes, fault};
use crate::eval::{Scope, evaluate};
use crate::syntax;
use crate::value::Value;
use crate::vfs::path;
use crate::world::Run;

pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";

pub(super) fn required(run: &mut Run, scope: &FileScope) -> Result<Value> {
    of_folder(run, scope, scope.base_dir())?.ok_or_else(|| {
        let mut fault = fault!(
            codes::UNDEFINED_NAME,
            "`values` is not defined, since no stack generated this folder and it has no {VALUES_FILE}"
        );
        fault.lacks_values = true;
        fault
    })
}

/// The values that the stack would write into `dir`, or else those of the file that is there.
pub(super) fn of_folder(run: &mut Run, scope: &FileScope, dir: &str) -> Result<Option<Value>> {
    let has_file = run.list(dir).is_ok_and(|entries| entries.iter().any(|(name, _)| name == VALUES_FILE));
    if let Some(mount) = run.world.files.mounts().get(dir).filter(|mount| mount.values.is_some()) {
        // A folder has one copy, and may be run in several environments.
        if run.environment.is_some() {
            run.keep_private();
            return Ok(scope.invocation.values_at(run, &mount.stack, dir));
        }
        return Ok(mount.values.clone());
    }
    if !has_file {
        return Ok(None);
    }
    let file = path::child(dir, VALUES_FILE);
    let id = run.world.files.id(&file);
    let invocation = scope.invocation;
    run.memo(&invocation.caches.configs, (id, invocation.mocks), |run| {
        run.loading(id, |run| {
            let content = run.read_id(id)?;
            let anchor = Anchor::File(content.file);
            let body = syntax::parse_body(content.hcl()?, anchor, run.limits())?;
            let mut entries = Vec::new();
            for attribute in &body.attributes {
                let value = evaluate(run, &FileScope::new(invocation, &file), anchor, &attribute.value)?;
                entries.push((attribute.name.clone(), run.bind(value, anchor.span(attribute.range))));
            }
            Ok(through_json(run, &Value::object(entries)))
        })
    })
    .map(Some)
}
