- id: splitlint
  name: splitlint
  description: Find data leakage and validation mistakes in modelling code.
  # In `entry`, because a user's `args` replace the hook's own.
  entry: splitlint check --force-exclude --hook
  language: python
  # `--hook` picks the code and the settings among these. A tag for Quarto is too new to rely on.
  types: [text]
  # For a commit that only deletes files.
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
