"""Whether an anonymous caller is refused before a handler, worked out by simulating such a request."""
