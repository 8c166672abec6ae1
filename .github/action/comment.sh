#!/usr/bin/env bash
# Replaces the comment of an earlier run, which starts with the same line, or else adds one.
set -euo pipefail
MARKER=$(head -n 1 "$COMMENT")
export MARKER

ours=$(cat "$GITHUB_ACTION_PATH/.github/action/own-comment.jq")
url=$(gh pr view "$PULL_REQUEST" --repo "$GITHUB_REPOSITORY" --json comments --jq "$ours")
if [ -n "$url" ]; then
  target=(--method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${url##*-}")
else
  target=(--method POST "repos/$GITHUB_REPOSITORY/issues/$PULL_REQUEST/comments")
fi
# The token of a pull request from a fork cannot write, and that is no fault of the change.
gh api --silent "${target[@]}" --field "body=@$COMMENT" ||
  echo "::warning::The comment could not be written, which needs the permission pull-requests: write. The job summary has its text."
