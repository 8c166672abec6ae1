//! What only some releases accept in a backend.

use crate::diagnostic::{Anchor, At};
use crate::state::settings::Layer;
use crate::syntax::Expr;
use crate::versions::Behaviour;
use crate::world::Run;

const S3_ROLE: &[&str] = &[
    "assume_role_duration_seconds",
    "assume_role_policy",
    "assume_role_policy_arns",
    "assume_role_tags",
    "assume_role_transitive_tag_keys",
    "external_id",
    "role_arn",
    "session_name",
];

const ARGUMENTS: &[(&str, &[&str], Behaviour)] = &[
    ("pg", &["index_name", "table_name"], Behaviour::PostgresTables),
    ("s3", &["assume_role", "assume_role_with_web_identity", "endpoints", "use_path_style"], Behaviour::S3Blocks),
    ("s3", &["lock_tags", "state_tags"], Behaviour::S3Tags),
    ("s3", &["use_lockfile"], Behaviour::S3LockFile),
    ("s3", S3_ROLE, Behaviour::S3RoleArguments),
];

/// Reports each argument that the unit's tool lacks. The address is still worked out.
pub(in crate::state) fn check_arguments(run: &mut Run, backend: &str, layers: &[Layer]) {
    for (_, names, behaviour) in ARGUMENTS.iter().filter(|(name, ..)| *name == backend) {
        for layer in layers {
            let given = names.iter().filter_map(|name| layer.fields.get(name)).filter(|value| !value.is_null());
            given.for_each(|value| run.require_all(&[(*behaviour, value.site().or(layer.site))]));
        }
    }
}

/// Reports an argument that is computed, if the unit's tool takes only constants.
pub(in crate::state) fn check_expression(run: &mut Run, anchor: Anchor, expr: &Expr) {
    let mut is_computed = false;
    expr.references(&mut |_| is_computed = true);
    expr.calls(&mut |_| is_computed = true);
    if is_computed {
        let accepted = run.require(Behaviour::BackendExpressions).at(anchor.span(expr.range));
        run.recover(accepted);
    }
}
