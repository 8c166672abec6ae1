#!/usr/bin/env bash
# Annotates the findings, writes the job summary and the text of the comment, and fails if there is an error.
set -euo pipefail
work=$(mktemp -d "$RUNNER_TEMP/gruntle.XXXXXX")
status=0

# markdown COMMAND ARGUMENT...: a command that fails before it has a report still says so in the comment.
markdown() {
  gruntle "$@" >"$work/$1.md" || status=1
  [ -s "$work/$1.md" ] || printf '### gruntle %s\n\nIt failed. The log of the job says why.\n' "$1" >"$work/$1.md"
}

gruntle check --format github -- "$DIR" || status=1
markdown check --format markdown -- "$DIR"
touch "$work/diff.md"
# Where nothing is compared there is no matrix, since an empty one would say that nothing is affected.
matrix=
if [ -n "$SINCE" ]; then
  markdown diff --format markdown --since="$SINCE" -- "$DIR"
  matrix=$(gruntle diff --format matrix --since="$SINCE" -- "$DIR" 2>/dev/null) || status=1
fi
{ cat "$work/check.md" && echo && cat "$work/diff.md"; } | tee -a "$GITHUB_STEP_SUMMARY" >"$work/both.md"

{
  # Each folder has a comment of its own.
  echo "<!-- gruntle $(printf %s "$DIR" | cksum | cut -d ' ' -f 1) -->"
  # Either report fits in a comment, but both may not.
  if (($(wc -c <"$work/both.md") < 65000)); then
    cat "$work/both.md"
  else
    head -n 3 "$work/check.md" && printf 'The job summary has the findings.\n\n' && cat "$work/diff.md"
  fi
} >"$work/comment.md"
printf 'comment=%s\nmatrix=%s\n' "$work/comment.md" "$matrix" >>"$GITHUB_OUTPUT"
exit $status
