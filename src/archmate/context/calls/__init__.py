"""Who calls what, read from declarations with their bodies."""
