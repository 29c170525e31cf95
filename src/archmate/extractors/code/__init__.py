"""The types and functions of each source file, and the edges between them."""
