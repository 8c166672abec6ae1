//! The functions that Terragrunt adds and that need to know which file and unit are calling.

mod impure;
mod paths;
mod reading;

use std::ops::RangeInclusive;

use super::scope::FileScope;
use crate::diagnostic::{Result, bail, codes};
use crate::eval::{Scope, ScopeCall};
use crate::reach::{self, Reach};
use crate::syntax::{self, ExprKind};
use crate::value::{Marks, Type, Value};
use crate::versions::Behaviour;
use crate::world::{Run, Setting};

/// A call whose string arguments are known.
struct Call<'a, 'w> {
    run: &'a mut Run<'w>,
    scope: &'a FileScope<'a>,
    name: &'a str,
    args: &'a [Value],
    attempted: bool,
}

impl<'a> Call<'a, '_> {
    fn text(&self, position: usize) -> &'a str {
        self.args.get(position).and_then(Value::as_text).unwrap_or_default()
    }
}

/// The name, how many arguments it takes, and how many of the first must be known strings.
type Function = (&'static str, RangeInclusive<usize>, usize, fn(&mut Call) -> Result<Value>);

const ANY: usize = usize::MAX;

/// The most used come first.
const FUNCTIONS: &[Function] = &[
    ("find_in_parent_folders", 0..=2, ANY, paths::find_in_parent_folders),
    ("read_terragrunt_config", 1..=2, 1, reading::read_terragrunt_config),
    ("path_relative_to_include", 0..=ANY, ANY, paths::path_relative_to_include),
    ("get_terragrunt_dir", 0..=0, ANY, paths::get_terragrunt_dir),
    ("get_env", 1..=2, 1, impure::get_env),
    ("get_repo_root", 0..=0, ANY, paths::get_repo_root),
    ("get_parent_terragrunt_dir", 0..=ANY, ANY, paths::get_parent_terragrunt_dir),
    ("path_relative_from_include", 0..=ANY, ANY, paths::path_relative_from_include),
    ("get_original_terragrunt_dir", 0..=0, ANY, paths::get_original_terragrunt_dir),
    ("get_path_from_repo_root", 0..=0, ANY, paths::get_path_from_repo_root),
    ("get_path_to_repo_root", 0..=0, ANY, paths::get_path_to_repo_root),
    ("read_tfvars_file", 1..=1, ANY, reading::read_tfvars_file),
    ("mark_as_read", 1..=1, ANY, reading::mark_as_read),
    ("mark_glob_as_read", 1..=2, ANY, reading::mark_glob_as_read),
    ("get_platform", 0..=0, ANY, |call| Ok(call.run.world.setup.platform.as_str().into())),
    ("get_terraform_command", 0..=0, ANY, impure::get_terraform_command),
    ("get_terraform_cli_args", 0..=0, ANY, impure::get_terraform_cli_args),
    ("get_terragrunt_source_cli_flag", 0..=0, ANY, |call| {
        Ok(Setting::Source.names().into_iter().find_map(|name| call.run.env(name)).unwrap_or_else(|| "".into()))
    }),
    ("get_working_dir", 0..=0, ANY, impure::get_working_dir),
    ("run_cmd", 1..=ANY, ANY, impure::run_cmd),
    ("sops_decrypt_file", 1..=1, ANY, impure::sops_decrypt_file),
    ("get_aws_account_id", 0..=0, ANY, impure::aws_identity),
    ("get_aws_account_alias", 0..=0, ANY, impure::aws_identity),
    ("get_aws_caller_identity_arn", 0..=0, ANY, impure::aws_identity),
    ("get_aws_caller_identity_user_id", 0..=0, ANY, impure::aws_identity),
];

pub(crate) fn names() -> Vec<&'static str> {
    FUNCTIONS.iter().map(|function| function.0).collect()
}

/// Whether a call in an included file gives the same to all the units of one folder, if its arguments are the same.
pub(super) fn is_alike_for_siblings(call: &syntax::Call) -> bool {
    let is_written_out = |call: &syntax::Call| call.args.iter().all(|arg| arg.as_literal_str().is_some());
    match (call.name.as_str(), call.args.first().map(|arg| &arg.kind)) {
        ("find_in_parent_folders" | "get_env" | "get_repo_root" | "get_parent_terragrunt_dir", _) => {
            is_written_out(call)
        }
        // A path that is found is absolute. Any other may start at the unit.
        ("read_terragrunt_config", Some(ExprKind::Call(path))) => {
            path.name == "find_in_parent_folders" && path.args.len() == 1
        }
        (name, _) => FUNCTIONS.iter().all(|function| function.0 != name),
    }
}

pub(super) fn call(run: &mut Run, scope: &FileScope, call: &ScopeCall) -> Option<Result<Value>> {
    let name = match call.name {
        "get_tfvars_dir" if scope.legacy => "get_terragrunt_dir",
        "get_parent_tfvars_dir" if scope.legacy => "get_parent_terragrunt_dir",
        name => name,
    };
    let function = FUNCTIONS.iter().find(|function| function.0 == name);
    // The paths of Terragrunt's own functions start at the unit, and the others' at the file that calls them.
    let dir = || if function.is_some() { scope.config_dir } else { scope.base_dir() };
    if let Some(spot) = reach::of_call(name, call.args, &|pattern, kind| vec![Reach::from(dir(), pattern, kind)]) {
        run.blind_spot(spot);
    }
    function.map(|function| invoke(run, scope, call, function))
}

fn invoke(
    run: &mut Run,
    scope: &FileScope,
    call: &ScopeCall,
    (name, count, strings, function): &Function,
) -> Result<Value> {
    match *name {
        "get_aws_account_alias" => run.require(Behaviour::AccountAlias)?,
        "mark_as_read" => run.require(Behaviour::MarkAsRead)?,
        "mark_glob_as_read" => run.require(Behaviour::MarkGlobAsRead)?,
        _ => {}
    }
    if !count.contains(&call.args.len()) {
        let expected = match (*count.start(), *count.end()) {
            (least, ANY) => format!("at least {least}"),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        bail!(codes::FUNCTION_FAILED, "{name} is given {} arguments, but takes {expected}", call.args.len());
    }
    let (mut args, mut marks) = (std::borrow::Cow::Borrowed(call.args), Marks::NONE);
    for (position, arg) in call.args.iter().enumerate().take(*strings) {
        marks |= arg.marks();
        if arg.as_str().is_none() {
            match arg.convert(&Type::String, run.limits()) {
                Ok(text) if !text.is_null() => args.to_mut()[position] = text,
                _ => bail!(
                    codes::FUNCTION_FAILED,
                    "argument {} of {name} must be a string, but is {}",
                    position + 1,
                    arg.describe()
                ),
            }
        }
    }
    if args.iter().take(*strings).any(Value::is_unknown) {
        if *name == "run_cmd" {
            impure::note_command(run, scope, &args);
        }
        let dir = Value::string(scope.config_dir);
        let ty = if matches!(*name, "read_terragrunt_config" | "mark_glob_as_read") { Type::Any } else { Type::String };
        return Ok(Value::derived(name, ty, args.iter().chain([&dir])));
    }
    Ok(function(&mut Call { run, scope, name, args: &args, attempted: call.attempted })?.with_marks(marks))
}
