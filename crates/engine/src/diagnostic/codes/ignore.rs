//! Findings about ignore rules and plans.

codes! {
    INVALID_PLAN = Error "invalid-plan", "the input is not a complete plan in JSON form",
        "`gruntle ignore` reads what `tofu show -json PLAN_FILE` or `terraform show -json PLAN_FILE` prints for a \
         plan that succeeded. A saved plan, a state and the log of `plan -json` are other things.";
    STALE_PLAN = Warning "stale-plan", "the plan was made without a rule that the configuration now has",
        "The plan changes a value that `ignore_changes` or the provider's own rule keeps, so it is older than that \
         rule. Applying it would still make the change. Plan again.";
    INVALID_IGNORE_RULE = Error "invalid-ignore-rule", "an `ignore` block cannot be read",
        "An `ignore` block takes an address as its label, `changes` with a list of paths or `all`, and optionally \
         `units`. A path is written as in `ignore_changes`, and may also hold `[\"prefix*\"]`, `[*]` and \
         `[name == \"X*\"]`. The faulty path hides nothing.";
    UNUSED_IGNORE_RULE = Warning "unused-ignore-rule", "an ignore rule matches nothing",
        "No resource of the plan has the rule's address, or none of those that change has a value at its path. \
         Check the spelling. A resource in a module needs the `module.NAME.` prefix or a leading `*`. A rule meant \
         for other units can be limited with `units`.";
    IGNORE_LITERAL_WILDCARD = Warning "ignore-literal-wildcard", "a wildcard in `ignore_changes` is taken literally",
        "Terraform and OpenTofu have no patterns in `ignore_changes`: `tags[\"kubernetes.io/*\"]` names the one key \
         that ends in a star. Put the pattern in an `ignore` block and run `gruntle ignore --write-override`, or use \
         the provider's own rule, such as `ignore_tags`.";
    IGNORE_HIDES_WHOLE_VALUE = Warning "ignore-hides-whole-value", "a key in `ignore_changes` hides the whole value",
        "A last quoted key selects an element only in a map. On a list, set or object the tools silently drop it and \
         ignore the whole value, real edits included. Use `.name` on an object, and for a list an `ignore` block \
         with a selector such as `env[name == \"X\"]`.";
    IGNORE_WITHOUT_EFFECT = Warning "ignore-without-effect", "an entry of `ignore_changes` does nothing",
        "In `ignore_changes`, `.name` reaches only the attributes of an object. On a map it silently does nothing, so \
         apply reverts the value. Write `tags[\"Name\"]`.";
    IGNORE_ALL_TAGS = Warning "ignore-all-tags", "`ignore_changes` hides every change to the tags",
        "With all of `tags` ignored, edits to the resource's own tags are never applied either. Ignore only the \
         foreign keys: by name, with the provider's `ignore_tags`, or with an `ignore` block such as \
         `tags[\"kubernetes.io/*\"]`.";
    IGNORE_WRONG_INDEX = Warning "ignore-wrong-index", "an index in `ignore_changes` misses the element that a rule names",
        "The entry ignores an element by position, and the block at that position is not the one that an `ignore` \
         rule selects in the same list. The tools then copy the live element over a configured one, which loses it. \
         Correct the index, or remove the entry and use `gruntle ignore --write-override`.";
    OVERRIDE_LEFT_BEHIND = Error "override-left-behind", "`gruntle_override.tf` does not do what the rules ask",
        "An entry marked `this run only` ignores a whole collection or a position, so later edits there are never \
         applied; remove the file with `gruntle ignore --remove-override`, and plan again. The file also replaces each \
         resource's own `ignore_changes`, so write it again after editing those.";
    OVERRIDE_BLOCKED = Error "override-blocked", "the override cannot be written",
        "`gruntle ignore --write-override` needs the folder of the module that the plan was made from, to repeat each \
         resource's own `ignore_changes`. It never replaces a `gruntle_override.tf` that it did not write, and writes \
         nothing that could hide a change in another unit that loads the module, or in an instance that the plan \
         leaves out. The message says which it is, and what to do.";
}
