include "root" { path = find_in_parent_folders("root.hcl") }

dependency "owner" { config_path = "../owner" }

inputs = { seen = dependency.owner.outputs.seen }
