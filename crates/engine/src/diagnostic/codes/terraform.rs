//! Findings about Terraform and OpenTofu modules.

codes! {}
