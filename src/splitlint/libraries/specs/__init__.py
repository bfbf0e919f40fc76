"""Reading and checking the library models of `rules/libraries/`."""
