defaults:
  - model: forest
  - _self_

folder: data
paths:
  claims: ${folder}/claims.csv
  features: ${folder}/features.csv

features:
  label: denied
  inputs: [amount, age]
  # Adds the share of each provider's claims that were denied. Set it to false, and the leak is gone.
  provider_rate: true

split:
  test_size: 0.25
