#!/usr/bin/env bash
# Puts the release that this action belongs to on the PATH, unless a gruntle is there already.
set -euo pipefail
if command -v gruntle >/dev/null; then exit 0; fi

case $RUNNER_ARCH in X64) arch=x86_64 ;; ARM64) arch=aarch64 ;; *) arch=$RUNNER_ARCH ;; esac
case $RUNNER_OS in Linux) os=unknown-linux-gnu ;; macOS) os=apple-darwin ;; *) os=pc-windows-msvc ;; esac
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")
name=gruntle-$version-$arch-$os

folder=$RUNNER_TEMP/gruntle-release
mkdir -p "$folder" && cd "$folder"
gh release download "v$version" --repo "$RELEASES" --pattern "$name.tar.gz" --pattern SHA256SUMS --clobber
if [ "$RUNNER_OS" = macOS ]; then sum=(shasum -a 256); else sum=(sha256sum); fi
grep -F "  $name.tar.gz" SHA256SUMS | "${sum[@]}" --check
tar -xzf "$name.tar.gz"
echo "$folder/$name" >>"$GITHUB_PATH"
