//! Findings about state addresses.

codes! {
    STATE_COLLISION = Error "state-collision", "several units keep their state in one object",
        "Each unit finds the resources of the others in its state and not in its configuration, so its `apply` \
         destroys them. Give each unit its own key; the finding proposes one. State that exists must be migrated to \
         the new address. If the units share state on purpose, allow the finding in `gruntle.hcl`.";
    STATE_POSSIBLE_COLLISION = Warning "state-possible-collision", "several units may keep their state in one object",
        "The units use one key, and the files do not show whether their stores differ: a part of the address is \
         unknown, or the store is reached through different endpoints, contexts or profiles. If the stores do \
         differ, allow the finding in `gruntle.hcl`. Otherwise give each unit its own key and migrate the state.";
    STATE_INVALID = Error "state-invalid", "the backend would reject these settings",
        "`init`, or the first use of the state, fails with this backend, argument or workspace. Correct it as the \
         message says. OpenTofu and Terraform differ in a few rules, so name yours with `--tool`.";
    STATE_NO_WORKSPACE = Error "state-no-workspace", "the backend needs a workspace, and none is selected",
        "With `workspaces.prefix` the `remote` backend has no default workspace, so the unit has no address until \
         one is selected. Pass `--workspace`. Only `gruntle state` reports this, since the files are not at fault.";
    STATE_ODD_KEY = Warning "state-odd-key", "a state key holds `.`, `..` or `//`",
        "Such a key is seldom meant. Some backends, versions and proxies clean it and others keep it, so it can name \
         another object after an upgrade, or that of another unit. Build the key from a path that starts above the \
         unit, and migrate the state.";
    STATE_IN_CACHE = Warning "state-in-cache", "state is kept in Terragrunt's cache",
        "The unit has no backend, or a local one with a relative path, so its state is written below \
         `.terragrunt-cache`. It is lost when the cache is cleared, the checkout moves or the source changes. Add a \
         `remote_state` block, or give the local backend an absolute path.";
    STATE_UNUSED = Warning "remote-state-unused", "`remote_state` has no effect",
        "Terragrunt accepts the block, but the tool never loads the backend that it describes, so the state goes \
         elsewhere. The message names the cause. Let `generate` write a `.tf` file at the top of the module, and \
         remove the backend that takes its place.";
    STATE_DEPENDS_ON_CHECKOUT = Warning "state-depends-on-checkout", "a state address depends on where the tree is checked out",
        "The address holds an absolute path or the name of the checkout's folder, so a colleague or a CI job gets \
         another, empty state and creates everything again. Use `path_relative_to_include()` or \
         `get_path_from_repo_root()`, and migrate the state.";
}
