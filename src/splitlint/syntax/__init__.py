"""Parses documents with LibCST, and maps nodes back to the text."""
