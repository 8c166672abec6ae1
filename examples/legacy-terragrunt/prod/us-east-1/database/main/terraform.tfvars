terragrunt = {
  include {
    path = "${find_in_parent_folders()}"
  }

  terraform {
    source = "../../../../stacks//database"
  }

  dependencies {
    paths = ["../../network/main"]
  }
}

disk_gb = 200
