"""SPL3xx: training on the future."""
