later_var_file = "later_var_file"
later_var      = "later_var_file"
