//! Comparisons with the real Terragrunt and OpenTofu, run by `cargo xtask e2e`.

mod isolation;
