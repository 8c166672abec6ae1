//! Runs the real tools where they can reach nothing. Terragrunt calls clouds even in `render`.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::tools::Toolset;
use crate::{files, process};

/// Provisions `terragrunt`, `tofu` and `terraform`.
pub fn real_tools() -> Result<Toolset> {
    Toolset::provide("real", &["terragrunt", "opentofu", "terraform"])
}

/// As [`bare`], with `tools` on its `PATH`.
pub fn command(tools: &Toolset, program: impl AsRef<OsStr>) -> Result<Command> {
    let mut command = bare(program)?;
    command.env("PATH", tools.path());
    Ok(command)
}

/// `program` in a network namespace that has loopback alone, with dummy credentials and no other environment.
pub fn bare(program: impl AsRef<OsStr>) -> Result<Command> {
    let unshare = process::require("unshare", "util-linux (the real tools are run on Linux only)")?;
    let ip = process::require("ip", "iproute2")?;
    let home = files::cache()?.join("empty-home");
    fs::create_dir_all(&home)?;

    let path = env::var_os("PATH").unwrap_or_default();
    let mut command = process::command(unshare);
    command.args(["--map-root-user", "--net", "sh", "-c", r#""$0" link set lo up && exec "$@""#]).arg(ip).arg(program);
    command.env_clear().env("PATH", path).env("HOME", home).env("TMPDIR", env::temp_dir()).envs([
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("CHECKPOINT_DISABLE", "1"),
        ("NO_COLOR", "1"),
        ("TF_IN_AUTOMATION", "1"),
        ("TF_INPUT", "0"),
        ("TG_NON_INTERACTIVE", "true"),
    ]);
    Ok(command)
}
