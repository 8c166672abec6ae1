include "root" {
  path = find_in_parent_folders("root.hcl")
}

include "common" {
  path   = "${dirname(find_in_parent_folders("root.hcl"))}/common/namespace.hcl"
  expose = true
}

locals {
  domain = read_terragrunt_config(find_in_parent_folders("domain.hcl")).locals
}

inputs = {
  labels = merge(include.common.locals.labels, local.domain.labels, { tier = "observability" })
}
