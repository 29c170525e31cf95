"""Questions to the code graph, and their answers."""
