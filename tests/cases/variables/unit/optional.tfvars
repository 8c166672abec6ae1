optional       = "optional"
later_var_file = "optional"
later_var      = "optional"
