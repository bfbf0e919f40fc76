"""Rewriting a program without changing what it does must not change its findings."""
