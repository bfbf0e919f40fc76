- id: splitlint
  name: splitlint
  description: Find data leakage and validation mistakes in modelling code.
  # In `entry`, because a user's `args` replace the hook's own.
  entry: splitlint check --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
