"""Which code reads and writes which tables."""
