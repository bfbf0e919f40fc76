"""Routes each call, attribute and loop that is more than plain Python to its handler."""
