"""What names mean, in every language: symbols, types, the hierarchy, and the target of each call."""
