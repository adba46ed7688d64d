- id: opcore-sense
  name: opcore sense
  description: Blocks a commit that introduces an import cycle, a broken import, copied code or a swollen interface.
  entry: opcore run pre-commit
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
