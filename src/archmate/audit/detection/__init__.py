"""Finding the secrets in a text.

Every pattern is linear: it starts at a boundary or a fixed prefix, and its repeats are possessive or bounded. Word
boundaries are ASCII, so that a value is found where it touches Chinese text.
"""
