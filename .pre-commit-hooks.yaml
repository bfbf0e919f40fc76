- id: splitlint
  name: splitlint
  description: Find data leakage and validation mistakes in modelling code.
  # In `entry`, because a user's `args` replace the hook's own.
  entry: splitlint check --force-exclude --hook
  language: python
  # Programs take settings and queries from the last five.
  types_or: [python, jupyter, yaml, toml, json, ini, sql]
  # For a commit that only deletes files.
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
