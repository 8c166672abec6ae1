//! Findings about replacement triggers and comparisons.

codes! {
    INVALID_TRIGGER = Error "invalid-trigger", "`replace_triggered_by` names something that it cannot",
        "Each entry must be a resource of the same module, an instance of one that exists, or an attribute of \
         either. A key may use only constants, `count.index` and `each.key`. To react to a variable or a file, put \
         it in the `input` of a `terraform_data` resource and name that.";
    REPLACED_EVERY_APPLY = Warning "replaced-every-apply", "a resource that holds data is replaced on every apply",
        "A trigger of this database, volume or bucket depends on `timestamp()`, `uuid()` or the like, so each apply \
         destroys it with its content. Feed the trigger from something that changes only when you mean it to, such \
         as a version variable or the hash of a file.";
    DESTROY_PREVENTED = Error "destroy-prevented", "the plan would destroy a resource that has `prevent_destroy`",
        "The tool refuses such a plan with \"Instance cannot be destroyed\". If the cause is a trigger that differs \
         in every run, no plan after the first apply can succeed. Remove the cause, or `prevent_destroy`.";
    TRIGGER_NEVER_FIRES = Warning "trigger-never-fires", "an entry of `replace_triggered_by` can never fire",
        "The tool accepts the entry and never acts on it. Its path does not convert as an expression would, so \
         `.key` finds nothing in a map and `[\"key\"]` nothing in an object; the `id` of a `terraform_data` does not \
         change with its `input`; and a change that the target ignores is no change.";
    TRIGGER_IN_OVERRIDE = Warning "trigger-in-override", "`replace_triggered_by` in an override file is ignored",
        "The tools merge some `lifecycle` settings from an override file, but silently drop this one. Put it in \
         the block that declares the resource.";
    TRIGGER_SILENT = Warning "trigger-silent", "a trigger is created or deleted, which replaces nothing",
        "`replace_triggered_by` fires only when its target is updated or replaced. So the first apply after adding \
         a trigger, renaming one without `moved`, or adding or removing one of its instances leaves the resource \
         as it is, even if the trigger's value changed too. Add a `moved` block, or apply once with `-replace`.";
    DATA_DESTROYED = Warning "data-destroyed", "a change deletes, replaces or may replace a resource that holds data",
        "No later apply brings back what a database, bucket, volume, queue or key held. If the resource was only \
         renamed, add a `moved` block; to stop managing it, a `removed` block. To make this fail a pull request, \
         raise its severity with a `finding` block in gruntle.hcl, and `allow` it where it is meant.";
    LOOKS_MOVED = Warning "looks-moved", "a resource is deleted and created again under another address",
        "The new resource has the type and the known arguments of the old one, and no other has. Without a `moved` \
         block the tool destroys the object and makes a new one.";
    STATE_MOVED = Error "state-moved", "a unit's state address changed",
        "The unit would look for its state in a new place, find none, and plan to create everything again, while \
         the old state is orphaned. Renaming a folder does this when the key comes from the path. Copy the state \
         to the new address first, with `terragrunt backend migrate` or `tofu init -migrate-state`, or keep the old key.";
    SNAPSHOT_WITHOUT_KEY = Warning "snapshot-without-key", "a snapshot without a key leaves out sensitive values",
        "A short secret can be guessed from its fingerprint, unless a key went into that. So none is recorded, and \
         `diff` cannot tell whether such a unit changed. Keep a random key as a secret of your CI, and pass it with \
         `--key-file` to both `snapshot` and `diff`.";
    INVALID_SNAPSHOT = Error "invalid-snapshot", "the snapshot cannot be used",
        "The file is cut short, is not a snapshot, was written by a newer gruntle, or was made with another key. \
         Make it again with `gruntle snapshot`, upgrade gruntle, or pass the key that it was made with.";
}
