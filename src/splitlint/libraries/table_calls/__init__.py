"""Handlers for the roles of calls that make, change or split tables."""
