"""Replays the lines that prepare the features, so that they learn from training rows alone."""
