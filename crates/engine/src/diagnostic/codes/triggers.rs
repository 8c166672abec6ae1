//! Findings about replacement triggers and comparisons.

codes! {
    INVALID_TRIGGER = Error "invalid-trigger", "`replace_triggered_by` names something that it cannot",
        "Each entry must be a resource of the same module, an instance of one that exists, or an attribute of \
         either. A key may use only constants, `count.index` and `each.key`. To react to a variable or a file, put \
         it in the `input` of a `terraform_data` resource and name that.";
}
