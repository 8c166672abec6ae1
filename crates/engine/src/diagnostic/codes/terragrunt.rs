//! Findings about Terragrunt files.

codes! {}
