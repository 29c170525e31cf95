"""What Archmate can do: the registry, and one module per function."""
