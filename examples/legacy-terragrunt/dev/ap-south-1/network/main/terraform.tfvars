terragrunt = {
  include {
    path = "${find_in_parent_folders()}"
  }

  terraform {
    source = "../../../../stacks//network"
  }
}

cidr = "10.0.0.0/16"
