"""Finds files and turns them into Python text. Nothing here imports LibCST."""
