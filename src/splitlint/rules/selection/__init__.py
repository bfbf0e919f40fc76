"""SPL5xx: choosing on the test set."""
