"""Archmate: an architecture copilot."""
