//! What the tests of variables share.

use crate::Run;

/// Adds the environment that `tests/cases/variables` is run in.
pub fn with_variable_sources(run: Run) -> Run {
    // Terragrunt looks for OpenTofu with `tofu -version`, which fails under `TF_CLI_ARGS`.
    run.env("TG_TF_PATH", "tofu")
        .env("TF_VAR_shell", "shell")
        .env("TF_VAR_env_vars", "shell")
        .env("TF_CLI_ARGS_plan", "-var cli_args_plan=cli_args_plan -var 'cli_args=the weaker'")
        .env("TF_CLI_ARGS", "-var cli_args=cli_args")
}
