"""Checks over many repositories."""
