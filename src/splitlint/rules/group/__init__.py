"""SPL4xx: the same entity is on both sides."""
