//! Required variables that are given no value.

use crate::check::verdict::Stray;
use crate::diagnostic::{Severity, codes, did_you_mean, fault};
use crate::terraform::{Channel, Given, Module};
use crate::tree::{Deployment, UnitKind};
use crate::value::{Str, key_order};
use crate::world::Run;

/// Looking for a misspelling compares every pair of names.
pub(super) const MOST_NAMES_COMPARED: usize = 256;

/// Reports them, and gives their names.
pub(super) fn report(
    run: &mut Run,
    deployment: &Deployment,
    module: &Module,
    given: &[Given],
    strays: &[Stray],
) -> Vec<Str> {
    let mut names: Vec<&str> = given.iter().map(|given| given.name.as_str()).collect();
    names.sort_unstable_by(|a, b| key_order(a, b));
    let is_given = |name: &str| names.binary_search_by(|it| key_order(it, name)).is_ok();
    let mut missing = Vec::new();
    for variable in module.variables().filter(|it| it.default.is_none() && !is_given(&it.name)) {
        let others = strays.iter().take(if missing.len() < MOST_NAMES_COMPARED { MOST_NAMES_COMPARED } else { 0 });
        let misspelt = others.map(|it| &it.name).find(|name| did_you_mean(&variable.name, [name.as_str()]).is_some());
        let fault = fault!(codes::MISSING_VARIABLE, "the required variable `{}` is given no value", variable.name);
        let fault = match misspelt {
            Some(name) => fault.with_severity(Severity::Error).note(format!("`{name}` is set, and is not declared")),
            // A secret is kept out of the files on purpose.
            None if variable.sensitive || is_secret(&variable.name) || !shows_its_values(run, deployment, given) => {
                continue;
            }
            None => fault.help(format!("set it, unless TF_VAR_{} does so where the unit is applied", variable.name)),
        };
        run.report(fault.at(variable.span));
        missing.push(variable.name.clone());
    }
    missing
}

fn is_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["password", "secret", "token", "api_key", "access_key", "private_key", "secret_key"]
        .iter()
        .any(|end| name.ends_with(end))
}

/// A plain root module is usually given a `-var-file`, unless all its variable files are those that load by themselves.
fn shows_its_values(run: &mut Run, deployment: &Deployment, given: &[Given]) -> bool {
    if !matches!(deployment.unit.kind, UnitKind::Root) || deployment.names_var_files(run) {
        return true;
    }
    let is_passed = |name: &str| {
        let name = name.trim_end_matches(".json");
        name.contains(".tfvars") && name != "terraform.tfvars" && !name.ends_with(".auto.tfvars")
    };
    let holds_values = |name: &str| ["env", "envs", "environments", "vars", "tfvars", "config"].contains(&name);
    given.iter().any(|given| matches!(given.from, Channel::File(_)))
        && run
            .list(&deployment.unit.dir)
            .is_ok_and(|all| !all.iter().any(|(name, _)| is_passed(name) || holds_values(name)))
}
