"""Finding HTTP routes: one way to fold constants and follow mounted routers, shared by every web framework."""
