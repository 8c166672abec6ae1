//! Findings about Terraform and OpenTofu modules.

codes! {
    MODULE_NOT_FOUND = Warning "module-not-found", "a local module is not there",
        "The `source` names a folder that does not exist or holds no configuration files, so its variables, backend \
         and resources are not analysed. Correct the path, or check out the submodule that holds it. \
         It is also given for a mapped folder that cannot supply the version that a remote source asks for.";
    VARIABLE_TYPE = Error "variable-type", "a value does not fit its variable's type",
        "The tool would refuse to plan. Change the value or the `type`. Terragrunt passes `inputs` as text, so a \
         string for a variable that is not a `string`, `number` or `bool` is read as an expression, and so is a \
         `%{` or a key with `${` inside a collection.";
    INVALID_ARGUMENT = Error "invalid-argument", "a resource has an argument that its provider lacks, or lacks one",
        "The provider would refuse the block. This is reported only if the lock file or `required_providers` ties \
         the unit to the version of a provider pack. A misspelling is reported for earlier releases of that major \
         version too.";
    CONDITION_FAILED = Error "condition-failed", "a validation or precondition is false",
        "The module's own `validation` or `precondition` block rejects these values, so the tool would refuse to \
         plan. The message is the module's.";
    GENERATE_CONFLICT = Error "generate-conflict", "a generated file would overwrite one that it may not",
        "A `generate` block writes to a path where the module or the unit already has a file, and its `if_exists` \
         forbids that. Rename one of the two, or set `if_exists` to `overwrite` or `skip`.";
    NO_MODULE = Error "no-module", "a unit has no module to run",
        "Terragrunt finds no configuration files for the unit and stops, which also fails `run --all`. Give it a \
         `source`, or rename a `terragrunt.hcl` that is only there to be read or included.";
    MODULE_NOT_COPIED = Error "module-not-copied", "a local module is outside what Terragrunt copies",
        "Terragrunt runs the tool in a copy of the source, from which this path leads nowhere, so `init` fails. It \
         copies all that is before `//`: write the unit's `source` as `../..//modules/app`.";
    LOCK_MISMATCH = Error "lock-mismatch", "a lock file holds a version that a constraint rules out",
        "`init` refuses to change a locked version by itself. Run `init -upgrade` in each unit that is named, and \
         commit its `.terraform.lock.hcl`.";
    SENSITIVE_OUTPUT = Error "sensitive-output", "an output of the root module would show a sensitive value",
        "The plan fails unless the output says that it is sensitive. Set `sensitive = true`, or wrap the value in \
         `nonsensitive` if it may be shown.";
    INVALID_MOVE = Error "invalid-move", "a `moved` block is ambiguous or contradicts the configuration",
        "An object moves from one address to one other, no two move to the same, and the old address is no longer \
         declared. Write a series of renames as a chain, each block starting where the last ended.";
    UNKNOWN_KEYS = Error "unknown-keys", "the keys of a `for_each` are not known until apply",
        "The keys come from something that this plan creates or replaces, or that differs in every run, so the plan \
         fails. Make the keys from names in the configuration, or apply the source first with `-target`.";
    PROVIDER_REMOVED = Error "provider-removed", "a `provider` block is removed together with its resources",
        "The tool needs the block to destroy what it created, so the plan fails. Remove the resources and apply, \
         then remove the block or the module that holds it.";
    INVALID_ENCRYPTION = Error "invalid-encryption", "OpenTofu would refuse these encryption settings",
        "`enforced` rules out the unencrypted method, as a fallback too, and a passphrase has a least length. \
         Leave `enforced` out until every state is migrated. \
         No block may be declared twice, and a second `fallback` goes inside the first.";
    STATE_LOCKED_OUT = Error "state-locked-out", "the new encryption settings cannot read the existing state",
        "A state is read with the key provider that wrote it, which is found by its name. Keep the old method as a \
         `fallback` for one apply, or keep the name with `encrypted_metadata_alias`.";
    VERSION_DEPENDENT = Warning "version-dependent", "what happens depends on a version that is not pinned",
        "The tools and versions that the unit may be run with disagree on a replacement or a deletion. Pin yours in \
         a version file, or in a `versions` block of `gruntle.hcl`.";
}
