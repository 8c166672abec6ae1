//! Findings about Terragrunt files.

codes! {
    INVALID_INCLUDE = Error "invalid-include", "an include cannot be resolved or merged",
        "Terragrunt allows one level of includes and at most one without a label, and refuses some merges, such as \
         two `generate` blocks of one name or a list over a map. Move the nested include to the unit, or rename or \
         reshape one side.";
    MISSING_DEPENDENCY = Error "missing-dependency", "a dependency does not exist",
        "`config_path` must lead to a unit or stack, and each of `dependencies.paths` to a folder. Both are \
         relative to the unit, even when an included file declares them. Correct the path or remove the block.";
    INVALID_STACK = Error "invalid-stack", "a stack cannot be generated",
        "A stack needs at least one `unit` or `stack` block. Names and paths are unique, each `path` is relative \
         and stays inside the stack's folder, and each `source` holds the right kind of file.";
    REMOTE_STACK = Warning "remote-stack-source", "part of a stack is remote, so its units are not seen",
        "Run `gruntle fetch`, or check the source out and pass `--source-map SOURCE=FOLDER`, to have its units \
         evaluated and searched for collisions.";
    REMOVED_ATTRIBUTE = Warning "removed-attribute", "this attribute was removed before Terragrunt 1.0",
        "Terragrunt 0.93 and later refuse the file. Replace `skip` with an `exclude` block, and `retryable_errors` \
         and its settings with a `retry` block in `errors`.";
    OBSOLETE_FORMAT = Warning "obsolete-format", "the tree uses the `terragrunt = { … }` form of Terragrunt 0.18",
        "No Terragrunt since 0.19 reads this form. gruntle evaluates it as 0.18 did. Move the contents of \
         `terragrunt = { … }` to the top of a `terragrunt.hcl`, and the other keys into `inputs`.";
    NULL_BECOMES_EMPTY = Warning "null-becomes-empty", "Terragrunt turns this null into an empty string",
        "In Terragrunt, `tostring(null)` and its kin give an unknown, which is then written as `\"\"` and overrides \
         the module's default. Test for null before converting: `x == null ? null : tostring(x)`.";
}
