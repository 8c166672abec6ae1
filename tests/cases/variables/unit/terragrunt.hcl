terraform {
  source = "../module"

  extra_arguments "first" {
    commands           = ["plan"]
    arguments          = ["-var", "argument=argument", "-var=required=argument"]
    required_var_files = ["required.tfvars"]
    optional_var_files = ["${get_terragrunt_dir()}/optional.tfvars", "absent.tfvars"]
    env_vars           = { TF_VAR_env_vars = "env_vars", TF_VAR_tfvars = "env_vars" }
  }

  extra_arguments "other_command" {
    commands  = ["destroy"]
    arguments = ["-var", "default=destroy"]
  }

  extra_arguments "later" {
    commands  = ["plan"]
    arguments = ["-var-file=later_var_file.tfvars", "-var", "later_var=later_var"]
  }
}

generate "values" {
  path      = "generated.auto.tfvars"
  if_exists = "overwrite"
  contents  = "generated = [1]"
}

inputs = {
  input = "input"
  shell = "input"
  env_vars = "input"
  tfvars = "input"
  tfvars_json = "input"
  auto_a = "input"
  auto_b = "input"
  cli_args_plan = "input"
  cli_args = "input"
  argument = "input"
  required = "input"
  optional = "input"
  later_var_file = "input"
  later_var = "input"

  untyped_list   = ["a", 1, "<"]
  untyped_number = 1.5
  untyped_escape = ["$${x}"]
  any_string     = "\"quoted\""
  any_object     = { a = [1], b = toset(["x"]), c = null }
  string_map     = { a = "b" }
  string_escape  = "$${x}"
  map_escape     = { a = "$${x}", b = "$$${y}" }
  list_text      = "[1, 1 + 1]"
  flag           = true
  null_input     = null
  undeclared     = 1
}
