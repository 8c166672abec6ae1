terraform {
  source = "${get_parent_terragrunt_dir()}/../modules/namespace"
}

locals {
  labels = {
    "app.kubernetes.io/managed-by" = "terragrunt"
  }
}

inputs = {
  name = basename(get_terragrunt_dir())
}
