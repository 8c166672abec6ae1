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

image         = "registry.example.com/shop:1.4.2"
instance_type = "m7g.large"
