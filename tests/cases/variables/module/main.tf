variable "default" { default = "default" }
variable "input" { default = "default" }
variable "shell" { default = "default" }
variable "env_vars" { default = "default" }
variable "tfvars" { default = "default" }
variable "tfvars_json" { default = "default" }
variable "auto_a" { default = "default" }
variable "auto_b" { default = "default" }
variable "cli_args_plan" { default = "default" }
variable "cli_args" { default = "default" }
variable "argument" { default = "default" }
variable "required" { default = "default" }
variable "optional" { default = "default" }
variable "later_var_file" { default = "default" }
variable "later_var" { default = "default" }

variable "untyped_list" {}
variable "untyped_number" {}
variable "untyped_escape" {}
variable "any_string" { type = any }
variable "any_object" { type = any }
variable "string_map" { type = string }
variable "string_escape" { type = string }
variable "map_escape" { type = map(string) }
variable "list_text" { type = list(number) }
variable "flag" { type = bool }
variable "null_input" { default = "default" }
variable "generated" {}

output "received" {
  value = jsonencode({
    default        = var.default
    input          = var.input
    shell          = var.shell
    env_vars       = var.env_vars
    tfvars         = var.tfvars
    tfvars_json    = var.tfvars_json
    auto_a         = var.auto_a
    auto_b         = var.auto_b
    cli_args_plan  = var.cli_args_plan
    cli_args       = var.cli_args
    argument       = var.argument
    required       = var.required
    optional       = var.optional
    later_var_file = var.later_var_file
    later_var      = var.later_var
    untyped_list   = var.untyped_list
    untyped_number = var.untyped_number
    untyped_escape = var.untyped_escape
    any_string     = var.any_string
    any_object     = var.any_object
    string_map     = var.string_map
    string_escape  = var.string_escape
    map_escape     = var.map_escape
    list_text      = var.list_text
    flag           = var.flag
    null_input     = var.null_input
    generated      = var.generated
  })
}
