"""Finds data leakage and validation mistakes in Python modelling code, without running it."""

__version__ = "0.2.0"
