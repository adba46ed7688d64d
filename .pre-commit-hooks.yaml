- id: opcore
  name: opcore
  description: Blocks a commit that breaks an import or a call, closes an import cycle, or copies code. Uses the wheel.
  entry: .packaging/pre-commit/run.py run pre-commit --preset recommended
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
- id: opcore-sense
  name: opcore sense
  description: The same gate with the repository's own preset, built from source with Cargo.
  entry: opcore run pre-commit
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
