terragrunt = {
  remote_state {
    backend = "s3"

    config {
      bucket = "acme-state"
      key    = "${path_relative_to_include()}/terraform.tfstate"
      region = "eu-west-1"
    }
  }

  terraform {
    extra_arguments "layers" {
      commands = ["${get_terraform_commands_that_need_vars()}"]

      required_var_files = [
        "${get_tfvars_dir()}/../../../common.tfvars",
        "${get_tfvars_dir()}/../../common.tfvars",
      ]
    }
  }
}
