"""Settings, and the folders that Archmate keeps its own files in."""
