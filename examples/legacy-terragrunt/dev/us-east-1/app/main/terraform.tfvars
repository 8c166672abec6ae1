terragrunt = {
  include {
    path = "${find_in_parent_folders()}"
  }

  terraform {
    source = "../../../../stacks//app"
  }

  dependencies {
    paths = ["../../database/main"]
  }
}

image         = "registry.example.com/shop:1.5.0"
instance_type = "t4g.small"
