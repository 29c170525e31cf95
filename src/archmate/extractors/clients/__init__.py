"""The requests that code makes of other services, and what they reach."""
