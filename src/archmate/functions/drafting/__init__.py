"""Shared parts of the functions in which a model drafts and Archmate verifies."""
