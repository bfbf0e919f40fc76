"""Leaky programs with their clean twins. CONTRIBUTING.md describes the format of `*.twins`."""
