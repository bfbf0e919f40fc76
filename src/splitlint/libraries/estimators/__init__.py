"""Handlers for models, transformers, pipelines, searches and networks."""
