# Every unit includes this file, and so gets the same Secret for its state.
remote_state {
  backend = "kubernetes"

  generate = {
    path      = "backend.tf"
    if_exists = "overwrite_terragrunt"
  }

  config = {
    config_path   = "~/.kube/config"
    secret_suffix = "state"
  }
}
