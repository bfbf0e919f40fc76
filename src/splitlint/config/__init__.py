"""Turns configuration files and command-line options into the settings of each file."""
