# The tools of `cargo xtask`. Each task installs those it needs into a cache outside the checkout.
name: gruntle
channels:
  - conda-forge
dependencies:
  # The references. Terraform is under the BUSL and only ever run by tests.
  - opentofu=1.11.5
  - terraform=1.15.5
  - terragrunt=1.0.6
  # The servers that hold state in the end-to-end test, and their clients.
  - curl
  - etcd=3.4.16
  - kubernetes-server=1.34.3
  - moto=5.1.22
  - openssh
  - openssl
  - terraform-provider-kubernetes=3.1.0
  # The scanners that read plan JSON in the end-to-end test. checkov comes from PyPI.
  - conftest=0.68.0
  - trivy=0.70.0
  # WebAssembly, where the installed Rust lacks the target.
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
  - rust-src=1.96
  - binaryen=121
  # Licences.
  - cargo-deny=0.19
  # Go. The C compiler is the system's.
  - go-nocgo=1.26
  # Releases, which on Linux are built against an old glibc.
  - gcc_impl_linux-64=14
  - gcc_impl_linux-aarch64=15
  - sysroot_linux-64=2.17
  - sysroot_linux-aarch64=2.17
  - zip
  # The workflows and the action.
  - actionlint=1.7
  - jq
  - shellcheck
  # Python.
  - cffi=2
  - maturin=1.12
  - mypy=2.3
  - pip
  - pytest=9
  - python=3.11
  - ruff=0.16
  - typing_extensions
