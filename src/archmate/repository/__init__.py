"""Cloning, refs, and listing a repository's files."""
