dependency "network" {
  config_path = "../network"
}

inputs = { vpc = dependency.network.outputs.id }
