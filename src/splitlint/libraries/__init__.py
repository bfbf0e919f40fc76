"""What library calls mean: the models in `rules/libraries/`, and a handler for each role."""
