"""What frameworks, build files and deployment files mean, as facts for the graph."""
