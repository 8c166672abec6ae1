required       = "required"
optional       = "required"
later_var_file = "required"
later_var      = "required"
