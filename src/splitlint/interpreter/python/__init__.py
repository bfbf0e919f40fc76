"""Python's own containers, operators and standard library."""
