"""What a newcomer wants to know first: purpose, kind, frameworks, entry points, and where to start reading."""
