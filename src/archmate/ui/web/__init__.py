"""The web chat, its API, and the server that also carries the gateway."""
