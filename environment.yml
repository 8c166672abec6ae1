# The tools of `cargo xtask`. Each task installs those it needs into a cache outside the checkout.
name: gruntle
channels:
  - conda-forge
dependencies:
  # The references. Terraform is under the BUSL and only ever run by tests.
  - opentofu=1.11.5
  - terraform=1.15.5
  - terragrunt=1.0.6
  # WebAssembly, where the installed Rust lacks the target.
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
