"""SPL2xx: the same rows are on both sides."""
