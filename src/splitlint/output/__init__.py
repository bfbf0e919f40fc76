"""Presents findings. Each format is a module whose `render` turns a `Report` into text."""
