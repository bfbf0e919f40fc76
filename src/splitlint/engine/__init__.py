"""Runs the analysis over files and decides what is reported."""
