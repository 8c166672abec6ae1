name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  GO_MODULE: github.com/${{ github.repository }}/bindings/go

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, parts: cli c wheel go-library }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, parts: cli c wheel go-library }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, parts: cli c wheel go-library }
          - { runner: macos-15, target: aarch64-apple-darwin, parts: cli c wheel go-library }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, parts: cli c wheel }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc, parts: cli c wheel }
          # cgo links with MinGW.
          - { runner: windows-2025, target: x86_64-pc-windows-gnu, parts: go-library }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Match the tag with the version
        run: grep -q "^version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }} && rustup default 1.95
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: cargo xtask release --target ${{ matrix.target }} ${{ matrix.parts }}
      - name: Run the command
        if: contains(matrix.parts, 'cli')
        run: target/${{ matrix.target }}/release/gruntle check examples/live
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            target/dist
            !target/dist/SHA256SUMS

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - run: cargo xtask release --go-module "$GO_MODULE" go-module npm trial
      - name: Publish the files
        run: find target/dist -maxdepth 1 -type f -exec gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md {} +
        env:
          GH_TOKEN: ${{ github.token }}
      # Go finds a module by a tag that starts with its folder. The commit is on no branch, which keeps the libraries out of main.
      - name: Publish the Go module
        run: |
          gh auth setup-git
          mkdir -p "$RUNNER_TEMP/module/bindings" && cp -R target/dist/go "$RUNNER_TEMP/module/bindings/" && cd "$RUNNER_TEMP/module"
          git init --quiet && git add .
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" commit --quiet -m "Release the Go module $GITHUB_REF_NAME"
          git push "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "HEAD:refs/tags/bindings/go/$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
