# A change to any file can break a unit, since `file()` reads anything, so both hooks always check the whole tree.
- id: gruntle-check
  name: gruntle check
  description: Finds broken units and shared state. It is built with cargo on first use.
  entry: .ci/pre-commit
  language: script
  pass_filenames: false
  always_run: true

- id: gruntle-check-installed
  name: gruntle check
  description: Finds broken units and shared state, with the gruntle that is on PATH.
  entry: gruntle check
  language: system
  pass_filenames: false
  always_run: true
