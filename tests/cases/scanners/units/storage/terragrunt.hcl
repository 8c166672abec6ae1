terraform {
  source = "../../modules//storage"
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = "provider \"aws\" { region = \"eu-west-1\" }"
}

inputs = {
  buckets = { assets = true, audit = false }
}
