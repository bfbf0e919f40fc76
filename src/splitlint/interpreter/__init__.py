"""The abstract interpreter. It knows Python, and no library by name."""
