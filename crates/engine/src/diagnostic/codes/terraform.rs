//! Findings about Terraform and OpenTofu modules.

codes! {
    MODULE_NOT_FOUND = Warning "module-not-found", "a local module is not there",
        "The `source` names a folder that does not exist or holds no configuration files, so its variables, backend \
         and resources are not analysed. Correct the path, or check out the submodule that holds it.";
    VARIABLE_TYPE = Error "variable-type", "a value does not fit its variable's type",
        "The tool would refuse to plan. Change the value or the `type`. Terragrunt passes `inputs` as text, so a \
         string for a variable that is not a `string`, `number` or `bool` is read as an expression, and so is a \
         `%{` or a key with `${` inside a collection.";
    CONDITION_FAILED = Error "condition-failed", "a validation or precondition is false",
        "The module's own `validation` or `precondition` block rejects these values, so the tool would refuse to \
         plan. The message is the module's.";
    GENERATE_CONFLICT = Error "generate-conflict", "a generated file would overwrite one that it may not",
        "A `generate` block writes to a path where the module or the unit already has a file, and its `if_exists` \
         forbids that. Rename one of the two, or set `if_exists` to `overwrite` or `skip`.";
}
