"""Checks findings and fixes against what generated programs really do when they are run."""
