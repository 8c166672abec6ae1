//! Terragrunt's functions that give a fixed list.

use super::signature::function;
use super::{Function, ONLY_TERRAGRUNT};
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(get_default_retryable_errors() -> Strings).only(ONLY_TERRAGRUNT),
    function!("get_terraform_commands_that_need_input" = need_input() -> Strings).only(ONLY_TERRAGRUNT),
    function!("get_terraform_commands_that_need_locking" = need_locking() -> Strings).only(ONLY_TERRAGRUNT),
    function!("get_terraform_commands_that_need_parallelism" = need_parallelism() -> Strings).only(ONLY_TERRAGRUNT),
    function!("get_terraform_commands_that_need_vars" = need_vars() -> Strings).only(ONLY_TERRAGRUNT),
];

/// The commands that take `-input`.
fn need_input() -> Value {
    Value::string_list(["apply", "import", "init", "plan", "refresh"])
}

/// The commands that take `-lock-timeout`.
fn need_locking() -> Value {
    Value::string_list(["apply", "destroy", "import", "plan", "refresh", "taint", "untaint"])
}

/// The commands that take `-parallelism`.
fn need_parallelism() -> Value {
    Value::string_list(["apply", "plan", "destroy"])
}

/// The commands that take `-var` and `-var-file`.
fn need_vars() -> Value {
    Value::string_list(["apply", "console", "destroy", "import", "plan", "push", "refresh"])
}

/// The patterns of passing failures, as Terragrunt 1.0.6 returns them.
fn get_default_retryable_errors() -> Value {
    Value::string_list([
        "(?s).*Failed to load state.*tcp.*timeout.*",
        "(?s).*Failed to load backend.*TLS handshake timeout.*",
        "(?s).*Creating metric alarm failed.*request to update this alarm is in progress.*",
        "(?s).*Error installing provider.*TLS handshake timeout.*",
        "(?s).*Error configuring the backend.*TLS handshake timeout.*",
        "(?s).*Error installing provider.*tcp.*timeout.*",
        "(?s).*Error installing provider.*tcp.*connection reset by peer.*",
        "NoSuchBucket: The specified bucket does not exist",
        "(?s).*Error creating SSM parameter: TooManyUpdates:.*",
        "(?s).*app.terraform.io.*: 429 Too Many Requests.*",
        "(?s).*ssh_exchange_identification.*Connection closed by remote host.*",
        "(?s).*Client\\.Timeout exceeded while awaiting headers.*",
        "(?s).*Could not download module.*The requested URL returned error: 429.*",
        "(?s).*net/http: TLS.*handshake timeout.*",
        "(?s).*could not query provider registry.*context deadline exceeded.*",
        "(?s).*provider.*TLS handshake timeout.*",
        "(?s).*provider.*tcp.*timeout.*",
        "(?s).*provider.*tcp.*connection reset by peer.*",
        "(?s).*provider.*context deadline exceeded.*",
        "(?s).*registry.*context deadline exceeded.*",
        "(?s).*Failed to resolve provider.*timeout.*",
        "(?s).*Failed to resolve provider.*connection reset by peer.*",
        "(?s).*Failed to resolve provider.*context deadline exceeded.*",
        "(?s).*could not connect to registry.*timeout.*",
        "(?s).*could not connect to registry.*connection reset by peer.*",
        "(?s).*could not connect to registry.*context deadline exceeded.*",
        "(?s).*failed to request discovery document.*context deadline exceeded.*",
        "(?s).*Failed to query available provider packages.*timeout.*",
        "(?s).*Failed to query available provider packages.*connection reset by peer.*",
        "(?s).*Failed to query available provider packages.*context deadline exceeded.*",
    ])
}
