"""Settings as values: the files that hold them, and the libraries that load them."""
