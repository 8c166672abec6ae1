//! Comparisons with the real Terragrunt and OpenTofu, run by `cargo xtask e2e`.

mod copies;
mod expressions;
mod fetch;
mod ignore_overrides;
mod include_trees;
mod isolation;
mod plan_inputs;
mod refusals;
mod replacements;
mod scanners;
mod servers;
mod state_routes;
mod state_stores;
mod variables;
