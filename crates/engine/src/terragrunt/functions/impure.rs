//! Functions whose result lies outside the files. None is run: the host answers, or the result is unknown.

use super::Call;
use crate::diagnostic::{Result, bail, codes};
use crate::files::Content;
use crate::mentions::Mentions;
use crate::reach::{BlindSpot, BlindSpotCause};
use crate::terragrunt::scope::FileScope;
use crate::value::{Marks, OriginKind, Subject, Type, Unknown, Value};
use crate::vfs::{FileKind, path};
use crate::world::Run;

impl Call<'_, '_> {
    /// The host's answer, or an unknown that is the same for the same `identity`.
    fn external(&mut self, label: String, ty: Type, identity: &[Value]) -> Result<Value> {
        let subject = if self.args.is_empty() { Subject::Call } else { Subject::QuotedCall }(self.name.into());
        match self.run.ask_host(self.name, self.args, self.scope.config_dir)? {
            Some(answer) => answer.convert(&ty, self.run.limits()),
            None => Ok(Unknown::of(subject, OriginKind::External, label, ty, identity).not_null().into()),
        }
    }

    /// The first argument for a label, unless it is marked.
    fn shown(&self, position: usize) -> String {
        self.args.get(position).filter(|arg| arg.marks().is_empty()).map_or("…".to_owned(), Value::to_string)
    }
}

pub(super) fn get_env(call: &mut Call) -> Result<Value> {
    let name = call.text(0);
    if name.is_empty() {
        bail!(codes::FUNCTION_FAILED, "get_env needs the name of a variable");
    }
    let default = call.args.get(1).map(|default| default.convert(&Type::String, call.run.limits()));
    if default.as_ref().is_some_and(|default| default.as_ref().ok().is_none_or(Value::is_null)) {
        bail!(codes::FUNCTION_FAILED, "the default of get_env must be a string");
    }
    if let Some(value) = call.run.env(name) {
        return Ok(value);
    }
    let label = format!("get_env({})", call.shown(0));
    call.run.blind_spot(BlindSpot::new(BlindSpotCause::Environment, call.shown(0).trim_matches('"')));
    match default {
        Some(default) if !call.run.is_open => default,
        // Inside `try`, being unset is an outcome that the author planned for.
        None if call.attempted && !call.run.is_open => {
            bail!(codes::FUNCTION_FAILED, "the environment variable {name} is not set")
        }
        _ => {
            let subject = Subject::QuotedCall(call.name.into());
            Ok(Unknown::of(subject, OriginKind::Environment, label, Type::String, call.args).not_null().into())
        }
    }
}

pub(super) fn get_terraform_command(call: &mut Call) -> Result<Value> {
    call.run.blind_spot(BlindSpot::new(BlindSpotCause::Flags, "the command"));
    Ok(match call.run.is_open {
        true => Unknown::source(OriginKind::Input, "get_terraform_command()", Type::String, &[]).not_null().into(),
        false => call.run.world.setup.command.as_str().into(),
    })
}

/// The AWS functions answer alike for every unit, as they do under one set of credentials.
pub(super) fn aws_identity(call: &mut Call) -> Result<Value> {
    call.external(format!("{}()", call.name), Type::String, &[])
}

pub(super) fn get_terraform_cli_args(call: &mut Call) -> Result<Value> {
    call.external(format!("{}()", call.name), Type::list(Type::String), &[])
}

pub(super) fn get_working_dir(call: &mut Call) -> Result<Value> {
    call.external(format!("{}()", call.name), Type::String, &[call.scope.config_dir.into()])
}

pub(super) fn run_cmd(call: &mut Call) -> Result<Value> {
    let is_option = |arg: &&Value| arg.as_text().is_some_and(|text| text.starts_with("--terragrunt-"));
    let (options, command) = call.args.split_at(call.args.iter().take_while(is_option).count());
    if command.is_empty() {
        bail!(codes::FUNCTION_FAILED, "run_cmd needs a program to run");
    }
    let has = |option| options.iter().any(|given| given.as_text() == Some(option));
    let mut identity = command.to_vec();
    identity.extend((!has("--terragrunt-global-cache")).then(|| call.scope.config_dir.into()));
    // An argument that names a file in the tree is likely the script, so the result changes when that does.
    for position in options.len()..call.args.len() {
        let file = call.path(position);
        if call.run.kind(&file).is_ok_and(|kind| kind == Some(FileKind::File)) {
            identity.extend(call.run.read(&file).ok().map(Content::identity));
        }
    }
    let program = command[0].as_text().filter(|_| command[0].marks().is_empty()).map_or("…", path::name);
    let result = call.external(format!("run_cmd({})", Value::string(program)), Type::String, &identity)?;
    if result.is_unknown() {
        note_command(call.run, call.scope, call.args);
    }
    // Authors silence a command because its output is a secret.
    Ok(if has("--terragrunt-quiet") && !result.is_unknown() { result.with_marks(Marks::SECRET) } else { result })
}

/// Notes what a command that is not run may read.
pub(super) fn note_command(run: &mut Run, scope: &FileScope, args: &[Value]) {
    let command = Value::tuple(args.to_vec());
    let reach = Mentions::new(run, &[scope.config_dir], &str::to_owned).command(&command).finish();
    run.blind_spot(BlindSpot::new(BlindSpotCause::Command, "run_cmd").reaching(reach));
}

pub(super) fn sops_decrypt_file(call: &mut Call) -> Result<Value> {
    let file = call.path(0);
    let identity = call.run.read(&file)?.identity();
    let name =
        if call.args[0].marks().is_empty() { Value::string(path::name(&file)).to_string() } else { "…".to_owned() };
    let result = call.external(format!("sops_decrypt_file({name})"), Type::String, &[identity])?;
    Ok(if result.is_unknown() { result } else { result.with_marks(Marks::SECRET) })
}
