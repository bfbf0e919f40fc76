"""Scores, tables of scores, and choosing by them."""
