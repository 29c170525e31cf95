"""The functions as tools for a coding agent."""
