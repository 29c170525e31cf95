"""One module per web framework."""
